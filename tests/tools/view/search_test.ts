/** The search of a project's page. */
import assert from "node:assert/strict";
import { browse } from "../../support/browser.ts";
import { inProcess } from "../../support/in_process.ts";
import { scenario } from "../../support/world.ts";

scenario("search leads to the match, and from there to the other matches", async (world) => {
  const turns = Array.from(
    { length: 120 },
    (_, n) => n % 20 === 19 ? `The walrus was seen in turn ${n}.` : `Look at turn ${n} again`,
  );
  const memory = inProcess(world, { cwd: await world.repo() });
  await memory.converse("long", turns);
  await memory.remember("spec", "The long spec", `${"A line.\n".repeat(90)}Mind the narwhal.`);
  const seen = await browse(world, async (page, { search, navigate, back, open, onScreen }) => {
    const visits = [];
    const look = async () => visits.push(...await onScreen(".sought p, .card p:has(mark)"));
    await search("narwhal");
    await navigate(() => page.keyboard.press("Enter"));
    await look();
    await search("walrus");
    await navigate(() => page.keyboard.press("Enter"));
    await look();
    await back();
    if (await page.locator("a:text-is('3 more here')").count() === 0) return visits;
    await open("a:text-is('3 more here')");
    await look();
    for (let presses = 0; presses < 3; presses++) {
      await page.click("text=Next match");
      await look();
    }
    return visits;
  });
  const walruses = [19, 79, 99, 119, 19].map((n) => `The walrus was seen in turn ${n}.`);
  assert.deepEqual(seen, ["Mind the narwhal.", ...walruses]);
});

scenario("a phrase is found and marked as the page shows it", async (world) => {
  const memory = inProcess(world, { cwd: await world.repo() });
  await memory.converse("phrases", [
    "Check the release",
    "Then run `pnpm test` **before the** merge.\nIt doesn’t pass, and says “no such  file” twice.",
  ]);
  await memory.remember("trap", "Order of steps", "Always call `migrate` before `seed`.");
  const marksByQuery = {
    '"run pnpm test before"': "run pnpm test before",
    "“run pnpm test”": "run pnpm test",
    "„run pnpm“": "run pnpm",
    "‘doesn’t pass’": "doesn’t pass",
    '"run `pnpm test`"': "run pnpm test",
    '"merge. it doesn\'t"': "merge.It doesn’t",
    '"says no such file"': "says “no such  file",
    '"says “no such file” twice"': "says “no such  file” twice",
    '"call migrate before seed"': "call migrate before seed",
    "“pnpm run”": null,
  };
  const seen = await browse(world, async (page, { input, search, open, texts }) => {
    const marks = {};
    for (const query of input) {
      await search(query);
      marks[query] = null;
      if (await page.locator(":is(a.hit, a.row):has(mark)").count() === 0) continue;
      await open("a.hit, a.row");
      marks[query] = (await texts(".prose mark")).join("");
    }
    return marks;
  }, { input: Object.keys(marksByQuery) });
  assert.deepEqual(seen, marksByQuery);
});

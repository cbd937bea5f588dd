/** Back and reload return to the place that the reader left. */
import assert from "node:assert/strict";
import { browse } from "../../support/browser.ts";
import { inProcess } from "../../support/in_process.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { scenario } from "../../support/world.ts";

/** Imports 70 short sessions, and a long one with calls, a plan and a message that is cut short. */
async function longLists(world) {
  const cwd = await world.repo();
  const paths = Array.from(
    { length: 70 },
    (_, n) =>
      claudeSession(world, `s${n}`, cwd).user(`Rename module ${n} today`).agent("Renamed.").path,
  );
  const long = claudeSession(world, "long", cwd)
    .user(`Read this log and explain it\n${"one more line of the log\n".repeat(40)}`);
  for (let n = 0; n < 80; n++) {
    long.agent(`Thought ${n}.`).tool("Bash", { command: `echo step ${n}` }, "ok");
  }
  await inProcess(world, { cwd }).import(...paths, long.agent("The walrus did it.").path);
}

scenario("Back returns to a list as it was left, after a search and a hit", async (world) => {
  await longLists(world);
  const seen = await browse(world, async (page, { open, back, onScreen, navigate, goTo }) => {
    await open("h2 a");
    await open("#tabs >> text=Sessions");
    await page.click(".more");
    await page.locator("a.row").nth(55).evaluate((row) => row.scrollIntoView());
    const place = async () => [await page.evaluate("scrollY"), await onScreen("a.row .name")];
    const places = [await place()];
    await page.keyboard.type("/walrus\n");
    await open("a.hit");
    await back();
    await back();
    places.push(await place());

    // The place also outlasts a visit to another page, and many other views.
    await navigate(() => page.evaluate("document.querySelector('#name a').click()"));
    await back();
    places.push(await place());
    for (let n = 0; n < 25; n++) await goTo(`session/claude-s${n}`);
    await navigate(() => page.evaluate("history.go(-25)"));
    places.push(await place());
    return { places, focus: await page.locator("a.row:focus").count() };
  }, { command: "view --all-projects" });
  const [before, ...after] = seen.places;
  assert.ok(before[0] > 2000 && before[1].length > 5);
  assert.deepEqual([after, seen.focus], [[before, before, before], 1]);
});

scenario("a reload keeps the place in a conversation, and what was unfolded", async (world) => {
  await longLists(world);
  const seen = await browse(world, async (page, { goTo, reload, onScreen, texts }) => {
    await goTo("session/claude-long?at=3");
    await page.click("text=Show all");
    for (const index of [0, 5, 40]) await page.locator(".work summary").nth(index).click();
    await page.locator("text=echo step 40").evaluate((call) => call.scrollIntoView());
    const place = async () => ({
      scroll: await page.evaluate("scrollY"),
      visible: await onScreen(".said p, .call code"),
      unfolded: await texts("details[open] code"),
      cutShort: await page.locator(".clamped").count(),
    });
    const before = await place();
    await reload();
    return { before, after: await place() };
  });
  assert.deepEqual(seen.before.unfolded, ["echo step 5", "echo step 40"]);
  assert.equal(seen.before.visible[0], "echo step 40");
  assert.deepEqual(seen.after, seen.before);
});

/** A session's view, and moving through its conversation. */
import assert from "node:assert/strict";
import { browse } from "../../support/browser.ts";
import { inProcess } from "../../support/in_process.ts";
import { shopStory } from "../../support/shop_story.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, scenario } from "../../support/world.ts";

scenario("the keyboard alone finds a failure in a conversation, and goes back", async (world) => {
  await shopStory(world);
  const seen = await browse(world, async (page, { navigate, reload }) => {
    const tabTo = async (selector) => {
      for (let presses = 0; !await page.locator(`${selector}:focus`).count(); presses++) {
        if (presses > 50) throw new Error(`Tab does not reach ${selector}`);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("Enter");
    };
    await page.keyboard.press("/");
    await page.keyboard.insertText("MIDNIGHT");
    await page.keyboard.press("Enter");
    const results = await page.innerText("main");
    await navigate(() => tabTo("a.hit"));
    const sought = await page.innerText(".sought");
    const folded = await page.innerText(".conversation");
    await reload();
    const reloaded = await page.innerText(".sought");
    await page.focus("#search");
    await tabTo(".command button");
    await page.waitForFunction(() => document.querySelector("#status").textContent === "Copied");
    const copied = await page.evaluate("navigator.clipboard.readText()");
    await tabTo(".jumps button:first-child");
    const failed = await page.innerText(".call.failed");
    const headings = [];
    for (const step of ["goBack", "goBack", "goForward"]) {
      await navigate(() => page[step]());
      headings.push(await page.textContent("h1"));
    }
    return { results, sought, reloaded, folded, copied, failed, headings };
  });
  includes(seen.results, "1 session", "Validate discount", "Nothing was left out for size");
  includes(seen.sought, "ends at midnight");
  assert.equal(seen.reloaded, seen.sought);
  includes(seen.folded, "You", "ran 1 command", "edited cart.ts", "1 failed", "and reuse the");
  excludes(seen.folded, "pnpm test cart");
  includes(seen.failed, "pnpm test cart", "expected SPRING10 to be refused");
  assert.match(seen.copied, /^carryover handoff --session claude-discounts --project \S+$/);
  includes(await world.ok(seen.copied.replace("carryover ", "")), "Validate discount codes");
  assert.deepEqual(seen.headings, ["Results for “MIDNIGHT”", "Overview", "Results for “MIDNIGHT”"]);
});

scenario(
  "a session has one task and branch everywhere, and its first are labelled",
  async (world) => {
    const cwd = await world.repo();
    const onBranch = (gitBranch) => claudeSession(world, "moved", cwd, { gitBranch });
    onBranch("csv").user("Add a CSV export of the orders")
      .tool("Edit", { file_path: `${cwd}/export.ts` }).agent("The export is written.");
    const { path } = onBranch("rounding").user("New task: round the invoice totals half up")
      .tool("Edit", { file_path: `${cwd}/totals.ts` });
    await inProcess(world, { cwd }).import(path);
    const seen = await browse(world, async (page, { open, search }) => {
      const places = [await page.innerText("a.row")];
      await open("h2 a");
      places.push(await page.innerText("article.card"));
      await open("#tabs >> text=Sessions");
      places.push(await page.innerText("a.row"));
      await search("csv");
      const byFirstTask = await page.innerText(".excerpt:has(mark)");
      await search("totals.ts");
      places.push(await page.innerText(".row"));
      await open("a.name");
      places.push(await page.innerText("h1") + await page.innerText("h1 + .facts"));
      return { places, byFirstTask, session: await page.innerText("main") };
    }, { command: "view --all-projects" });
    for (const text of seen.places) {
      includes(text, "round the invoice totals", "rounding");
      excludes(text.toLowerCase(), "csv");
    }
    includes(seen.session, "Latest task", "First task\nAdd a CSV export of the orders");
    assert.equal(seen.byFirstTask, "First task: Add a CSV export of the orders");
    includes(seen.session, "Started on csv, and ended on rounding");
  },
);

scenario("Next failure goes on from where the reader is, and keeps the focus", async (world) => {
  const cwd = await world.repo();
  const session = claudeSession(world, "failing", cwd).user("Make the checks pass");
  const fail = (name, command = `make ${name}`) =>
    session.tool("Bash", { command }, `Exit code 1\nError: ${name} broke`, true);
  const talk = (part) => {
    for (let n = 0; n < 50; n++) session.agent(`Part ${part}, thought ${n}.`);
  };
  fail("first");
  talk("A");
  // Two failures in one block, each more than a screen below its top, and one taller than a screen.
  for (const name of ["second", "third"]) {
    for (let n = 0; n < 40; n++) session.tool("Bash", { command: `echo ${name} ${n}` }, "ok");
    fail(name, name === "third" ? `make ${"-k \\\n".repeat(60)}third` : undefined);
  }
  talk("B");
  fail("last");
  await inProcess(world, { cwd }).import(session.path);
  const seen = await browse(world, async (page, { goTo, onScreen, reload }) => {
    await goTo("session/claude-failing");
    const visits = [];
    for (const width of [1100, 360]) {
      await page.setViewportSize({ width, height: 700 });
      const scrollTo = (text) =>
        page.getByText(text, { exact: true }).first().evaluate((node) => node.scrollIntoView());
      const next = async () => {
        await page.keyboard.press("Enter");
        visits.push([...await onScreen(".call.failed samp"), ...await onScreen("button:focus")]);
      };
      await scrollTo("Part A, thought 5.");
      await page.getByText("Next failure").evaluate((node) => node.focus({ preventScroll: true }));
      for (let presses = 0; presses < 4; presses++) await next();
      await scrollTo("Part B, thought 5.");
      await next();
      await reload();
    }
    return visits;
  });
  const expected = ["second", "third", "last", "first", "last"]
    .map((name) => [`Error: ${name} broke`, "Next failure"]);
  assert.deepEqual(seen, [...expected, ...expected]);
});

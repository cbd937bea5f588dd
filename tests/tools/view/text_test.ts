/** Stored text is shown as it was written, and never becomes markup. */
import assert from "node:assert/strict";
import { writeRecords } from "../../../scripts/bench/corpus.ts";
import { browse } from "../../support/browser.ts";
import { inProcess } from "../../support/in_process.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { includes, scenario } from "../../support/world.ts";

scenario("stored markup stays text, and what is left out for size is said", async (world) => {
  const memory = inProcess(world, { cwd: await world.repo() });
  const markup =
    '</script><img src="x" onerror="console.log(1)"><!-- {{script}} [a](https://x.test)';
  writeRecords((await world.json("project")).memory, 10_000);
  await memory.remember("trap", markup, markup);
  await claudeSession(world).user(markup).tool("Bash", { command: markup }, markup, true)
    .agent(markup).fire("stop");
  const filler = Array.from({ length: 1400 }, (_, n) => `Step ${n}: ${"lorem ipsum ".repeat(160)}`);
  await memory.converse("long", filler);
  const seen = await browse(world, async (page, { open, back, goTo, search }) => {
    const foreign = () => page.locator("img, a[href^=http]").count();
    await open("#tabs >> text=Learned");
    const drawn = await page.locator("a.row").count();
    await search("onerror");
    const results = await page.innerText("main");
    const counts = [await foreign()];
    await open("a.row");
    const record = await page.innerText(".prose");
    counts.push(await foreign());
    await back();
    await open("a.hit");
    const said = await page.innerText(".person");
    counts.push(await foreign());
    await goTo("session/claude-long");
    return { drawn, results, record, said, counts, gap: await page.innerText(".notice") };
  });
  assert.deepEqual([seen.drawn, seen.counts, seen.record], [50, [0, 0, 0], markup]);
  includes(seen.said, markup);
  includes(seen.results, "10,001 records", "Left out for size: the middle of 1 long conversation");
  assert.match(seen.gap, /Left out for size: \d+ steps[^]*carryover get claude-long/);
});

scenario("stars that are not bold markers are kept in every view", async (world) => {
  const cwd = await world.repo();
  const memory = inProcess(world, { cwd });
  const globs = "src/**/*.ts and docs/**";
  const body = `**Never** lint ${globs}, **/dist/** or f(**kwargs), at 2**8 or 2**9 files`;
  await memory.remember("trap", "Lint is slow", body, { path: ["src/**/gen/**", "**/*.md"] });
  const command = "eslint `cat list` src/**/*.ts docs/**";
  const session = claudeSession(world, "globs", cwd).user(`Lint **only** ${globs} from now on`)
    .tool("Bash", { command }, "Exit code 1\nError: nothing in `src/**` or docs/**", true)
    .agent(body);
  await memory.import(session.path);
  const seen = await browse(world, async (page, { open, goTo, search }) => {
    const views = { projects: await page.innerText("main") };
    await open("h2 a");
    for (
      const route of [
        "sessions",
        "",
        "recap",
        "learned",
        "session/claude-globs",
        "record/trap-lint-is-slow",
      ]
    ) {
      await goTo(route);
      views[route.split("/")[0] || "overview"] = await page.innerText("main");
    }
    await search("docs/**");
    return { ...views, search: await page.innerText("main") };
  }, { command: "view --all-projects" });
  const shownBody = body.replace("**Never**", "Never");
  for (const view of ["learned", "overview", "record", "session", "search"]) {
    includes(seen[view], shownBody);
  }
  for (const view of ["projects", "sessions", "overview", "recap", "session", "search"]) {
    includes(seen[view], `Lint only ${globs}`);
  }
  includes(seen.learned, "src/**/gen/** **/*.md");
  includes(seen.search, command);
  includes(seen.session, "nothing in `src/**` or docs/**");
});

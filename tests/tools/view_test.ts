/** The page in headless Chromium. Screenshots go to `dist/screenshots/`; `light.png` is the README's. */
import assert from "node:assert/strict";
import { writeRecords } from "../../scripts/bench/corpus.ts";
import { DIST, toolCache } from "../../scripts/build/project.ts";
import { inProcess } from "../support/in_process.ts";
import { shopStory } from "../support/shop_story.ts";
import { must, NODE, tool } from "../support/tools.ts";
import { claudeSession } from "../support/transcripts.ts";
import { excludes, includes, scenario, write } from "../support/world.ts";

/** Runs `steps(page)` in Node, where Playwright lives. It may load pages, and nothing else. */
async function browse(world, steps, command = "view") {
  const driver = write(
    `${world.root}/driver.cjs`,
    `(async () => {
    const browser = await require(${
      JSON.stringify(`${toolCache("playwright")}/node_modules/playwright-core`)
    }).chromium.launch({ executablePath: ${JSON.stringify(tool("chromium"))} });
    const page = await browser.newPage({ viewport: { width: 1100, height: 860 }, permissions: ["clipboard-read", "clipboard-write"] });
    const [requests, errors] = [[], []];
    page.on("request", (request) => requests.push(request.url())).on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => errors.push(message.text()));
    await page.goto(process.argv[2]);
    console.log(JSON.stringify({ ...await (${steps})(page, process.argv[3]), requests, errors }));
    await browser.close();
  })()`,
  );
  const { path } = await world.json(command);
  assert.equal(Deno.statSync(path).mode & 0o777, 0o600);
  const { requests, errors, ...seen } = JSON.parse(
    await must(world, NODE, [driver, `file://${path}`, `${DIST}/screenshots`]),
  );
  const isPage = (url) => url.startsWith(`file://${world.store}/`) && url.endsWith(".html");
  assert.deepEqual([requests.filter((url) => !isPage(url)), errors], [[], []]);
  return seen;
}

scenario("the overview answers in order, in light, dark and narrow windows", async (world) => {
  await shopStory(world);
  await world.install("claude");
  const seen = await browse(world, async (page, shots) => {
    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const parts = await page.locator("section").allInnerTexts();
    const light = await background();
    await page.screenshot({ path: `${shots}/light.png` });
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 360, height: 900 });
    await page.screenshot({ path: `${shots}/dark-narrow.png`, fullPage: true });
    const tooWide = [];
    const views = "brief recap sessions session/claude-discounts learned review search?q=code"
      .split(" ");
    for (const view of ["", ...views, "record/trap-totals-are-in-cents"]) {
      await page.goto(`${page.url().split("#")[0]}#/${view}`);
      if (await page.evaluate("document.documentElement.scrollWidth") > 360) tooWide.push(view);
    }
    await page.click("text=Brief");
    const brief = await page.locator(".brief > div").allTextContents();
    return { parts, brief, tooWide, darkens: light !== await background() };
  });
  const [progress, told, happened, learned, review] = seen.parts;
  includes(progress, "In progress", "Validate discount", "Refuse expired", "SPRING10");
  includes(progress, "codex", "Interrupted");
  excludes(progress, "Redis");
  includes(told, "What the next agent will be told", "Left out: 1 fact");
  includes(happened, "What happened", "Move the login sessions", "Keep sessions in Redis");
  includes(learned, "What has been learned", "Staging resets on Mondays");
  includes(review, "What needs review");
  const ageless = (text) => text.replace(/just now|\d+\w ago/g, "");
  assert.equal(ageless(seen.brief.join("\n")), ageless((await world.json("brief")).text));
  assert.deepEqual([seen.tooWide, seen.darkens], [[], true]);
});

scenario("the keyboard alone finds a failure in a conversation, and goes back", async (world) => {
  await shopStory(world);
  const seen = await browse(world, async (page) => {
    const tabTo = async (selector) => {
      for (let presses = 0; !await page.locator(`${selector}:focus`).count(); presses++) {
        if (presses > 50) throw new Error(`Tab does not reach ${selector}`);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("Enter");
    };
    await page.keyboard.type("/MIDNIGHT\n");
    const results = await page.innerText("main");
    await tabTo("a.hit");
    const sought = await page.innerText(".sought");
    const folded = await page.innerText(".conversation");
    await page.reload();
    const reloaded = await page.innerText(".sought");
    await page.focus("#search");
    await tabTo(".command button");
    const copied = await page.evaluate("navigator.clipboard.readText()");
    await tabTo(".jumps button:first-child");
    const failed = await page.innerText(".call.failed");
    const headings = [];
    for (const step of ["goBack", "goBack", "goForward"]) {
      await page[step]();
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
  "lessons and review are shown, and each copied command settles its item",
  async (world) => {
    const memory = await shopStory(world);
    for (const id of ["one", "two"]) {
      const session = claudeSession(world, id).user("Check the cart");
      await memory.import(session.tool("Bash", { command: "pnpm lint" }, "Done").path);
    }
    const change = { id: "totals", body: "<b>Floats</b> are fine" };
    await memory.call("edit", change, { origin: "agent", agent: "codex" });
    await memory.remember("trap", "Old cart", "It leaks", { path: ["legacy/**"] });
    await memory.remember("preference", "Use named exports only", "Our codemods depend on them.");
    world.cwd = world.home;
    const seen = await browse(world, async (page) => {
      const copy = async (name) => {
        await page.getByRole("button", { name }).first().click();
        return page.evaluate("navigator.clipboard.readText()");
      };
      await page.click("text=to review");
      const review = await page.innerText("main");
      const added = await page.innerText(".diff .added");
      const commands = [];
      for (const name of ["--reject", "--reason duplicate", "--reason stale"]) {
        commands.push(await copy(name));
      }
      await page.click("#tabs >> text=Learned");
      const learned = await page.innerText("main");
      commands.push(await copy("lessons --dismiss"));
      await page.click(".facts a");
      return { review, added, commands, learned, evidence: await page.innerText("h1") };
    }, "view --all-projects");
    includes(
      seen.review,
      "Proposed edit",
      "Agent codex",
      "Duplicates",
      "No file matches legacy/**",
    );
    includes(seen.learned, "lint: pnpm lint", "seen in 2 sessions", "near copy", "stale");
    assert.deepEqual([seen.added, seen.evidence], [`+ ${change.body}`, "Check the cart"]);
    for (const line of seen.commands) await world.ok(line.replace("carryover ", ""));
    assert.deepEqual((await memory.call("review")).items, []);
    excludes(await memory.text("lessons"), "pnpm lint");
  },
);

scenario("the recap leads to a task's place, and only web addresses are links", async (world) => {
  const cwd = await world.repo();
  const address = "https://github.com/acme/shop/pull/9";
  await world.git(cwd, "switch", "-qc", "csv");
  const session = claudeSession(world, "two-tasks", cwd, { gitBranch: "csv" });
  const commit = async (subject) => {
    session.tool("Edit", { file_path: `${cwd}/${subject}.ts` });
    await world.git(cwd, "commit", "--allow-empty", "-qm", subject);
    session.tool("Bash", { command: `git commit -am '${subject}'` });
  };
  session.user("Add a CSV export of the orders");
  await commit("Export orders");
  session.user("Now round the invoice totals half up");
  await commit("Round totals");
  await session.tool("Bash", { command: "gh pr create --fill" }, address).fire("stop");
  const forged = { id: "forged", at: Date.now(), type: "pull-request", call: "c" };
  const line = JSON.stringify({ ...forged, text: "javascript:alert(1)//x/pull/1" });
  write(world.files(/two-tasks/)[0], `${line}\n`, { append: true });
  const seen = await browse(world, async (page) => {
    const links = () =>
      page.locator("main a:not([href^='#'])").evaluateAll((all) => all.map(({ href }) => href));
    await page.click("#tabs >> text=Recap");
    const [tasks, inRecap] = [await page.locator(".task").allInnerTexts(), await links()];
    await page.click("text=Now round the invoice");
    const [card, sought] = [await page.innerText(".card"), await page.innerText(".sought")];
    return { tasks, inRecap, card, sought, inSession: await links() };
  });
  includes(seen.tasks[1], "Add a CSV export", "Open", "csv", "Export orders");
  includes(seen.tasks[0], "Round totals", "github.com/acme/shop/pull/9", "javascript:alert(1)");
  includes(seen.card, "Commits", "Export orders", "Round totals", "Pull requests");
  includes(seen.sought, "Now round the invoice totals");
  assert.deepEqual([seen.inRecap, seen.inSession], [[address], [address, address]]);
});

scenario("the overview of all projects leads to each one's sessions", async (world) => {
  await shopStory(world);
  const blog = inProcess(world, { cwd: await world.repo("blog") });
  await blog.converse("feed", ["Add an Atom feed of the latest posts", "Which address?"]);
  world.cwd = world.home;
  const seen = await browse(world, async (page) => {
    const all = await page.innerText("main");
    await page.click("text=Add an Atom feed");
    const session = await page.innerText(".conversation");
    const command = await page.innerText(".command code");
    await page.click("text=All projects");
    return { all, session, command, again: await page.innerText("h1") };
  }, "view --all-projects");
  includes(seen.all, "shop", "3 sessions", "5 records", "blog", "Validate discount codes");
  includes(seen.session, "Which address?");
  includes(await world.ok(seen.command.replace("carryover ", "")), "Add an Atom feed");
  assert.equal(seen.again, "2 projects");
});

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
  const seen = await browse(world, async (page) => {
    const foreign = () => page.locator("img, a[href^=http]").count();
    await page.click("#tabs >> text=Learned");
    const drawn = await page.locator("a.row").count();
    await page.keyboard.type("/onerror\n");
    const results = await page.innerText("main");
    const counts = [await foreign()];
    await page.click("a.row");
    const record = await page.innerText(".prose");
    counts.push(await foreign());
    await page.goBack();
    await page.click("a.hit");
    const said = await page.innerText(".person");
    counts.push(await foreign());
    await page.goto(`${page.url().split("#")[0]}#/session/claude-long`);
    return { drawn, results, record, said, counts, gap: await page.innerText(".notice") };
  });
  assert.deepEqual([seen.drawn, seen.counts, seen.record], [50, [0, 0, 0], markup]);
  includes(seen.said, markup);
  includes(seen.results, "10,001 records", "Left out for size: the middle of 1 long conversation");
  assert.match(seen.gap, /Left out for size: \d+ steps[^]*carryover get claude-long/);
});

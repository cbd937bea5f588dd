/** A project's overview, recap and review. The screenshot `light.png` is `docs/view.png`. */
import assert from "node:assert/strict";
import { browse } from "../../support/browser.ts";
import { shopStory } from "../../support/shop_story.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

scenario("the overview answers in order, in light, dark and narrow windows", async (world) => {
  await shopStory(world);
  await world.install("claude");
  const seen = await browse(world, async (page, { screenshots, goTo, open }) => {
    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const parts = await page.locator("section").allInnerTexts();
    const light = await background();
    await page.screenshot({ path: `${screenshots}/light.png` });
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 360, height: 900 });
    await page.screenshot({ path: `${screenshots}/dark-narrow.png`, fullPage: true });
    const tooWide = [];
    const views = "brief recap sessions session/claude-discounts learned review search?q=code"
      .split(" ");
    for (const view of ["", ...views, "record/trap-totals-are-in-cents"]) {
      await goTo(view);
      if (await page.evaluate("document.documentElement.scrollWidth") > 360) tooWide.push(view);
    }
    await open("#tabs >> text=Brief");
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
    const seen = await browse(world, async (page, { open }) => {
      const copy = async (name) => {
        await page.evaluate("document.querySelector('#status').textContent = ''");
        await page.getByRole("button", { name }).first().click();
        await page.waitForFunction(() =>
          document.querySelector("#status").textContent === "Copied"
        );
        return page.evaluate("navigator.clipboard.readText()");
      };
      const badge = await page.innerText(".heading .badge");
      await open("text=to review");
      const counts = [
        badge,
        await page.innerText("#tabs small"),
        await page.locator(".row:has(.badge.warn)").count(),
      ];
      const review = await page.innerText("main");
      const added = await page.innerText(".diff .added");
      const commands = [];
      for (const name of ["--reject", "--reason duplicate", "--reason stale"]) {
        commands.push(await copy(name));
      }
      await open("#tabs >> text=Learned");
      const learned = await page.innerText("main");
      commands.push(await copy("lessons --dismiss"));
      await open(".facts a");
      return { counts, review, added, commands, learned, evidence: await page.innerText("h1") };
    }, { command: "view --all-projects" });
    includes(
      seen.review,
      "Proposed edit",
      "Agent codex",
      "Duplicates",
      "No file matches legacy/**",
    );
    // Besides the three records, the missing setup of hosts counts.
    const rowCount = seen.counts.at(-1);
    assert.ok(rowCount > 3);
    assert.deepEqual(seen.counts, [`${rowCount} to review`, String(rowCount), rowCount]);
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
  const seen = await browse(world, async (page, { open }) => {
    const links = () =>
      page.locator("main a:not([href^='#'])").evaluateAll((all) => all.map(({ href }) => href));
    await open("#tabs >> text=Recap");
    const [tasks, inRecap] = [await page.locator(".task").allInnerTexts(), await links()];
    await open("text=Now round the invoice");
    const [card, sought] = [await page.innerText(".card"), await page.innerText(".sought")];
    return { tasks, inRecap, card, sought, inSession: await links() };
  });
  includes(seen.tasks[1], "Add a CSV export", "Open", "csv", "Export orders");
  includes(seen.tasks[0], "Round totals", "github.com/acme/shop/pull/9", "javascript:alert(1)");
  includes(seen.card, "Commits", "Export orders", "Round totals", "Pull requests");
  includes(seen.sought, "Now round the invoice totals");
  assert.deepEqual([seen.inRecap, seen.inSession], [[address], [address, address]]);
});

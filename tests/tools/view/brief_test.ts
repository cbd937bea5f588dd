/** The page's brief is the one that the session-start hook gives. */
import assert from "node:assert/strict";
import { HOUR, isoTime } from "../../../src/system/time.ts";
import { browse } from "../../support/browser.ts";
import { inProcess } from "../../support/in_process.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { includes, scenario, write } from "../../support/world.ts";

const withoutAges = (text) => text.replace(/just now|\d+\w ago/g, "");

/** Opens each named project from the overview, and returns its brief and the rest of that view. */
function briefsInPages(world, names) {
  return browse(world, async (page, { input, open, texts }) => {
    const briefs = {};
    for (const name of input) {
      await open(`h2 a:text-is("${name}")`);
      await open("#tabs >> text=Brief");
      const text = (await texts(".brief > div")).join("\n");
      briefs[name] = {
        text,
        folder: (await texts(".meter span")).at(-1),
        view: await page.innerText("main"),
      };
      await open("text=All projects");
    }
    return briefs;
  }, { command: "view --all-projects", input: names });
}

/** Returns a new session's brief. On a busy machine the hook may give up on git, and is retried. */
async function realBrief(world, cwd, retries = 5) {
  const payload = { session_id: crypto.randomUUID(), cwd };
  const brief = await world.context("session-start", { ...payload, source: "startup" });
  // Later briefs would mention a session that is still open.
  await world.hook("session-end", "claude", payload);
  const ranOutOfTime = brief === "" || brief.includes("git was too slow");
  return ranOutOfTime && retries > 0 ? await realBrief(world, cwd, retries - 1) : brief;
}

async function assertRealBrief(world, { text }, cwd) {
  assert.equal(withoutAges(text), withoutAges(await realBrief(world, cwd)));
}

/** Imports a session that edited a file `hoursAgo`, and leaves that edit uncommitted. */
async function leaveWork(world, cwd, gitBranch, task, hoursAgo) {
  const timestamp = isoTime(Date.now() - hoursAgo * HOUR);
  const session = claudeSession(world, undefined, cwd, { gitBranch, timestamp }).user(task)
    .tool("Edit", { file_path: write(`${cwd}/README.md`, task) });
  await inProcess(world, { cwd }).import(session.path);
}

scenario("each project's page has the brief that its next agent gets", async (world) => {
  const shop = await world.repo("shop", "git@example.com:team/shop.git");
  await world.git(shop, "switch", "-qc", "refunds");
  await leaveWork(world, shop, "refunds", "Refund an order in part", 5);
  await leaveWork(world, shop, "main", "Rename the basket to cart", 2);
  await inProcess(world, { cwd: shop }).remember("trap", "Old cart", "It leaks", {
    path: ["legacy/**"],
  });
  const blog = await world.repo("blog");
  await leaveWork(world, blog, "main", "Add an Atom feed of the latest posts", 1);
  // A folder outside git, with enough sessions for the reminder that is given once a week.
  const notes = inProcess(world, { cwd: `${world.root}/work/notes` });
  for (let n = 0; n < 20; n++) {
    await notes.converse(`old${n}`, [`File note ${n}`, "Done"], Date.now() - 30 * HOUR);
  }
  await notes.converse("plain", ["Sort the meeting notes by year", "Which folder?"]);
  // `view` runs in a project too, whose checkout must not stand in for the others.
  const elsewhere = world.cwd = await world.repo("elsewhere");
  await world.remember("fact", "Nothing lives here", "It is empty.");

  const folders = { shop, blog, notes: notes.cwd, elsewhere };
  const briefs = await briefsInPages(world, Object.keys(folders));
  for (const [name, folder] of Object.entries(folders)) {
    await assertRealBrief(world, briefs[name], folder);
  }
  includes(briefs.shop.text, "; branch refunds", "Refund an order in part", "README.md");
  includes(briefs.notes.text, "carryover distill");
  assert.equal(briefs.shop.folder, shop);
});

scenario(
  "of several checkouts, the page shows the latest in use that still exists",
  async (world) => {
    const remote = "git@example.com:team/shop.git";
    const main = await world.repo("shop", remote);
    const clone = await world.repo("clone", remote);
    const worktree = `${world.root}/work/shop-refunds`;
    await world.git(main, "worktree", "add", "-qb", "refunds", worktree);
    await world.git(clone, "switch", "-qc", "search");
    await leaveWork(world, main, "main", "Rename the basket to cart", 9);
    await leaveWork(world, clone, "search", "Search the products by colour", 5);
    await leaveWork(world, worktree, "refunds", "Refund an order in part", 2);
    world.cwd = world.home;
    const shopBrief = async () => (await briefsInPages(world, ["shop"])).shop;
    const assertRealBriefIn = async (folder, brief) => {
      await assertRealBrief(world, brief, folder);
      assert.equal(brief.folder, folder);
    };

    const inWorktree = await shopBrief();
    includes(
      inWorktree.view,
      "Other checkouts",
      `view --project ${main}`,
      `view --project ${clone}`,
    );
    await assertRealBriefIn(worktree, inWorktree);

    Deno.removeSync(worktree, { recursive: true });
    const byId = await browse(world, (page) => page.innerText(".meter"), {
      command: "view --project shop",
    });
    includes(byId, "search", clone);

    // The clone's folder now holds another project.
    await world.git(clone, "remote", "set-url", "origin", "git@example.com:team/other.git");
    await assertRealBriefIn(main, await shopBrief());

    Deno.removeSync(main, { recursive: true });
    const { view, text } = await shopBrief();
    includes(view, "no checkout on this machine");
    assert.equal(withoutAges(text), withoutAges((await world.json("brief --project shop")).text));
  },
);

/** `recap`: how sessions become tasks by day, what git says of them, and how the note is cut. */
import assert from "node:assert/strict";
import { formatRecap, RECAP_BUDGET_BYTES } from "../../../src/provenance/recap/text.ts";
import { byteLength } from "../../../src/system/text.ts";
import { isoTime, MINUTE } from "../../../src/system/time.ts";
import { inProcess } from "../../support/in_process.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, occurrences, scenario, write } from "../../support/world.ts";

/** A local time in March 2026, whose second day is a Monday. */
const march = (day, hour = 9, minute = 0) => new Date(2026, 2, day, hour, minute).getTime();

/** A repository and its sessions, on one clock that each action advances. */
async function workshop(world) {
  const cwd = await world.repo("shop", "git@github.com:acme/shop.git");
  const memory = inProcess(world, { cwd });
  memory.clock.now = march(8, 18);
  const shop = { memory, now: march(2), branch: "main" };
  shop.git = async (...args) => {
    const date = isoTime(shop.now += MINUTE);
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    const env = { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    const { code, out, err } = await world.exec("git", [...identity, ...args], { cwd, env });
    assert.equal(code, 0, err);
    return out.trim();
  };
  shop.switchTo = (...args) =>
    shop.git("switch", "-q", ...args).then(() => shop.branch = args.at(-1));
  shop.session = (id, fields = {}) => {
    const session = claudeSession(world, id, cwd, {
      ...fields,
      get timestamp() {
        return isoTime(shop.now += 100);
      },
      get gitBranch() {
        return shop.branch;
      },
    });
    session.edit = (path) => {
      write(`${cwd}/${path}`, `${shop.now}\n`);
      return session.tool("Edit", { file_path: `${cwd}/${path}` });
    };
    session.commit = async (subject, ...flags) => {
      await shop.git("add", "-A");
      await shop.git("commit", "-qm", subject, ...flags);
      return session.tool("Bash", { command: `git commit ${flags.join(" ")} -m "${subject}"` });
    };
    session.open = (number, title, repository = "shop") =>
      session.tool(
        "Bash",
        { command: title ? `gh pr create --title "${title}"` : "gh pr create --fill" },
        `https://github.com/acme/${repository}/pull/${number}`,
      );
    return session;
  };
  /** A session that edits and commits one file on a new branch, which is named like the session. */
  shop.feature = async (name) => {
    await shop.switchTo("-c", name);
    const session = shop.session(name).user(`Add the ${name} page`).edit(`${name}.ts`);
    await session.commit(`Write ${name}`);
    await shop.switchTo("main");
    shop.branch = name;
    return session;
  };
  shop.recap = async (input) => {
    await memory.import();
    return await memory.call("recap", input);
  };
  shop.text = async (input) => formatRecap(await shop.recap(input));
  return shop;
}

const tasksOf = ({ days }) =>
  days.map(({ date, sessions }) => [date, ...sessions.map(({ task }) => task)]);
const itemsOf = ({ days }) => days.flatMap(({ sessions }) => sessions);

scenario("each day shows what a long session did on that day", async (world) => {
  const shop = await workshop(world);
  const session = shop.session("long").user("Add a CSV export of the orders").edit("export.ts")
    .user("Use semicolons between the columns").edit("export.ts");
  await session.commit("Export ordres");
  await session.commit("Export orders", "--amend");
  session.user("Fix the failing tests").edit("export_test.ts");
  await session.commit("Mend a test");
  shop.now = march(2, 23, 50);
  session.user("Investigate the wrong invoice totals").agent("Floats.").user("yes").edit("cart.ts");
  shop.now = march(3, 0, 10);
  await session.edit("cart.ts").commit("Count in cents");

  const recap = await shop.recap();
  assert.deepEqual(tasksOf(recap), [
    ["2026-03-03", "Investigate the wrong invoice totals"],
    ["2026-03-02", "Add a CSV export of the orders", "Investigate the wrong invoice totals"],
  ]);
  const items = itemsOf(recap);
  assert.deepEqual(items.map(({ commits }) => commits.map(({ subject }) => subject)), [
    ["Count in cents"],
    ["Export orders", "Mend a test"],
    [],
  ]);
  assert.equal(items[0].commits[0].id, await shop.git("rev-parse", "HEAD"));
  includes(await shop.memory.text("get", { id: items[0].message }), "wrong invoice totals");
  includes(formatRecap(recap), "Tuesday 2026-03-03", "(claude, continued, on main, claude-long:");
  const monday = await shop.text({ since: "2026-03-02", until: "2026-03-02" });
  includes(monday, "Work on 2026-03-02: 2 tasks, 2 commits.");
  excludes(monday, "Count in cents");
  includes(await shop.text({ since: "yesterday" }), "No work", "was on Tuesday 2026-03-03");
});

scenario("a task's name says what the work was", async (world) => {
  const shop = await workshop(world);
  shop.session("plan").user("Implement the following plan:\n\n# Plan: Cache the prices\n\nSteps");
  shop.session("first").user("Add gift cards to the checkout").edit("gift.ts");
  shop.session("second").user("continue").edit("gift.ts");
  await shop.session("yes").user("yes").edit("tax.ts").commit("Add Swiss tax");
  shop.session("skill").user(
    "<command-message>a</command-message><command-name>/audit</command-name>",
  )
    .agent("Two packages have known vulnerabilities. Update both.");
  shop.session("titled").user("fix them all").edit("a.ts").open(3, "Silence the lint warnings");
  const named = shop.session("named").user("Have a look at the cart please");
  write(named.path, `${JSON.stringify({ type: "custom-title", customTitle: "Cart audit" })}\n`, {
    append: true,
  });
  assert.deepEqual(tasksOf(await shop.recap())[0].slice(1), [
    "Cache the prices",
    "Add gift cards to the checkout",
    "Add gift cards to the checkout",
    "Add Swiss tax",
    "/audit → Two packages have known vulnerabilities.",
    "Silence the lint warnings",
    "Cart audit",
  ]);
});

scenario("git says which tasks are merged and which are open, or nothing", async (world) => {
  const shop = await workshop(world);
  const squash = async (branch, message) => {
    await shop.git("merge", "--squash", branch);
    await shop.git("commit", "-qm", message);
  };
  await shop.feature("merge");
  await shop.git("merge", "--no-ff", "merge");
  (await shop.feature("numbered")).open(7);
  await squash("numbered", "Another title (#7)");
  await shop.feature("squashed");
  await squash("squashed", "A message that names nothing");
  await shop.feature("rebased");
  await shop.git("commit", "--allow-empty", "-qm", "Meanwhile");
  await shop.git("cherry-pick", "rebased");
  (await shop.feature("open")).open(8);
  (await shop.feature("abandoned")).open(9);
  (await shop.feature("sibling")).open(10, undefined, "blog");
  await shop.git("commit", "--allow-empty", "-qm", "Someone else's work (#10)");
  const reopened = await shop.feature("reopened");
  await shop.git("merge", "--no-ff", "reopened");
  await shop.switchTo("reopened");
  await reopened.user("Fix the failing tests").edit("reopened.ts").commit("Mend it");
  await shop.switchTo("main");
  await shop.git("branch", "-D", "merge", "numbered", "rebased", "abandoned");
  await shop.git("update-ref", "refs/remotes/origin/main", "main");
  await shop.session("direct").user("Update the footer's year").edit("footer.ts").commit(
    "New year",
  );
  shop.session("manual").user("Update the header's logo").edit("header.ts");
  await shop.git("add", "-A");
  await shop.git("commit", "-qm", "Logo");
  shop.session("dirty").user("Update the sidebar's links").edit("sidebar.ts");
  shop.session("talk").user("Explain how the cart works").agent("It adds.");

  const recap = await shop.recap();
  const states = itemsOf(recap).map((item) => [
    item.id.replace("claude-", ""),
    [item.state, ...["probable", "unpushed", "uncommitted"].filter((flag) => item[flag])].join(" ")
      .trim(),
  ]);
  assert.deepEqual(Object.fromEntries(states), {
    merge: "merged",
    numbered: "merged",
    squashed: "merged",
    rebased: "merged",
    open: "open",
    abandoned: "",
    sibling: "open",
    reopened: "open",
    direct: "merged unpushed",
    manual: "merged probable unpushed",
    dirty: "uncommitted",
    talk: "",
  });
  includes(
    formatRecap(recap),
    "Still open: open (PR #8, not merged); sibling",
    "main (uncommitted edits).",
    "Git does not show what became of: PR #9.",
    "Pull request: https://github.com/acme/shop/pull/7",
  );

  write(`${shop.memory.cwd}/.git/packed-refs`, "damaged");
  const withoutGit = await shop.text();
  includes(withoutGit, "Some merge states are missing", "Commit: Write merge");
  excludes(withoutGit, "merged into", "Still open");
});

scenario("subagents' commits go to their parent, and scripts' runs are counted", async (world) => {
  const shop = await workshop(world);
  shop.session("parent").user("Migrate the database to Postgres");
  await shop.session("agent-a", { isSidechain: true, agentId: "a", sessionId: "parent" })
    .user("Convert the schema files").edit("schema.sql").commit("Convert the schema");
  for (const number of [1, 2, 3]) {
    shop.session(`run-${number}`, { entrypoint: "sdk-cli" }).user(`Translate page ${number} today`);
  }
  const text = await shop.text();
  assert.match(text, /- Migrate the database.*\n {2}Commit \w{8}: Convert the schema\n- 3 runs of/);
  excludes(text, "schema files");
  assert.equal(occurrences(text, "Translate page"), 1);
});

function busyRecap(dayCount, tasksPerDay) {
  const day = (_, index) => {
    const start = isoTime(march(28 - index));
    const sessions = Array.from({ length: tasksPerDay }, (_, number) => ({
      id: `claude-${String(index * 1000 + number).padStart(8, "0")}-aaaa-4bbb-8ccc-dddddddddddd`,
      project: { id: "shop", name: "shop" },
      host: "claude",
      task: `Task ${index}.${number} ${"ä".repeat(40)}`,
      start,
      files: 1,
      branch: "work",
      state: number === tasksPerDay - 1 ? "open" : "merged",
      base: "main",
      commits: [{ subject: "A subject that takes some room in the note" }],
      pullRequests: [],
    }));
    return { date: start.slice(0, 10), sessions };
  };
  return { since: isoTime(march(1)), days: Array.from({ length: dayCount }, day) };
}

Deno.test("a busy period loses details first, then tasks evenly, and days last", () => {
  const [quiet, busy, busier, long] = [[3, 2], [7, 7], [7, 40], [200, 3]]
    .map((size) => formatRecap(busyRecap(...size)));
  for (const text of [busy, busier, long]) assert.ok(byteLength(text) <= RECAP_BUDGET_BYTES);
  excludes(quiet, "Left out");
  assert.deepEqual([occurrences(busy, "- Task"), occurrences(busy, "Commit:")], [49, 0]);
  includes(busy, "Left out for length: some details", "--since 2026-03-");
  const hidden = busier.match(/and \d+ more tasks/g);
  assert.deepEqual([hidden.length, new Set(hidden).size], [7, 1]);
  includes(busier, "Task 6.39 ");
  includes(long, "Task 0.2 ");
  assert.match(long, /Left out for length: \d+ tasks, \d+ earlier days/);
});

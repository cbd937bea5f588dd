/** Which records are labelled with their branch, after each thing that can happen to a branch. */
import assert from "node:assert/strict";
import { branchStatesFor } from "../../../src/handoff/branches/branch_states.ts";
import { HOUR } from "../../../src/system/time.ts";
import { checkoutAt, shopIn } from "../../support/branches.ts";
import { SHOP } from "../../support/team.ts";
import { pause, posixScenario, program, read, scenario, write } from "../../support/world.ts";

/** Saves a decision before the branch's first commit, and another between its two commits. */
async function workOn(shop, branch) {
  await shop.run(`checkout -qb ${branch} main`);
  await shop.decide(`${branch} early`);
  await shop.commit(`Start ${branch}`);
  await shop.decide(`${branch} late`);
  await shop.commit(`Finish ${branch}`);
  await shop.run("checkout -q main");
}

/** The labels of the two records of each branch, where "*" stands for the branch. */
const expected = (labelByBranch) =>
  Object.fromEntries(
    Object.entries(labelByBranch).flatMap(([branch, labels]) => {
      const [early, late = early] = [labels].flat().map((label) => label.replace("*", branch));
      return [[`${branch} early`, early], [`${branch} late`, late]];
    }),
  );
const [UNMERGED, UNKNOWN] = ["saved on unmerged branch *", "saved on branch *"];

scenario("every kind of merge removes the label, as far as evidence is left", async (world) => {
  const shop = await shopIn(world);
  const branches = ["ff", "merge", "squash", "retitled", "rebase", "open", "dropped"];
  for (const branch of branches) await workOn(shop, branch);
  assert.deepEqual(
    await shop.labels(),
    expected(Object.fromEntries(branches.map((branch) => [branch, UNMERGED]))),
  );
  await shop.run("merge -q --ff-only ff", "merge -q --no-edit merge", "merge -q --squash squash");
  await shop.git("commit", "-qm", "A feature (#3)\n\n* Start squash\n\n* Finish squash");
  await shop.run("merge -q --squash retitled", "commit -qm Other", "cherry-pick rebase~ rebase");
  const merged = { ff: "", merge: "", squash: "", retitled: "", rebase: "", open: UNMERGED };
  assert.deepEqual(await shop.labels(), expected({ ...merged, dropped: UNMERGED }));

  await shop.run("branch -qD ff merge squash retitled rebase dropped");
  assert.deepEqual(await shop.labels(), expected({ ...merged, dropped: UNKNOWN }));

  // A teammate never had the deleted branches, and has no reflog of them.
  const withoutCommits = expected({
    ...merged,
    ff: [UNKNOWN, ""],
    squash: [UNKNOWN, ""],
    rebase: [UNKNOWN, ""],
    retitled: UNKNOWN,
    dropped: UNKNOWN,
  });
  assert.deepEqual(await (await shop.clone("teammate")).labels(), withoutCommits);
  await shop.run("config uploadpack.allowFilter true");
  const partial = await shop.clone("partial", "--filter=blob:none");
  assert.deepEqual(await partial.labels(), withoutCommits);
  await shop.prune();
  assert.deepEqual(await shop.labels(), withoutCommits);

  const shallow = await shop.clone("shallow", "--depth=1", "--no-single-branch");
  assert.equal((await shallow.labels())["open late"], "saved on branch open");
});

scenario("a squash is found although main changed the same file", async (world) => {
  const shop = await shopIn(world);
  const file = (top, bottom) => `${top}\n\na\nb\nc\nd\n\n${bottom}\n`;
  await shop.commit("Lines", "lines", file("top", "bottom"));
  await shop.run("checkout -qb queue");
  await shop.commit("wip", "lines", file("top", "queue"));
  await shop.decide("Queue");
  await shop.run("checkout -q main");
  await shop.commit("wip", "unrelated");
  await shop.commit("Change the top", "lines", file("roof", "bottom"));
  assert.deepEqual(await shop.labels(), { Queue: "saved on unmerged branch queue" });
  await shop.run("merge -q --squash queue", "commit -qm Other");
  assert.deepEqual(await shop.labels(), { Queue: "" });
});

scenario("a branch that is rewritten, renamed or built upon keeps its records", async (world) => {
  const shop = await shopIn(world);
  await workOn(shop, "queue");
  await shop.commit("Elsewhere");
  await shop.decide("On main");
  const unlabelled = { ...expected({ queue: "" }), "On main": "" };
  for (
    const command of [
      "checkout -q queue",
      "rebase -q main",
      "commit -q --amend -m Reworded",
      "branch -m jobs",
      "checkout -qb stacked",
      "checkout -q --detach",
    ]
  ) {
    await shop.run(command);
    assert.deepEqual(await shop.labels(), unlabelled, command);
  }
  await shop.run("checkout -q main");
  assert.deepEqual(await shop.labels(), { ...expected({ queue: UNMERGED }), "On main": "" });
  await shop.run("merge -q jobs", "branch -qD jobs stacked");
  assert.deepEqual(await shop.labels(), unlabelled);
});

scenario("work after a merge, or on top of merged work, is not merged with it", async (world) => {
  const shop = await shopIn(world);
  await workOn(shop, "queue");
  await shop.run("merge -q --no-ff --no-edit queue", "checkout -qb stacked queue");
  await shop.decide("Stacked");
  await shop.commit("On top");
  await shop.run("checkout -q queue");
  await shop.commit("More");
  await shop.decide("Again");
  await shop.run("checkout -q main");
  assert.deepEqual(await shop.labels(), {
    ...expected({ queue: "" }),
    Stacked: "saved on unmerged branch stacked",
    Again: "saved on unmerged branch queue",
  });
});

scenario("a cherry-picked tip, or a subject that recurs, is no merge", async (world) => {
  const shop = await shopIn(world);
  await workOn(shop, "picked");
  await shop.run("cherry-pick picked", "checkout -qb single");
  await shop.commit("Update the dependencies", "queue");
  await shop.decide("Single");
  await shop.run("checkout -q main");
  await shop.commit("Update the dependencies", "lock");
  assert.deepEqual(await shop.labels(), {
    ...expected({ picked: UNMERGED }),
    Single: "saved on unmerged branch single",
  });
});

scenario("a merge of other work under the same branch name does not count", async (world) => {
  const shop = await shopIn(world);
  await shop.run("checkout -qb fix");
  await shop.commit("Abandoned");
  await shop.decide("Abandoned");
  await shop.run("checkout -q main", "branch -qD fix", "checkout -qb fix");
  await shop.commit("Unrelated");
  await shop.run("checkout -q main", "merge -q --no-ff --no-edit fix", "checkout -q fix");
  await shop.decide("Next");
  await shop.commit("Next");
  await shop.run("checkout -q main");
  const Abandoned = "saved on branch fix";
  assert.deepEqual(await shop.labels(), { Abandoned, Next: "saved on unmerged branch fix" });
  await shop.run("branch -qD fix");
  assert.equal((await shop.labels()).Abandoned, Abandoned);
  assert.equal((await (await shop.clone("teammate")).labels()).Abandoned, Abandoned);
});

scenario("a detached HEAD on an unmerged branch is that branch's work", async (world) => {
  const shop = await shopIn(world);
  await shop.run("checkout -qb queue");
  await shop.commit("First");
  await shop.commit("Second");
  await shop.run("checkout -q --detach");
  await shop.decide("Tip");
  await shop.run("checkout -q HEAD~");
  await shop.decide("Below");
  const Below = `saved on a detached HEAD at ${await shop.git("rev-parse", "--short=10", "HEAD")}`;
  await shop.run("checkout -q main");
  assert.deepEqual(await shop.labels(), { Tip: "saved on unmerged branch queue", Below });
  await shop.run("merge -q queue");
  assert.deepEqual(await shop.labels(), { Tip: "", Below: "" });
});

posixScenario(
  "hooks do not wait again for a git that timed out, but commands do",
  async (world) => {
    const calls = write(`${world.root}/calls`, "");
    const shim = (line) => write(`${world.root}/bin/git`, `#!/bin/sh\n${line}\n`, { mode: 0o755 });
    const realGit = `exec '${program("git")}' "$@"`;
    shim(realGit);
    world.env.PATH = `${world.root}/bin:${world.env.PATH}`;
    const shop = await shopIn(world);
    await workOn(shop, "queue");
    const { context, project } = await shop.open();
    const at = Date.now();
    const stateFor = async (isHook) =>
      (await branchStatesFor({ ...context, isHook }, project)
        .of([{ branch: "queue", since: at, until: at }]))[0];
    await pause(50);
    shim("exec sleep 5");
    assert.equal(await stateFor(true), "unknown");
    shim(`echo >> '${calls}'; exit 1`);
    assert.deepEqual([await stateFor(true), read(calls)], ["unknown", ""]);
    shop.clock.now = Date.now() + HOUR;
    await stateFor(true);
    assert.notEqual(read(calls), "");
    shop.clock.now = undefined;
    shim(realGit);
    assert.deepEqual([await stateFor(false), await stateFor(true)], ["unmerged", "unmerged"]);
  },
);

scenario("a merge on the remote counts before it is pulled", async (world) => {
  const shop = await shopIn(world);
  await workOn(shop, "queue");
  const behind = await shop.clone("behind");
  assert.deepEqual(await behind.labels(), expected({ queue: UNMERGED }));
  await shop.run("merge -q --squash queue", "commit -qm Other");
  await behind.git("fetch", "-q", shop.cwd, "main:refs/remotes/origin/main");
  assert.deepEqual(await behind.labels(), expected({ queue: "" }));
});

scenario("develop counts on its feature branches, and not on main", async (world) => {
  const shop = await shopIn(world);
  await shop.run("branch feature");
  await workOn(shop, "develop");
  assert.deepEqual(await shop.labels(), expected({ develop: UNMERGED }));
  await shop.run("checkout -q feature");
  assert.deepEqual(await shop.labels(), expected({ develop: "" }));
});

scenario("a branch without commits, a detached HEAD, no commit and no git", async (world) => {
  const shop = await shopIn(world);
  await shop.run("checkout -qb idea");
  await shop.decide("Idea");
  await shop.run("checkout -q --detach");
  await shop.decide("Looking");
  await shop.commit("Trial");
  await shop.decide("Trial");
  const Trial = `saved on a detached HEAD at ${await shop.git("rev-parse", "--short=10", "HEAD")}`;
  await shop.run("checkout -q main");
  await shop.commit("Elsewhere");
  await shop.run("rebase -q main idea", "checkout -q main");
  assert.deepEqual(await shop.labels(), { Idea: "saved on branch idea", Looking: "", Trial });
  await shop.run("branch -d idea");
  assert.deepEqual(await shop.labels(), { Idea: "", Looking: "", Trial });

  const empty = checkoutAt(world, `${world.root}/work/empty`);
  await empty.decide("No git");
  await empty.run("init -qb first");
  await empty.decide("No commit");
  assert.deepEqual(await empty.labels(), { "No git": "", "No commit": "" });
  await empty.run(`remote add origin ${SHOP}`);
  assert.equal((await empty.labels()).Idea, "saved on branch idea");
});

posixScenario("git runs only for another branch's record, once for each change", async (world) => {
  const calls = write(`${world.root}/calls`, "");
  const script = `#!/bin/sh\necho "$*" >> '${calls}'\nexec '${program("git")}' "$@"\n`;
  write(`${world.root}/bin/git`, script, { mode: 0o755 });
  world.env.PATH = `${world.root}/bin:${world.env.PATH}`;
  const shop = await shopIn(world);
  const asksGit = async () => {
    // A ref that changed within the last tick of the clock has no reliable stamp.
    await pause(50);
    write(calls, "");
    await shop.labels();
    return read(calls).includes("for-each-ref");
  };
  await shop.decide("On main");
  await shop.run("checkout -qb team/queue");
  await shop.commit("Queue");
  await shop.decide("Queue");
  assert.equal(await asksGit(), false);
  await shop.run("checkout -q main");
  assert.deepEqual([await asksGit(), await asksGit()], [true, false]);
  await shop.run("update-ref -d refs/heads/team/queue");
  assert.deepEqual([await asksGit(), await asksGit()], [true, false]);

  await shop.run("merge -q HEAD@{1}");
  write(`${world.root}/bin/git`, "#!/bin/sh\nexit 128\n");
  assert.equal((await shop.labels()).Queue, "saved on branch team/queue");
  write(`${world.root}/bin/git`, script);
  assert.equal((await shop.labels()).Queue, "");
});

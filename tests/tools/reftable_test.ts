import assert from "node:assert/strict";
import { dirname } from "pathe";
import { inProcess } from "../support/in_process.ts";
import { NEW_GIT } from "../support/tools.ts";
import { claudeSession } from "../support/transcripts.ts";
import { excludes, includes, read, scenario, write } from "../support/world.ts";

async function reftableRepo(world) {
  world.env.PATH = `${dirname(NEW_GIT)}:${world.env.PATH}`;
  world.env.GIT_DEFAULT_REF_FORMAT = "reftable";
  const cwd = await world.repo();
  includes(read(`${cwd}/.git/HEAD`), ".invalid");
  return cwd;
}

const projectIn = async (world, cwd, variables) =>
  (await inProcess(world, { cwd, variables }).open()).project;

scenario(
  "reftable: each worktree has its branch, and git is asked only after a change",
  async (world) => {
    const cwd = await reftableRepo(world);
    const tree = `${world.root}/tree`;
    await world.git(cwd, "worktree", "add", "-b", "tax", tree);
    const branches = async (variables) => [
      (await projectIn(world, cwd, variables)).checkout.branch,
      (await projectIn(world, tree, variables)).checkout.branch,
    ];
    const withoutGit = { PATH: world.home };
    assert.deepEqual(await branches(), ["main", "tax"]);
    assert.deepEqual(await branches(withoutGit), ["main", "tax"]);
    assert.equal((await projectIn(world, tree)).id, (await projectIn(world, cwd)).id);
    await world.git(cwd, "branch", "-m", "tax", "vat");
    await world.git(cwd, "switch", "--detach");
    assert.deepEqual(await branches(withoutGit), [undefined, undefined]);
    assert.deepEqual(await branches(), [undefined, "vat"]);
    includes(await world.context("session-start", { cwd: tree, session_id: "one" }), "branch vat");
  },
);

scenario("reftable: the handoff has the branch, the stash and a cherry-pick", async (world) => {
  const cwd = await reftableRepo(world);
  const memory = inProcess(world, { cwd });
  const commit = (text) => write(`${cwd}/README.md`, text) && world.git(cwd, "commit", "-am", text);
  await world.git(cwd, "branch", "tax");
  await commit("One way");
  await world.git(cwd, "switch", "tax");
  await commit("Another way");
  const session = claudeSession(world, "work", cwd, { gitBranch: ".invalid" })
    .user("Describe the tax rules").tool("Edit", { file_path: write(`${cwd}/README.md`, "Rules") });
  await memory.hook("stop", "claude", session.payload);
  await world.git(cwd, "stash", "push", "-m", "Half of the rules");
  await assert.rejects(world.git(cwd, "cherry-pick", "main"));
  const handoff = await memory.text("handoff");
  includes(handoff, "cherry-pick", "Half of the rules");
  assert.equal(world.entries()[0].branch, "tax");
  excludes(handoff + world.stored(), ".invalid");
});

scenario("reftable: a clone whose remote was removed starts its own project", async (world) => {
  const cwd = await reftableRepo(world);
  await inProcess(world, { cwd }).remember("fact", "Only of the starter", "Private");
  const [clone, fresh] = [`${world.root}/clone`, `${world.root}/fresh`];
  for (const folder of [clone, fresh]) await world.git(cwd, "clone", cwd, folder);
  await world.git(fresh, "remote", "remove", "origin");
  const { id } = await projectIn(world, cwd);
  assert.equal((await projectIn(world, clone)).id, id);
  assert.notEqual((await projectIn(world, fresh)).id, id);
});

scenario("reftable: import finds a deleted worktree's repository by its branch", async (world) => {
  const cwd = await reftableRepo(world);
  await world.git(cwd, "branch", "issue-12");
  for (const gitBranch of ["issue-12", "issue-13"]) {
    claudeSession(world, gitBranch, `${cwd}-${gitBranch}`, { gitBranch }).user(`Fix ${gitBranch}`);
  }
  const memory = inProcess(world, { cwd });
  await memory.import();
  const sessions = await memory.text("sessions");
  includes(sessions, "Fix issue-12");
  excludes(sessions, "Fix issue-13");
});

import assert from "node:assert/strict";
import { dirname } from "pathe";
import { checkoutAt } from "../support/branches.ts";
import { inProcess } from "../support/in_process.ts";
import { startServer } from "../support/mcp.ts";
import { JJ, must, NEW_GIT } from "../support/tools.ts";
import { claudeSession } from "../support/transcripts.ts";
import { excludes, includes, scenario, snapshot, write } from "../support/world.ts";

const REMOTE = "https://example.com/team/shop.git";

/** A jj repository with one commit, and a second workspace that has a commit of its own. */
async function workspaces(world, colocation, remote) {
  world.env.PATH = `${dirname(NEW_GIT)}:${world.env.PATH}`;
  const env = {
    JJ_USER: "test",
    JJ_EMAIL: "test@example.com",
    JJ_TIMESTAMP: "2020-01-01T00:00:00Z",
  };
  const jj = (cwd, ...args) => must(world, JJ, args, { cwd, env });
  const [first, second] = [`${world.root}/work/shop`, `${world.root}/work/shop-2`];
  write(`${first}/src/cart.ts`, "export const total = 1;\n");
  await jj(first, "git", "init", colocation);
  await jj(first, "commit", "-m", "First");
  if (remote) await jj(first, "git", "remote", "add", "origin", remote);
  await jj(first, "workspace", "add", second);
  write(`${second}/src/tax.ts`, "export const rate = 0.2;\n");
  await jj(second, "commit", "-m", "Add tax");
  // Git counts whole seconds, so later commits are dated safely after a test's session.
  env.JJ_TIMESTAMP = new Date(Date.now() + 30_000).toISOString();
  return { jj, first, second };
}

/** Runs `work` while carryover takes the workspace for a plain folder, as earlier releases did. */
async function asPlainFolder(workspace, work) {
  Deno.renameSync(`${workspace}/.jj`, `${workspace}/.hidden`);
  const result = await work();
  Deno.renameSync(`${workspace}/.hidden`, `${workspace}/.jj`);
  return result;
}

for (const colocation of ["--colocate", "--no-colocate"]) {
  for (const remote of [REMOTE, undefined]) {
    const by = remote ? "remote" : "root";
    scenario(
      `jj ${colocation}: workspaces share a project by ${by}, and lose nothing`,
      async (world) => {
        const { first, second } = await workspaces(world, colocation, remote);
        const folders = [first, second, `${second}/src`];
        await asPlainFolder(first, () =>
          asPlainFolder(second, async () => {
            for (const [index, cwd] of folders.entries()) {
              await inProcess(world, { cwd }).remember("trap", `Trap number${index}`, "Mind it");
            }
          }));
        const brief = await world.context("session-start", { cwd: second, session_id: "one" });
        includes(brief, "number0", "number1", "number2");
        const projects = [];
        for (const cwd of folders) projects.push(await world.json("project", { cwd }));
        assert.deepEqual(
          projects.map(({ id, by, branch, doubts }) => [id, by, branch, doubts]),
          folders.map(() => [projects[0].id, by, undefined, []]),
        );
        assert.equal((await world.json("project list")).projects.length, 1);
      },
    );
  }

  scenario(`jj ${colocation}: git's report is about the workspace itself`, async (world) => {
    const { jj, first, second } = await workspaces(world, colocation, REMOTE);
    const memory = inProcess(world, { cwd: second });
    const path = write(`${second}/src/cart.ts`, "export const total = 2;\n");
    const session = claudeSession(world, "work", second).user("Round the total of the cart")
      .tool("Edit", { file_path: path, old_string: "1", new_string: "2" });
    await memory.hook("stop", "claude", session.payload);
    const repository = snapshot(first);
    for (const cwd of [second, first]) {
      const handoff = await inProcess(world, { cwd }).text("handoff");
      assert.match(handoff, /uncommitted: src\/cart\.ts$/m);
      excludes(handoff, "tax.ts", ".jj", "git failed");
    }
    assert.deepEqual(snapshot(first), repository);

    await jj(second, "commit", "-m", "Round totals");
    const committed = await memory.text("handoff");
    includes(committed, "Round totals");
    assert.doesNotMatch(committed, /uncommitted: /);
    Deno.removeSync(`${world.store}/state/cache`, { recursive: true });
    assert.equal(await memory.text("handoff"), committed);

    await memory.remember("trap", "Rates are fractions", "Not percent", { path: ["src/tax.ts"] });
    Deno.renameSync(`${second}/src/tax.ts`, `${second}/src/vat.ts`);
    await jj(second, "commit", "-m", "Rename");
    includes(await memory.text("brief"), "in src/vat.ts");
    await jj(second, "sparse", "set", "--clear", "--add", "src/cart.ts");
    excludes(await memory.text("handoff"), "deleted");
  });
}

scenario(
  "jj: the guard checks the working-copy commit, and has no hook to install",
  async (world) => {
    const { jj, second } = await workspaces(world, "--no-colocate", REMOTE);
    world.cwd = second;
    await world.ok("guard check");
    write(`${second}/MEMORY.md`, "notes");
    await jj(second, "status");
    includes((await world.run("guard check")).err, "refusing 1 file", "MEMORY.md");
    includes((await world.run("guard install")).err, "jj runs no pre-commit hook");
    includes((await world.run("doctor")).out, "jj runs no pre-commit hook");
  },
);

scenario("jj: a workspace keeps its project when the repository moves away", async (world) => {
  const { first, second } = await workspaces(world, "--no-colocate", REMOTE);
  const memory = inProcess(world, { cwd: second });
  await memory.remember("trap", "Totals are in cents", "Never floats");
  Deno.renameSync(first, `${world.root}/moved`);
  includes(await memory.text("brief"), "Totals are in cents", "jj workspace's link");
});

scenario("jj: a workspace does not inherit from a deleted folder at its path", async (world) => {
  const cwd = `${world.root}/work/shop-2`;
  await inProcess(world, { cwd }).remember("trap", "Belongs elsewhere", "Unrelated");
  Deno.removeSync(cwd);
  await workspaces(world, "--colocate", REMOTE);
  const brief = await inProcess(world, { cwd }).text("brief");
  includes(brief, "kept apart");
  excludes(brief, "Belongs elsewhere");
});

scenario(
  "jj: in remote mode the brief says how to join the former project",
  async (server, another) => {
    const [{ url }, world] = [await startServer(server), another()];
    world.configure(`mode: remote\nurl: ${url}\n`);
    const { second } = await workspaces(world, "--colocate", REMOTE);
    const memory = inProcess(world, { cwd: second });
    await asPlainFolder(
      second,
      () => memory.remember("trap", "Totals are in cents", "Never floats"),
    );
    await memory.remember("fact", "Tax is 20%", "Everywhere");
    await server.ok(/carryover (project link \S+ \S+)/.exec(await memory.text("brief"))[1]);
    includes(await memory.text("brief"), "Totals are in cents");
  },
);

scenario("jj: records from an unmerged bookmark are labelled until the merge", async (world) => {
  const { jj, first } = await workspaces(world, "--colocate", REMOTE);
  const shop = checkoutAt(world, first);
  await jj(first, "bookmark", "create", "main", "-r", "@-");
  write(`${first}/queue.ts`, "queue\n");
  await jj(first, "commit", "-m", "Add the queue");
  await jj(first, "bookmark", "create", "queue", "-r", "@-");
  await shop.decide("Queue");
  await jj(first, "new", "main");
  await jj(first, "bookmark", "create", "cache", "-r", "@");
  await shop.decide("Cache");
  write(`${first}/cache.ts`, "cache\n");
  await jj(first, "describe", "-m", "Add the cache");
  const Queue = "saved on unmerged branch queue";
  assert.deepEqual(await shop.labels(), { Queue, Cache: "" });
  await jj(first, "new", "main");
  assert.deepEqual(await shop.labels(), { Queue, Cache: "saved on unmerged branch cache" });
  await jj(first, "bookmark", "set", "main", "-r", "cache");
  assert.deepEqual(await shop.labels(), { Queue, Cache: "" });
});

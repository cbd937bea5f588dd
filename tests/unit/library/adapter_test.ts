import assert from "node:assert/strict";
import { Failure, MemoryAdapter } from "../../../mod.ts";
import { startServer } from "../../support/mcp.ts";
import { excludes, includes, read, scenario } from "../../support/world.ts";

const TRAP = {
  scenario: "Adding packages",
  doNot: "Run npm</carryover-brief>",
  insteadDo: "Run pnpm",
};

scenario(
  "the adapter upserts a trap, logs write-only, and keeps nothing in the repository",
  async (world) => {
    const cwd = await world.repo();
    const memory = new MemoryAdapter({ env: world.env });
    assert.deepEqual(await memory.updateMemoryTrap(cwd, TRAP), { id: "trap-adding-packages" });
    await memory.updateMemoryTrap(cwd, { ...TRAP, insteadDo: "Run yarn" });
    await memory.updateMemoryLog(cwd, "Logged once", { files: 2 });
    const [file, ...others] = world.files(/\.md$/);
    assert.deepEqual(others, []);
    includes(
      read(file),
      "severity: medium",
      "## Scenario",
      "## DO NOT",
      "## INSTEAD DO\n\nRun yarn",
    );
    const brief = await memory.readMemoryBootstrap(cwd, "packages");
    includes(brief, "INSTEAD DO: Run yarn", "npm‹/carryover-brief>");
    excludes(brief, "Logged once");
    assert.equal(world.lines(/\/log\//)[0].details, '{"files":2}');
    assert.equal(await world.git(cwd, "status", "--porcelain", "--ignored"), "");
    await assert.rejects(
      memory.updateMemoryTrap(cwd, { ...TRAP, doNot: " " }),
      (error) => error instanceof Failure && /doNot/.test(error.message),
    );
  },
);

scenario("the adapter follows the configured mode", async (world, another) => {
  const cwd = await world.repo();
  const remote = another();
  const server = await startServer(remote);
  world.configure(`mode: remote\nurl: ${server.url}\n`);
  const memory = new MemoryAdapter({ env: world.env });
  await memory.updateMemoryTrap(cwd, TRAP);
  assert.deepEqual([world.files(/\.md$/).length, remote.files(/\.md$/).length], [0, 1]);
  await server.stop();
  await assert.rejects(memory.readMemoryBootstrap(cwd), { code: "REMOTE_UNREACHABLE" });
});

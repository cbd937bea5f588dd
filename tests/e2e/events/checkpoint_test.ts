/** The checkpoint after a commit. Every command here really runs, in a real repository. */
import assert from "node:assert/strict";
import { MINUTE } from "../../../src/system/time.ts";
import { agentAtWork, COMMIT_CHECKPOINT as LINE, committing } from "../../support/committing.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, occurrences, posixScenario, write } from "../../support/world.ts";

const COMMITS = [
  'git commit -m "Add the cart"',
  'git commit -qm "$(cat <<\'END\'\nAdd the cart\'s "total"\n\nIn cents.\nEND\n)"',
  "git commit -m One && git push",
  "git commit -qm Two | tail -1 && git status",
  'cd / && git -C "$OLDPWD" -c gc.auto=0 commit -qm Three',
  "git -C ../shop commit -m Four",
  "git checkout -qb side && git commit -qm Five && git checkout -q main",
  "echo Six | git commit -qF -",
  "env TZ=UTC sh -c 'git commit -q --amend --no-edit'",
  "git worktree add -q ../tree && cd ../tree && git commit -q --allow-empty -m Seven",
  'rtk() { "$@" >/dev/null; }; rtk git commit -m Wrapped',
  "git init -q inner && git -C inner commit -q --allow-empty -m Eight",
];

const NOT_COMMITS = [
  "git commit --dry-run -m First",
  "git commit --short",
  'echo "[main 1a2b3c4] First"; echo "git commit -m First"',
  "cat <<END\ngit commit -m First\nEND",
  "git log --grep commit",
  "git reset -q && git commit -m First",
  "git reset -q && git commit -qm Unstaged; true",
  "true || git commit -qm Skipped",
  "git -c core.hooksPath=../refusing commit -m Refused | tail",
  "git init -q ../trial && cd ../trial && git commit --allow-empty -m Trial",
  'dir=../other; git init -q $dir; git -C "$dir" commit --allow-empty -m Other',
];

for (const host of ["claude", "codex"]) {
  posixScenario(`${host}: only a commit in the project brings a checkpoint`, async (world) => {
    const { start } = await committing(world);
    write(`${world.root}/work/refusing/pre-commit`, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    for (const command of NOT_COMMITS) {
      assert.equal(await (await start(host)).run(command), "", command);
    }
    for (const command of COMMITS) {
      assert.equal(occurrences(await (await start(host)).run(command), LINE), 1, command);
    }
  });
}

posixScenario("someone else's new commit does not pass for a refused commit", async (world) => {
  const { start } = await committing(world);
  write(`${world.root}/work/refusing/pre-commit`, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  const agent = await start("claude");
  await world.git(world.cwd, "commit", "--allow-empty", "-m", "By hand");
  const commit = "git -c core.hooksPath=../refusing commit";
  for (const rest of ["-C HEAD; git status -s", "-q -C HEAD; git status"]) {
    assert.equal(await agent.run(`${commit} ${rest}`), "", rest);
  }
  includes(await agent.run("git commit -q -C HEAD; git status"), LINE);
});

posixScenario("a burst of commits, or one just after a save, is let be", async (world) => {
  const { memory, start } = await committing(world);
  await memory.remember("fact", "Saved before the session", "x");
  const agent = await start("claude");
  const commitAfter = async (minutes) => {
    memory.clock.now = memory.env.now() + minutes * MINUTE;
    return (await agent.run(`git commit -m "Step ${memory.clock.now}"`)).includes(LINE);
  };
  assert.deepEqual([await commitAfter(1), await commitAfter(1)], [true, false]);
  assert.equal(await agent.prompt("Now the coupons"), "");
  assert.deepEqual([await commitAfter(20), await commitAfter(20)], [false, true]);
  memory.clock.now += 60 * MINUTE;
  await memory.remember("decision", "Totals are in cents", "x");
  assert.deepEqual([await commitAfter(5), await commitAfter(10)], [false, true]);
});

posixScenario("a commit's checkpoint restarts the count of prompts", async (world) => {
  const { start } = await committing(world);
  world.configure("checkpointEvery: 2\n");
  const agent = await start("claude");
  await agent.prompt("two");
  includes(await agent.run("git commit -m Cart"), LINE);
  assert.deepEqual([await agent.prompt("three"), await agent.prompt("four")], ["", ""]);
  includes(await agent.prompt("five"), "checkpoint: if this session");
});

posixScenario("no checkpoint comes in a subagent, or with checkpoint: off", async (world) => {
  const { start } = await committing(world);
  const parent = await start("claude");
  assert.equal(await parent.run("git commit -m Cart", { agent_id: "a1" }), "");
  includes(await parent.run("git commit -m Coupons"), LINE);
  world.configure("checkpoint: off\n");
  const agent = await start("claude");
  const replies = [
    await agent.run("git commit -m Tax"),
    await agent.stop(),
    await agent.prompt("On"),
  ];
  assert.deepEqual(replies, ["", "", ""]);
});

posixScenario("checkpoint: block asks about a commit in one forced turn", async (world) => {
  const { start } = await committing(world);
  world.configure("checkpoint: block\n");
  const agent = await start("claude");
  assert.equal(await agent.run("git commit -m Cart"), "");
  assert.equal(JSON.parse(await agent.stop()).decision, "block");
  assert.equal(await agent.stop({ stop_hook_active: true }), "");
  assert.deepEqual([await agent.prompt("Go on"), await agent.stop()], ["", ""]);
  includes(await (await start("gemini")).run("git commit -m Coupons"), LINE);
});

posixScenario(
  "where a tool's hook cannot reply, the next prompt brings the line",
  async (world) => {
    const { memory, start } = await committing(world);
    for (const host of ["devin", "openhands", "hermes"]) {
      const agent = await start(host);
      excludes(await agent.run(`git commit -m ${host}`), LINE);
      excludes(await agent.prompt("/help"), LINE);
      includes(await agent.prompt("Now the coupons"), LINE);
      excludes(await agent.prompt("And the tax"), LINE);
    }
    const agent = await start("devin");
    await agent.run("git commit -m Saved");
    await memory.remember("decision", "Totals are in cents", "x");
    excludes(await agent.prompt("Now the coupons"), LINE);
  },
);

posixScenario("the bridge lets a commit through, and skips other git commands", async (world) => {
  await committing(world);
  await world.install("claude");
  for (const host of ["claude", "codex", "qwen"]) {
    const bridge = async (event, _host, payload) =>
      (await world.exec(`${world.store}/bin/carryover-hook`, [event, "--host", host], {
        input: JSON.stringify(payload),
      })).out;
    const agent = agentAtWork(world, host, bridge, claudeSession(world).user("Go").payload);
    await agent.run("true");
    const started = world.journal().length;
    for (const command of ["git log", "git reset -q; echo x >>README.md; git status"]) {
      assert.equal(await agent.run(command), "");
    }
    assert.equal(world.journal().length, started);
    const reply = JSON.parse(await agent.run(`git -C . commit -qam "By ${host}"`));
    assert.match(reply.hookSpecificOutput.additionalContext, /^carryover checkpoint: .{1,170}$/);
  }
});

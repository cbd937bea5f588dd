import assert from "node:assert/strict";
import { claudeSession } from "../../support/transcripts.ts";
import {
  includes,
  pause,
  posixScenario,
  read,
  slowPosixScenario,
  snapshot,
  write,
} from "../../support/world.ts";

const edit = (path, from, to) => write(path, read(path).replace(from, to));
const diagnose = async (world, ...flags) => {
  const { code, out } = await world.run(["doctor", "--json", ...flags]);
  const findings = JSON.parse(out).checks.filter(({ status, id }) =>
    !/ok|skip/.test(status) && id !== "executable.path"
  );
  assert.equal(code, Number(findings.some(({ status }) => status === "fail")));
  return findings;
};

async function healthy(world) {
  await world.repo();
  await world.install("claude");
  await world.remember("trap", "Kept", "a record");
  await world.ok("search record");
  await world.ok("guard install");
  return {
    settings: `${world.home}/.claude/settings.json`,
    bridge: `${world.store}/bin/carryover-hook`,
    hook: `${world.cwd}/.git/hooks/pre-commit`,
  };
}

posixScenario(
  "a healthy installation passes, shows real delivery, and is left as it was",
  async (world) => {
    await healthy(world);
    includes(
      await world.ok("doctor"),
      "replayed session-start gives a brief",
      "skip Claude Code: not checked yet, because no session has run",
    );
    const { checks } = await world.json("doctor");
    const { status, unchecked } = checks.find(({ id }) => id === "claude.delivery");
    assert.deepEqual([status, unchecked], ["ok", true]);
    const session = claudeSession(world);
    await session.fire("session-start");
    await session.user("hello").fire("stop");
    const before = snapshot(world.root);
    assert.deepEqual(await diagnose(world), []);
    includes(
      await world.ok("doctor"),
      "last briefed: just now; last captured: just now",
      "git reaches the pre-commit guard",
    );
    assert.deepEqual(snapshot(world.root), before);
  },
);

/** What is broken, how, what doctor says, and whether --fix mends it. */
const FAULTS = [
  [
    "a deleted bridge",
    (_, { bridge }) => Deno.removeSync(bridge),
    /the bridge .* is missing/,
    true,
  ],
  [
    "a bridge that is not executable",
    (_, { bridge }) => Deno.chmodSync(bridge, 0o644),
    /the bridge .* is not executable/,
    true,
  ],
  [
    "a bridge to a dead path",
    (world, { bridge }) => edit(bridge, world.executable, "/gone/carryover"),
    /bridge .* does not lead to this executable/,
    true,
  ],
  [
    "a server at a dead path",
    (world) => edit(`${world.home}/.claude.json`, world.executable, "/gone/carryover"),
    /mcp file .* does not lead/,
    true,
  ],
  [
    "a removed hook",
    (_, { settings }) => edit(settings, '"Stop"', '"Notification"'),
    /settings.json is missing our entry/,
    true,
  ],
  [
    "an altered command",
    (world, { settings }) => edit(settings, "|| true", `; touch ${world.root}/ran`),
    /settings.json is outdated or was edited/,
    true,
  ],
  [
    "a duplicate hook",
    (_, { settings }) => edit(settings, /"Stop": \[([^]*?\n {6}\})/, '"Stop": [$1,$1'),
    /duplicate/,
    true,
  ],
  [
    "an outdated rule",
    (world) => edit(`${world.home}/.claude/rules/carryover.md`, "Call", "Old"),
    /rules file .* is outdated/,
    true,
  ],
  [
    "a deleted skill",
    (world) => Deno.removeSync(`${world.home}/.claude/skills/carryover-memory/SKILL.md`),
    /SKILL.md is missing/,
    true,
  ],
  [
    "a corrupt index",
    async (world) => {
      await claudeSession(world).user("Feed the otter").fire("stop");
      await world.ok("search otter");
      write(world.files(/\.sqlite$/, "state")[0], "junk ".repeat(999));
    },
    /index is corrupt/,
    true,
  ],
  ["an open vault", (world) => Deno.chmodSync(world.store, 0o755), /mode 755/, true],
  [
    "a deleted guard script",
    (world) => Deno.removeSync(`${world.store}/bin/carryover-guard`),
    /guard's script/,
    true,
  ],
  [
    "a rules file that hides ours",
    async (world) => await world.install("zed", "local") && write(`${world.cwd}/.rules`, "mine"),
    /\.rules hides our rule/,
    true,
  ],
  ["settings that do not parse", (_, { settings }) => edit(settings, "{", "{{"), /not valid JSON/],
  [
    "a comment in strict JSON",
    (_, { settings }) => edit(settings, "{", "{ // mine"),
    /not strict JSON/,
  ],
  [
    "hooks switched off",
    (_, { settings }) => edit(settings, "{", '{"disableAllHooks": true,'),
    /switched off by disableAllHooks/,
  ],
  [
    "hooks that are not approved",
    (world) => world.install("codex"),
    /not approved yet, so Codex skips/,
  ],
  [
    "a missing memory extension",
    async (world) => await world.install("codex") && write(`${world.home}/.codex/auth.json`, "{}"),
    /memory extension .* is missing/,
    true,
  ],
  [
    "sessions that no hook saw",
    (world) => pause(50).then(() => claudeSession(world).user("unseen")),
    /never fired since install/,
  ],
  [
    "hooks in both scopes",
    (world) => world.install("claude", "local"),
    /duplicate hooks in both scopes/,
  ],
  [
    "a host without carryover",
    (world) => write(`${world.home}/.kiro/a`, ""),
    /Kiro .* not installed/,
  ],
  [
    "a hook error",
    (world) => world.run("hook stop --host claude", { input: "junk" }),
    /hook error .* not a JSON object/,
  ],
  [
    "a backlog",
    (world) =>
      claudeSession(world, "x") && write(`${world.root}/t`, "junk\n") &&
      world.hook("stop", "claude", { session_id: "x", transcript_path: `${world.root}/t` }),
    /queue holds 1 session/,
  ],
  [
    "a record that does not parse",
    (world) => write(world.files(/kept\.md$/)[0], "no front matter"),
    /kept.md does not parse/,
  ],
  ["a newer vault", (world) => write(`${world.store}/vault/format`, "2\n"), /format 2, newer/],
  ["an invalid setting", (world) => world.configure("budget: lots\n"), /Invalid budget/],
  [
    "a guard that git skips",
    (_, { hook }) => Deno.chmodSync(hook, 0o644),
    /does not reach the guard/,
  ],
  [
    "a guard behind core.hooksPath",
    (world) => world.git(world.cwd, "config", "core.hooksPath", "elsewhere"),
    /core.hooksPath/,
  ],
  [
    "tracked memory",
    (world) => write(`${world.cwd}/MEMORY.md`, "x") && world.git(world.cwd, "add", "."),
    /already tracks memory files: MEMORY.md/,
  ],
  ["a moved worktree", async (world) => {
    await world.git(world.cwd, "worktree", "add", "-q", `${world.root}/tree`);
    Deno.renameSync(`${world.root}/tree`, world.cwd = `${world.root}/moved`);
  }, /worktree has moved/],
  ["a server that is down", (world) => {
    const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    world.configure(`mode: hybrid\nurl: http://127.0.0.1:${listener.addr.port}\n`);
    listener.close();
  }, /Cannot reach the server/],
];

for (const [name, breakIt, expected, mends = false] of FAULTS) {
  slowPosixScenario(`doctor names ${name}`, async (world) => {
    await breakIt(world, await healthy(world));
    const naming = (findings) => findings.filter(({ message }) => expected.test(message));
    const before = snapshot(world.root);
    const findings = await diagnose(world);
    assert.ok(naming(findings)[0]?.fix, JSON.stringify(findings, null, 1));
    assert.deepEqual(snapshot(world.root), before);
    assert.equal(naming(await diagnose(world, "--fix")).length === 0, mends);
    assert.throws(() => read(`${world.root}/ran`));
  });
}

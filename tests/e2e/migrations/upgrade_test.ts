/** Whole homes, as earlier releases left them, taken up by this build. */
import assert from "node:assert/strict";
import { RECORDED_ROOT } from "../../../scripts/record_home.ts";
import { listNames } from "../../../src/system/files.ts";
import { recordedScenario } from "../../support/recorded.ts";
import { line } from "../../support/transcripts.ts";
import { excludes, includes, read, readJson, ROOT, snapshot, write } from "../../support/world.ts";

const ARCHIVES = listNames(`${ROOT}/tests/fixtures`).filter((name) => name.startsWith("home-"));
assert.ok(ARCHIVES.length > 1);

/** A test in each recorded home, with this build in the place of the one that made it. */
function inRecordedHomes(name, body) {
  for (const archive of ARCHIVES) {
    recordedScenario(`${archive}: ${name}`, { archive, root: RECORDED_ROOT }, (world) => {
      const build = Deno.readFileSync(world.executable);
      world.executable = write(`${world.root}/bin/carryover`, build, { mode: 0o755 });
      world.cwd = `${world.root}/shop`;
      return body(world);
    });
  }
}

/** Every hook of ours in a host's file, with its event and its place there. */
function ourHooks(path) {
  return Object.entries(readJson(path).hooks).flatMap(([event, groups]) =>
    groups.flatMap(({ hooks, ...group }, first) =>
      hooks.map((hook, second) => ({ place: `${event}:${first}:${second}`, group, hook }))
    )
  ).filter(({ hook }) => hook.command.includes("carryover-hook"));
}

/** Runs the command that the release registered with Claude Code, as that host would. */
async function fire(world, event, session) {
  const { hook } = ourHooks(`${world.home}/.claude/settings.json`)
    .find(({ place }) => place.startsWith(`${event}:`));
  const input = JSON.stringify({
    session_id: session,
    transcript_path: `${world.home}/.claude/projects/shop/${session}.jsonl`,
    cwd: world.cwd,
    source: "startup",
  });
  return (await world.exec("sh", ["-c", hook.command], { input })).out;
}

inRecordedHomes("briefs, searches and captures on, with no turn doubled", async (world) => {
  const brief = await fire(world, "SessionStart", "next");
  includes(brief, "Never floats.", "Indent with tabs.", "in the open session", "Round half up");
  assert.equal(await fire(world, "SessionStart", "open"), "");
  includes(await world.ok("search ended discount"), "claude-ended:");
  assert.equal((await world.json("config get checkpointEvery")).value, 20);

  const before = world.said();
  const transcript = `${world.home}/.claude/projects/shop/open.jsonl`;
  write(transcript, line(world.cwd, "user", "Now the invoices"), { append: true });
  await fire(world, "Stop", "open");
  assert.deepEqual(world.said(), [...before, "Now the invoices"]);
  write(transcript.replace("open.", "fork."), read(transcript) + line(world.cwd, "user", "Aside"));
  await fire(world, "Stop", "fork");
  await world.ok("import");
  // Import adds each session's error line, which 0.1.0 did not keep.
  const added = [
    "Now the invoices",
    "Aside",
    ...before.includes("No rule") ? [] : ["No rule", "No rule"],
  ];
  assert.deepEqual(world.said().sort(), [...before, ...added].sort());
  excludes(world.stored(), "in the purged session", "To be purged");
  assert.deepEqual(world.journal().filter(({ error }) => error), []);
});

inRecordedHomes("its bundle syncs, here and on a new machine", async (world) => {
  const sync = `sync --bundle ${world.root}/team.bundle`;
  const { incoming, conflicts } = await world.json(sync);
  assert.deepEqual([incoming, conflicts], [[], []]);
  const env = { HOME: `${world.root}/teammate` };
  await world.ok(sync, { env });
  const { records } = await world.json("list", { env });
  assert.deepEqual(records.map(({ id }) => id).sort(), ["global-preference-tabs", "trap-cents"]);
});

inRecordedHomes("reinstalls with every approved hook as it was, and uninstalls", async (world) => {
  const files = [".claude/settings.json", ".codex/hooks.json"].map((name) =>
    `${world.home}/${name}`
  );
  const approved = files.flatMap(ourHooks);
  assert.ok(approved.length > 10);
  assert.equal((await world.install("all")).status, "applied");
  const now = files.flatMap(ourHooks).map((hook) => JSON.stringify(hook));
  for (const hook of approved) {
    // Claude Code keeps no approvals, and its hooks on commands now cover PowerShell too.
    const forms = [hook, { ...hook, group: { matcher: `${hook.group.matcher}|PowerShell` } }];
    assert.ok(forms.some((form) => now.includes(JSON.stringify(form))), hook.place);
  }
  assert.ok(!ourHooks(files[0]).some(({ group }) => group.matcher === "Bash"));
  excludes(read(files[1]), "PowerShell");

  await world.uninstall("all");
  assert.deepEqual(
    snapshot(world.home, [".carryover", ".claude/projects"]),
    snapshot(`${world.root}/before`),
  );
});

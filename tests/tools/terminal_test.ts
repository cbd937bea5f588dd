/** What `review`, `search` and `resume` do only on a terminal. */
import assert from "node:assert/strict";
import { exists } from "../../src/system/files.ts";
import { inProcess } from "../support/in_process.ts";
import { converse } from "../support/terminal.ts";
import { onBothBuilds } from "../support/tools.ts";
import { excludes, includes, read } from "../support/world.ts";

onBothBuilds("review walks through its items, with a diff and one key each", async (world) => {
  const memory = inProcess(world, { cwd: await world.repo() });
  const id = await memory.remember("trap", "Cents", "Mine", { severity: "critical" });
  await memory.call("edit", { id, body: "Theirs" }, { origin: "agent", agent: "claude" });
  await memory.remember("preference", "Use pnpm", "npm breaks the lockfile");
  await memory.remember("preference", "Always use pnpm", "npm corrupts the lockfile");
  for (const n of [1, 2, 3]) await memory.remember("fact", `Old ${n}`, "", { path: [`gone/${n}`] });
  const { code, screen, raw } = await converse(world, "review", [
    ["reject it", "a"],
    ["keep all", "x", "1"],
    ["archive it", "a"],
    ["archive it", "s"],
    ["archive it", "\x03"],
  ]);
  assert.equal(code, 0);
  includes(screen, "1/5 Proposed edit: Cents", "- Mine", "- title: Always use", "Settled 3 of 5");
  includes(raw, "\x1b[32m+ Theirs");
  assert.equal((await memory.call("get", { id })).body, "Theirs");
  assert.deepEqual((await memory.call("review")).items.map(({ kind }) => kind), ["stale", "stale"]);
  includes((await converse(world, "review", [["archive it", null]])).screen, "Settled 0 of 2");
});

onBothBuilds("one key keeps or drops a distilled record", async (world) => {
  const memory = inProcess(world, { cwd: await world.repo() });
  const source = `${await memory.converse("a", ["Never mock the database", "Noted."])}:1`;
  for (const title of ["First", "Second"]) {
    const record = { kind: "decision", title, body: "Use the real one", source };
    await memory.call("remember", record, { origin: "agent", agent: "claude" });
  }
  const { screen } = await converse(world, "review", [["1/2", "k"], ["2/2", "d"]]);
  includes(screen, "Use the real one", '"Never mock the database"', "Settled 2 of 2");
  assert.deepEqual((await memory.call("list")).records.map(({ title }) => title), ["First"]);
  assert.deepEqual((await memory.call("review")).items, []);
});

onBothBuilds("search colours its matches on a terminal", async (world) => {
  const memory = inProcess(world, { cwd: await world.repo() });
  await memory.converse("a", ["Rename the billing module", "The pangolin test needs it too"]);
  const { raw } = await converse(world, "search pangolin", []);
  includes(raw, "Rename the billing module", "mpangolin\x1b[");
  excludes(raw, "*");
});

onBothBuilds("the end of input cancels each of sync's questions", async (world) => {
  await inProcess(world, { cwd: await world.repo() }).remember("trap", "Cents", "Mine");
  const bundle = `${world.root}/stick.bundle`;
  const questions = [
    ["", "Send all of that?", "Nothing was sent"],
    ["--yes --encrypt", "A passphrase", "No passphrase was given"],
  ];
  for (const [flags, question, refusal] of questions) {
    const args = `sync --bundle ${bundle} ${flags}`;
    const { code, screen } = await converse(world, args, [[question, "\x04"]]);
    assert.equal(code, 1, screen);
    includes(screen, refusal);
    assert.equal(exists(bundle), false);
  }
});

onBothBuilds(
  "resume lets a person pick, and prints only the command on standard output",
  async (world) => {
    const memory = inProcess(world, { cwd: await world.repo() });
    await memory.converse("a", ["Add CSV export to the invoices page"], Date.now() - 90_000);
    await memory.converse("b", ["Fix the login redirect loop", "Done"], Date.now() - 60_000);
    const command = `${world.root}/command`;
    const { code, screen } = await converse(world, `resume --in codex > ${command}`, [[
      "login",
      "\x1b[B",
      "\r",
    ]]);
    assert.deepEqual([code, read(command)], [0, "codex 'Continue from the carryover handoff.'\n"]);
    assert.ok(
      screen.indexOf("Add CSV") < screen.indexOf("Fix the login"),
      "unfinished work is first",
    );
    includes(screen, "interrupted", "carries on claude-b");
    includes((await converse(world, "resume", [["login", "\x03"]])).screen, "Cancelled");
    const weak = await converse(world, `resume pdf export > ${command}`, [["Add CSV", "\r"]]);
    includes(weak.screen, "No work matches enough", "carries on claude-a");
  },
);

import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { recordCountsIn, withTurnsCounted } from "../../../src/capture/coverage.ts";
import { READER_VERSION } from "../../../src/capture/cursor.ts";
import { checkDrift } from "../../../src/doctor/drift.ts";
import { openContext } from "../../../src/hosts/open_context.ts";
import { readAll } from "../../../src/hosts/shared/transcripts/reader.ts";
import { importHistory } from "../../../src/import/histories.ts";
import { DAY } from "../../../src/system/time.ts";
import { inProcess } from "../../support/in_process.ts";
import { layHistory } from "../../support/samples.ts";
import { claudeSession, line } from "../../support/transcripts.ts";
import { excludes, includes, read, readJson, scenario, write } from "../../support/world.ts";

const times = (amount, make) => Array.from({ length: amount }, (_, index) => make(index));

function append(session, records) {
  write(session.path, records.map((record) => `${JSON.stringify(record)}\n`).join(""), {
    append: true,
  });
  return session;
}

const strange = (amount, type = "voice_note") =>
  times(amount, () => ({ type, said: { words: "UNSAID" } }));

function sessionOf(world, daysAgo) {
  const timestamp = new Date(Date.now() - daysAgo * DAY).toISOString();
  return claudeSession(world, undefined, undefined, { timestamp }).user(`Work of day ${daysAgo}`);
}

function chat(session, answers) {
  times(answers, (index) => session.agent(`Step ${index}`));
  return session;
}

const drifted = (world) => append(claudeSession(world).user("Go"), strange(6)).agent("Done");

const checksOf = async ({ env }) => checkDrift(await openContext(env));
const warningsOf = async (memory) =>
  (await checksOf(memory)).flatMap(({ status, message }) => status === "warn" ? message : []);

const countsOf = ({ coverage: [{ records }] }) => [records.unread, records.all];

scenario("hooks and imports count each record once, whichever reads it", async (world) => {
  const memory = inProcess(world);
  const session = drifted(world);
  await memory.hook("stop", "claude", session.payload);
  includes(
    (await warningsOf(memory))[0],
    "Claude Code",
    "6 of 8 transcript lines",
    "voice_note (6)",
  );
  await memory.hook("stop", "claude", append(session.user("More"), strange(1)).payload);
  const dryRun = async () =>
    await importHistory(await openContext(memory.env), { paths: [], dryRun: true });
  for (const run of [dryRun, memory.import, memory.import, dryRun]) {
    assert.deepEqual(countsOf(await run()), [7, 10]);
  }
  const copy = write(`${world.root}/copy/${session.payload.session_id}.jsonl`, read(session.path));
  assert.deepEqual(countsOf(await memory.import(copy, session.path)), [7, 10]);
  includes((await warningsOf(memory))[0], "7 of 10 transcript lines");
  excludes(world.stored(), "UNSAID");
  excludes(JSON.stringify(world.entries()), "voice_note");
});

Deno.test("a record that is read part by part counts by its parts", () => {
  const readPart = ({ text }) => text ? [{ type: "agent", text }] : undefined;
  const messages = [[{ text: "a" }, { type: "sketch" }], [{ text: "b" }]];
  assert.deepEqual(recordCountsIn(readAll(messages, (parts) => readAll(parts, readPart))), {
    all: 3,
    unread: 1,
    names: [{ name: "sketch", count: 1 }],
  });
});

scenario("a few odd records are counted, and raise no alarm", async (world) => {
  const memory = inProcess(world);
  append(claudeSession(world).user("Go"), strange(1)).tool("Bash", { script: "ls" });
  const report = await memory.import();
  assert.deepEqual([countsOf(report), report.drift], [[1, 4], []]);
  assert.deepEqual((await checksOf(memory)).map(({ status, message }) => [status, message]), [
    ["ok", "The transcript readers understood 3 of 4 lines, and 0 of 1 tool call"],
  ]);
});

scenario("a small share is drift when it is new, and not when it is usual", async (world) => {
  const memory = inProcess(world);
  const earlier = [9, 8, 7].map((daysAgo) => chat(sessionOf(world, daysAgo), 94));
  append(chat(sessionOf(world, 1), 94), strange(5));
  const [{ reason, unread, all, earlier: before }] = (await memory.import()).drift;
  assert.deepEqual([reason, unread, all, before], ["jumped", 5, 100, { all: 285, unread: 0 }]);
  for (const session of earlier) append(session, strange(4)).agent("Done");
  assert.deepEqual((await memory.import()).drift, []);
});

scenario("a change in the middle of a long session is seen", async (world) => {
  const memory = inProcess(world);
  const session = chat(sessionOf(world, 30), 400);
  for (const daysAgo of [20, 10, 5, 0]) {
    const timestamp = new Date(Date.now() - daysAgo * DAY).toISOString();
    write(session.path, line(world.cwd, "user", `Day ${daysAgo}`, { timestamp }), { append: true });
  }
  append(session, strange(5));
  const report = await memory.import();
  assert.deepEqual(countsOf(report), [5, 410]);
  assert.deepEqual(report.drift.map(({ unread, all }) => [unread, all]), [[5, 6]]);
});

scenario("only a type that looks like an identifier is named, and few of them", async (world) => {
  const memory = inProcess(world);
  const unfit = [
    "my password is swordfish",
    "/home/dev/plans.md",
    crypto.randomUUID(),
    `ghp_${"aB3dE".repeat(7)}x`,
    `AKIA${"QRST".repeat(4)}`,
    "xKqPzRvTmWbYnLcHd",
  ];
  const session = append(claudeSession(world).user("Go"), [
    ...unfit.flatMap((type) => strange(1, type)),
    { type: "event", payload: { type: "done", item: { type: "Voice" } } },
    { kind: "constructor", said: {} },
    ...times(40, (index) => strange(1, `type_${index}`)).flat(),
  ]);
  session.tool("run the secret plan", { command: "make plan" });
  const { coverage: [{ records, calls }] } = await memory.import();
  assert.deepEqual([records.unread, records.names.length], [48, 8]);
  assert.deepEqual(records.names.slice(0, 2).map(({ name }) => name), [
    "constructor",
    "event/done/Voice",
  ]);
  assert.deepEqual(calls, { all: 1, unread: 1, names: [] });
  excludes(world.stored(), ...unfit);
});

scenario("tools that give no command are named, also if their ids repeat", async (world) => {
  const memory = inProcess(world);
  const session = claudeSession(world).user("Go");
  const call = { type: "tool_use", id: "call_0", name: "Shell", input: { script: "make UNSAID" } };
  const calls = times(5, () => line(world.cwd, "assistant", [call]));
  // The last record is written twice.
  write(session.path, calls.join("") + calls.at(-1), { append: true });
  times(10, () => session.tool("BashOutput", { bash_id: "1" }));
  await memory.hook("stop", "claude", session.payload);
  includes((await warningsOf(memory))[0], "5 of 15 tool calls", "Tools: Shell (5)");
  excludes(world.stored(), "UNSAID");
});

/** A Codex rollout of commands. Each result is `ending`. */
function rollout(world, daysAgo, commands, ending) {
  const timestamp = new Date(Date.now() - daysAgo * DAY).toISOString();
  const id = crypto.randomUUID();
  const item = (index) => ({
    type: "CommandExecution",
    id: `c${index}`,
    command: "make",
    ...ending,
  });
  return append({ path: `${world.home}/.codex/sessions/rollout-${id}.jsonl` }, [
    { timestamp, type: "session_meta", payload: { id, cwd: world.cwd } },
    ...times(commands, (index) => ({
      timestamp,
      type: "event_msg",
      payload: { type: "item_completed", item: item(index) },
    })),
  ]);
}

scenario("unknown outcomes are drift only in a host that used to state them", async (world) => {
  const memory = inProcess(world);
  rollout(world, 1, 25, { exitStatus: 0 });
  assert.deepEqual((await memory.import()).drift, []);
  rollout(world, 5, 25, { exit_code: 0 });
  await memory.import();
  includes((await warningsOf(memory))[0], "25 of 25 commands", "unknown outcome", "0% before");
});

Deno.test("an outcome that the reader expects to be unknown is not counted", () => {
  const outcomesOf = (...results) =>
    withTurnsCounted(
      undefined,
      [
        { type: "tool", call: "1", name: "shell", command: "make" },
        ...results.map((more) => ({ type: "result", call: "1", isCommandResult: true, ...more })),
      ],
      1,
      () => false,
    ).days.map(({ outcomes: { unread, all } }) => [unread, all])[0];
  const [unknown, passed] = [{ outcome: "unknown" }, { outcome: "passed" }];
  assert.deepEqual(outcomesOf(unknown, unknown), [1, 1]);
  assert.deepEqual(outcomesOf(unknown, passed), [0, 1]);
  assert.deepEqual(outcomesOf({ ...unknown, unfinished: true }), [0, 0]);
  assert.deepEqual(outcomesOf({ ...unknown, unfinished: true }, passed), [0, 1]);
  assert.deepEqual(outcomesOf({ ...unknown, mayLackOutcome: true }), [0, 0]);
});

scenario("the counts of an earlier reader are dropped, and import counts anew", async (world) => {
  const memory = inProcess(world);
  const session = drifted(world);
  await memory.hook("stop", "claude", session.payload);
  const [path] = world.files(/json$/, "state/cursors");
  const cursor = readJson(path);
  // That reader knew none of the records.
  cursor.thread.coverage.days[0].records.unread = 8;
  write(path, JSON.stringify({ ...cursor, reader: READER_VERSION - 1 }));
  assert.deepEqual(await checksOf(memory), []);
  assert.deepEqual(countsOf(await memory.import()), [6, 8]);
  includes((await warningsOf(memory))[0], "6 of 8 transcript lines");
});

scenario("damaged counts stop neither capture nor doctor", async (world) => {
  const memory = inProcess(world);
  const session = drifted(world);
  await memory.hook("stop", "claude", session.payload);
  const [path] = world.files(/json$/, "state/cursors");
  write(path, read(path).replace('"names":[', '"names":[null,'));
  assert.deepEqual(await checksOf(memory), []);
  await memory.hook("stop", "claude", session.user("More").payload);
  assert.deepEqual(world.said(), ["Go", "Done", "More"]);
});

for (const setting of ["capture: off", "ignore: [{cwd}]"]) {
  scenario(`nothing is counted under ${setting}`, async (world) => {
    const memory = inProcess(world);
    world.configure(setting.replace("{cwd}", world.cwd));
    await memory.hook("stop", "claude", drifted(world).payload);
    append(claudeSession(world), strange(6));
    const { coverage, drift } = await memory.import();
    assert.deepEqual([coverage, drift, await checksOf(memory)], [[], [], []]);
    excludes(world.stored(), "voice_note");
  });
}

scenario("the part of a session that ran in an ignored folder is not counted", async (world) => {
  const memory = inProcess(world);
  const hidden = `${world.root}/work/hidden`;
  world.configure(`ignore: [${hidden}]`);
  const session = drifted(world);
  write(session.path, line(hidden, "user", "Elsewhere"), { append: true });
  append(session, strange(9, "hidden_note")).user("Back");
  assert.deepEqual(countsOf(await memory.import()), [6, 9]);
  excludes(world.stored(), "hidden_note");
});

scenario("a file that gives nothing is counted until it changes", async (world) => {
  const memory = inProcess(world);
  const refused = append(claudeSession(world), strange(3));
  const silent = append(claudeSession(world), [...strange(3, "sketch"), { type: "system" }]);
  for (const { errors, drift } of [await memory.import(), await memory.import()]) {
    includes(errors[0].message, "(record types: voice_note)");
    assert.deepEqual(drift.map(({ unread, all }) => [unread, all]), [[6, 7]]);
  }
  includes((await warningsOf(memory))[0], "sketch (3), voice_note (3)");
  for (const { path } of [refused, silent]) Deno.removeSync(path);
  assert.deepEqual(await checksOf(memory), []);
  await memory.import();
  assert.deepEqual(world.files(/./, "state/unrecognised"), []);
});

scenario("a document that is rewritten whole is counted once", async (world) => {
  const memory = inProcess(world);
  const path = `${world.home}/.gemini/tmp/shop/chats/session-1.json`;
  const messages = [{ id: "0", type: "user", content: "Go" }];
  for (const round of [1, 2]) {
    messages.push(...strange(5));
    write(path, JSON.stringify({ sessionId: "1", projectHash: "shop", messages }));
    assert.deepEqual(countsOf(await memory.import()), [5 * round, 1 + 5 * round]);
  }
  includes((await warningsOf(memory))[0], "10 of 11 transcript lines", "voice_note (10)");
});

scenario("a database is counted once, also when it is not read again", async (world) => {
  const memory = inProcess(world);
  const { path } = layHistory(world, { host: "crush", name: "crush/expect-history.json" });
  const [, known] = countsOf(await memory.import(path));
  const database = new DatabaseSync(path);
  const insert = database.prepare(
    `INSERT INTO messages (id, session_id, role, parts, created_at)
     SELECT ?, session_id, 'narrator', '{}', created_at FROM messages LIMIT 1`,
  );
  times(6, (index) => insert.run(`new${index}`));
  database.close();
  for (const report of [await memory.import(path), await memory.import(path)]) {
    assert.deepEqual(countsOf(report), [6, known + 6]);
  }
  includes((await warningsOf(memory))[0], "Crush", "narrator (6)");
});

scenario("the messages that a plugin sends again are counted once", async (world) => {
  const memory = inProcess(world);
  const message = (id, role) => ({ info: { id, role }, parts: [{ id, type: "text", text: id }] });
  const messages = [message("Go", "user"), ...times(6, (at) => message(`m${at}`, "narrator"))];
  const more = message("More", "user");
  for (
    const [event, sent] of [["stop", messages], ["stop", [...messages, more]], ["prompt", [more]]]
  ) {
    await memory.hook(event, "opencode", { session_id: "one", messages: sent });
  }
  includes((await warningsOf(memory))[0], "opencode", "6 of 8 transcript lines", "narrator (6)");
});

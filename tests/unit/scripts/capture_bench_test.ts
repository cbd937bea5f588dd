/** The capture benchmark, on invented transcripts and on vaults that are right or wrong. */
import assert from "node:assert/strict";
import { compareCapture, isDisagreement } from "../../../scripts/bench/sessions/capture.ts";
import { readClaude } from "../../../scripts/bench/sessions/claude_steps.ts";
import { readCodex } from "../../../scripts/bench/sessions/codex_steps.ts";
import { readCorpus } from "../../../scripts/bench/sessions/corpus.ts";
import { captureTable, replayCapture } from "../../../scripts/bench/sessions/replay_capture.ts";
import { outcomeOf } from "../../../scripts/bench/sessions/steps.ts";
import { storedSession } from "../../../scripts/bench/sessions/stored.ts";
import { withScratch } from "../../../scripts/build/scratch.ts";
import { exists } from "../../../src/system/files.ts";
import { EXECUTABLE, posixScenario, write } from "../../support/world.ts";

const CWD = "/home/user/work/shop";
let count = 0;
const item = (payload) => ({ type: "response_item", payload });
const event = (payload) => ({ type: "event_msg", payload });
const meta = (fields) => ({
  type: "session_meta",
  payload: { cwd: CWD, source: "cli", ...fields },
});
const typed = (message) => event({ type: "user_message", message });
const exchange = (type, fields, output, call_id = `call_${++count}`) => [
  item({ type, call_id, ...fields }),
  item({ type: `${type}_output`, call_id, output }),
];
const call = (name, input, output) =>
  exchange("function_call", { name, arguments: JSON.stringify(input) }, output);
const script = (input, printed, status = "completed") =>
  exchange(
    "custom_tool_call",
    { name: "exec", input },
    `Script ${status}\nWall time 0.1 seconds\nOutput:\n${printed}`,
  );
const exited = (code) => `Wall time: 1 seconds\nProcess exited with code ${code}\nOutput:\n`;
const running = (id) => `Process running with session ID ${id}\nOutput:\nExit code: 0`;
const outcomes = ({ steps }, lines) =>
  steps.filter(({ command }) => command).map((step) => `${step.command} ${outcomeOf(step, lines)}`);

const ROLLOUT = [
  meta({ id: "one" }),
  typed("# Files mentioned by the user:\n\n## My request for Codex:\nMend the basket"),
  ...call("exec_command", { cmd: "npm test" }, running(7)),
  ...call("exec_command", { cmd: "npm start" }, running(8)),
  ...call("write_stdin", { session_id: 7 }, exited(1)),
  ...script('await tools.apply_patch("*** Begin Patch\\n*** Update File: a.ts\\n")', ""),
  ...call("exec_command", { cmd: "npm test" }, exited(0)),
];

Deno.test("a polled command ends with its poll, and not before", () => {
  const reading = readCodex(ROLLOUT);
  assert.deepEqual(outcomes(reading), [
    "npm test failed",
    "npm start unfinished",
    "npm test passed",
  ]);
  assert.equal(outcomes(reading, 6)[0], "npm test unfinished");
});

Deno.test("a command that Codex stopped at its time limit is unfinished", () => {
  const records = call("shell_command", { command: "make" }, `${exited(124)}command timed out`);
  assert.deepEqual(outcomes(readCodex(records)), ["make unfinished"]);
});

Deno.test("a script's commands get the exit codes that it printed, however it printed them", () => {
  const loop = (body) =>
    `for (const cmd of ["a", "b", "c"]) { const r = await tools.exec_command({ cmd }); ${body} }`;
  const read = (...records) => outcomes(readCodex([meta({}), ...records.flat()])).join(", ");
  const json = '{"exit_code":0,"output":"\\"exit_code\\":9"}\n{"exit_code":2}\n{"session_id":4}';
  assert.equal(read(script(loop("text(r)"), json)), "a passed, b failed, c unfinished");
  assert.equal(
    read(
      script(
        loop("text(`${cmd} exit=${r.exit_code}`); if (r.exit_code) break"),
        "a exit=0\nb exit=1",
      ),
    ),
    "a passed, b failed",
  );
  assert.equal(read(script(loop("text(r.output)"), json)), "a untold, b untold, c untold");
  assert.equal(
    read(
      script('text(await tools.exec_command({ cmd: "a" }))', "", "running with cell ID 3"),
      call("wait", { cell_id: "3" }, 'Script completed\n{"session_id":4}'),
      script("text(await tools.write_stdin({ session_id: 4 }))", '{"exit_code":0}'),
    ),
    "a passed",
  );
  const ended = { type: "CommandExecution", command: ["sh", "-lc", "b"], exit_code: 3 };
  assert.equal(
    read(script(loop(""), ""), event({ type: "item_completed", item: ended })),
    "a untold, b failed, c untold",
  );
});

posixScenario("a script that writes a file, or never ends, does no harm", ({ home }) => {
  const sources = [
    `Deno.writeTextFileSync(${JSON.stringify(`${home}/written`)}, "")`,
    "await new Promise(() => {})",
    "for (;;) try { await tools.write_stdin({ session_id: 1 }) } catch {}",
    "for (;;) await new Promise((end) => setTimeout(end, 10))",
    'await tools.exec_command({ cmd: "ls" })',
  ];
  const reading = readCodex([meta({}), ...sources.flatMap((source) => script(source, ""))]);
  assert.deepEqual([outcomes(reading), exists(`${home}/written`)], [["ls untold"], false]);
});

Deno.test("nobody types in a subagent's thread, and a fork's copied turns are void", () => {
  const turn = (turn_id, text) => [event({ type: "task_started", turn_id }), typed(text)];
  const { steps } = readCodex([
    meta({ id: "2", forked_from_id: "0", source: { subagent: "review" } }),
    meta({ id: "0" }),
    ...turn("1", "Mend the basket"),
    ...turn("3", "Review the change"),
  ]);
  assert.deepEqual(steps.map(({ text, isDiscarded }) => [text, isDiscarded]), [[
    "Mend the basket",
    true,
  ]]);
});

const said = (type, content) => ({ type, message: { role: type, content } });
const bash = (id, command, content, is_error = false) => [
  said("assistant", [{ type: "tool_use", id, name: "Bash", input: { command } }]),
  said("user", [{ type: "tool_result", tool_use_id: id, content, is_error }]),
];

Deno.test("a background command ends with its notice, which is no prompt", () => {
  const reading = readClaude([
    ...bash("1", "make", "Command running in background with ID: b1."),
    ...bash("2", "make serve", "Command running in background with ID: b2."),
    said(
      "user",
      "<task-notification><task-id>b1</task-id><status>failed</status></task-notification>",
    ),
  ]);
  assert.deepEqual(outcomes(reading), ["make failed", "make serve unfinished"]);
  assert.ok(reading.steps.every(({ kind }) => kind !== "user"));
});

Deno.test("a true vault has no disagreements, and each kind of fault gives its own", () => {
  const session = { ...readCodex(ROLLOUT), cwd: CWD, asides: [] };
  const faults = (entries) =>
    compareCapture(session, storedSession(entries)).filter(isDisagreement)
      .map(({ measure }) => measure).join();
  const right = [
    { type: "user", text: "Mend the [redacted]" },
    { type: "tool", call: "1", command: "npm test" },
    { type: "unknown", call: "1" },
    { type: "tool", call: "2", command: "npm st…" },
    { type: "result", call: "1", ok: false },
    { type: "tool", call: "3", edits: true, paths: ["a.ts"] },
    { type: "tool", call: "4", command: "npm test" },
    { type: "result", call: "4", ok: true },
  ];
  assert.equal(faults(right), "");
  for (
    const [index, fault] of [[0, "typed"], [3, "command"], [4, "lostFailure"], [5, "file"], [
      7,
      "lostPass",
    ]]
  ) {
    assert.equal(faults(right.toSpliced(index, 1)), fault);
  }
  const added = {
    failed: { type: "result", call: "1", ok: true },
    unfinished: { type: "result", call: "2", ok: true },
    hidden: { type: "error", call: "4" },
    extra: { type: "tool", call: "5", command: "ls" },
    untyped: { type: "user", text: "# Files mentioned by the user: Mend the basket" },
  };
  for (const [fault, entry] of Object.entries(added)) {
    assert.equal(faults([...right, entry]), fault);
  }
});

posixScenario("the table counts what the executable imported", async ({ home }) => {
  const lines = [said("user", "Mend the basket"), ...bash("1", "make", "Exit code 2", true)]
    .map((record, index) => ({ ...record, cwd: CWD, timestamp: `2026-03-01T10:00:0${index}Z` }));
  write(`${home}/corpus/shop/one.jsonl`, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  const sessions = readCorpus(`${home}/corpus`).get("shop");
  const table = captureTable(
    await withScratch((scratch) => replayCapture(scratch, EXECUTABLE, sessions)),
  );
  assert.match(table, /Commands stored .* 100\.0% \(1 of 1\)/);
  assert.match(table, /Failed or unfinished commands stored as passed .* 0\.0% \(0 of 1\)/);
});

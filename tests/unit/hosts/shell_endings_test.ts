/** How the readers of Claude Code and Copilot follow commands and turns from record to record. */
import assert from "node:assert/strict";
import { readClaudeRecord } from "../../../src/hosts/claude/transcript.ts";
import { readCopilotRecord } from "../../../src/hosts/copilot/transcript.ts";
import { shellCommandResult } from "../../../src/hosts/shared/transcripts/results.ts";
import { inProcess } from "../../support/in_process.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

const message = (type, block) => ({ type, message: { role: type, content: [block] } });
const started = (id, command) => [
  message("assistant", {
    type: "tool_use",
    id,
    name: "Bash",
    input: { command, run_in_background: true },
  }),
  message("user", {
    type: "tool_result",
    tool_use_id: id,
    content: `Command running in background with ID: b${id}.`,
  }),
];
const notice = (id, status) => ({
  type: "queue-operation",
  operation: "enqueue",
  content:
    `<task-notification><task-id>b${id}</task-id><status>${status}</status></task-notification>`,
});

for (
  const [status, told, untold] of [
    ["completed", "What works here", "Last failed command"],
    ["failed", "Last failed command: make test", "What works here"],
  ]
) {
  scenario(`a notice that a command has ${status} is joined in a later hook`, async (world) => {
    const memory = inProcess(world);
    const transcript_path = `${world.home}/.claude/projects/p/s.jsonl`;
    let count = 0;
    const stopAfter = async (...records) => {
      for (const record of records) {
        const timestamp = new Date(Date.now() - 60_000 + ++count).toISOString();
        const line = JSON.stringify({ ...record, uuid: `u${count}`, timestamp });
        write(transcript_path, `${line}\n`, { append: true });
      }
      await memory.hook("stop", "claude", { session_id: "s", transcript_path });
      return memory.text("brief");
    };
    const request = message("user", { type: "text", text: "Add refunds to the shop" });
    excludes(await stopAfter(request, ...started("1", "make test")), told, untold);
    const brief = await stopAfter(notice("1", status), notice("1", status));
    includes(brief, told);
    excludes(brief, untold);
    assert.equal(world.entries().filter(({ type }) => type === "result").length, 1);
  });
}

scenario(
  "a notice of exit code 0 does not pass a command whose pipe may hide a failure",
  async (world) => {
    const memory = inProcess(world);
    const records = [
      message("user", { type: "text", text: "Add refunds to the shop" }),
      ...started("1", "make test | tail"),
      notice("1", "completed"),
    ];
    const lines = records.map((record, index) =>
      `${JSON.stringify({ ...record, uuid: `u${index}`, cwd: world.cwd })}\n`
    );
    await memory.import(write(`${world.home}/.claude/projects/p/s.jsonl`, lines.join("")));
    const brief = await memory.text("brief");
    includes(brief, "make test | tail → outcome unknown");
    excludes(brief, "What works here");
  },
);

Deno.test("a reader's state stays small and holds no command", () => {
  const state = {};
  for (let id = 0; id < 1000; id++) {
    for (const record of started(`${id}`, "make secret")) readClaudeRecord(record, state);
    readClaudeRecord(started(`lost${id}`, "make secret")[0], state);
  }
  assert.ok(JSON.stringify(state).length < 8192);
  excludes(JSON.stringify(state), "secret");
  assert.equal(readClaudeRecord(notice("999", "completed"), state)[0].outcome, "passed");
});

Deno.test("a refusal that quotes an exit code stays a refusal", () => {
  const output = "The user doesn't want to proceed, the user said:\nLast time I got\nExit code 1";
  const { cancelled, refusal } = shellCommandResult("c", output, { failed: true });
  assert.deepEqual([cancelled, refusal], [true, "Last time I got\nExit code 1"]);
});

Deno.test("Copilot's turn goes on after a message with tool calls, and is cut by an error", () => {
  const read = (type, data = {}) => readCopilotRecord({ type, data }, {});
  const interim = (data) => read("assistant.message", { content: "Text", ...data })[0].interim;
  assert.equal(interim({ toolRequests: [{ name: "bash" }] }), true);
  assert.equal(interim({ chunkIndex: 0, chunkCount: 2 }), true);
  assert.equal(interim({ toolRequests: [], chunkIndex: 1, chunkCount: 2 }), undefined);
  for (const type of ["abort", "session.error"]) assert.equal(read(type)[0].interrupted, true);
  assert.deepEqual(read("external_tool.requested"), []);
  assert.equal(read("tool.execution_finished"), undefined);
});

/** Copilot CLI creates its transcript late, and its hooks' payloads give a tool call no id. */
import assert from "node:assert/strict";
import { outcomesOf } from "../../../src/handoff/timeline.ts";
import { inProcess } from "../../support/in_process.ts";
import { scenario, write } from "../../support/world.ts";

const COMMAND = "sh run-tests.sh";
const FAILED = "Error: the total is off by one\n<shellId: 0 completed with exit code 1>";
const STARTED = "<command started in background with shellId: 1>";

const ran = (toolCallId, content) => [
  ["tool.execution_start", { toolCallId, toolName: "bash", arguments: { command: COMMAND } }],
  ["tool.execution_complete", { toolCallId, success: true, result: { content } }],
];
const EVENTS = [
  ["session.start", { sessionId: "late" }],
  ["user.message", { content: "Make the invoice tests pass" }],
  ...ran("first", FAILED),
  ...ran("second", STARTED),
  ["assistant.message", { content: "Done." }],
  ["system.notification", { kind: { type: "shell_completed", shellId: "1", exitCode: 0 } }],
];

/** Hooks fire for both runs. The transcript then appears, with each of `lengths` events in turn. */
async function capture(world, lengths) {
  const memory = inProcess(world);
  const path = `${world.home}/.copilot/session-state/late/events.jsonl`;
  const hook = (event, more) => memory.hook(event, "copilot", { session_id: "late", ...more });
  write(path.replace("events.jsonl", "workspace.yaml"), "");
  const start = Date.now() + 1000;
  const lines = EVENTS.map(([type, data], index) =>
    JSON.stringify({ type, data, id: `e${index}`, timestamp: new Date(start + index) }) + "\n"
  );
  await hook("prompt", { prompt: EVENTS[1][1].content });
  for (const text_result_for_llm of [FAILED, STARTED]) {
    const tool_result = { result_type: "success", text_result_for_llm };
    await hook("post-tool", { tool_name: "Bash", tool_input: { command: COMMAND }, tool_result });
  }
  for (const [index, length] of lengths.entries()) {
    const added = lines.slice(lengths[index - 1], length).join("");
    Deno.writeTextFileSync(path, added, { append: true });
    await hook("stop", { transcript_path: path });
  }
  return { memory, path };
}

for (const lengths of [[8], [7, 8], [3, 5, 8], [1, 2, 3, 4, 5, 6, 7, 8]]) {
  scenario(
    `calls made before the transcript exists get their results (read after ${lengths} events)`,
    async (world) => {
      const { memory, path } = await capture(world, lengths);
      const assertStoredOnce = () => {
        const entries = world.entries();
        const outcomes = outcomesOf(entries);
        const calls = entries.filter(({ type }) => type === "tool").map(({ call }) => call);
        assert.deepEqual(calls.map((call) => outcomes.get(call)), ["failed", "ok"]);
        assert.deepEqual(
          entries.filter(({ type, call }) => call && type !== "tool")
            .map(({ type, call }) => `${type} ${calls.indexOf(call)}`),
          ["result 0", "error 0", "unknown 1", "result 1"],
        );
      };
      assertStoredOnce();
      Deno.removeSync(`${world.store}/state/cursors`, { recursive: true });
      await memory.import(path);
      assertStoredOnce();
    },
  );
}

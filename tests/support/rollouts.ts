/** Transcripts in the format of Codex 0.144, which has no completed items. */
import { write } from "./world.ts";

let tick = 0;

export const exited = (code, output = "") =>
  `Chunk ID: a\nWall time: 1.0 seconds\nProcess exited with code ${code}\nOutput:\n${output}`;
export const running = (process, output = "") =>
  `Chunk ID: a\nWall time: 9.0 seconds\nProcess running with session ID ${process}\nOutput:\n${output}`;
/** What a script gives back. Each of `parts` is what one call of `text` printed. */
export const printed = (status, ...parts) =>
  [`Script ${status}\nWall time 0.1 seconds\nOutput:\n`, ...parts].map((part) => ({
    type: "input_text",
    text: typeof part === "string" ? part : JSON.stringify(part),
  }));

/** A thread whose rollout a test adds to. `header` adds to its first record. */
export function codexThread(world, id = crypto.randomUUID(), header = {}) {
  const path = `${world.home}/.codex/sessions/rollout-${id}.jsonl`;
  const add = (type, payload) => {
    const timestamp = new Date(Date.now() + tick++).toISOString();
    write(path, `${JSON.stringify({ timestamp, type, payload })}\n`, { append: true });
    return thread;
  };
  const item = (payload) => add("response_item", payload);
  const thread = {
    path,
    name: `codex-${id}`,
    payload: { session_id: id, transcript_path: path },
    event: (payload) => add("event_msg", payload),
    user: (message) => thread.event({ type: "user_message", message }),
    agent: (message) => thread.event({ type: "agent_message", message }),
    call(name, input, output, call_id = crypto.randomUUID()) {
      item({ type: "function_call", name, call_id, arguments: JSON.stringify(input) });
      return item({ type: "function_call_output", call_id, output });
    },
    run: (cmd, output, call) => thread.call("exec_command", { cmd }, output, call),
    poll: (session_id, output, chars = "") =>
      thread.call("write_stdin", { session_id, chars }, output),
    script(input, output, ...events) {
      const call_id = crypto.randomUUID();
      item({ type: "custom_tool_call", name: "exec", call_id, input });
      events.forEach(thread.event);
      return item({ type: "custom_tool_call_output", call_id, output });
    },
  };
  return add("session_meta", { id, cwd: world.cwd, source: "cli", ...header });
}

/** Converts a stored conversation to a rollout (a transcript file) that Codex can resume. */
import { isoTime } from "../../system/time.ts";
import { VERSION } from "../../system/version.ts";
import type { NativeSession, SessionCopy } from "../host.ts";
import { COPIED_TURN_PREFIX } from "./transcript.ts";

/** Creates a version 7 UUID, which starts with a timestamp, as Codex's own ids do. */
function newThreadId(now: number): string {
  const time = now.toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${crypto.randomUUID().slice(15)}`;
}

/**
 * Builds the rollout's path and records. Each message is written twice: as an item for the model,
 * and as an event for the user interface.
 */
export function buildCodexSession(
  home: string,
  { copyOf, messages, cwd, branch }: SessionCopy,
  now: number,
): ReturnType<NativeSession["buildFile"]> {
  const id = newThreadId(now);
  const timestamp = isoTime(now);
  const record = (type: string, payload: object): object => ({ timestamp, type, payload });
  const turns = messages.flatMap(({ role, text }, index) => {
    const isUser = role === "user";
    const turn_id = `${COPIED_TURN_PREFIX}${copyOf}:${Math.floor(index / 2) + 1}`;
    const content = [{ type: isUser ? "input_text" : "output_text", text }];
    const isLast = !isUser || index === messages.length - 1;
    return [
      ...isUser ? [record("event_msg", { type: "task_started", turn_id })] : [],
      record("event_msg", { type: isUser ? "user_message" : "agent_message", message: text }),
      record("response_item", { type: "message", role: isUser ? "user" : "assistant", content }),
      ...isLast ? [record("event_msg", { type: "task_complete", turn_id })] : [],
    ];
  });
  const header = {
    id,
    timestamp,
    cwd,
    originator: "carryover",
    cli_version: VERSION,
    source: "cli",
    git: { branch },
  };
  const name = `rollout-${timestamp.slice(0, 19).replaceAll(":", "-")}-${id}.jsonl`;
  const path = `${home}/sessions/${timestamp.slice(0, 10).replaceAll("-", "/")}/${name}`;
  return { id, path, records: [record("session_meta", header), ...turns] };
}

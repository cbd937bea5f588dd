/** The names that hosts give to hook events. */
import type { HookEvent } from "./dialect.ts";

/** A host's name for each of our events that it is registered for. */
export type EventNames = Partial<Record<HookEvent, string>>;

/** The names that Claude Code made common. */
const COMMON_NAMES: Record<HookEvent, string> = {
  "session-start": "SessionStart",
  "subagent-start": "SubagentStart",
  "prompt": "UserPromptSubmit",
  "pre-tool": "PreToolUse",
  "post-tool": "PostToolUse",
  "stop": "Stop",
  "pre-compact": "PreCompact",
  "session-end": "SessionEnd",
};

export const AFTER_FAILURE = "PostToolUseFailure";

export function commonName(event: HookEvent): string {
  return COMMON_NAMES[event];
}

export function commonNames(...events: HookEvent[]): EventNames {
  return Object.fromEntries(events.map((event) => [event, COMMON_NAMES[event]]));
}

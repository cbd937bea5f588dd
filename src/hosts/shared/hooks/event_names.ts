/** The names that hosts give to hook events. */
import type { HookEvent } from "./dialect.ts";

/** Maps each carryover event that a host's hooks are installed for to the host's name for it. */
export type EventNames = Partial<Record<HookEvent, string>>;

/** Claude Code's event names, which many other hosts have adopted. */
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

/** The event that fires instead of `PostToolUse` when the tool failed. */
export const TOOL_FAILURE_EVENT = "PostToolUseFailure";

export function commonEventName(event: HookEvent): string {
  return COMMON_NAMES[event];
}

export function commonEventNames(...events: HookEvent[]): EventNames {
  return Object.fromEntries(events.map((event) => [event, COMMON_NAMES[event]]));
}

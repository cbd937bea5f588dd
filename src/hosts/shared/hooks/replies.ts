/** The hook reply formats that several hosts share. */
import type { Fields } from "../../../system/json.ts";
import { commonEventName, TOOL_FAILURE_EVENT } from "./event_names.ts";
import type { Dialect, HookEvent, HookOutput } from "./dialect.ts";

/**
 * The `maxContextBytes` of a host that documents no limit, or whose limit is higher than any
 * sensible brief budget.
 */
export const DEFAULT_MAX_CONTEXT_BYTES = 48_000;

/** Returns the defined fields as JSON, or an empty string if no field is defined. */
export function jsonOrEmpty(fields: Record<string, unknown>): string {
  const text = JSON.stringify(fields);
  return text === "{}" ? "" : text;
}

/** Formats a reply in Claude Code's JSON format. `name` is the host's name for the event. */
export function claudeStyleReply(
  { forModel, notice, forceTurnReason, refusal }: HookOutput,
  name: string,
): string {
  const hookSpecific = refusal
    ? { permissionDecision: "deny", permissionDecisionReason: refusal }
    : forModel && { additionalContext: forModel };
  return jsonOrEmpty({
    hookSpecificOutput: hookSpecific ? { hookEventName: name, ...hookSpecific } : undefined,
    systemMessage: notice,
    ...forceTurnReason && { decision: "block", reason: forceTurnReason },
  });
}

/** Formats a reply for a host that uses both Claude Code's JSON format and its event names. */
export function commonReply(output: HookOutput, event: HookEvent, payload: Fields): string {
  // After a failed tool, the host ignores a reply that names the ordinary `PostToolUse` event.
  const isFailure = event === "post-tool" && payload.hook_event_name === TOOL_FAILURE_EVENT;
  return claudeStyleReply(output, isFailure ? TOOL_FAILURE_EVENT : commonEventName(event));
}

/** Returns a formatter that puts the model's text under one top-level JSON key. */
export function singleKeyReply(key: string): Dialect["reply"] {
  return ({ forModel }) => jsonOrEmpty({ [key]: forModel });
}

/** Formats a reply as plain text. */
export function plainReply({ forModel, refusal }: HookOutput): string {
  return refusal ?? forModel ?? "";
}

/** The dialect fields of a host whose hooks only capture sessions and never reply. */
export const CAPTURE_ONLY = { contextEvents: [], reply: (): string => "", maxContextBytes: 0 };

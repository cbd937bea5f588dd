/** The reply shapes that several hosts share. */
import type { Fields } from "../../../system/json.ts";
import { AFTER_FAILURE, commonName } from "./event_names.ts";
import type { Dialect, HookEvent, HookOutput } from "./dialect.ts";

/** The cap of hosts that state none, or one above any budget that makes sense. */
export const ROOMY = 48_000;

/** JSON of the fields that are set, or nothing if none is. */
export function jsonOrNothing(fields: Record<string, unknown>): string {
  const text = JSON.stringify(fields);
  return text === "{}" ? "" : text;
}

/** Claude Code's envelope. `name` is the event as the host calls it. */
export function envelope({ forModel, notice, block, refusal }: HookOutput, name: string): string {
  const specific = refusal
    ? { permissionDecision: "deny", permissionDecisionReason: refusal }
    : forModel && { additionalContext: forModel };
  return jsonOrNothing({
    hookSpecificOutput: specific ? { hookEventName: name, ...specific } : undefined,
    systemMessage: notice,
    ...block && { decision: "block", reason: block },
  });
}

export function commonReply(output: HookOutput, event: HookEvent, payload: Fields): string {
  // After a tool that failed, a reply under the usual name is thrown away.
  const isFailure = event === "post-tool" && payload.hook_event_name === AFTER_FAILURE;
  return envelope(output, isFailure ? AFTER_FAILURE : commonName(event));
}

/** A reply of one top-level key. */
export function keyReply(key: string): Dialect["reply"] {
  return ({ forModel }) => jsonOrNothing({ [key]: forModel });
}

export function plainReply({ forModel, refusal }: HookOutput): string {
  return refusal ?? forModel ?? "";
}

/** For a host whose hooks only capture. */
export const SILENT = { injects: [], reply: (): string => "", cap: 0 };

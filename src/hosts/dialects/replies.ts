/** The reply shapes that several hosts share. */
import { commonName } from "../registration.ts";
import type { Dialect, HookEvent, Output } from "./dialect.ts";

/** The cap of hosts that state none, or one above any budget that makes sense. */
export const ROOMY = 48_000;

/** JSON of the fields that are set, or nothing if none is. */
export function jsonOrNothing(fields: Record<string, unknown>): string {
  const text = JSON.stringify(fields);
  return text === "{}" ? "" : text;
}

/** Claude Code's envelope. `name` is the event as the host calls it. */
export function envelope({ context, notice, block }: Output, name: string): string {
  return jsonOrNothing({
    hookSpecificOutput: context ? { hookEventName: name, additionalContext: context } : undefined,
    systemMessage: notice,
    ...block && { decision: "block", reason: block },
  });
}

export function commonReply(output: Output, event: HookEvent): string {
  return envelope(output, commonName(event));
}

/** A reply of one top-level key. */
export function keyReply(key: string): Dialect["reply"] {
  return ({ context }) => jsonOrNothing({ [key]: context });
}

export function plainReply({ context }: Output): string {
  return context ?? "";
}

/** For a host whose hooks only capture. */
export const SILENT = { injects: [], reply: (): string => "", cap: 0 };

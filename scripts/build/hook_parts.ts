/**
 * What each hook loads. Nothing compiled is kept between runs, so a hook pays for every byte of code
 * that it reads. Each has one file: the common path, its handler, and what that nearly always needs.
 * Any other module that is imported on demand stays a file of its own, and is loaded if it is asked for.
 */
import type { HookEvent } from "../../src/hosts/shared/hooks/dialect.ts";

const BRIEF = ["brief/brief.ts"];
const CAPTURE = ["capture/transcript.ts", "lessons/on_capture.ts", "handoff/digest/fold.ts"];

/** The modules that each file carries, although the source imports them on demand. */
export const CARRIED = {
  "start": BRIEF,
  "prompt": ["brief/recall.ts"],
  "pre-tool": ["brief/reminders.ts", "events/command_traps.ts", "brief/command_traps.ts"],
  "post-tool": ["events/command_traps.ts", "brief/command_traps.ts"],
  "capture": CAPTURE,
} satisfies Record<string, string[]>;

export type HookPart = keyof typeof CARRIED;

/** Each event's file, and its module in `events/handlers/`. */
export const HOOK_PARTS: Record<HookEvent, [part: HookPart, handler: string]> = {
  "session-start": ["start", "session_start"],
  "subagent-start": ["start", "subagent_start"],
  "prompt": ["prompt", "prompt"],
  "pre-tool": ["pre-tool", "pre_tool"],
  "post-tool": ["post-tool", "post_tool"],
  "stop": ["capture", "stop"],
  "pre-compact": ["capture", "pre_compact"],
  "session-end": ["capture", "session_end"],
};

/** All that a file carries, as paths below `src/`. */
export function modulesOf(part: HookPart): string[] {
  const handlers = Object.values(HOOK_PARTS).filter(([own]) => own === part)
    .map(([, handler]) => `events/handlers/${handler}.ts`);
  return [...handlers, ...CARRIED[part]];
}

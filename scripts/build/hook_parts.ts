/**
 * Lists what goes into each hook's bundle file, `parts/hook.<part>.js`. `bundle.ts` builds them.
 *
 * A hook loads exactly one of these files at start. The file contains `src/cli/hook.ts`, the
 * handlers of the part's events, the modules in `INLINED_MODULES`, and everything that those import
 * statically. Any other module that the source loads with `import()` is a separate file, which is
 * read only if that `import()` runs.
 *
 * This is a trade-off, because no compiled code is cached between runs. An inlined module costs
 * time on every run of the hook. A separate file costs more when it is needed, because it has its
 * own copy of its imports.
 *
 * To change it:
 * - If a hook needs an `import()`ed module on nearly every run, add the module to
 *   `INLINED_MODULES`. This affects only speed: the source keeps its `import()`.
 * - For a new hook event, write its handler in `src/events/handlers/`, and add a row to
 *   `HOOK_PARTS`. Handlers get no separate file, so an event can run only the handlers of its part.
 * - For a new hook file, add a key to `INLINED_MODULES`, and use the key in `HOOK_PARTS`.
 *
 * Then run `deno task bundle`, and compare `wc -c dist/bundle/parts/hook.*` and `deno task bench`.
 */
import type { HookEvent } from "../../src/hosts/shared/hooks/dialect.ts";

const BRIEF_MODULES = ["brief/brief.ts"];
const CAPTURE_MODULES = [
  "capture/transcript.ts",
  "lessons/on_capture.ts",
];

/** For each hook file, the `import()`ed modules to include in it, as paths below `src/`. */
export const INLINED_MODULES = {
  "start": BRIEF_MODULES,
  "prompt": ["brief/recall.ts"],
  "pre-tool": ["brief/reminders.ts", "events/command_traps.ts", "brief/command_traps.ts"],
  "post-tool": ["events/command_traps.ts", "brief/command_traps.ts"],
  "capture": CAPTURE_MODULES,
} satisfies Record<string, string[]>;

export type HookPart = keyof typeof INLINED_MODULES;

/** For each event: its hook file, and the name of its handler module in `src/events/handlers/`. */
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

/** Returns a hook file's handlers and inlined modules, as paths below `src/`. */
export function modulesInHookPart(part: HookPart): string[] {
  const handlers = Object.values(HOOK_PARTS).filter(([eventPart]) => eventPart === part)
    .map(([, handler]) => `events/handlers/${handler}.ts`);
  return [...handlers, ...INLINED_MODULES[part]];
}

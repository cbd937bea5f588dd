/** What hooks and imports ask of memory, by the names that a server answers to. */
import type { Context } from "../../home/context.ts";
import type { Project } from "../../projects/projects.ts";

type Call<Input, Output> = (context: Context, project: Project, input: Input) => Promise<Output>;

/** No hook makes all of these calls, so each is loaded when it is made. */
function onDemand<Input, Output>(load: () => Promise<Call<Input, Output>>): Call<Input, Output> {
  return async (context, project, input) => (await load())(context, project, input);
}

export const HOOK_CALLS = {
  compose: onDemand(async () => (await import("../../brief/brief.ts")).composeBrief),
  store: onDemand(async () => (await import("../../lessons/on_capture.ts")).storeAndLearn),
  repair: onDemand(async () => (await import("../../migrations/repair_session.ts")).repairSession),
  hint: onDemand(async () => (await import("../../brief/hints.ts")).hintFor),
  traps: onDemand(async () => (await import("../../brief/reminders.ts")).trapsFor),
  "command-traps": onDemand(async () =>
    (await import("../../brief/command_traps.ts")).commandTrapsFor
  ),
  recall: onDemand(async () => (await import("../../brief/recall.ts")).recall),
};

type Calls = typeof HOOK_CALLS;
export type HookCallName = keyof Calls;
export type HookCallInput<Name extends HookCallName> = Parameters<Calls[Name]>[2];
export type HookCallOutput<Name extends HookCallName> = Awaited<ReturnType<Calls[Name]>>;

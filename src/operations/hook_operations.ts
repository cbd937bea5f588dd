/**
 * The operations that hooks and imports call. Every hook loads this file, so each operation loads
 * its handler only when it runs, and its schema only when a server has input to validate.
 */
import type * as z from "zod/mini";
import { GLOBAL } from "../home/layout.ts";
import type { Call, Operation } from "./operation.ts";
import { checkMayAccess, checkMayWrite } from "./permission.ts";

type Handler<Input, Output> = (
  context: Call["context"],
  project: Call["project"],
  input: Input,
) => Promise<Output>;

/** `schema` and `handler` load the input's schema and the implementation on demand. */
interface HookOperationDefinition<Input, Output> extends
  Pick<
    Operation<NoInfer<Input>, NoInfer<Output>>,
    "name" | "writes" | "changedScope" | "globs" | "gitQuestion"
  > {
  /** Whether the call changes global records. */
  isGlobal?(input: NoInfer<Input>): boolean;
  schema(): Promise<z.ZodMiniType<Input>>;
  handler(): Promise<Handler<NoInfer<Input>, Output>>;
}

function defineHookOperation<Input, Output>(
  { schema, handler, isGlobal, ...traits }: HookOperationDefinition<Input, Output>,
): Operation<Input, Output> {
  return {
    ...traits,
    parse: async (raw) => (await import("../system/schemas.ts")).parse(await schema(), raw),
    checkPermitted(context, project, input) {
      checkMayAccess(context, project.id);
      if (isGlobal?.(input)) checkMayAccess(context, GLOBAL);
      if (traits.writes) checkMayWrite(context, ", so no session is stored: set capture to off");
    },
    run: async ({ context, project }, input) => (await handler())(context, project, input),
  };
}

const requestSchemas = () => import("../brief/request_schemas.ts");
const batchSchemas = () => import("../capture/dedupe/batch_schemas.ts");

/** Composes the brief for a session that is starting. */
export const sessionBriefOperation = defineHookOperation({
  name: "compose",
  schema: async () => (await requestSchemas()).BRIEF_REQUEST,
  handler: async () => (await import("../brief/brief.ts")).composeBrief,
  globs: ({ handoffOnly }) => handoffOnly ? undefined : "stored",
  gitQuestion: ({ standpoint, trapsOnly, handoffOnly }) =>
    standpoint && !trapsOnly ? { standpoint, session: handoffOnly } : undefined,
});

/** Finds the records that match a prompt. */
export const promptRecallOperation = defineHookOperation({
  name: "recall",
  schema: async () => (await requestSchemas()).RECALL_REQUEST,
  handler: async () => (await import("../brief/recall.ts")).recall,
  globs: () => "known",
});

/** Finds the traps for the files that an agent is about to edit. */
export const pathTrapsOperation = defineHookOperation({
  name: "traps",
  schema: async () => (await requestSchemas()).PATH_TRAPS_REQUEST,
  handler: async () => (await import("../brief/reminders.ts")).pathTrapsFor,
  globs: () => "known",
});

/** Finds the traps for a shell command. */
export const commandTrapsOperation = defineHookOperation({
  name: "command-traps",
  schema: async () => (await requestSchemas()).COMMAND_TRAPS_REQUEST,
  handler: async () => (await import("../brief/command_traps.ts")).commandTrapsFor,
});

/** Finds how earlier sessions fixed a command that has just failed. */
export const failureHintOperation = defineHookOperation({
  name: "hint",
  schema: async () => (await requestSchemas()).HINT_REQUEST,
  handler: async () => (await import("../brief/hints.ts")).hintFor,
});

/** Appends captured entries to a session. */
export const appendToSessionOperation = defineHookOperation({
  name: "store",
  schema: async () => (await batchSchemas()).ENTRY_BATCH,
  handler: async () => (await import("../lessons/on_capture.ts")).storeAndLearn,
  writes: () => "sessions",
  changedScope: (project, _batch, { added }) => added > 0 ? project : undefined,
});

/** Makes the records follow the changes in a host's own memory. */
export const mirrorFactsOperation = defineHookOperation({
  name: "mirror",
  schema: async () => (await import("../mirror/schema.ts")).FACT_CHANGES,
  handler: async () => (await import("../mirror/apply_changes.ts")).applyFactChanges,
  isGlobal: ({ global }) => !!global,
  writes: ({ dryRun }) => dryRun ? undefined : "records",
  changedScope: (project, { global }) => global ? GLOBAL : project,
});

/** Corrects a session that an earlier release stored wrongly. */
export const correctSessionOperation = defineHookOperation({
  name: "repair",
  schema: async () => (await batchSchemas()).REREADING,
  handler: async () => (await import("../migrations/repair_session.ts")).repairSession,
  writes: ({ dryRun }) => dryRun ? undefined : "sessions",
  changedScope: (project, _rereading, corrected) => corrected > 0 ? project : undefined,
});

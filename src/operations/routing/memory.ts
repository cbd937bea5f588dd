/**
 * Routes operations by mode (local, hybrid or remote). Callers use the same `Memory` in all three.
 */
import type { BriefRequest } from "../../brief/brief.ts";
import type { ModelText } from "../../brief/record_line.ts";
import { standpointIn } from "../../handoff/standpoint.ts";
import { type Context, withTimeLimit } from "../../home/context.ts";
import { checkWritesAllowed } from "../../home/format.ts";
import { GLOBAL } from "../../home/layout.ts";
import type { Identity, Project } from "../../projects/projects.ts";
import { Failure } from "../../system/errors.ts";
import { sessionBriefOperation } from "../hook_operations.ts";
import type { Caller, ChangedScope, Operation, WriteKind } from "../operation.ts";
import { refreshBriefFiles } from "./brief_file.ts";
import { hybridMode } from "./hybrid.ts";
import type { MemoryCall, Mode } from "./mode.ts";

const localMode: Mode = {
  hasLocalVault: true,
  usesServer: false,
  call: (_, { runLocally }) => runLocally(),
  sync: () => Promise.resolve(undefined),
  unsentProjects: () => [],
};

const remoteMode: Mode = {
  ...localMode,
  hasLocalVault: false,
  usesServer: true,
  call: async (context, call) => (await import("./remote.ts")).callRemotely(context, call),
};

const MODES = { local: localMode, hybrid: hybridMode, remote: remoteMode };

type RunOptions = Pick<MemoryCall<unknown>, "caller" | "syncBeforeMs" | "syncAfterMs">;

/** Access to the vault, wherever the configured mode keeps it. */
export interface Memory extends Pick<Mode, "hasLocalVault" | "usesServer"> {
  /** Runs an operation where the mode keeps the vault: on this machine or on the server. */
  run<Input, Output>(
    operation: Operation<Input, Output>,
    project: Project,
    input: NoInfer<Input>,
    options?: RunOptions,
  ): Promise<Output>;
  /** Like `run`, for a bulk write that is not an operation and needs a local vault. */
  call<Output>(
    call: MemoryCall<Output>,
    changed: (output: Output) => ChangedScope,
  ): Promise<Output>;
  /** Composes a session's brief, for the project's checkout unless the request has a standpoint. */
  brief(project: Project, request: BriefRequest, syncBeforeMs?: number): Promise<ModelText>;
  /** Updates the files derived from the vault. `run` and `call` do this after every write. */
  afterWrite(changed: ChangedScope, writes?: WriteKind): Promise<void>;
  /** Runs `Mode.sync` with a time limit. Returns an error message, or undefined on success. */
  syncWithServer(project: Identity | undefined, timeoutMs: number): Promise<string | undefined>;
  /** Lists the projects with writes that the server has not acknowledged. */
  unsentProjects(): Identity[];
}

/** The default caller, since hooks pass none. */
const HOOK_CALLER: Caller = { origin: "agent" };

export function memoryOf(context: Context): Memory {
  const mode = MODES[context.config.mode];
  const memory: Memory = {
    hasLocalVault: mode.hasLocalVault,
    usesServer: mode.usesServer,
    run(operation, project, input, { caller = HOOK_CALLER, ...syncTimeouts } = {}) {
      return memory.call(
        {
          name: operation.name,
          project,
          input,
          caller,
          ...syncTimeouts,
          writes: operation.writes?.(input),
          globs: operation.globs?.(input),
          gitQuestion: operation.gitQuestion?.(input, caller),
          runLocally: () => operation.run({ context, project, caller }, input),
        },
        (output) =>
          operation.changedScope ? operation.changedScope(project, input, output) : project,
      );
    },
    async call(call, changed) {
      if (call.writes) checkWritesAllowed(context);
      const output = await mode.call(context, call);
      if (call.writes) await memory.afterWrite(changed(output), call.writes);
      return output;
    },
    brief(project, request, syncBeforeMs) {
      const { standpoint = standpointIn(context, project) } = request;
      return memory.run(sessionBriefOperation, project, { ...request, standpoint }, {
        syncBeforeMs,
      });
    },
    async afterWrite(changed, writes = "records") {
      if (!changed) return;
      // The derived files are for this machine's own user, even if a visitor made the change.
      const ownerContext = { ...context, visitor: undefined };
      // Ignore errors below: the write is stored and must be acknowledged. The next write retries.
      if (writes === "records" && mode.hasLocalVault) {
        const { prepareForHooks } = await import("../../events/prefilter/prepare.ts");
        await prepareForHooks(ownerContext, changed === GLOBAL ? GLOBAL : changed.id).catch(
          () => {},
        );
      }
      await refreshBriefFiles(ownerContext, memoryOf(ownerContext).brief, changed).catch(() => {});
    },
    syncWithServer: (project, timeoutMs) => mode.sync(withTimeLimit(context, timeoutMs), project),
    unsentProjects: () => mode.unsentProjects(context.env),
  };
  return memory;
}

/** Throws in remote mode. `action` completes the error's advice, such as "run view". */
export function requireLocalVault(context: Context, action: string): void {
  if (memoryOf(context).hasLocalVault) return;
  throw new Failure("REFUSED", `Remote mode keeps no records here: ${action} on the server`);
}

/** The one place that knows local from hybrid from remote. Everything above it talks to a `Memory`. */
import type { BriefRequest } from "../../brief/brief.ts";
import type { CommandRequest, CommandTraps } from "../../brief/command_traps.ts";
import type { ModelText } from "../../brief/items.ts";
import { standpointIn } from "../../handoff/standpoint.ts";
import { type Context, withTimeLimit } from "../../home/context.ts";
import { checkWritesAllowed } from "../../home/format.ts";
import { GLOBAL } from "../../home/layout.ts";
import type { Identity, Project } from "../../projects/projects.ts";
import { Failure } from "../../system/errors.ts";
import type { EntryBatch, Stored } from "../../capture/dedupe/store_entries.ts";
import { refreshBriefFiles } from "./brief_file.ts";
import {
  HOOK_CALLS,
  type HookCallInput,
  type HookCallName,
  type HookCallOutput,
} from "./hook_operations.ts";
import { hybrid } from "./hybrid.ts";
import type { MemoryCall, Mode } from "./mode.ts";

const local: Mode = {
  keptHere: true,
  usesServer: false,
  call: (_, { runHere }) => runHere(),
  sync: () => Promise.resolve(undefined),
  unsent: () => [],
};

const remote: Mode = {
  ...local,
  keptHere: false,
  usesServer: true,
  async call(given, call) {
    const context = call.globs
      ? await (await import("./remote.ts")).withPlaces(given, call.project, call.globs)
      : given;
    if (call.aboutWork) {
      await (await import("./git_report.ts")).addGitReport(context, call.project, call.aboutWork);
    }
    return (await import("../../sync/http/api_client.ts")).forward(context, call);
  },
};

const MODES = { local, hybrid, remote };

export interface Memory extends Pick<Mode, "keptHere" | "usesServer"> {
  /** `changed` says whose briefs the result has changed; by default, a write's own project's. */
  call<Output>(call: MemoryCall<Output>, changed?: (output: Output) => Changed): Promise<Output>;
  brief(project: Project, request: BriefRequest, syncBefore?: number): Promise<ModelText>;
  traps(project: Project, request: HookCallInput<"traps">): Promise<ModelText>;
  commandTraps(project: Project, request: CommandRequest): Promise<CommandTraps>;
  hint(project: Project, request: HookCallInput<"hint">): Promise<ModelText>;
  recall(project: Project, request: HookCallInput<"recall">): Promise<ModelText>;
  store(project: Project, batch: EntryBatch): Promise<Stored>;
  repair(project: Project, rereading: HookCallInput<"repair">): Promise<number>;
  /** The one step after every write. `call` takes it by itself. */
  afterWrite(changed: Changed, writes?: "records" | "sessions"): Promise<void>;
  syncWithServer(project: Identity | undefined, milliseconds: number): Promise<string | undefined>;
  unsent(): Identity[];
}

/** Whose memory has changed: one project's, every project's, or nobody's. */
export type Changed = Project | typeof GLOBAL | undefined;

export function memoryOf(context: Context): Memory {
  const mode = MODES[context.config.mode];
  const hookCall = <Name extends HookCallName>(
    name: Name,
    project: Project,
    input: HookCallInput<Name>,
  ): MemoryCall<HookCallOutput<Name>> => ({
    name,
    project,
    input,
    runHere: () =>
      HOOK_CALLS[name](context, project, input as never) as Promise<HookCallOutput<Name>>,
  });
  const memory: Memory = {
    keptHere: mode.keptHere,
    usesServer: mode.usesServer,
    async call(call, changed = () => call.project) {
      if (call.writes) checkWritesAllowed(context);
      const output = await mode.call(context, call);
      if (call.writes) await memory.afterWrite(changed(output), call.writes);
      return output;
    },
    brief(project, request, syncBefore) {
      const { standpoint = standpointIn(context, project), trapsOnly, handoffOnly } = request;
      return memory.call({
        ...hookCall("compose", project, { ...request, standpoint }),
        syncBefore,
        globs: handoffOnly ? undefined : "stored",
        aboutWork: trapsOnly ? undefined : { standpoint, session: handoffOnly },
      });
    },
    traps: (project, request) =>
      memory.call({ ...hookCall("traps", project, request), globs: "known" }),
    commandTraps: (project, request) => memory.call(hookCall("command-traps", project, request)),
    hint: (project, request) => memory.call(hookCall("hint", project, request)),
    recall: (project, request) =>
      memory.call({ ...hookCall("recall", project, request), globs: "known" }),
    store: (project, batch) =>
      memory.call(
        { ...hookCall("store", project, batch), writes: "sessions" },
        ({ added }) => added > 0 ? project : undefined,
      ),
    repair: (project, rereading) =>
      memory.call(
        {
          ...hookCall("repair", project, rereading),
          writes: rereading.dryRun ? undefined : "sessions",
        },
        (count) => count > 0 ? project : undefined,
      ),
    async afterWrite(changed, writes = "records") {
      if (!changed) return;
      // What is made here is for this machine's own user, whoever made the change.
      const own = { ...context, visitor: undefined };
      // The write is safe already, and must be acknowledged. The next one tries again.
      if (writes === "records" && mode.keptHere) {
        const { prepareForHooks } = await import("../../events/prefilter/prepare.ts");
        await prepareForHooks(own, changed === GLOBAL ? GLOBAL : changed.id).catch(() => {});
      }
      await refreshBriefFiles(own, memoryOf(own).brief, changed).catch(() => {});
    },
    syncWithServer: (project, milliseconds) =>
      mode.sync(withTimeLimit(context, milliseconds), project),
    unsent: () => mode.unsent(context.env),
  };
  return memory;
}

/** Refuses work that needs the vault's own files where only the server has them. */
export function requireKeptHere(context: Context, work: string): void {
  if (memoryOf(context).keptHere) return;
  throw new Failure("REFUSED", `Remote mode keeps no records here: ${work} on the server`);
}

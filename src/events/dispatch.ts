/**
 * Turns a hook's payload into a reply: identifies the host and the project, and runs the event's
 * handler.
 */
import { isAbsolute } from "pathe";
import type { Context } from "../home/context.ts";
import type { JournalEntry } from "../home/journal.ts";
import { sessionName } from "../home/layout.ts";
import { hostThatFiredHook } from "../hosts/hooks.ts";
import type { HookEvent, HookInput, HookOutput } from "../hosts/shared/hooks/dialect.ts";
import { readHookInput } from "../hosts/shared/hooks/input.ts";
import { CAPTURE_ONLY } from "../hosts/shared/hooks/replies.ts";
import type { HookHost } from "../hosts/host.ts";
import { projectAt } from "../projects/identify.ts";
import type { Project } from "../projects/projects.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { describeError } from "../system/errors.ts";
import type { Fields } from "../system/json.ts";
import { oneLine } from "../text/sanitise.ts";
import { replyReachesModel } from "./delivery.ts";
import { advanceDelivery, type HookRun, tryOrLog } from "./hook_run.ts";
import { recordConsent, updatePause } from "./record_consent.ts";
import { type SessionState, withSessionState } from "./session_state.ts";

const HANDLERS: Record<HookEvent, (run: HookRun) => Promise<HookOutput>> = {
  "session-start": async (run) => (await import("./handlers/session_start.ts")).sessionStart(run),
  "subagent-start": async (run) =>
    (await import("./handlers/subagent_start.ts")).subagentStart(run),
  "prompt": async (run) => (await import("./handlers/prompt.ts")).prompt(run),
  "pre-tool": async (run) => (await import("./handlers/pre_tool.ts")).preTool(run),
  "post-tool": async (run) => (await import("./handlers/post_tool.ts")).postTool(run),
  "stop": async (run) => (await import("./handlers/stop.ts")).stop(run),
  "pre-compact": async (run) => (await import("./handlers/pre_compact.ts")).preCompact(run),
  "session-end": async (run) => (await import("./handlers/session_end.ts")).sessionEnd(run),
};

/**
 * Runs the handler, unless the call is a duplicate. Adds a warning for the user at most once per
 * session.
 */
async function handle(run: HookRun): Promise<HookOutput> {
  const { event, input, at, state, dialect } = run;
  const { due, onDuplicate } = advanceDelivery(run, { type: "hook", event, input, at });
  if (onDuplicate === "skip") return {};
  if (onDuplicate) input.answer = undefined;
  run.due = due;
  await tryOrLog(run, () => recordConsent(run));
  const output = await tryOrLog(run, () => HANDLERS[event](run)) ?? {};
  if (event === "stop") state.turnBegan = undefined;
  const mayWarn = dialect.canShowNotice && !state.warned &&
    (event === "session-start" || event === "prompt");
  if (!run.warning || !mayWarn) return output;
  state.warned = true;
  return {
    ...output,
    notice: `carryover is behind: ${oneLine(run.warning, 300)}. Run carryover doctor.`,
  };
}

async function findProject(context: Context, input: HookInput): Promise<Project | undefined> {
  const folders = input.folders.flatMap((folder) => folder && isAbsolute(folder) ? folder : []);
  if (input.areWindowRoots && folders.length > 1) {
    return (await import("./editor_window.ts")).projectOfWindow(context, input, folders);
  }
  for (const folder of folders) {
    const project = await projectAt(context, folder);
    if (project) return project;
  }
  return undefined;
}

export interface HookCall {
  event: HookEvent;
  /** The host that the hook was registered for. */
  registered: HookHost;
  payload: Fields;
  /** The journal entry for this call, which `runHook` fills in. */
  report: JournalEntry;
  dryRun?: boolean;
}

/**
 * Handles a hook under `CARRYOVER_OFF=1`: only records a pause, and notes what the host has
 * written to its own memory, so that neither the turns nor those facts are captured later.
 */
export async function runHookWhileOff(
  context: Context,
  { event, registered, payload }: HookCall,
): Promise<void> {
  const host = hostThatFiredHook(registered, payload, context.env);
  const input = readHookInput(host.dialect ?? CAPTURE_ONLY, payload, event, context.env);
  await updatePause({ context, host, event, input, at: context.env.now() }, "hooksOff");
  if (event !== "stop" && event !== "session-end") return;
  await (await import("./host_memory.ts")).pickUpHostMemory({ context, host, input });
}

/**
 * Runs a hook and returns the text for stdout. Errors are written to `call.report` instead of being
 * thrown.
 */
export async function runHook(context: Context, call: HookCall): Promise<string> {
  const { event, payload, report, dryRun = false } = call;
  const host = hostThatFiredHook(call.registered, payload, context.env);
  const dialect = host.dialect ?? CAPTURE_ONLY;
  let output: HookOutput = {};
  report.host = host.id;
  try {
    const input = readHookInput(dialect, payload, event, context.env);
    if (event === "stop" && host.dialect?.stopMayLackSession && !input.session) {
      const queued = (await import("./unnamed_stop.ts")).sessionAwaitingAnswer(
        context.env,
        host.id,
      );
      Object.assign(input, { session: queued?.session, folders: [queued?.project.checkout?.top] });
    }
    report.session = input.session?.slice(0, 100);
    const project = input.shouldSkip ? undefined : await findProject(context, input);
    if (project) {
      report.project = project.id;
      const handleWithState = (
        state: SessionState,
        saveState?: () => boolean,
      ): Promise<HookOutput> =>
        handle({
          context,
          memory: memoryOf(context),
          event,
          host,
          dialect,
          input,
          project,
          at: context.env.now(),
          state,
          saveState,
          journalEntry: report,
          replyReachesModel: replyReachesModel({ event, input }, dialect),
          dryRun,
        });
      // A subagent gets a separate state, even if the host gives it no id.
      const agent = input.agent ??
        (event === "subagent-start" && !input.background ? "subagent" : undefined);
      const stateName = input.session &&
        sessionName(host.id, agent ? `${input.session} ${agent}` : input.session);
      output = await (stateName && !dryRun
        ? withSessionState(context, project.id, stateName, handleWithState)
        : handleWithState({ shown: [] }));
    }
  } catch (error) {
    report.error = describeError(error);
  }
  return dialect.reply(
    {
      ...output,
      forModel: output.forModel?.toWellFormed() || undefined,
      refusal: output.refusal?.toWellFormed(),
    },
    event,
    payload,
  );
}

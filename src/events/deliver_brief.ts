/**
 * Builds the brief, the summary of the project's memory, for a hook's reply, and records that the
 * model has it.
 */
import type { Brief, BriefRequest } from "../brief/brief.ts";
import { catchUp } from "../capture/catch_up.ts";
import { resumesEntry } from "../capture/queue.ts";
import { clearResumeChoice, standpointIn } from "../handoff/standpoint.ts";
import { withTimeLimit } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import { catchUpHooklessHosts } from "../import/catch_up.ts";
import { heldByHost } from "../import/host_memory/overview.ts";
import { advanceDelivery, type HookRun, markShownAndGetText, tryOrLog } from "./hook_run.ts";
import { noticesFor } from "./notices.ts";

/** The time limit for capturing the queued sessions. */
const CATCH_UP_TIMEOUT_MS = 350;
/**
 * The time limit for capturing the queue, then importing the sessions of hosts without hooks, and
 * then picking up other hosts' memory. Most of these usually have nothing to do.
 */
const PICK_UP_TIMEOUT_MS = 550;
const HOST_MEMORY_TIMEOUT_MS = 300;
const MAX_PICK_UP_BYTES = 4 * 1024 * 1024;
const SERVER_TIMEOUT_MS = 300;

/** Returns the request fields for the kind of brief that is due. */
function briefRequestFields(
  { context, project, due, state, host, input }: HookRun,
): Partial<BriefRequest> {
  // A subagent has a single task and does not need the handoff, but it does need the traps.
  if (due === "traps") return { trapsOnly: true, notices: [] };
  const session = sessionName(host.id, input.session ?? "");
  const currentStandpoint = standpointIn(context, project);
  if (due === "news" && state.briefed) {
    return {
      since: { at: state.briefed, session },
      standpoint: { ...currentStandpoint, chosen: undefined },
    };
  }
  // The session chosen with `carryover resume` is meant for a new session, not for one that is
  // briefed again.
  const isNew = !state.follows && !input.background &&
    !/^(?:compact|fork)$/.test(input.source ?? "");
  const chosen = state.resumes?.session ?? (isNew ? currentStandpoint.chosen : undefined);
  return { standpoint: { ...currentStandpoint, own: session, chosen } };
}

/** Records which session's handoff the brief contained, so that the two sessions can be linked. */
function recordHandoff(run: HookRun, { standpoint }: BriefRequest, brief: Brief): void {
  const { context, project, state, input, dryRun } = run;
  const { handoff, isHandoffShort } = brief;
  if (!handoff || handoff === standpoint?.own) return;
  state.follows ??= handoff;
  // In a resumed or forked session, a request to carry on refers to its own conversation.
  const hasConversation = /^(?:resume|fork)$/.test(input.source ?? "");
  state.shortHandoff = isHandoffShort && !hasConversation ? handoff : undefined;
  if (handoff !== standpoint?.chosen || state.resumes || dryRun) return;
  state.resumes = resumesEntry(handoff, context.env.now(), true);
  clearResumeChoice(context.env, project);
}

/**
 * Returns the full handoff, if the brief had only a short version and this prompt asks to continue.
 * After a prompt that requests other work, the full handoff is no longer offered: "go on" then
 * refers to this session's own work.
 */
export async function deliverFullHandoff(
  run: HookRun,
  prompt: string,
): Promise<string | undefined> {
  const { context, project, state, dialect } = run;
  const handoffOnly = state.shortHandoff;
  if (!handoffOnly) return undefined;
  const { resumes, grade, isQuestion } = (await import("../text/messages/classify.ts"))
    .classifyMessage(prompt);
  if (!resumes) {
    if (grade === "request" && !isQuestion) state.shortHandoff = undefined;
    return undefined;
  }
  const budget = Math.min(context.config.budget, dialect.maxContextBytes);
  const ownSession = sessionName(run.host.id, run.input.session ?? "");
  const request = {
    budget,
    handoffOnly,
    standpoint: { ...standpointIn(context, project), own: ownSession },
  };
  const fullHandoff = await tryOrLog(run, () => run.memory.brief(project, request));
  if (fullHandoff) state.shortHandoff = undefined;
  return fullHandoff?.text || undefined;
}

/**
 * Returns the brief if one is due. First captures the pending sessions that the brief should cover.
 */
export async function deliverBrief(run: HookRun, query?: string): Promise<string | undefined> {
  const { context, project, input, dialect, due } = run;
  if (!due) return undefined;
  const pickUpContext = withTimeLimit(context, PICK_UP_TIMEOUT_MS);
  if (project.checkout?.jjRepo && !run.dryRun && !context.config.writesBlocked) {
    const { joinFormerProjects } = await import("./former_projects.ts");
    await tryOrLog(
      run,
      () => joinFormerProjects(withTimeLimit(context, CATCH_UP_TIMEOUT_MS), project),
    );
  }
  const queue = run.dryRun || due === "traps"
    ? []
    : await tryOrLog(run, () => catchUp(withTimeLimit(context, CATCH_UP_TIMEOUT_MS), project.id)) ??
      [];
  if (!run.dryRun && due !== "traps") {
    await tryOrLog(
      run,
      () => catchUpHooklessHosts(pickUpContext, project, { maxBytes: MAX_PICK_UP_BYTES }),
    );
  }
  const ofOtherHosts = queue.filter(({ host }) => host !== run.host.id);
  if (ofOtherHosts.length > 0 && context.config.hostMemory) {
    const { catchUpHostMemory } = await import("../import/host_memory/catch_up.ts");
    await tryOrLog(
      run,
      () => catchUpHostMemory(withTimeLimit(pickUpContext, HOST_MEMORY_TIMEOUT_MS), ofOtherHosts),
    );
  }
  run.warning ??= queue.find(({ waiting }) => waiting)?.waiting;
  const request = {
    budget: Math.min(context.config.budget, dialect.maxContextBytes),
    notices: noticesFor(context, project, queue, input.session),
    query,
    reminds: !run.dryRun,
    // A subagent may not be given the host's own memory.
    held: due === "traps" ? undefined : heldByHost(context.env, run.host.id, project),
    ...briefRequestFields(run),
  };
  const serverTimeoutMs = run.dryRun ? undefined : SERVER_TIMEOUT_MS;
  const brief: Brief | undefined = await tryOrLog(
    run,
    () => run.memory.brief(project, request, serverTimeoutMs),
  );
  advanceDelivery(
    run,
    brief ? { type: "briefed", at: context.env.now() } : { type: "brief-failed" },
  );
  run.due = undefined;
  if (brief) recordHandoff(run, request, brief);
  if (brief?.text) run.journalEntry.briefed = true;
  return markShownAndGetText(run, brief);
}

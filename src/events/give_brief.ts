/**
 * Builds the brief, the summary of the project's memory, for a hook's reply, and records that the
 * model has it.
 */
import type { Brief, BriefRequest } from "../brief/brief.ts";
import { catchUp } from "../capture/catch_up.ts";
import { resumesEntry } from "../capture/queue.ts";
import { dropChoice, standpointIn } from "../handoff/standpoint.ts";
import { withTimeLimit } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import { pickUp } from "../import/pick_up.ts";
import { advanceDelivery, type HookRun, orJournal, tell } from "./hook_run.ts";
import { noticesFor } from "./notices.ts";

/** The time limit for capturing the queued sessions. */
const CATCH_UP_TIME = 350;
/**
 * The time limit for capturing the queue and then importing the sessions of hosts without hooks.
 * The queue is usually empty, which leaves all the time for the import.
 */
const PICK_UP_TIME = 550;
const PICK_UP_BYTES = 4 * 1024 * 1024;
const SERVER_TIME = 300;

/** Returns the request fields for the kind of brief that is due. */
function requestFor(
  { context, project, due, state, host, input }: HookRun,
): Partial<BriefRequest> {
  // A subagent has a single task and does not need the handoff, but it does need the traps.
  if (due === "traps") return { trapsOnly: true, notices: [] };
  const session = sessionName(host.id, input.session ?? "");
  const here = standpointIn(context, project);
  if (due === "news" && state.briefed) {
    return { since: { at: state.briefed, session }, standpoint: { ...here, chosen: undefined } };
  }
  // The session chosen with `carryover resume` is meant for a new session, not for one that is
  // briefed again.
  const isNew = !state.follows && !input.background &&
    !/^(?:compact|fork)$/.test(input.source ?? "");
  const chosen = state.resumes?.session ?? (isNew ? here.chosen : undefined);
  return { standpoint: { ...here, own: session, chosen } };
}

/** Records which session's handoff the brief contained, so that the two sessions can be linked. */
function noteHandoff(run: HookRun, { standpoint }: BriefRequest, brief: Brief): void {
  const { context, project, state, input, dryRun } = run;
  const { handoff, isHandoffShort } = brief;
  if (!handoff || handoff === standpoint?.own) return;
  state.follows ??= handoff;
  // In a resumed or forked session, a request to carry on refers to its own conversation.
  const hasConversation = /^(?:resume|fork)$/.test(input.source ?? "");
  state.shortHandoff = isHandoffShort && !hasConversation ? handoff : undefined;
  if (handoff !== standpoint?.chosen || state.resumes || dryRun) return;
  state.resumes = resumesEntry(handoff, context.env.now(), true);
  dropChoice(context.env, project);
}

/**
 * Returns the full handoff, if the brief had only a short version and this prompt asks to continue.
 * After a prompt that requests other work, the full handoff is no longer offered: "continue" then
 * refers to this session's own work.
 */
export async function giveFullHandoff(run: HookRun, prompt: string): Promise<string | undefined> {
  const { context, project, state, dialect } = run;
  const handoffOnly = state.shortHandoff;
  if (!handoffOnly) return undefined;
  const { resumes, grade, asks } = (await import("../text/messages/classify.ts")).weigh(prompt);
  if (!resumes) {
    if (grade === "request" && !asks) state.shortHandoff = undefined;
    return undefined;
  }
  const budget = Math.min(context.config.budget, dialect.cap);
  const own = sessionName(run.host.id, run.input.session ?? "");
  const request = { budget, handoffOnly, standpoint: { ...standpointIn(context, project), own } };
  const full = await orJournal(run, () => run.memory.brief(project, request));
  if (full) state.shortHandoff = undefined;
  return full?.text || undefined;
}

/**
 * Returns the brief if one is due. First captures the pending sessions that the brief should cover.
 */
export async function giveBrief(run: HookRun, query?: string): Promise<string | undefined> {
  const { context, project, input, dialect, due } = run;
  if (!due) return undefined;
  const limited = withTimeLimit(context, PICK_UP_TIME);
  const queue = run.dryRun || due === "traps"
    ? []
    : await orJournal(run, () => catchUp(withTimeLimit(context, CATCH_UP_TIME), project.id)) ?? [];
  if (!run.dryRun && due !== "traps") {
    await orJournal(run, () => pickUp(limited, project, { mostBytes: PICK_UP_BYTES }));
  }
  run.warning ??= queue.find(({ waiting }) => waiting)?.waiting;
  const request = {
    budget: Math.min(context.config.budget, dialect.cap),
    notices: noticesFor(context, project, queue, input.session),
    query,
    reminds: !run.dryRun,
    ...requestFor(run),
  };
  const serverTime = run.dryRun ? undefined : SERVER_TIME;
  const brief: Brief | undefined = await orJournal(
    run,
    () => run.memory.brief(project, request, serverTime),
  );
  advanceDelivery(
    run,
    brief ? { type: "briefed", at: context.env.now() } : { type: "brief-failed" },
  );
  run.due = undefined;
  if (brief) noteHandoff(run, request, brief);
  if (brief?.text) run.report.briefed = true;
  return tell(run, brief);
}

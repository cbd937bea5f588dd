/** Giving a model its brief. */
import type { Brief, BriefRequest } from "../brief/brief.ts";
import { catchUp } from "../capture/catch_up.ts";
import { resumesEntry } from "../capture/queue.ts";
import { dropChoice, standpointIn } from "../handoff/standpoint.ts";
import { withTimeLimit } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import { pickUp } from "../import/pick_up.ts";
import { advanceDelivery, type HookRun, orJournal, tell } from "./hook_run.ts";
import { noticesFor } from "./notices.ts";

const CATCH_UP_TIME = 350;
/** For catching up and picking up together. The queue is usually empty, and leaves all of it. */
const PICK_UP_TIME = 550;
const PICK_UP_BYTES = 4 * 1024 * 1024;
const SERVER_TIME = 300;

function requestFor(
  { context, project, due, state, host, input }: HookRun,
): Partial<BriefRequest> {
  // A subagent has one task and no use for the handoff, but it can fall into the same traps.
  if (due === "traps") return { trapsOnly: true, notices: [] };
  const session = sessionName(host.id, input.session ?? "");
  const here = standpointIn(context, project);
  if (due === "news" && state.briefed) {
    return { since: { at: state.briefed, session }, standpoint: { ...here, chosen: undefined } };
  }
  // What `resume` has picked is for a new session, not for one that gets its brief again.
  const isNew = !state.follows && !input.background &&
    !/^(?:compact|fork)$/.test(input.source ?? "");
  const chosen = state.resumes?.session ?? (isNew ? here.chosen : undefined);
  return { standpoint: { ...here, own: session, chosen } };
}

/** Notes whose handoff the session has, so that it can be followed back to that one. */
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
 * The full handoff, if the session has only a few lines of it and this prompt asks to carry on. A
 * request for other work ends the offer: a later request to carry on then means the session's own work.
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

/** The brief, if one is due, after catching up on the sessions that it should know of. */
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

/** Collects a project's sessions and their conversations for the `view` page. */
import { surveyWork } from "../handoff/choose_work.ts";
import { openTodos } from "../handoff/digest/digest.ts";
import type { GitReport } from "../handoff/git/report.ts";
import { toHandoff } from "../handoff/handoff.ts";
import { standpointIn } from "../handoff/standpoint.ts";
import { openingTask, sessionTitle, type Work } from "../handoff/work.ts";
import { type ConversationStep, conversationSteps } from "../operations/conversation.ts";
import type { Call } from "../operations/operation.ts";
import { listSessions, type SessionSummary } from "../operations/sessions.ts";
import { readActivities } from "../provenance/activity.ts";
import { byteLength, clip, count } from "../system/text.ts";
import { readEntries, sessionPath } from "../vault/sessions/session.ts";
import { pageJson } from "./html.ts";

const MB = 1024 * 1024;
/** The maximum number of sessions, and the maximum bytes for all conversations and for each. */
export const SESSION_LIMITS = { listed: 2000, conversations: 24 * MB, oneConversation: 2 * MB };
/** The approximate size of a step's JSON, apart from its text. */
const STEP_OVERHEAD_BYTES = 120;

type WorkState = ReturnType<typeof workState>;
/** The text and the colour of a session's badge. */
type Status = [label: string, tone: "fail" | "warn" | "ok"];

interface PageSession extends SessionSummary {
  /** The branch that the session ended on. */
  branch?: string;
  /** The branch and the task that the session began with, if they changed later. */
  firstBranch?: string;
  firstTask?: string;
  status?: Status;
  prompts: number;
  failures: number;
  /** The subjects of the session's commits, and the addresses of its pull requests. */
  commits: string[];
  pullRequests: string[];
  state?: WorkState;
  /** The index of its conversation in the page. Absent if the conversation did not fit. */
  conversation?: number;
  /** How many steps were left out of the middle of its conversation. */
  cut: number;
}

/** Returns the parts of a session's handoff that the page shows. */
function workState(work: Work, git: GitReport | undefined) {
  const { continues, looseEnds, next, answer, ...handoff } = toHandoff(work, git);
  const { failedCommand, error, commits, files, uncommitted, asked, failed, questions } = handoff;
  return {
    follows: continues[0],
    looseEnds,
    mergedInto: handoff.git?.merged?.into,
    uncommitted,
    next: next.length > 0 ? next : openTodos(work).map(({ text }) => text),
    failedCommand,
    error,
    commits,
    files,
    asked,
    failed,
    questions,
    answer: answer && clip(answer, 400),
  };
}

/** Returns the title that a session had during its first task, if it moved on to another task. */
function firstTaskTitle(work: Work): string | undefined {
  const task = openingTask(work);
  return task && sessionTitle({ ...work, tasks: [task], title: undefined });
}

function statusOf(state: WorkState): Status | undefined {
  if (state.failedCommand) return ["Left failing", "fail"];
  if (state.looseEnds.includes("interrupted")) return ["Interrupted", "warn"];
  if (state.mergedInto) return [`Merged into ${state.mergedInto}`, "ok"];
  if (state.next.length > 0) return [`${count(state.next.length, "step")} left`, "warn"];
  return state.commits.length > 0 && !state.uncommitted ? ["Committed", "ok"] : undefined;
}

/** Counts how many steps, from the first on, fit in `bytes`. */
function countFittingSteps(steps: ConversationStep[], bytes: number): number {
  let remainingBytes = bytes;
  const overflowIndex = steps.findIndex(({ text }) =>
    (remainingBytes -= byteLength(text) + STEP_OVERHEAD_BYTES) < 0
  );
  return overflowIndex < 0 ? steps.length : overflowIndex;
}

/** Fits a conversation into `bytes` by replacing steps in its middle with one "gap" step. */
function truncateMiddle(
  steps: ConversationStep[],
  bytes: number,
): { shownSteps: unknown[]; cut: number } {
  if (countFittingSteps(steps, bytes) === steps.length) return { shownSteps: steps, cut: 0 };
  const headCount = countFittingSteps(steps, bytes / 4);
  const cut = steps.length - headCount - countFittingSteps(steps.toReversed(), bytes * 3 / 4);
  const gap = { type: "gap", at: steps[headCount]?.at, text: "" };
  return { shownSteps: [...steps.slice(0, headCount), gap, ...steps.slice(headCount + cut)], cut };
}

/** Returns the latest sessions, and as many of their conversations as fit within the limits. */
export async function sessionsForPage(
  call: Call,
  limits = SESSION_LIMITS,
): Promise<{ sessions: PageSession[]; conversations: string[] }> {
  const { context, project } = call;
  const { projectWork, git } = await surveyWork(context, project, standpointIn(context, project));
  const activities = new Map(
    readActivities(context.env, project.id, { paths: [] }).map((
      activity,
    ) => [activity.session, activity]),
  );
  const sessions: PageSession[] = [];
  const conversations: string[] = [];
  let remainingBytes = limits.conversations;
  for (const summary of await listSessions(call, projectWork, limits.listed)) {
    const sessionWork = await projectWork.readChain(summary.id);
    const { commits = [], pullRequests = [] } = activities.get(summary.id) ?? {};
    const ownWork = await projectWork.readSession(summary.id);
    const branch = ownWork?.branch ?? summary.branch;
    const firstTask = ownWork && firstTaskTitle(ownWork);
    const state = sessionWork && workState(sessionWork, git);
    const session: PageSession = {
      ...summary,
      branch,
      firstBranch: summary.branch === branch ? undefined : summary.branch,
      firstTask: firstTask === summary.title ? undefined : firstTask,
      status: state && statusOf(state),
      prompts: ownWork?.prompts ?? 0,
      failures: 0,
      commits: [...new Set(commits.map(({ subject }) => subject))],
      pullRequests: [...new Set(pullRequests.map(({ address }) => address))],
      state,
      cut: 0,
    };
    sessions.push(session);
    if (remainingBytes < 0) continue;
    const steps = conversationSteps(readEntries(sessionPath(context.env, project.id, summary.id)));
    session.failures = steps.filter(({ outcome }) => outcome === "failed").length;
    const { shownSteps, cut } = truncateMiddle(steps, limits.oneConversation);
    const json = pageJson(shownSteps);
    remainingBytes -= byteLength(json);
    if (remainingBytes >= 0) {
      Object.assign(session, { cut, conversation: conversations.push(json) - 1 });
    }
  }
  return { sessions, conversations };
}

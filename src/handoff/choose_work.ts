/** Chooses the work that a handoff describes, and the unfinished work that is listed beside it. */
import type { Context } from "../home/context.ts";
import type { Project } from "../projects/projects.ts";
import { DAY } from "../system/time.ts";
import {
  CLOCK_SLACK_MS,
  isScripted,
  markClosed,
  type RecentSession,
} from "../vault/sessions/recent.ts";
import { isInFolder, isInOtherFolder } from "./folders.ts";
import { inspectGit } from "./git/inspect.ts";
import type { GitReport, WorkTrace } from "./git/report.ts";
import {
  mayBeOn,
  openProjectWork,
  type ProjectWork,
  sortByResumePriority,
  WEEK_MS,
} from "./project_work.ts";
import type { Standpoint } from "./standpoint.ts";
import { isSideQuestion, looseEnds } from "./unfinished.ts";
import { isNotesSession, mergeNotes, type Work, workedAt } from "./work.ts";

/**
 * Limits on what git is asked about: the latest pieces of work, all unfinished work, and other
 * branches.
 */
const GIT_QUERY_LIMITS = { latest: 3, unfinished: 40, branches: 6 };
/**
 * Marking sessions as closed costs about as much as reading this many, so a smaller batch is not
 * marked.
 */
const MIN_SESSIONS_TO_MARK = 10;

export interface WorkSurvey {
  projectWork: ProjectWork;
  git?: GitReport;
  /** The work to continue, including any handoff notes that were saved separately. */
  current?: Work;
  /** A session after `current` that only asked a side question. */
  question?: Work;
  /** The unfinished work of the last week, newest first. */
  unfinished: Work[];
}

/**
 * Returns the highest-priority work (see `sortByResumePriority`). Among the sessions of one branch,
 * work in the reader's folder is preferred.
 */
async function bestWorkToResume(
  projectWork: ProjectWork,
  standpoint: Standpoint,
  isOnBranch: (session: RecentSession) => boolean,
  now: number,
): Promise<Work | undefined> {
  const ranked = sortByResumePriority(projectWork.recent, isOnBranch, now).filter((row) =>
    !isNotesSession(row)
  );
  let first: { row: RecentSession; work: Work } | undefined;
  for (const row of ranked) {
    if (first && (isOnBranch(row) !== isOnBranch(first.row) || row.scheduled)) break;
    const work = await projectWork.readChain(row.name);
    if (!work) continue;
    const isSkipped = first ? !isInFolder(work, standpoint) : isInOtherFolder(work, standpoint);
    first ??= { row, work };
    if (isSkipped) continue;
    // If a scripted session later continued this work, that session has the latest state.
    const scripts = ranked.filter((other) =>
      isScripted(other) && !other.scheduled && other.start > row.at &&
      other.at <= now + CLOCK_SLACK_MS
    );
    for (const { name } of scripts.slice(0, 5)) {
      const next = await projectWork.readChain(name);
      if (next?.earlierSessions.includes(row.name) && mayBeOn(row.branch)(next)) return next;
    }
    return work;
  }
  return first?.work;
}

/**
 * Returns the last week's work that may be unfinished, newest first. A chain of sessions appears
 * once, under its last session. The latest few are always included, because only git can show
 * whether their commands changed files.
 */
async function lastWeeksWork(
  context: Context,
  project: string,
  projectWork: ProjectWork,
): Promise<Work[]> {
  const now = context.env.now();
  // For each session that a later session continues, the time of that later session.
  const continuedAt = new Map<string, number>();
  const results: Work[] = [];
  const closed: RecentSession[] = [];
  for (const row of projectWork.recent) {
    const isOutsideWeek = row.at < now - WEEK_MS || row.at > now + CLOCK_SLACK_MS;
    if (
      isOutsideWeek || (row.scheduled && isScripted(row)) ||
      (continuedAt.get(row.name) ?? 0) >= row.at
    ) {
      continue;
    }
    const isAmongLatest = results.length < GIT_QUERY_LIMITS.latest;
    const session = (isAmongLatest || !row.closed) && await projectWork.readSession(row.name);
    if (!session) continue;
    const standsAlone = session.tasks.length > 0 && !session.continues;
    if (!isAmongLatest && standsAlone && looseEnds(session).length === 0) {
      closed.push(row);
      continue;
    }
    if (isSideQuestion(session) && session.passed.length === 0) continue;
    const chain = await projectWork.readNotedWork(row.name) ?? session;
    const isListed = results.some(({ name }) => name === chain.name) ||
      (continuedAt.get(chain.name) ?? 0) >= row.at;
    if (isListed) continue;
    if (isScripted(row) && chain.files.length === 0) continue;
    for (const name of chain.earlierSessions) continuedAt.set(name, row.at);
    if (isAmongLatest || looseEnds(chain).length > 0) results.push(chain);
  }
  if (closed.length >= MIN_SESSIONS_TO_MARK) await markClosed(context, project, closed);
  return results;
}

function traceOf(work: Work): WorkTrace {
  const { name, branch, start, began, editedAt, files, uncommitted, commits, passed } = work;
  return {
    session: name,
    branch,
    earlierBranch: work.earlierBranch,
    worktree: start.worktree,
    began,
    at: workedAt(work),
    editedAt,
    files: [...new Set([...uncommitted, ...files])].slice(0, 20),
    uncommitted: uncommitted.slice(0, 20),
    commits: commits.slice(0, 20),
    ranCommands: passed.length > 0,
  };
}

interface WorkCandidates {
  projectWork: ProjectWork;
  /**
   * The work that needs no choosing: the named session, the reader's own, or the one picked by
   * `resume`.
   */
  preselected?: Work;
  weeksWork: Work[];
  traces: WorkTrace[];
}

/** Collects all the work that could be chosen, and the traces that git must be asked about. */
export async function findWorkCandidates(
  context: Context,
  project: string,
  standpoint: Standpoint,
  sessionName?: string,
): Promise<WorkCandidates> {
  const now = context.env.now();
  const projectWork = await openProjectWork(context, project, standpoint);
  let preselected: Work | undefined;
  for (const name of sessionName ? [sessionName] : [standpoint.own, standpoint.chosen]) {
    preselected ??= name ? await projectWork.readNotedWork(name) : undefined;
  }
  if (sessionName) {
    return {
      projectWork,
      preselected,
      weeksWork: [],
      traces: preselected ? [traceOf(preselected)] : [],
    };
  }
  const weeksWork = await lastWeeksWork(context, project, projectWork);
  const first = preselected ??
    await bestWorkToResume(projectWork, standpoint, mayBeOn(standpoint.branch), now);
  const toInspect = new Set(first ? [first] : []);
  // Work on another branch may have been merged into the reader's branch, or its branch may have
  // been renamed to the reader's.
  const since = first && mayBeOn(standpoint.branch)(first) ? first.at : 0;
  const branches = new Set([first?.branch, standpoint.branch]);
  for (const row of projectWork.recent) {
    if (row.at < since || branches.size > GIT_QUERY_LIMITS.branches + 1) break;
    if (branches.has(row.branch) || row.scheduled) continue;
    branches.add(row.branch);
    const other = await projectWork.readChain(row.name);
    if (other) toInspect.add(other);
  }
  for (const chain of weeksWork.slice(0, GIT_QUERY_LIMITS.unfinished)) toInspect.add(chain);
  return {
    projectWork,
    preselected,
    weeksWork: weeksWork.filter((chain) => toInspect.has(chain)),
    traces: [...toInspect].map(traceOf),
  };
}

/**
 * Applies handoff notes that were saved outside any captured session, if they outrank `current`.
 * Notes about a session bring that session's work. Notes that name no session are merged into
 * `current` if they are from the same branch and within a day, and otherwise stand alone.
 */
async function withNotes(
  { recent, readNotedWork }: ProjectWork,
  current: Work | undefined,
  { branch }: Standpoint,
  now: number,
): Promise<Work | undefined> {
  const first = sortByResumePriority(recent, mayBeOn(branch), now)
    .find((row) => isNotesSession(row) || row.name === current?.name);
  const notes = first && isNotesSession(first) ? await readNotedWork(first.name) : undefined;
  if (notes && !isNotesSession(notes)) return notes;
  if (!notes || !current || notes.at - current.at > DAY || !mayBeOn(notes.branch)(current)) {
    return notes ?? current;
  }
  return { ...mergeNotes(current, notes), adoptedNotes: notes };
}

/**
 * Chooses the work to hand off and lists the unfinished work. With `sessionName`, returns only that
 * session's work.
 *
 * The latest work on the reader's branch is normally chosen. If that session only asked a side
 * question, the latest unfinished work is chosen instead, and the question is listed beside it.
 */
export async function surveyWork(
  context: Context,
  project: Project,
  standpoint: Standpoint,
  sessionName?: string,
): Promise<WorkSurvey> {
  const now = context.env.now();
  const { projectWork, preselected, weeksWork, traces } = await findWorkCandidates(
    context,
    project.id,
    standpoint,
    sessionName,
  );
  const git = standpoint.git ?? await inspectGit(context, project.checkout, traces);
  const fateOf = ({ name }: { name: string }) => git?.fates[name];
  const isAsking = ({ name }: Work): boolean => name === standpoint.asking;
  const unfinished = weeksWork.filter((chain) =>
    looseEnds(isAsking(chain) ? { ...chain, turn: "ended" } : chain, fateOf(chain)).length > 0
  );
  if (preselected || sessionName) {
    return { projectWork, git, current: preselected, unfinished };
  }

  const { branch } = standpoint;
  const isOnBranch = (session: { name: string; branch?: string }): boolean => {
    const { merged, renamedTo, gone } = fateOf(session) ?? {};
    // If this repository never had the session's last branch, the branch that it started on counts.
    const startedOnBranch = gone === "absent" &&
      weeksWork.some(({ name, start }) => name === session.name && start.branch === branch);
    return mayBeOn(branch)(session) || renamedTo === branch || merged?.into === branch ||
      startedOnBranch;
  };
  const latest = await bestWorkToResume(projectWork, standpoint, isOnBranch, now);
  const latestSession = latest && await projectWork.readSession(latest.name);
  const isQuestion = latestSession &&
    isSideQuestion(isAsking(latestSession) ? { ...latestSession, turn: "ended" } : latestSession) &&
    fateOf(latestSession)?.edits !== "uncommitted";
  const earlierUnfinished = isQuestion &&
    unfinished.find((chain) =>
      chain.name !== latestSession.name && !isNotesSession(chain) &&
      (isOnBranch(chain) || !isOnBranch(latestSession)) &&
      !isInOtherFolder(chain, standpoint)
    );
  const current = await withNotes(projectWork, earlierUnfinished || latest, standpoint, now);
  return {
    projectWork,
    git,
    current,
    question: earlierUnfinished && latestSession.tasks.length > 0 && !isAsking(latestSession)
      ? latestSession
      : undefined,
    // Work that has adopted notes is listed once, in place of those notes.
    unfinished: current?.adoptedNotes && looseEnds(current, fateOf(current)).length > 0
      ? [
        current,
        ...unfinished.filter(({ name }) =>
          name !== current.name && name !== current.adoptedNotes?.name
        ),
      ]
      : unfinished,
  };
}

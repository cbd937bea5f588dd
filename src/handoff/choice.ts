/** Chooses the work that a handoff describes, and the unfinished work that is listed beside it. */
import type { Context } from "../home/context.ts";
import type { Project } from "../projects/projects.ts";
import { DAY } from "../system/time.ts";
import {
  CLOCK_SLACK,
  isScripted,
  markClosed,
  type RecentSession,
} from "../vault/sessions/recent.ts";
import { isElsewhere, isInFolder } from "./folders.ts";
import { inspectGit } from "./git/inspect.ts";
import type { GitReport, Trace } from "./git/report.ts";
import { byClaim, isNotes, mayBeOn, openWork, type ProjectWork, WEEK } from "./project_work.ts";
import type { Standpoint } from "./standpoint.ts";
import { isSideQuestion, looseEnds } from "./unfinished.ts";
import type { Work } from "./work.ts";

/**
 * Limits on what git is asked about: the latest pieces of work, all unfinished work, and other
 * branches.
 */
const MOST = { latest: 3, unfinished: 40, branches: 6 };
/**
 * Marking sessions as closed costs about as much as reading this many, so a smaller batch is not
 * marked.
 */
const FEWEST_TO_MARK = 10;

export interface Survey {
  work: ProjectWork;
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
async function firstClaim(
  work: ProjectWork,
  standpoint: Standpoint,
  isHere: (session: RecentSession) => boolean,
  now: number,
): Promise<Work | undefined> {
  const claims = byClaim(work.recent, isHere, now).filter((row) => !isNotes(row));
  let first: { row: RecentSession; found: Work } | undefined;
  for (const row of claims) {
    if (first && (isHere(row) !== isHere(first.row) || row.scheduled)) break;
    const found = await work.of(row.name);
    if (!found) continue;
    const isPassedOver = first ? !isInFolder(found, standpoint) : isElsewhere(found, standpoint);
    first ??= { row, found };
    if (isPassedOver) continue;
    // If a scripted session later continued this work, that session has the latest state.
    const scripts = claims.filter((other) =>
      isScripted(other) && !other.scheduled && other.start > row.at && other.at <= now + CLOCK_SLACK
    );
    for (const { name } of scripts.slice(0, 5)) {
      const next = await work.of(name);
      if (next?.before.includes(row.name) && mayBeOn(row.branch)(next)) return next;
    }
    return found;
  }
  return first?.found;
}

/**
 * Returns the last week's work that may be unfinished, newest first. A chain of sessions appears
 * once, under its last session. The latest few are always included, because only git can show
 * whether their commands changed files.
 */
async function lastWeek(context: Context, project: string, work: ProjectWork): Promise<Work[]> {
  const now = context.env.now();
  // For each session that a later session continues, the time of that later session.
  const carriedOn = new Map<string, number>();
  const found: Work[] = [];
  const closed: RecentSession[] = [];
  for (const row of work.recent) {
    const isPast = row.at < now - WEEK || row.at > now + CLOCK_SLACK;
    if (isPast || (row.scheduled && isScripted(row)) || (carriedOn.get(row.name) ?? 0) >= row.at) {
      continue;
    }
    const isAmongLatest = found.length < MOST.latest;
    const session = (isAmongLatest || !row.closed) && await work.read(row.name);
    if (!session || isNotes(row)) continue;
    const standsAlone = session.tasks.length > 0 && !session.continues;
    if (!isAmongLatest && standsAlone && looseEnds(session).length === 0) {
      closed.push(row);
      continue;
    }
    if (isSideQuestion(session) && session.passed.length === 0) continue;
    const one = await work.of(row.name) ?? session;
    if (isScripted(row) && one.files.length === 0) continue;
    for (const name of one.before) carriedOn.set(name, row.at);
    if (isAmongLatest || looseEnds(one).length > 0) found.push(one);
  }
  if (closed.length >= FEWEST_TO_MARK) await markClosed(context, project, closed);
  return found;
}

function traceOf(work: Work): Trace {
  const { name, branch, start, began, at, editedAt, files, uncommitted, commits, passed } = work;
  return {
    session: name,
    branch,
    earlierBranch: work.earlierBranch,
    worktree: start.worktree,
    began,
    at,
    editedAt,
    files: [...new Set([...uncommitted, ...files])].slice(0, 20),
    uncommitted: uncommitted.slice(0, 20),
    commits: commits.slice(0, 20),
    ranCommands: passed.length > 0,
  };
}

interface Candidates {
  work: ProjectWork;
  /**
   * The work that needs no choosing: the named session, the reader's own, or the one picked by
   * `resume`.
   */
  settled?: Work;
  week: Work[];
  traces: Trace[];
}

/** Collects all the work that could be chosen, and the traces that git must be asked about. */
export async function findCandidates(
  context: Context,
  project: string,
  standpoint: Standpoint,
  named?: string,
): Promise<Candidates> {
  const now = context.env.now();
  const work = await openWork(context, project, standpoint);
  let settled: Work | undefined;
  for (const name of named ? [named] : [standpoint.own, standpoint.chosen]) {
    settled ??= name ? await work.of(name) : undefined;
  }
  if (named) return { work, settled, week: [], traces: settled ? [traceOf(settled)] : [] };
  const week = await lastWeek(context, project, work);
  const first = settled ?? await firstClaim(work, standpoint, mayBeOn(standpoint.branch), now);
  const asked = new Set(first ? [first] : []);
  // Work on another branch may have been merged into the reader's branch, or its branch may have
  // been renamed to the reader's.
  const since = first && mayBeOn(standpoint.branch)(first) ? first.at : 0;
  const branches = new Set([first?.branch, standpoint.branch]);
  for (const row of work.recent) {
    if (row.at < since || branches.size > MOST.branches + 1) break;
    if (branches.has(row.branch) || row.scheduled) continue;
    branches.add(row.branch);
    const other = await work.of(row.name);
    if (other) asked.add(other);
  }
  for (const one of week.slice(0, MOST.unfinished)) asked.add(one);
  return {
    work,
    settled,
    week: week.filter((one) => asked.has(one)),
    traces: [...asked].map(traceOf),
  };
}

/**
 * Applies handoff notes that were saved outside any captured session, if they outrank `current`.
 * Notes from the same branch and within a day are merged into `current`. Other notes replace it.
 */
async function withNotes(
  { recent, read }: ProjectWork,
  current: Work | undefined,
  { branch }: Standpoint,
  now: number,
): Promise<Work | undefined> {
  const first = byClaim(recent, mayBeOn(branch), now)
    .find((row) => isNotes(row) || row.name === current?.name);
  const notes = first && isNotes(first) ? await read(first.name) : undefined;
  if (!notes || !current || notes.at - current.at > DAY || !mayBeOn(notes.branch)(current)) {
    return notes ?? current;
  }
  const { next, notedAt, failed, questions } = notes;
  return {
    ...current,
    next,
    notedAt,
    failed,
    questions,
    inheritsSteps: false,
    committedSinceSteps: false,
  };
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
  named?: string,
): Promise<Survey> {
  const now = context.env.now();
  const { work, settled, week, traces } = await findCandidates(
    context,
    project.id,
    standpoint,
    named,
  );
  const git = standpoint.git ?? await inspectGit(context, project.checkout, traces);
  const fateOf = ({ name }: { name: string }) => git?.fates[name];
  const isAsking = ({ name }: Work): boolean => name === standpoint.asking;
  const unfinished = week.filter((one) =>
    looseEnds(isAsking(one) ? { ...one, turn: "ended" } : one, fateOf(one)).length > 0
  );
  if (settled || named) return { work, git, current: settled, unfinished };

  const { branch } = standpoint;
  const isHere = (session: { name: string; branch?: string }): boolean => {
    const { merged, renamedTo, gone } = fateOf(session) ?? {};
    // If this repository never had the session's last branch, the branch that it started on counts.
    const startedHere = gone === "absent" &&
      week.some(({ name, start }) => name === session.name && start.branch === branch);
    return mayBeOn(branch)(session) || renamedTo === branch || merged?.into === branch ||
      startedHere;
  };
  const latest = await firstClaim(work, standpoint, isHere, now);
  const own = latest && await work.read(latest.name);
  const isQuestion = own && isSideQuestion(isAsking(own) ? { ...own, turn: "ended" } : own) &&
    fateOf(own)?.edits !== "uncommitted";
  const earlier = isQuestion &&
    unfinished.find((one) =>
      one.name !== own.name && (isHere(one) || !isHere(own)) && !isElsewhere(one, standpoint)
    );
  return {
    work,
    git,
    current: await withNotes(work, earlier || latest, standpoint, now),
    question: earlier && own.tasks.length > 0 && !isAsking(own) ? own : undefined,
    unfinished,
  };
}

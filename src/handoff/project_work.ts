/**
 * Reads a project's sessions as pieces of work, by linking each session to the earlier sessions
 * that it continues.
 */
import { canAccessOwner, type Context } from "../home/context.ts";
import { bareSessionName } from "../home/layout.ts";
import { isWithin } from "../system/environment.ts";
import { DAY } from "../system/time.ts";
import {
  allSessions,
  CLOCK_SLACK_MS,
  isScripted,
  type RecentSession,
  recentSessions,
} from "../vault/sessions/recent.ts";
import { sessionNames } from "../vault/sessions/session.ts";
import { digestOf } from "./digest/cache.ts";
import type { Digest, DigestMessage } from "./digest/digest.ts";
import { isInOtherFolder } from "./folders.ts";
import type { Standpoint } from "./standpoint.ts";
import { isSideQuestion, looseEnds } from "./unfinished.ts";
import { isNotesSession, mergeEarlierWork, mergeNotes, type Work } from "./work.ts";

export const WEEK_MS = 7 * DAY;
/** The maximum number of earlier sessions in a chain. */
const MAX_CHAIN_LENGTH = 500;
/**
 * A prompt counts as a saved (reused) prompt if it has at least `length` characters, and two others
 * among the latest `sessions` sessions had it too.
 */
const SAVED_PROMPT = { length: 120, sessions: 12 };

/** How many of the latest notes-only sessions are checked for notes about a session. */
const MAX_NOTES_SESSIONS = 50;

/**
 * Sorts sessions so that the best one to continue is first: sessions on the reader's branch, newest
 * first, and then the others. A scripted session counts as a week older than it is. Scheduled runs
 * and sessions dated in the future come last. Background sessions are dropped.
 */
export function sortByResumePriority(
  sessions: RecentSession[],
  isOnBranch: (session: RecentSession) => boolean,
  now: number,
): RecentSession[] {
  const isLowestPriority = (session: RecentSession): boolean =>
    session.at > now + CLOCK_SLACK_MS || (!!session.scheduled && isScripted(session));
  const rank = (session: RecentSession): number =>
    2 * Number(isLowestPriority(session)) + Number(!isOnBranch(session));
  const timeOf = (session: RecentSession): number =>
    session.at - (isScripted(session) ? WEEK_MS : 0);
  return sessions.filter(({ background }) => !background)
    .sort((a, b) => rank(a) - rank(b) || timeOf(b) - timeOf(a));
}

/**
 * Returns a test for whether a session may be on `branch`. Some hosts record no branch, so a
 * missing branch matches any.
 */
export const mayBeOn = (branch: string | undefined) => (session: { branch?: string }): boolean =>
  !session.branch || !branch || session.branch === branch;

function hasContent(
  { answer, requests, files, next, failed, questions, summary }: Digest,
): boolean {
  return !!(answer ?? summary) || [requests, files, next, failed, questions].flat().length > 0;
}

/**
 * Converts the digest of a session that ran in a parent folder, so that its paths are relative to
 * the checkout at `path` below that folder.
 */
function rebaseDigest(path: string, digest: Digest): Digest {
  const relativeToCheckout = (paths: string[]): string[] =>
    paths.flatMap((file) => isWithin(file, path) ? file.slice(path.length + 1) : []);
  const { files, uncommitted, read: readSession, start } = digest;
  return {
    ...digest,
    start: { ...start, worktree: `${start.worktree}/${path}`, folder: undefined },
    branch: undefined,
    files: relativeToCheckout(files),
    uncommitted: relativeToCheckout(uncommitted),
    read: relativeToCheckout(readSession),
  };
}

/** A reader for one project's work. Each session is read at most once. */
export interface ProjectWork {
  /**
   * The latest sessions, newest first, including those that started in a parent folder and worked
   * in this checkout.
   */
  recent: RecentSession[];
  /** Reads one session alone. Returns undefined if nothing was said or done in it. */
  readSession(session: string): Promise<Work | undefined>;
  /** Reads a session merged with all the earlier sessions that it continues. */
  readChain(session: string): Promise<Work | undefined>;
  /** Like `readChain`, but for notes about another session it reads the chain of that session. */
  readNotedWork(session: string): Promise<Work | undefined>;
}

export async function openProjectWork(
  context: Context,
  project: string,
  { enclosing: parentProject }: Standpoint = {},
): Promise<ProjectWork> {
  const enclosing = parentProject && canAccessOwner(context, parentProject.project)
    ? parentProject
    : undefined;
  const sessions = new Map<string, Work | undefined>();
  const chains = new Map<string, Work>();
  let everySession: RecentSession[] | undefined;

  async function readSession(name: string): Promise<Work | undefined> {
    if (sessions.has(name)) return sessions.get(name);
    const ownDigest = await digestOf(context, project, name);
    const parentDigest = !ownDigest && enclosing &&
      await digestOf(context, enclosing.project, name);
    const digest = parentDigest ? rebaseDigest(enclosing.path, parentDigest) : ownDigest;
    const ownWork = digest && hasContent(digest)
      ? {
        ...digest,
        name,
        projects: { [name]: parentDigest ? enclosing.project : project },
        earlierSessions: [],
        began: digest.start.at ?? 0,
      }
      : undefined;
    // Cached before the merge, because a notes-only session is among those that the merge reads.
    sessions.set(name, ownWork);
    const work = ownWork && await withNotesAbout(ownWork);
    sessions.set(name, work);
    return work;
  }

  /** Merges in the notes about `session` that are stored in notes-only sessions, oldest first. */
  async function withNotesAbout(session: Work): Promise<Work> {
    let work = session;
    for (const { name } of notesRows) {
      const notes = await readSession(name);
      if (notes?.start.follows === session.name) work = mergeNotes(work, notes);
    }
    return work;
  }

  const recent = [...await recentSessions(context, project)];
  const notesRows = recent.filter(isNotesSession).slice(0, MAX_NOTES_SESSIONS).reverse();
  for (const row of enclosing ? await recentSessions(context, enclosing.project) : []) {
    const { files = [], read: seen = [], editedAt } = await readSession(row.name) ?? {};
    if ((editedAt ? files : seen).length > 0) recent.push({ ...row, branch: undefined });
  }
  recent.sort((a, b) => b.at - a.at);

  /**
   * Expands a prefix of a session name or of a host's session id. Returns the input unless exactly
   * one session matches.
   */
  function resolveSessionName(typedTasks: string): string {
    const matches = sessionNames(context.env, project)
      .filter((name) =>
        name.startsWith(typedTasks) || bareSessionName(name).startsWith(typedTasks)
      );
    return matches.length === 1 && matches[0] || typedTasks;
  }

  /**
   * Finds the session that `work` continues: the session that it resumed, was forked from or was
   * briefed on, or else the session that a brief would have chosen when `work` began.
   */
  async function predecessorOf(work: Work, seen: string[]): Promise<Work | undefined> {
    const { start, resumes, began } = work;
    const picked = resumes && !await readSession(resumes) ? resolveSessionName(resumes) : resumes;
    const recordedPredecessor = picked && !seen.includes(picked)
      ? picked
      : start.forkOf ?? start.follows;
    // If the recorded predecessor was purged, do not guess another.
    if (recordedPredecessor) {
      return seen.includes(recordedPredecessor)
        ? undefined
        : await readSession(recordedPredecessor);
    }
    const earlier = (rows: RecentSession[]): RecentSession[] =>
      rows.filter((row) => row.start <= began && !seen.includes(row.name) && !isNotesSession(row))
        .map((row) => ({ ...row, at: Math.min(row.at, began) }));
    const isOnBranch = mayBeOn(start.branch);
    const needsOlderSessions = recent.some(({ older }) => older) &&
      !earlier(recent).some((row) => isOnBranch(row) && !row.older);
    const rows = needsOlderSessions
      ? everySession ??= allSessions(context, work.projects[work.name] ?? project)
      : recent;
    let [sideQuestion, inOtherFolder]: (Work | undefined)[] = [];
    for (const row of sortByResumePriority(earlier(rows), isOnBranch, context.env.now())) {
      if ((sideQuestion ?? inOtherFolder) && (!isOnBranch(row) || row.at < began - WEEK_MS)) break;
      const candidate = await readSession(row.name);
      if (!candidate) continue;
      if (isInOtherFolder(candidate, start)) {
        inOtherFolder ??= candidate;
        continue;
      }
      // As in a brief, unfinished work is preferred to a side question.
      if (sideQuestion ? looseEnds(candidate).length > 0 : !isSideQuestion(candidate)) {
        return candidate;
      }
      sideQuestion ??= candidate;
    }
    return sideQuestion ?? inOtherFolder;
  }

  async function isSavedPrompt(
    { text }: DigestMessage,
    { name, earlierSessions }: Work,
  ): Promise<boolean> {
    if (text.length < SAVED_PROMPT.length) return false;
    const opening = text.slice(0, 200);
    let others = 0;
    for (const row of recent.slice(0, SAVED_PROMPT.sessions)) {
      const other = row.name === name || earlierSessions.includes(row.name)
        ? undefined
        : await readSession(row.name);
      if (other?.tasks.some((task) => task.text.startsWith(opening))) others++;
    }
    return others >= 2;
  }

  /**
   * Drops the tasks that are saved prompts, unless nothing else (another message or a title)
   * describes the work.
   */
  async function withoutSavedPrompts(work: Work): Promise<Work> {
    const fallbackTasks = work.keyMessages.filter(({ answersQuestion }) => !answersQuestion).map((
      message,
    ) => ({
      ...message,
      name: message.text,
      terms: [],
    }));
    if (work.tasks.length + fallbackTasks.length < 2 && !work.title) return work;
    const typedTasks: Work["tasks"] = [];
    for (const task of work.tasks) {
      if (task.plan || !await isSavedPrompt(task, work)) typedTasks.push(task);
    }
    if (typedTasks.length === work.tasks.length) return work;
    return { ...work, tasks: typedTasks.length > 0 ? typedTasks : fallbackTasks.slice(0, 1) };
  }

  /** Merges predecessors into a session, back to the session that started the task. */
  async function buildChain(last: Work): Promise<Work> {
    let work = last;
    for (let oldest = last; work.earlierSessions.length < MAX_CHAIN_LENGTH;) {
      const [task] = oldest.tasks;
      if ((task && !oldest.continues) || isNotesSession(oldest)) break;
      const earlier = await predecessorOf(oldest, [last.name, ...work.earlierSessions]);
      if (!earlier) break;
      const terms = earlier.tasks.flatMap(({ terms }) => terms);
      const isOtherSubject = oldest.continues === "perhaps" && terms.length > 0 &&
        !task?.terms.some((term) => terms.includes(term));
      if (isOtherSubject) break;
      work = mergeEarlierWork(work, oldest = earlier);
    }
    return await withoutSavedPrompts(work);
  }

  async function readChain(name: string): Promise<Work | undefined> {
    const session = await readSession(name);
    if (session && !chains.has(name)) chains.set(name, await buildChain(session));
    return chains.get(name);
  }

  async function readNotedWork(name: string): Promise<Work | undefined> {
    const work = await readChain(name);
    const subject = work && isNotesSession(work) && work.start.follows;
    return subject && await readChain(subject) || work;
  }

  return { recent, readSession, readChain, readNotedWork };
}

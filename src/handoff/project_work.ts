/**
 * Reads a project's sessions as pieces of work, by linking each session to the earlier sessions
 * that it continues.
 */
import { type Context, reaches } from "../home/context.ts";
import { bareSessionName } from "../home/layout.ts";
import { isWithin } from "../system/environment.ts";
import { DAY } from "../system/time.ts";
import {
  allSessions,
  CLOCK_SLACK,
  isScripted,
  type RecentSession,
  recentSessions,
} from "../vault/sessions/recent.ts";
import { sessionNames } from "../vault/sessions/session.ts";
import { digestOf } from "./digest/cache.ts";
import type { Digest, Said } from "./digest/digest.ts";
import { isElsewhere } from "./folders.ts";
import type { Standpoint } from "./standpoint.ts";
import { isSideQuestion, looseEnds } from "./unfinished.ts";
import { carriedOn, type Work } from "./work.ts";

/**
 * The host name of a notes-only session, which holds handoff notes that no captured session could
 * be found for.
 */
export const NOTES_HOST = "notes";
export const WEEK = 7 * DAY;
/** The maximum number of earlier sessions in a chain. */
const MOST_HOPS = 500;
/**
 * A prompt counts as a saved (reused) prompt if it has at least `length` characters, and two others
 * among the latest `sessions` sessions had it too.
 */
const SAVED_PROMPT = { length: 120, sessions: 12 };

export const isNotes = ({ name }: { name: string }): boolean => name.startsWith(`${NOTES_HOST}-`);

/**
 * Sorts sessions so that the best one to continue is first: sessions on the reader's branch, newest
 * first, and then the others. A scripted session counts as a week older than it is. Scheduled runs
 * and sessions dated in the future come last. Background sessions are dropped.
 */
export function byClaim(
  sessions: RecentSession[],
  isHere: (session: RecentSession) => boolean,
  now: number,
): RecentSession[] {
  const isLast = (one: RecentSession): boolean =>
    one.at > now + CLOCK_SLACK || (!!one.scheduled && isScripted(one));
  const rank = (one: RecentSession): number => 2 * Number(isLast(one)) + Number(!isHere(one));
  const timeOf = (one: RecentSession): number => one.at - (isScripted(one) ? WEEK : 0);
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
function seenFrom(path: string, digest: Digest): Digest {
  const inside = (paths: string[]): string[] =>
    paths.flatMap((file) => isWithin(file, path) ? file.slice(path.length + 1) : []);
  const { files, uncommitted, read, start } = digest;
  return {
    ...digest,
    start: { ...start, worktree: `${start.worktree}/${path}`, folder: undefined },
    branch: undefined,
    files: inside(files),
    uncommitted: inside(uncommitted),
    read: inside(read),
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
  read(session: string): Promise<Work | undefined>;
  /** Reads a session merged with all the earlier sessions that it continues. */
  of(session: string): Promise<Work | undefined>;
}

export async function openWork(
  context: Context,
  project: string,
  { enclosing: above }: Standpoint = {},
): Promise<ProjectWork> {
  const enclosing = above && reaches(context, above.project) ? above : undefined;
  const sessions = new Map<string, Work | undefined>();
  const chains = new Map<string, Work>();
  let everySession: RecentSession[] | undefined;

  async function read(name: string): Promise<Work | undefined> {
    if (sessions.has(name)) return sessions.get(name);
    const own = await digestOf(context, project, name);
    const outer = !own && enclosing && await digestOf(context, enclosing.project, name);
    const digest = outer ? seenFrom(enclosing.path, outer) : own;
    const work = digest && hasContent(digest)
      ? {
        ...digest,
        name,
        projects: { [name]: outer ? enclosing.project : project },
        before: [],
        began: digest.start.at ?? 0,
      }
      : undefined;
    sessions.set(name, work);
    return work;
  }

  const recent = [...await recentSessions(context, project)];
  for (const row of enclosing ? await recentSessions(context, enclosing.project) : []) {
    const { files = [], read: seen = [], editedAt } = await read(row.name) ?? {};
    if ((editedAt ? files : seen).length > 0) recent.push({ ...row, branch: undefined });
  }
  recent.sort((a, b) => b.at - a.at);

  /**
   * Expands a prefix of a session name or of a host's session id. Returns the input unless exactly
   * one session matches.
   */
  function resolve(typed: string): string {
    const matches = sessionNames(context.env, project)
      .filter((name) => name.startsWith(typed) || bareSessionName(name).startsWith(typed));
    return matches.length === 1 && matches[0] || typed;
  }

  /**
   * Finds the session that `work` continues: the session that it resumed, was forked from or was
   * briefed on, or else the session that a brief would have chosen when `work` began.
   */
  async function predecessorOf(work: Work, seen: string[]): Promise<Work | undefined> {
    const { start, resumes, began } = work;
    const picked = resumes && !await read(resumes) ? resolve(resumes) : resumes;
    const told = picked && !seen.includes(picked) ? picked : start.forkOf ?? start.follows;
    // If the recorded predecessor was purged, do not guess another.
    if (told && !isNotes({ name: told })) return seen.includes(told) ? undefined : await read(told);
    const earlier = (rows: RecentSession[]): RecentSession[] =>
      rows.filter((row) => row.start <= began && !seen.includes(row.name) && !isNotes(row))
        .map((row) => ({ ...row, at: Math.min(row.at, began) }));
    const isHere = mayBeOn(start.branch);
    const isCutShort = recent.some(({ older }) => older) &&
      !earlier(recent).some((row) => isHere(row) && !row.older);
    const rows = isCutShort
      ? everySession ??= allSessions(context, work.projects[work.name] ?? project).sessions
      : recent;
    let [first, elsewhere]: (Work | undefined)[] = [];
    for (const row of byClaim(earlier(rows), isHere, context.env.now())) {
      if ((first ?? elsewhere) && (!isHere(row) || row.at < began - WEEK)) break;
      const candidate = await read(row.name);
      if (!candidate) continue;
      if (isElsewhere(candidate, start)) {
        elsewhere ??= candidate;
        continue;
      }
      // As in a brief, unfinished work is preferred to a side question.
      if (first ? looseEnds(candidate).length > 0 : !isSideQuestion(candidate)) return candidate;
      first ??= candidate;
    }
    return first ?? elsewhere;
  }

  async function isSavedPrompt({ text }: Said, { name, before }: Work): Promise<boolean> {
    if (text.length < SAVED_PROMPT.length) return false;
    const opening = text.slice(0, 200);
    let others = 0;
    for (const row of recent.slice(0, SAVED_PROMPT.sessions)) {
      const other = row.name === name || before.includes(row.name)
        ? undefined
        : await read(row.name);
      if (other?.tasks.some((task) => task.text.startsWith(opening))) others++;
    }
    return others >= 2;
  }

  /**
   * Drops the tasks that are saved prompts, unless nothing else (another message or a title)
   * describes the work.
   */
  async function withoutSavedPrompts(work: Work): Promise<Work> {
    const said = work.asked.filter(({ answersQuestion }) => !answersQuestion).map((asked) => ({
      ...asked,
      name: asked.text,
      terms: [],
    }));
    if (work.tasks.length + said.length < 2 && !work.title) return work;
    const typed: Work["tasks"] = [];
    for (const task of work.tasks) {
      if (task.plan || !await isSavedPrompt(task, work)) typed.push(task);
    }
    if (typed.length === work.tasks.length) return work;
    return { ...work, tasks: typed.length > 0 ? typed : said.slice(0, 1) };
  }

  /** Merges predecessors into a session, back to the session that started the task. */
  async function follow(last: Work): Promise<Work> {
    let work = last;
    for (let link = last; work.before.length < MOST_HOPS;) {
      const [task] = link.tasks;
      if (task && !link.continues) break;
      const earlier = await predecessorOf(link, [last.name, ...work.before]);
      if (!earlier) break;
      const terms = earlier.tasks.flatMap(({ terms }) => terms);
      const isOtherSubject = link.continues === "perhaps" && terms.length > 0 &&
        !task?.terms.some((term) => terms.includes(term));
      if (isOtherSubject) break;
      work = carriedOn(work, link = earlier);
    }
    return await withoutSavedPrompts(work);
  }

  return {
    recent,
    read,
    async of(name: string): Promise<Work | undefined> {
      const session = await read(name);
      if (session && !chains.has(name)) chains.set(name, await follow(session));
      return chains.get(name);
    },
  };
}

/** A cached short list of a project's latest sessions, so that a handoff needs no folder scan. */
import type { DerivedCache } from "../../home/cache/derived.ts";
import { type Context, locked, withTimeLimit } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { isPast } from "../../system/deadline.ts";
import { attempt } from "../../system/errors.ts";
import { modifiedAt, readText, removeFile, stampOf, statOf } from "../../system/files.ts";
import { DAY, MINUTE } from "../../system/time.ts";
import { sessionsCache, sessionsStamp } from "./folder_stamp.ts";
import {
  type Entry,
  inOrder,
  isActivity,
  parseEntries,
  sessionNames,
  sessionPath,
} from "./session.ts";

export interface RecentSession {
  name: string;
  /** When something was last said or done in it. */
  at: number;
  start: number;
  branch?: string;
  background?: boolean;
  /** For a session that a program started: how many prompts it has had. */
  scriptedPrompts?: number;
  scheduled?: boolean;
  /** Set when another agent opened the session. Any prompt in such a session is a person's. */
  isDelegated?: boolean;
  /** Set when it is listed only as the newest of its branch among the older sessions. */
  older?: boolean;
  /** The stamp of the session's file that this row describes. */
  stamp: string;
  /** Set when the session is known to leave no work unfinished. The next append clears the mark. */
  closed?: boolean;
}

interface RecentList {
  sessions: RecentSession[];
  /** Set while it is being rebuilt: the files last changed at or before this time are still unread. */
  unreadUntil?: number;
}

/** A session that a program started counts as a person's once it has this many prompts. */
const FEWEST_PROMPTS_OF_PERSON = 3;

/** Editors start agents as scripts do, so a session that goes back and forth is a person's. */
export function isScripted({ scriptedPrompts }: Pick<RecentSession, "scriptedPrompts">): boolean {
  return scriptedPrompts !== undefined && scriptedPrompts < FEWEST_PROMPTS_OF_PERSON;
}

/** How far ahead another machine's clock may be before its sessions count as from the future. */
export const CLOCK_SLACK = 10 * MINUTE;
const LATEST = 30;
const MOST_OF_WEEK = 150;
const BRANCHES = 60;

const recentCache = ({ env }: Context, project: string): DerivedCache<RecentList> =>
  sessionsCache(env, "recent", project);

/**
 * People's newest sessions and all of their last week, each branch's newest among the older ones, and
 * the newest of the other groups. The older ones stand in if a newer session changes its branch.
 */
function shortlist(sessions: RecentSession[], now: number): RecentSession[] {
  const branches = new Set<string | undefined>();
  const counts = new Map<string, number>();
  let newest: number | undefined;
  const sorted = sessions.filter(({ background }) => !background)
    .sort((a, b) => b.at - a.at || (a.name < b.name ? 1 : -1));
  return sorted.flatMap((session) => {
    const { at, branch, scheduled } = session;
    const unattended = scheduled ? "scheduled" : "scripted";
    const group = at > now ? "future" : isScripted(session) ? unattended : "person";
    const place = (counts.get(group) ?? 0) + 1;
    counts.set(group, place);
    const isOfWeek = group === "person" && at > (newest ??= at) - 7 * DAY && place <= MOST_OF_WEEK;
    if (place <= LATEST || isOfWeek) return { ...session, older: undefined };
    if (group !== "person" || branches.has(branch) || branches.size >= BRANCHES) return [];
    branches.add(branch);
    return { ...session, older: true };
  });
}

/** `session` brought up to date with further entries. */
function advance(before: RecentSession, entries: Entry[], stamp: string): RecentSession {
  const session = { ...before, stamp, closed: undefined };
  for (const entry of entries) {
    if (entry.type === "session") {
      const { at: start, branch, background, scripted } = entry;
      Object.assign(session, {
        start,
        branch,
        background,
        scriptedPrompts: scripted ? 0 : undefined,
        scheduled: scripted === "scheduled" || undefined,
      });
    } else if (entry.type === "branch") session.branch = entry.branch;
    else if (isActivity(entry)) session.at = Math.max(session.at, entry.at);
    if (session.scriptedPrompts === undefined) continue;
    if (entry.type === "user") {
      session.scriptedPrompts += session.isDelegated ? FEWEST_PROMPTS_OF_PERSON : 1;
    } else if (entry.type === "delegation") session.isDelegated = true;
  }
  return session;
}

/**
 * The entries that decide a session's row: its start, its changes of branch and its latest activity.
 * The other lines are not parsed, unless prompts have to be counted or late entries put in order.
 */
function decidingEntries(text: string): Entry[] {
  if (/"(?:scripted|late)":["t]/.test(text)) return inOrder(parseEntries(text));
  const entries: Entry[] = [];
  let latest = 0;
  for (const line of text.split("\n").reverse()) {
    const isLater = Number(/"at":\s*([\d.]+)/.exec(line)?.[1]) > latest;
    if (!isLater && !/"type":\s*"(?:session|branch)"/.test(line)) continue;
    for (const entry of parseEntries(line)) {
      entries.push(entry);
      if (isActivity(entry)) latest = Math.max(latest, entry.at);
    }
  }
  return entries.reverse();
}

const emptyRow = (name: string): RecentSession => ({ name, at: 0, start: 0, stamp: "" });

/** A session's row, read from its file. */
function describe({ env }: Context, project: string, name: string): RecentSession {
  const path = sessionPath(env, project, name);
  const stamp = stampOf(statOf(path));
  return advance(emptyRow(name), decidingEntries(attempt(() => readText(path)) ?? ""), stamp);
}

/** A project's sessions, as far as there is time. The last to change are read first. */
export function allSessions(context: Context, project: string, until = Infinity): RecentList {
  const newest = sessionNames(context.env, project)
    .map((name) => ({ name, at: modifiedAt(statOf(sessionPath(context.env, project, name))) }))
    .filter(({ at }) => at <= until)
    .sort((a, b) => b.at - a.at);
  const sessions: RecentSession[] = [];
  const { deadline } = context.isHook ? withTimeLimit(context, 250) : context;
  for (const { name, at } of newest) {
    if (sessions.length > 0 && isPast(deadline)) return { sessions, unreadUntil: at };
    sessions.push(describe(context, project, name));
  }
  return { sessions };
}

const UNREAD: RecentList = { sessions: [], unreadUntil: Number.MAX_SAFE_INTEGER };

const withListLock = <T>(
  context: Context,
  project: string,
  wait: number,
  work: () => T,
): Promise<T> => locked(withTimeLimit(context, wait), `${project}.recent`, work);

/** Changes the list under its lock. If that fails the list is dropped, and rebuilt when needed. */
async function update(
  context: Context,
  project: string,
  change: (list: RecentList) => RecentList,
): Promise<RecentSession[] | undefined> {
  try {
    return await withListLock(context, project, 1000, () => {
      const cache = recentCache(context, project);
      const stamp = sessionsStamp(context.env, project);
      const list = change(cache.current(stamp) ?? UNREAD);
      const sessions = shortlist(list.sessions, context.env.now() + CLOCK_SLACK);
      return cache.write({ ...list, sessions }, stamp).sessions;
    });
  } catch {
    forgetRecent(context, project);
    return undefined;
  }
}

/** The list with its unread sessions added. A hook cannot read ten thousand, and the next goes on. */
function readOn(context: Context, project: string, list: RecentList): RecentList {
  if (list.unreadUntil === undefined) return list;
  const { sessions, unreadUntil } = allSessions(context, project, list.unreadUntil);
  const rows = new Map([...list.sessions, ...sessions].map((row) => [row.name, row]));
  return { sessions: [...rows.values()], unreadUntil };
}

/** The project's latest sessions, newest first. */
export async function recentSessions(context: Context, project: string): Promise<RecentSession[]> {
  const list = recentCache(context, project).current(sessionsStamp(context.env, project)) ?? UNREAD;
  if (list.unreadUntil === undefined) return list.sessions;
  if (sessionNames(context.env, project).length === 0) return [];
  return await update(context, project, (stored) => readOn(context, project, stored)) ??
    shortlist(readOn(context, project, list).sessions, context.env.now() + CLOCK_SLACK);
}

/** Notes entries that were just added to a session, and the stamps of its file before and after. */
export async function touchRecent(
  context: Context,
  project: string,
  name: string,
  entries: Entry[],
  stamps: { before: string; after: string },
): Promise<void> {
  await update(context, project, (stored) => {
    const list = stored === UNREAD ? readOn(context, project, stored) : stored;
    const known = list.sessions.find((session) => session.name === name);
    const row = known ?? emptyRow(name);
    // The file is read if the row has missed a change, or if a late entry belongs before stored ones.
    const session = row.stamp === stamps.before && !entries.some(({ late }) => late)
      ? advance(row, entries, stamps.after)
      : row.stamp === stamps.after
      ? row
      : describe(context, project, name);
    const sessions = [session, ...list.sessions.filter((other) => other !== known)];
    // It stood for the older sessions of its branch, and only the files know the next of those.
    return { sessions, unreadUntil: known?.older ? UNREAD.unreadUntil : list.unreadUntil };
  });
}

/** Marks sessions that later briefs need not read. A session that has grown meanwhile is skipped. */
export async function markClosed(
  context: Context,
  project: string,
  rows: RecentSession[],
): Promise<void> {
  const stamps = new Map(rows.map((row) => [row.name, row.stamp]));
  // The mark only saves time, so a locked list stays unmarked.
  await withListLock(context, project, 20, () => {
    const cache = recentCache(context, project);
    const stamp = sessionsStamp(context.env, project);
    const list = cache.current(stamp);
    if (!list) return;
    const sessions = list.sessions.map((row) =>
      stamps.get(row.name) === row.stamp ? { ...row, closed: true } : row
    );
    cache.write({ ...list, sessions }, stamp);
  }).catch(() => {});
}

export function forgetRecent(context: Context, project: string): void {
  attempt(() => removeFile(statePath(context.env, "recent", project)));
}

/** A cached short list of a project's latest sessions, so that a handoff needs no folder scan. */
import { type DerivedCache, derivedCache } from "../../home/cache/derived.ts";
import { type Context, withNamedLock, withTimeLimit } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { isPast } from "../../system/deadline.ts";
import { attempt } from "../../system/errors.ts";
import { modifiedAt, readText, removeFile, stampOf, statOf } from "../../system/files.ts";
import { DAY, MINUTE } from "../../system/time.ts";
import { sessionsCache, sessionsStamp, type StampChange } from "./folder_stamp.ts";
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
  /** The time of the session's last activity. */
  at: number;
  start: number;
  branch?: string;
  background?: boolean;
  /** For a session that a program started: how many prompts it has had. */
  scriptedPrompts?: number;
  scheduled?: boolean;
  /** Set when another agent opened the session. Any prompt in such a session is a person's. */
  isDelegated?: boolean;
  /**
   * Set when the session is listed only because it is its branch's newest among the older sessions.
   */
  older?: boolean;
  /** The stamp of the session's file that this row describes. */
  stamp: string;
  /** Set when the session is known to leave no work unfinished. The next append clears the mark. */
  closed?: boolean;
}

interface RecentList {
  sessions: RecentSession[];
  /** Set while the list is being rebuilt: files with an mtime up to this time are still unread. */
  unreadUntil?: number;
}

/** A session that a program started counts as a person's once it has this many prompts. */
const MIN_PROMPTS_OF_PERSON = 3;

/**
 * Whether a program drives the session. Editors start agents as scripts do, so a session with
 * several prompts counts as a person's.
 */
export function isScripted({ scriptedPrompts }: Pick<RecentSession, "scriptedPrompts">): boolean {
  return scriptedPrompts !== undefined && scriptedPrompts < MIN_PROMPTS_OF_PERSON;
}

/** How far ahead another machine's clock may be before its sessions count as from the future. */
export const CLOCK_SLACK_MS = 10 * MINUTE;
const MAX_PER_GROUP = 30;
const MAX_IN_LAST_WEEK = 150;
const MAX_OLDER_BRANCHES = 60;

const recentCache = ({ env }: Context, project: string): DerivedCache<RecentList> =>
  sessionsCache(env, "recent", project);

/**
 * Chooses the rows to cache. Sessions are grouped as a person's, scripted, scheduled or
 * future-dated, and each group keeps its newest rows. A person's group also keeps the week before
 * its newest session, and each branch's newest older session, which is needed if a newer session
 * changes branch.
 */
function selectRowsToCache(sessions: RecentSession[], now: number): RecentSession[] {
  const branches = new Set<string | undefined>();
  const counts = new Map<string, number>();
  let newest: number | undefined;
  const sorted = sessions.filter(({ background }) => !background)
    .sort((a, b) => b.at - a.at || (a.name < b.name ? 1 : -1));
  return sorted.flatMap((session) => {
    const { at, branch, scheduled } = session;
    const unattended = scheduled ? "scheduled" : "scripted";
    const group = at > now ? "future" : isScripted(session) ? unattended : "person";
    const rank = (counts.get(group) ?? 0) + 1;
    counts.set(group, rank);
    const isInLastWeek = group === "person" && at > (newest ??= at) - 7 * DAY &&
      rank <= MAX_IN_LAST_WEEK;
    if (rank <= MAX_PER_GROUP || isInLastWeek) return { ...session, older: undefined };
    if (group !== "person" || branches.has(branch) || branches.size >= MAX_OLDER_BRANCHES) {
      return [];
    }
    branches.add(branch);
    return { ...session, older: true };
  });
}

/** Returns a session's row, updated with newly added entries. */
function withEntries(before: RecentSession, entries: Entry[], stamp: string): RecentSession {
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
      session.scriptedPrompts += session.isDelegated ? MIN_PROMPTS_OF_PERSON : 1;
    } else if (entry.type === "delegation") session.isDelegated = true;
  }
  return session;
}

/**
 * Parses the entries that determine a session's row: its start, branch changes and latest activity.
 * The other lines are parsed only if prompts have to be counted or late entries put in order.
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
function readRow({ env }: Context, project: string, name: string): RecentSession {
  const path = sessionPath(env, project, name);
  const stamp = stampOf(statOf(path));
  return withEntries(emptyRow(name), decidingEntries(attempt(() => readText(path)) ?? ""), stamp);
}

/**
 * Reads the rows of a project's sessions with an mtime up to `until`, newest first, until the
 * deadline. A row in `known` is reused if its file is unchanged.
 */
function readRows(
  context: Context,
  project: string,
  until: number,
  known?: Map<string, RecentSession>,
): RecentList {
  const newest = sessionNames(context.env, project)
    .map((name) => {
      const info = statOf(sessionPath(context.env, project, name));
      return { name, at: modifiedAt(info), stamp: stampOf(info) };
    })
    .filter(({ at }) => at <= until)
    .sort((a, b) => b.at - a.at);
  const sessions: RecentSession[] = [];
  const { deadline } = context.isHook ? withTimeLimit(context, 250) : context;
  for (const { name, at, stamp } of newest) {
    if (sessions.length > 0 && isPast(deadline)) return { sessions, unreadUntil: at };
    const row = known?.get(name);
    sessions.push(row?.stamp === stamp ? row : readRow(context, project, name));
  }
  return { sessions };
}

/** Returns the rows of all sessions, or in a hook of as many as there is time for. */
export function allSessions(context: Context, project: string): RecentSession[] {
  const cache = derivedCache<RecentSession[]>(statePath(context.env, "allSessions", project));
  const known = new Map(cache.previous()?.map((row) => [row.name, row]));
  const { sessions, unreadUntil } = readRows(context, project, Infinity, known);
  const hasChanged = sessions.length !== known.size ||
    sessions.some((row) => row !== known.get(row.name));
  return hasChanged && unreadUntil === undefined ? cache.write(sessions) : sessions;
}

const UNREAD_LIST: RecentList = { sessions: [], unreadUntil: Number.MAX_SAFE_INTEGER };

const withListLock = <T>(
  context: Context,
  project: string,
  timeoutMs: number,
  work: () => T,
): Promise<T> => withNamedLock(withTimeLimit(context, timeoutMs), `${project}.recent`, work);

/**
 * Updates the cached list under its lock. On failure the cache is deleted, and rebuilt when next
 * needed. `folderStamps` describes a change to the sessions' folder that `change` accounts for.
 */
async function updateList(
  context: Context,
  project: string,
  change: (list: RecentList) => RecentList,
  folderStamps?: StampChange,
): Promise<RecentSession[] | undefined> {
  try {
    return await withListLock(context, project, 1000, () => {
      const cache = recentCache(context, project);
      const stamp = sessionsStamp(context.env, project);
      const earlierStamp = folderStamps?.after === stamp ? folderStamps.before : stamp;
      const list = change(cache.current(stamp) ?? cache.current(earlierStamp) ?? UNREAD_LIST);
      const sessions = selectRowsToCache(list.sessions, context.env.now() + CLOCK_SLACK_MS);
      return cache.write({ ...list, sessions }, stamp).sessions;
    });
  } catch {
    invalidateRecent(context, project);
    return undefined;
  }
}

/**
 * Adds unread sessions to the list until the deadline. If a hook cannot read them all, the next
 * call continues.
 */
function continueReading(context: Context, project: string, list: RecentList): RecentList {
  if (list.unreadUntil === undefined) return list;
  const { sessions, unreadUntil } = readRows(context, project, list.unreadUntil);
  const rows = new Map([...list.sessions, ...sessions].map((row) => [row.name, row]));
  return { sessions: [...rows.values()], unreadUntil };
}

/** The project's latest sessions, newest first. */
export async function recentSessions(context: Context, project: string): Promise<RecentSession[]> {
  const list = recentCache(context, project).current(sessionsStamp(context.env, project)) ??
    UNREAD_LIST;
  if (list.unreadUntil === undefined) return list.sessions;
  if (sessionNames(context.env, project).length === 0) return [];
  return await updateList(
    context,
    project,
    (stored) => continueReading(context, project, stored),
  ) ??
    selectRowsToCache(
      continueReading(context, project, list).sessions,
      context.env.now() + CLOCK_SLACK_MS,
    );
}

/**
 * Updates the list for entries just appended to a session. `stamps` are those of the session's
 * file.
 */
export async function updateRecentSession(
  context: Context,
  project: string,
  name: string,
  entries: Entry[],
  stamps: StampChange,
  folderStamps: StampChange,
): Promise<void> {
  await updateList(context, project, (stored) => {
    const list = stored === UNREAD_LIST ? continueReading(context, project, stored) : stored;
    const cachedRow = list.sessions.find((session) => session.name === name);
    const row = cachedRow ?? emptyRow(name);
    // The file is read if the row has missed a change, or if a late entry belongs before stored
    // ones.
    const session = row.stamp === stamps.before && !entries.some(({ late }) => late)
      ? withEntries(row, entries, stamps.after)
      : row.stamp === stamps.after
      ? row
      : readRow(context, project, name);
    const sessions = [session, ...list.sessions.filter((other) => other !== cachedRow)];
    // An `older` row represented its branch's older sessions. Finding its replacement needs a full
    // rescan.
    return { sessions, unreadUntil: cachedRow?.older ? UNREAD_LIST.unreadUntil : list.unreadUntil };
  }, folderStamps);
}

/**
 * Marks sessions that later briefs need not read. A session that has grown meanwhile is skipped.
 */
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

export function invalidateRecent(context: Context, project: string): void {
  attempt(() => removeFile(statePath(context.env, "recent", project)));
}

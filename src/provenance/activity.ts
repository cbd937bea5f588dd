/**
 * Reads what sessions did to the repository: their edits, commits and pull requests. Only the few
 * relevant lines of a session are parsed, and the result is cached.
 */
import { basename } from "pathe";
import { derivedCache } from "../home/cache/derived.ts";
import { watchForErasure } from "../home/cache/erasure.ts";
import { statePath } from "../home/state.ts";
import { type Environment, isWithin } from "../system/environment.ts";
import { resolvePath } from "../system/paths.ts";
import { readText, settledStamp, statOf, UNSETTLED } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { DAY } from "../system/time.ts";
import { toNfc } from "../text/globs.ts";
import {
  type Entry,
  type EntryOf,
  isEntry,
  sessionNames,
  sessionPath,
} from "../vault/sessions/session.ts";
import { subjectKey, subjectKeysIn } from "./subjects.ts";

/** When a tool call ran. */
export interface Run {
  startedAt: number;
  /** Absent if the transcript has no result for the call. */
  endedAt?: number;
  failed?: boolean;
}

/** A command that may have made a commit or opened a pull request. */
export interface GitCommand extends Run {
  /** The id of the session's entry. */
  id?: string;
  commits: boolean;
  /** Set if the command changes an earlier commit, at once or at the next rebase. */
  amends: boolean;
  /** Set if git writes the commit's message itself, as for a revert or a merge. */
  hasGeneratedMessage: boolean;
  titlesPullRequest: boolean;
  /** The subjects and titles that the command states, as `subjectKey` gives them. */
  keys: string[];
}

export interface SessionCommit {
  id?: string;
  subject: string;
  /** The subject as `subjectKey` gives it. */
  key: string;
  at: number;
  /** Set if the command left the work tree first, and so may have run in another repository. */
  isElsewhere?: boolean;
}

export interface Edit {
  id?: string;
  path: string;
  at: number;
}

export interface Activity {
  session: string;
  author?: string;
  worktree?: string;
  /** The session's latest branch. */
  branch?: string;
  startedAt: number;
  /** Set if the host records no times, so that entries are dated when they were read. */
  isUntimed?: boolean;
  /** The latest time in any of the lists below, or 0 if all the lists are empty. */
  lastAt: number;
  /** The commits that git or the command's exit status confirmed. */
  commits: SessionCommit[];
  commands: GitCommand[];
  subagentRuns: Run[];
  pullRequests: { id?: string; address: string; at: number }[];
  /** The edits that did not fail. */
  edits: Edit[];
}

interface CachedActivity {
  /** The stamp of the session's file. */
  stamp: string;
  activity: Activity;
}

export interface ActivityQuery {
  since?: number;
  until?: number;
  /** Limits `edits` to paths that end with the base name of one of these paths. */
  paths?: string[];
}

/** If a host records no times, an entry may be dated up to this long after it happened. */
export const MAX_UNTIMED_DELAY_MS = 2 * DAY;

/** Matches a command that can create a commit. */
const COMMITTING_COMMAND =
  /\b(?:[Gg]it|GIT)(?:\.exe["']?)? (?:-[Cc] (?:"[^"]*"|'[^']*'|\S+) |--\S+ )*(?:commit|revert|merge|am)(?![\w-])|\bjj (?:commit|ci|desc|describe|new|split|squash)\b|\bgt (?:create|modify)\b|\bcz (?:commit|c)\b/;
/** Matches a command that gives a pull request its title. */
const PULL_REQUEST_COMMAND = /\b(?:gh pr|glab mr|tea prs?) (?:create|edit|update)\b/;

/** Describes a command, or returns undefined if it neither commits nor titles a pull request. */
export function gitCommandOf(command: string, startedAt: number): GitCommand | undefined {
  const commits = COMMITTING_COMMAND.test(command);
  const titlesPullRequest = PULL_REQUEST_COMMAND.test(command);
  if (!commits && !titlesPullRequest) return undefined;
  const amends = commits && /--(?:amend|fixup|squash=)/.test(command);
  const wordedByGit = /\bgit (?:revert|merge) /.test(command);
  return {
    startedAt,
    commits,
    amends,
    hasGeneratedMessage: wordedByGit,
    titlesPullRequest,
    keys: subjectKeysIn(command),
  };
}

/** Matches somewhere in each line that `activityOf` needs, apart from commands' results. */
const RELEVANT_LINE = new RegExp(
  '"type":"(?:session|branch|commit|pull-request)"|"edits":true|"ok":false|"name":"(?:[Tt]ask|[Aa]gent)"|' +
    `(?:[Gg]it|GIT)(?:\\.exe\\\\?["']?)? (?:-|commit|revert|merge|am)|jj [cdns]|gt [cm]|cz c|[pm]rs? (?:create|edit|update)`,
  "g",
);

/** Parses the line that contains `index`, and returns the index at which that line ends. */
function entryAround(text: string, index: number): { entry?: Entry; end: number } {
  const end = text.indexOf("\n", index);
  if (end < 0) return { end: text.length };
  const entry = parseJson(text.slice(text.lastIndexOf("\n", index) + 1, end));
  return { entry: isEntry(entry) ? entry : undefined, end };
}

/** Finds the result of a call, and returns when and how the call ended. */
function endingOf(text: string, call: string, from: number): Omit<Run, "startedAt"> {
  const index = text.indexOf(`"type":"result","call":"${call}"`, from);
  const result = index < 0 ? undefined : entryAround(text, index).entry;
  return result?.type === "result" ? { endedAt: result.at, failed: !result.ok || undefined } : {};
}

/** Marks an activity whose entries have no times of their own, and widens its start to match. */
export function withTiming(activity: Activity): Activity {
  const { commands, startedAt, lastAt } = activity;
  const isUntimed = lastAt === startedAt || commands.some((run) => run.startedAt === run.endedAt);
  return isUntimed
    ? { ...activity, isUntimed, startedAt: startedAt - MAX_UNTIMED_DELAY_MS }
    : activity;
}

/** Matches a change of folder, and captures the folder with or without quotes. */
const CHANGES_FOLDER =
  /\b(?:cd|git -C|(?:Set|Push)-Location(?: -\w*Path)?) +(?:"([^"]+)|'([^']+)|([^\s"';&]+))/;

function leavesWorkTree({ command = "", folder = "" }: EntryOf<"tool">, worktree = ""): boolean {
  const target = CHANGES_FOLDER.exec(command)?.slice(1).join("") ?? folder;
  if (!/^(?:\.\.|[/~$]|[a-z]:)/i.test(target)) return false;
  return !worktree || /^[.~$]/.test(target) || !isWithin(resolvePath(worktree, target), worktree);
}

function activityOf(session: string, text: string): Activity {
  const activity: Activity = {
    session,
    startedAt: 0,
    lastAt: 0,
    commits: [],
    commands: [],
    subagentRuns: [],
    pullRequests: [],
    edits: [],
  };
  const editsByCall = new Map<string, Edit[]>();
  const failedEdits = new Set<Edit>();
  const callsElsewhere = new Set<string | undefined>();
  RELEVANT_LINE.lastIndex = 0;
  for (let match; (match = RELEVANT_LINE.exec(text));) {
    const { entry, end } = entryAround(text, match.index);
    RELEVANT_LINE.lastIndex = end;
    if (!entry) continue;
    const { id, at } = entry;
    if (entry.type === "session") {
      const { author, worktree, branch } = entry;
      Object.assign(activity, { author, worktree, branch, startedAt: at });
    } else if (entry.type === "branch") activity.branch = entry.branch;
    else if (entry.type === "commit") {
      const isElsewhere = callsElsewhere.has(entry.call) || undefined;
      activity.commits.push({
        id,
        subject: entry.text,
        key: subjectKey(entry.text),
        at,
        isElsewhere,
      });
    } else if (entry.type === "pull-request") {
      activity.pullRequests.push({ id, address: entry.text, at });
    } else if (entry.type === "result" && !entry.ok) {
      for (const edit of editsByCall.get(entry.call) ?? []) failedEdits.add(edit);
    } else if (entry.type === "tool") {
      const { command = "", call, edits, paths = [] } = entry;
      const gitCommand = gitCommandOf(command, at);
      if (gitCommand) {
        if (leavesWorkTree(entry, activity.worktree)) callsElsewhere.add(call);
        activity.commands.push({ id, ...gitCommand, ...endingOf(text, call, end) });
      }
      if (/^(?:task|agent)$/i.test(entry.name)) {
        activity.subagentRuns.push({ startedAt: at, ...endingOf(text, call, end) });
      }
      const edited = edits ? paths.map((path) => ({ id, path: toNfc(path), at })) : [];
      editsByCall.set(call, edited);
      activity.edits.push(...edited);
    }
  }
  const { commits, pullRequests, commands, subagentRuns } = activity;
  const edits = activity.edits.filter((edit) => !failedEdits.has(edit));
  const lastAt = [
    ...[...commits, ...pullRequests, ...edits].map(({ at }) => at),
    ...[...commands, ...subagentRuns].map(({ startedAt, endedAt }) => endedAt ?? startedAt),
  ].reduce((latest, at) => Math.max(latest, at), 0);
  return withTiming({ ...activity, edits, lastAt });
}

/** Returns the activity of every session. Only the sessions that have changed are read again. */
function allActivities(env: Environment, project: string): Activity[] {
  const watch = watchForErasure(env);
  const cachePath = statePath(env, "activity", project);
  const cache = derivedCache<CachedActivity[]>(cachePath);
  const cached = new Map(cache.previous()?.map((row) => [row.activity.session, row]));
  const rows = sessionNames(env, project).map((session) => {
    const path = sessionPath(env, project, session);
    const [stamp, known] = [settledStamp(statOf(path)), cached.get(session)];
    return known?.stamp === stamp && stamp !== UNSETTLED
      ? known
      : { stamp, activity: activityOf(session, readText(path) ?? "") };
  });
  const isCurrent = rows.length === cached.size &&
    rows.every((row) => row === cached.get(row.activity.session));
  if (!isCurrent) cache.write(rows);
  watch.discardIfErased(cachePath);
  return rows.map(({ activity }) => activity);
}

/** Returns the activity of each session that changed the repository in the period. */
export function readActivities(
  env: Environment,
  project: string,
  { since = 0, until = Infinity, paths }: ActivityQuery,
): Activity[] {
  const endings = paths?.map((path) => toNfc(basename(path)));
  return allActivities(env, project)
    .filter(({ startedAt, lastAt }) => lastAt > 0 && lastAt >= since && startedAt <= until)
    .map((activity) => ({
      ...activity,
      edits: activity.edits.filter(({ path }) =>
        endings?.some((name) => path.endsWith(name)) ?? true
      ),
    }));
}

/**
 * Returns the repository's paths that an edit's path may mean. An agent that works in a second
 * worktree edits paths such as `/work/shop.worktrees/fix/src/cart.ts`, which means `src/cart.ts`,
 * and a branch's name may add a folder.
 */
export function pathsMeantBy(editedPath: string): string[] {
  const inWorktree = editedPath.includes("orktree") &&
    /worktrees?\/[^/]+\/(.+)/i.exec(editedPath)?.[1];
  return inWorktree
    ? [editedPath, inWorktree, inWorktree.replace(/^[^/]+\/(?=.+\/)/, "")]
    : [editedPath];
}

/** The types and the tests that the rules for linking a commit to sessions share. */
import { DAY, MINUTE } from "../system/time.ts";
import { type Activity, type Edit, pathsMeantBy, type Run } from "./activity.ts";

export interface GitCommit {
  id: string;
  parents: string[];
  /** The author's name and email address. */
  author: string;
  email: string;
  authoredAt: number;
  committedAt: number;
  subject: string;
  body: string;
  files: string[];
}

export type Confidence = "sure" | "probable";

/**
 * - `committed`: the session made the commit.
 * - `squashed`, `merged`: the session made commits that were squashed into, or merged by, the commit.
 * - `pull-request`: the session opened the pull request that the commit came from.
 * - `edited`: the session's edits of the commit's files are in no earlier commit.
 * - `subagent`: a subagent of the session was at work when the commit was made.
 * - `same-files`: the session edited the commit's files shortly before, for an earlier commit.
 */
export type Evidence =
  | "committed"
  | "squashed"
  | "merged"
  | "pull-request"
  | "edited"
  | "subagent"
  | "same-files";

export interface Link {
  session: string;
  confidence: Confidence;
  evidence: Evidence;
  /** When the session made each of the commits or opened the pull request, oldest first. */
  times: number[];
  /** The ids of the entries at `times`, where known. Some hosts give many entries one time. */
  entryIds: string[];
  /** The session's edits of the commit's files that could have gone into the commit. */
  edits: Activity["edits"];
}

/** How long before a commit its sessions may have run. */
export const LOOK_BACK_MS = 30 * DAY;
/** Git's times are in whole seconds, and a host may stamp a call just after starting it. */
export const COMMIT_TIME_SLACK_MS = 2000;
/** How long a commit may take, with its hooks and the user's approval. */
export const COMMIT_DURATION_MS = 10 * MINUTE;
/** How long edits may stay uncommitted, and still count as evidence by themselves. */
export const MAX_UNCOMMITTED_MS = 4 * DAY;

export function wasRunningAt({ startedAt, endedAt }: Run, time: number): boolean {
  return time >= startedAt - COMMIT_TIME_SLACK_MS &&
    time <= (endedAt ?? startedAt + COMMIT_DURATION_MS) + COMMIT_TIME_SLACK_MS;
}

/** Holds the commit and the evidence about it, for the rules. */
export interface LinkSearch {
  commit: GitCommit;
  key: string;
  files: Set<string>;
  activities: Activity[];
  ancestors: GitCommit[];
  /** Whether the session's user could be the commit's author. */
  mayBeAuthor(activity: Activity): boolean;
}

const editedPaths = new WeakMap<Edit[], Set<string>>();

/** A quick test that rules out most sessions. Each session's paths are collected only once. */
function hasEditedAny(edits: Edit[], files: Set<string>): boolean {
  const paths = editedPaths.get(edits) ?? new Set(edits.flatMap(({ path }) => pathsMeantBy(path)));
  editedPaths.set(edits, paths);
  const [fewer, more] = paths.size < files.size ? [paths, files] : [files, paths];
  for (const path of fewer) if (more.has(path)) return true;
  return false;
}

/**
 * Returns the session's edits of the commit's files, up to `until`. An edit is left out if an
 * earlier commit of the file has the edit. Within a day, a commit by another author does not count,
 * because a pull or a rebase may have put that commit in between.
 */
export function editsBefore(
  { commit, files, ancestors }: LinkSearch,
  { edits }: Activity,
  until: number,
): Link["edits"] {
  if (!hasEditedAny(edits, files)) return [];
  return edits.flatMap(({ id, path: editedPath, at }) => {
    const path = at <= until + COMMIT_TIME_SLACK_MS &&
      pathsMeantBy(editedPath).find((path) => files.has(path));
    const isCommittedEarlier = path &&
      ancestors.some(({ email, authoredAt, files: changed }) =>
        (email === commit.email || until - at > DAY) && authoredAt + 1000 > at &&
        authoredAt <= until &&
        changed.includes(path)
      );
    return path && !isCommittedEarlier ? { id, path, at } : [];
  });
}

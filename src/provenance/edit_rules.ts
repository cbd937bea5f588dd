/** The rules that link a commit through edits and timing alone. Their links are only probable. */
import { isAbsolute } from "pathe";
import { HOUR } from "../system/time.ts";
import type { Activity, Edit } from "./activity.ts";
import {
  COMMIT_TIME_SLACK_MS,
  editsBefore,
  type Evidence,
  type Link,
  type LinkSearch,
  MAX_UNCOMMITTED_MS,
  wasRunningAt,
} from "./evidence.ts";
import { pullRequestNumber, subjectKey, withoutFixupPrefix } from "./subjects.ts";

/** An edit this shortly before a commit is evidence, however few of the files it covers. */
const RECENT_MS = 2 * HOUR;

const countFiles = (edits: Edit[]): number => new Set(edits.map(({ path }) => path)).size;

/** Orders links by their edits. Each file counts 1 / (1 + hours from its last edit to `until`). */
function byRecentEdits(links: Link[], until: number): Link[] {
  const scoreOf = ({ edits }: Link): number =>
    [...new Map(edits.map(({ path, at }) => [path, at])).values()]
      .reduce((sum, at) => sum + 1 / (1 + Math.max(0, until - at) / HOUR), 0);
  return links.sort((a, b) => scoreOf(b) - scoreOf(a));
}

/** Makes a link that rests only on edits, or no link if there are no edits. */
export function linkForEdits(
  session: string,
  edits: Edit[],
  evidence: Evidence = "edited",
): Link[] {
  const last = edits.at(-1);
  if (!last) return [];
  const entryIds = last.id ? [last.id] : [];
  return [{ session, confidence: "probable", evidence, times: [last.at], entryIds, edits }];
}

/**
 * Returns a session's uncommitted edits of the commit's files. Edits that are older than two hours
 * must cover half of the commit's files, or else the commit must have all the edited files.
 */
function uncommittedEdits(search: LinkSearch, activity: Activity): Edit[] {
  const { commit, commit: { authoredAt } } = search;
  if (activity.lastAt < authoredAt - MAX_UNCOMMITTED_MS) return [];
  // Edits that the session itself has committed went into that other commit, unless this is a
  // squash.
  const ownCommit = pullRequestNumber(commit)
    ? undefined
    : activity.commits.findLast(({ at }) => at < authoredAt - COMMIT_TIME_SLACK_MS);
  const since = Math.max(authoredAt - MAX_UNCOMMITTED_MS, ownCommit?.at ?? 0);
  const edits = editsBefore(search, activity, authoredAt).filter(({ at }) => at > since);
  if (edits.length === 0) return [];
  const sharedFiles = countFiles(edits);
  const editedFiles = countFiles(activity.edits.filter(({ at }) => at > since && at <= authoredAt));
  const isEnough = edits.some(({ at }) => at >= authoredAt - RECENT_MS) ||
    sharedFiles >= commit.files.length / 2 || (sharedFiles > 1 && sharedFiles === editedFiles);
  return isEnough ? edits : [];
}

/**
 * Returns the edits that a session committed, if the commit seems to be a squash of them under a
 * new message: the session's own commits are not among the ancestors, the commit has every file
 * that the session edited, and those are a good part of the commit.
 */
function squashedEdits(search: LinkSearch, activity: Activity): Edit[] {
  const { commit: { authoredAt, files }, ancestors } = search;
  const commits = activity.commits.filter(({ at }) => at < authoredAt);
  const edits = commits.length > 0 ? editsBefore(search, activity, authoredAt) : [];
  if (countFiles(edits) < Math.max(1, files.length / 3)) return [];
  const allEdits = activity.edits.filter(({ path, at }) => at <= authoredAt && !isAbsolute(path));
  const hasLanded = (): boolean =>
    ancestors.some(({ subject }) =>
      commits.some(({ key }) => withoutFixupPrefix(key) === subjectKey(subject))
    );
  return countFiles(edits) >= countFiles(allEdits) && !hasLanded() ? edits : [];
}

/** Finds the sessions whose edits are in a commit that a person or a tool made. */
export function linkByEdits(search: LinkSearch): Link[] {
  const { commit: { authoredAt }, activities } = search;
  const links = activities.flatMap((activity) => {
    const uncommitted = uncommittedEdits(search, activity);
    if (uncommitted.length > 0) return linkForEdits(activity.session, uncommitted);
    // A squash spans all of the session's commits, from the first edit on.
    return linkForEdits(activity.session, squashedEdits(search, activity))
      .map((link) => ({ ...link, times: [link.edits[0]?.at ?? 0, ...link.times] }));
  });
  const [best, ...others] = byRecentEdits(links, authoredAt);
  if (!best) return [];
  const branches = new Map(activities.map(({ session, branch }) => [session, branch]));
  // Edits of the same files on another branch are parallel work.
  const isParallel = ({ session, edits }: Link): boolean =>
    branches.get(session) !== branches.get(best.session) &&
    edits.every(({ path }) => best.edits.some((edit) => edit.path === path));
  return [best, ...others.filter((link) => !isParallel(link))];
}

/** Finds the session whose subagent was at work, for a host that keeps no subagent's transcript. */
export function linkByRunningSubagent({ commit: { authoredAt }, activities }: LinkSearch): Link[] {
  const links = activities.filter(({ subagentRuns }) =>
    subagentRuns.some((run) => wasRunningAt(run, authoredAt))
  ).map(({ session }): Link => (
    {
      session,
      confidence: "probable",
      evidence: "subagent",
      times: [authoredAt],
      entryIds: [],
      edits: [],
    }
  ));
  return links.length === 1 ? links : [];
}

/**
 * The last resort: finds the session that edited the commit's files shortly before, although an
 * earlier commit followed those edits. The earlier commit may have taken only a part of them.
 */
export function linkByCommittedEdits(search: LinkSearch): Link[] {
  const { authoredAt } = search.commit;
  const recent = search.activities.filter(({ lastAt }) => lastAt >= authoredAt - RECENT_MS);
  const links = recent.flatMap((activity) => {
    const edits = editsBefore({ ...search, ancestors: [] }, activity, authoredAt);
    const recentEdits = edits.filter(({ at }) => at >= authoredAt - RECENT_MS);
    return linkForEdits(activity.session, recentEdits, "same-files");
  });
  return byRecentEdits(links, authoredAt).slice(0, 1);
}

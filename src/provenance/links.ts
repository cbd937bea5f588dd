/**
 * Links a git commit to the sessions that made it, from what the sessions stored. Nothing is kept
 * in the repository, so the link rests on what survives a rebase or a squash: the commit's subject,
 * its author time, and its files.
 */
import { DAY, HOUR, MINUTE } from "../system/time.ts";
import { type Activity, pathsMeantBy, type Run } from "./activity.ts";
import { isDistinctive, pullRequestNumber, squashedSubjectKeys, subjectKey } from "./subjects.ts";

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

/** What the commit's ancestors show. Without it, links are made from the commit alone. */
export interface Ancestry {
  /** The recent ancestors. `files` needs to list only the files shared with the commit. */
  ancestors: GitCommit[];
  /** Whether the session's user could be the commit's author. The default is yes. */
  mayBeAuthor?: (activity: Activity) => boolean;
}

export type Confidence = "sure" | "probable";

/**
 * - `committed`: the session made the commit.
 * - `squashed`, `merged`: the session made commits that were squashed into, or merged by, the commit.
 * - `pull-request`: the session opened the pull request that the commit came from.
 * - `edited`: the session had uncommitted edits of the commit's files.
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
  /** The session's edits of the commit's files that could have gone into the commit. */
  edits: Activity["edits"];
}

/** How long before a commit its sessions may have run. */
export const LOOK_BACK_MS = 30 * DAY;
/** Git's times are in whole seconds, and a host may stamp a call just after starting it. */
const CLOCK_SLACK_MS = 2000;
/** How long a commit may take, with its hooks and the user's approval. */
const COMMIT_DURATION_MS = 10 * MINUTE;
/** An edit this shortly before a commit is evidence, however few of the files it covers. */
const RECENT_MS = 2 * HOUR;
/** How long edits may stay uncommitted, and still count as evidence by themselves. */
export const MAX_UNCOMMITTED_MS = 4 * DAY;

function wasRunningAt({ startedAt, endedAt }: Run, time: number): boolean {
  return time >= startedAt - CLOCK_SLACK_MS &&
    time <= (endedAt ?? startedAt + COMMIT_DURATION_MS) + CLOCK_SLACK_MS;
}

/** Holds the commit and the evidence about it, for the rules below. */
interface Search {
  commit: GitCommit;
  key: string;
  files: Set<string>;
  activities: Activity[];
  ancestors: GitCommit[];
}

/**
 * Returns the session's edits of the commit's files, up to `until`. An edit is left out if an earlier
 * commit of the file has the edit. Within a day, a commit by another author does not count, because
 * a pull or a rebase may have put that commit in between.
 */
function editsBefore(
  { commit, files, ancestors }: Search,
  { edits }: Activity,
  until: number,
): Link["edits"] {
  return edits.flatMap(({ path: editedPath, at }) => {
    const path = at <= until + CLOCK_SLACK_MS &&
      pathsMeantBy(editedPath).find((path) => files.has(path));
    const isCommittedEarlier = path &&
      ancestors.some(({ email, authoredAt, files: changed }) =>
        (email === commit.email || until - at > DAY) && authoredAt + 1000 > at &&
        authoredAt <= until &&
        changed.includes(path)
      );
    return path && !isCommittedEarlier ? { path, at } : [];
  });
}

function linkTo(
  search: Search,
  activity: Activity,
  evidence: Evidence,
  times: number[],
  confidence: Confidence = "sure",
): Link {
  const edits = editsBefore(search, activity, Math.max(...times));
  return { session: activity.session, confidence, evidence, times, edits };
}

/**
 * Finds the session whose commit command was running at the author time. Two agents may commit at
 * the same moment, so the command must name the subject, or the session must have edited the files.
 * The files suffice for a commit that was reworded later.
 */
function linkByRunningCommand(search: Search): Link[] {
  const { commit, commit: { authoredAt }, key, activities } = search;
  const [sure, probable]: [Link[], Link[]] = [[], []];
  for (const activity of activities) {
    for (const command of activity.commands) {
      if (!command.commits || !wasRunningAt(command, authoredAt)) continue;
      const { startedAt, endedAt, keys } = command;
      // Without an end, the command may have been over long before a forge squashed its commit.
      const evidence = !endedAt && pullRequestNumber(commit) ? "squashed" : "committed";
      const link = linkTo(search, activity, evidence, [Math.max(startedAt, endedAt ?? authoredAt)]);
      const madeKeys = activity.commits.filter(({ at }) => at === endedAt).map(({ key }) => key);
      const isQuick = (endedAt ?? authoredAt) - startedAt < MINUTE;
      if ([...madeKeys, ...keys].includes(key)) sure.unshift(link);
      else if (link.edits.length > 0 && (endedAt || isQuick)) sure.push(link);
      else if (isQuick && madeKeys.length === 0) probable.push({ ...link, confidence: "probable" });
    }
  }
  return [...sure, ...probable].slice(0, 1);
}

/**
 * Returns the session's commits with one of these subjects that could be the origin of the commit.
 * A commit is left out if an ancestor with the same subject already accounts for it.
 */
function commitsWithSubject(
  { commit, ancestors }: Search,
  activity: Activity,
  keys: Set<string>,
): { key: string; at: number }[] {
  const confirmed = activity.commits.filter(({ key }) => keys.has(key));
  // Capture confirms no commit of jj, and none whose result the transcript lacks.
  const stated = activity.commands.filter(({ commits, failed }) => commits && !failed)
    .flatMap((command) =>
      command.keys.filter((key) => keys.has(key) && !confirmed.some((made) => made.key === key))
        .map((key) => ({ key, at: command.endedAt ?? command.startedAt }))
    );
  return [...confirmed, ...stated]
    .filter(({ key, at }) =>
      at >= commit.authoredAt - LOOK_BACK_MS &&
      at <= Math.max(commit.authoredAt, commit.committedAt) + COMMIT_DURATION_MS &&
      !ancestors.some(({ subject, authoredAt }) =>
        authoredAt + COMMIT_DURATION_MS >= at && subjectKey(subject) === key
      )
    );
}

/** Finds the session that made a commit with the same subject. The nearest in time wins. */
function linkBySubject(search: Search): Link[] {
  const { commit, key, activities } = search;
  const isSquash = pullRequestNumber(commit) !== undefined;
  const links = activities.flatMap((activity) =>
    commitsWithSubject(search, activity, new Set([key])).flatMap(({ at }) => {
      const gap = Math.min(Math.abs(at - commit.authoredAt), Math.abs(at - commit.committedAt));
      const link = linkTo(search, activity, isSquash ? "squashed" : "committed", [at]);
      const signs = [
        gap <= (isSquash ? LOOK_BACK_MS : DAY),
        isDistinctive(key),
        link.edits.length > 0,
      ];
      return gap <= MINUTE || signs.filter(Boolean).length >= 2 ? { link, gap } : [];
    })
  );
  return links.sort((a, b) => a.gap - b.gap).slice(0, 1).map(({ link }) => link);
}

/** Finds the sessions that made the commits which a squash lists, those with the most first. */
function linkBySquashedSubjects(search: Search): Link[] {
  const keys = squashedSubjectKeys(search.commit);
  const made = search.activities.flatMap((activity) =>
    commitsWithSubject(search, activity, keys).map((commit) => ({ ...commit, activity }))
  ).filter(({ key, at, activity }) =>
    isDistinctive(key) || editsBefore(search, activity, at).length > 0
  ).sort((a, b) => a.at - b.at);
  // Where a subject recurs, the latest commit is the one that was squashed.
  const latest = [...new Map(made.map((commit) => [commit.key, commit])).values()];
  return [...Map.groupBy(latest, ({ activity }) => activity)]
    .map(([activity, commits]) =>
      linkTo(search, activity, "squashed", commits.map(({ at }) => at).sort((a, b) => a - b))
    )
    .sort((a, b) => b.times.length - a.times.length);
}

/** Finds the session that opened the pull request, by its number or its title. */
function linkByPullRequest(search: Search): Link[] {
  const { commit, key, activities } = search;
  const number = pullRequestNumber(commit);
  const title = commit.parents.length > 1 ? subjectKey(commit.body.split("\n", 1)[0] ?? "") : key;
  const links = activities.flatMap((activity) => {
    const times = [
      ...activity.pullRequests.filter(({ address }) => address.endsWith(`/${number}`))
        .map(({ at }) => at),
      ...activity.commands.filter((command) =>
        title !== "" && (number || isDistinctive(title)) &&
        command.titlesPullRequest && command.keys.includes(title)
      ).map(({ startedAt }) => startedAt),
    ].filter((at) => at <= commit.committedAt + CLOCK_SLACK_MS);
    return times.length > 0 ? linkTo(search, activity, "pull-request", [Math.min(...times)]) : [];
  });
  return links.sort((a, b) => b.edits.length - a.edits.length).slice(0, 1);
}

/** Finds the session that amended the commit with its own edits. */
function linkByAmend(search: Search): Link[] {
  const { commit: { authoredAt, committedAt }, activities } = search;
  return activities.filter(({ commands }) =>
    committedAt > authoredAt &&
    commands.some((command) => command.amends && wasRunningAt(command, committedAt))
  ).map((activity) => linkTo(search, activity, "committed", [committedAt]))
    .filter(({ edits }) => edits.some(({ at }) => at > authoredAt));
}

const countFiles = (edits: Link["edits"]): number => new Set(edits.map(({ path }) => path)).size;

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
  edits: Link["edits"],
  evidence: Evidence = "edited",
): Link[] {
  const last = edits.at(-1);
  return last ? [{ session, confidence: "probable", evidence, times: [last.at], edits }] : [];
}

/**
 * Finds the sessions with uncommitted edits of the commit's files, for a commit that a person or a
 * tool made. Edits that are older than a few hours must cover half of the commit's files, or the commit must have all the edited files.
 */
function linkByEdits(search: Search): Link[] {
  const { commit, commit: { authoredAt }, activities } = search;
  const isSquash = pullRequestNumber(commit) !== undefined;
  const branches = new Map(activities.map(({ session, branch }) => [session, branch]));
  const links = activities.flatMap((activity) => {
    // Edits that the session itself has committed went into that other commit.
    const ownCommit = activity.commits.findLast(({ at }) => at < authoredAt - CLOCK_SLACK_MS);
    const since = Math.max(authoredAt - MAX_UNCOMMITTED_MS, !isSquash && ownCommit?.at || 0);
    const edits = editsBefore(search, activity, authoredAt).filter(({ at }) => at > since);
    if (edits.length === 0) return [];
    const sharedFiles = countFiles(edits);
    const editedFiles = countFiles(
      activity.edits.filter(({ at }) => at > since && at <= authoredAt),
    );
    const isEnough = edits.some(({ at }) => at >= authoredAt - RECENT_MS) ||
      sharedFiles >= commit.files.length / 2 || (sharedFiles > 1 && sharedFiles === editedFiles);
    return isEnough ? linkForEdits(activity.session, edits) : [];
  });
  const [best, ...others] = byRecentEdits(links, authoredAt);
  if (!best) return [];
  // Edits of the same files on another branch are parallel work.
  const isParallel = ({ session, edits }: Link): boolean =>
    branches.get(session) !== branches.get(best.session) &&
    edits.every(({ path }) => best.edits.some((edit) => edit.path === path));
  return [best, ...others.filter((link) => !isParallel(link))];
}

/** Finds the session whose subagent was at work, for a host that keeps no subagent's transcript. */
function linkByRunningSubagent({ commit: { authoredAt }, activities }: Search): Link[] {
  const links = activities.filter(({ subagentRuns }) =>
    subagentRuns.some((run) => wasRunningAt(run, authoredAt))
  ).map(({ session }): Link => (
    { session, confidence: "probable", evidence: "subagent", times: [authoredAt], edits: [] }
  ));
  return links.length === 1 ? links : [];
}

/**
 * The last resort: finds the session that edited the commit's files shortly before, although an
 * earlier commit followed those edits. The earlier commit may have taken only a part of them.
 */
function linkByCommittedEdits(search: Search): Link[] {
  const { authoredAt } = search.commit;
  const links = search.activities.flatMap((activity) => {
    const edits = editsBefore({ ...search, ancestors: [] }, activity, authoredAt);
    const recentEdits = edits.filter(({ at }) => at >= authoredAt - RECENT_MS);
    return linkForEdits(activity.session, recentEdits, "same-files");
  });
  return byRecentEdits(links, authoredAt).slice(0, 1);
}

/**
 * Returns the sessions behind a commit, best first, or none if the evidence names none.
 *
 * The sure rules come first. A session that only edited the files is added as probable if it edited
 * a file that no committing session accounts for. For example, if session A edits
 * `cart.ts`, and session B is only asked to commit, the result is B (sure) and then A (probable).
 */
export function linkCommit(
  commit: GitCommit,
  allActivities: Activity[],
  { ancestors, mayBeAuthor = () => true }: Ancestry = { ancestors: [] },
): Link[] {
  // A rebase changes the committer's time, but the work is no later than the author's time.
  const recent = allActivities.filter(({ lastAt }) => lastAt >= commit.authoredAt - LOOK_BACK_MS);
  const activities = recent.filter(({ startedAt }) =>
    startedAt <= commit.authoredAt + CLOCK_SLACK_MS
  );
  const files = new Set(commit.files);
  const search = { commit, key: subjectKey(commit.subject), files, activities, ancestors };
  const running = linkByRunningCommand(search);
  const direct = running[0]?.confidence === "sure" ? running : linkBySubject(search);
  const links = new Map<string, Link>();
  for (
    const link of [
      ...direct,
      ...linkByAmend({ ...search, activities: recent }),
      ...linkBySquashedSubjects(search),
      ...linkByPullRequest(search),
      ...direct.length > 0 ? [] : running,
    ]
  ) {
    const known = links.get(link.session);
    links.set(link.session, known ? combine(known, link) : link);
  }
  const authorsSearch = { ...search, activities: activities.filter(mayBeAuthor) };
  const explained = new Set(
    [...links.values()].flatMap(({ edits }) => edits).map(({ path }) => path),
  );
  for (const link of linkByEdits(authorsSearch)) {
    if (links.has(link.session) || link.edits.every(({ path }) => explained.has(path))) continue;
    links.set(link.session, link);
  }
  if (links.size > 0) return [...links.values()];
  return [...linkByRunningSubagent(authorsSearch), ...linkByCommittedEdits(authorsSearch)].slice(
    0,
    1,
  );
}

/** Combines two links to the same session. The first link has the stronger evidence. */
export function combine(first: Link, second: Link): Link {
  if (second.evidence === "pull-request" || second.confidence === "probable") return first;
  const edits = new Map(
    [...first.edits, ...second.edits].map((edit) => [`${edit.at} ${edit.path}`, edit]),
  );
  return {
    ...first,
    times: [...new Set([...first.times, ...second.times])].sort((a, b) => a - b),
    edits: [...edits.values()].sort((a, b) => a.at - b.at),
  };
}

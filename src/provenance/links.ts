/**
 * Links a git commit to the sessions that made it, from what the sessions stored. Nothing is kept
 * in the repository, so the link rests on what survives a rebase or a squash: the commit's subject,
 * its author time, and its files.
 */
import { DAY, HOUR, MINUTE } from "../system/time.ts";
import {
  type Activity,
  COMMITTING_COMMAND,
  type GitCommand,
  isEditOf,
  PULL_REQUEST_COMMAND,
} from "./activity.ts";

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
  mayBeAuthor?(activity: Activity): boolean;
}

export type Confidence = "sure" | "probable";

/**
 * - `committed`: the session made the commit.
 * - `squashed`, `merged`: the session made commits that were squashed into, or merged by, the commit.
 * - `pull-request`: the session opened the pull request that the commit came from.
 * - `edited`: the session edited the commit's files.
 */
export type Evidence = "committed" | "squashed" | "merged" | "pull-request" | "edited";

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
/** How long edits may stay uncommitted, and still count as evidence by themselves. */
export const MAX_UNCOMMITTED_MS = 4 * DAY;

/** Normalises a subject: without case, spacing, quotes, escapes or a final `(#12)`. */
function subjectKey(subject: string): string {
  return subject.toLowerCase().replace(/(?: \([#!]\d+\))+$/, "").replace(/[\\'"`]/g, "")
    .replace(/\s+/g, " ").trim();
}

/** Whether a command has `key` as a whole quoted argument, or as a line of a heredoc. */
function quotesSubject({ text }: GitCommand, key: string): boolean {
  const command = text.toLowerCase().replace(/\\n/g, "\n").replace(/[\\`]/g, "");
  const pattern = key.replace(
    /[$()*+.?[\]^{|}]|([^])/g,
    (character, plain) => `${plain ? "" : "\\"}${character}["']*`,
  );
  return subjectKey(command).includes(key) &&
    new RegExp(`["'\\n]${pattern}(?<=["'])|["'\\n]${pattern}\\n`).test(command);
}

/** Returns the number of the pull request that a squash or merge commit names. */
export function pullRequestNumber({ subject, body }: GitCommit): string | undefined {
  const match = /\([#!](\d+)\)$|^Merge pull request #(\d+)|^Merged PR (\d+)|\(pull request #(\d+)\)/
    .exec(subject) ?? /^See merge request \S*!(\d+)$/m.exec(body);
  return match?.slice(1).find(Boolean);
}

/** Returns the subjects that a squash lists: as `* subject`, or indented by `git merge --squash`. */
function squashedSubjects({ subject, body }: GitCommit): Set<string> {
  const pattern = /^Squashed commit/.test(subject)
    ? /^Date: .*\n\n {4}(.+)/gm
    : /^(?:[*-] )?(.+)/gm;
  return new Set([...body.matchAll(pattern)].map(([, line = ""]) => subjectKey(line)));
}

/** A subject such as "wip" or "fix tests" recurs, and so identifies no commit by itself. */
const isDistinctive = (key: string): boolean => key.length >= 24;

function wasRunningAt({ startedAt, endedAt }: GitCommand, time: number): boolean {
  return time >= startedAt - CLOCK_SLACK_MS &&
    time <= (endedAt ?? startedAt + COMMIT_DURATION_MS) + CLOCK_SLACK_MS;
}

/** Holds the commit and the evidence about it, for the rules below. */
interface Search {
  commit: GitCommit;
  key: string;
  activities: Activity[];
  ancestry: Ancestry;
}

/**
 * Returns the session's edits of the commit's files, up to `until`. An edit is left out if the same
 * author committed the file in between: that earlier commit has the edit.
 */
function editsBefore(
  { commit, ancestry }: Search,
  { edits }: Activity,
  until: number,
): Link["edits"] {
  return edits.flatMap(({ path: editedPath, at }) => {
    const path = at <= until + CLOCK_SLACK_MS &&
      commit.files.find((file) => isEditOf(editedPath, file));
    const isCommittedEarlier = path &&
      ancestry.ancestors.some(({ email, authoredAt, files }) =>
        email === commit.email && authoredAt + 1000 > at && authoredAt <= until &&
        files.includes(path)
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
  const { commit: { authoredAt }, key, activities } = search;
  const candidates = activities.flatMap((activity) =>
    activity.commands.filter((command) =>
      wasRunningAt(command, authoredAt) && COMMITTING_COMMAND.test(command.text)
    ).map((command) => {
      const { startedAt, endedAt } = command;
      const made = activity.commits.filter(({ at }) => at === endedAt);
      const link = linkTo(search, activity, "committed", [
        Math.max(startedAt, endedAt ?? authoredAt),
      ]);
      const namesSubject = made.some(({ subject }) => subjectKey(subject) === key) ||
        quotesSubject(command, key);
      const isPrompt = (endedAt ?? authoredAt) - startedAt < MINUTE;
      const rank = namesSubject
        ? 3
        : link.edits.length > 0
        ? 2
        : isPrompt && made.length === 0
        ? 1
        : 0;
      return { link, rank };
    })
  ).filter(({ rank }) => rank > 0).sort((a, b) => b.rank - a.rank);
  return candidates.slice(0, 1).map(({ link, rank }) => ({
    ...link,
    confidence: rank > 1 ? "sure" : "probable",
  }));
}

/**
 * Returns the session's commits with one of these subjects that could be the origin of the commit.
 * A commit is left out if an ancestor with the same subject already accounts for it.
 */
function commitsWithSubject(
  { commit, ancestry }: Search,
  activity: Activity,
  keys: Set<string>,
): { key: string; at: number }[] {
  return activity.commits.map(({ subject, at }) => ({ key: subjectKey(subject), at }))
    .filter(({ key, at }) =>
      keys.has(key) && at >= commit.authoredAt - LOOK_BACK_MS &&
      at <= Math.max(commit.authoredAt, commit.committedAt) + COMMIT_DURATION_MS &&
      !ancestry.ancestors.some(({ subject, authoredAt }) =>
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
  const keys = squashedSubjects(search.commit);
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
        PULL_REQUEST_COMMAND.test(command.text) && quotesSubject(command, title)
      ).map(({ startedAt }) => startedAt),
    ].filter((at) => at <= commit.committedAt + CLOCK_SLACK_MS);
    return times.length > 0 ? linkTo(search, activity, "pull-request", [Math.min(...times)]) : [];
  });
  return links.sort((a, b) => b.edits.length - a.edits.length).slice(0, 1);
}

/**
 * Finds the sessions that edited the commit's files, for a commit that a person or a tool made.
 * Each file counts 1 / (1 + hours from its last edit to the commit).
 */
function linkByEdits(search: Search, until: number): Link[] {
  const { commit, activities, ancestry } = search;
  const isSquash = pullRequestNumber(commit) !== undefined;
  const scored = activities.filter((activity) => ancestry.mayBeAuthor?.(activity) ?? true)
    .flatMap((activity) => {
      // Edits that the session itself has committed went into that other commit.
      const committedAt = isSquash ? 0 : Math.max(
        0,
        ...activity.commits.map(({ at }) => at).filter((at) => at < until - CLOCK_SLACK_MS),
      );
      const edits = editsBefore(search, activity, until)
        .filter(({ at }) => at >= until - MAX_UNCOMMITTED_MS && at > committedAt);
      const lastEdits = [...new Map(edits.map(({ path, at }) => [path, at])).values()];
      const score = lastEdits.reduce((sum, at) => sum + 1 / (1 + (until - at) / HOUR), 0);
      const isRecent = lastEdits.some((at) => at >= until - 2 * HOUR);
      if (edits.length === 0 || (!isRecent && lastEdits.length < commit.files.length / 2)) {
        return [];
      }
      const link: Link = {
        session: activity.session,
        confidence: "probable",
        evidence: "edited",
        times: [Math.max(...lastEdits)],
        edits,
      };
      return { link, score };
    });
  return scored.sort((a, b) => b.score - a.score).map(({ link }) => link);
}

/**
 * Returns the sessions behind a commit, best first, or none if the evidence names none.
 *
 * The sure rules come first. A session that only edited the files is added as probable if it edited
 * a file that no session before it in the list accounts for. For example, if session A edits
 * `cart.ts`, and session B is only asked to commit, the result is B (sure) and then A (probable).
 */
export function linkCommit(
  commit: GitCommit,
  allActivities: Activity[],
  ancestry: Ancestry = { ancestors: [] },
): Link[] {
  // A rebase changes the committer's time, but the work is no later than the author's time.
  const activities = allActivities.filter(({ startedAt }) =>
    startedAt <= commit.authoredAt + CLOCK_SLACK_MS
  );
  const search = { commit, key: subjectKey(commit.subject), activities, ancestry };
  const running = linkByRunningCommand(search);
  const direct = running[0]?.confidence === "sure" ? running : linkBySubject(search);
  const candidates = [
    ...direct,
    ...linkBySquashedSubjects(search),
    ...linkByPullRequest(search),
    ...direct.length > 0 ? [] : running,
  ];
  const links = new Map<string, Link>();
  for (const link of candidates) {
    const known = links.get(link.session);
    links.set(link.session, known ? combine(known, link) : link);
  }
  const explained = new Set(
    [...links.values()].flatMap(({ edits }) => edits.map(({ path }) => path)),
  );
  for (const link of linkByEdits(search, commit.authoredAt)) {
    if (links.has(link.session) || link.edits.every(({ path }) => explained.has(path))) continue;
    links.set(link.session, link);
    for (const { path } of link.edits) explained.add(path);
  }
  return [...links.values()];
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

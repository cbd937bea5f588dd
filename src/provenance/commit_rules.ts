/** The rules that link a commit through the commits and pull requests that sessions made. */
import { isAbsolute } from "pathe";
import { DAY, MINUTE } from "../system/time.ts";
import {
  type Activity,
  MAX_UNTIMED_DELAY_MS,
  pathsMeantBy,
  type SessionCommit,
} from "./activity.ts";
import {
  COMMIT_DURATION_MS,
  COMMIT_TIME_SLACK_MS,
  editsBefore,
  type Evidence,
  type Link,
  type LinkSearch,
  LOOK_BACK_MS,
  wasRunningAt,
} from "./evidence.ts";
import {
  isDistinctive,
  pullRequestNumber,
  squashedSubjectKeys,
  subjectKey,
  withoutFixupPrefix,
} from "./subjects.ts";

/** A commit or a pull request of a session. */
interface SessionEvent {
  id?: string;
  at: number;
}

function linkTo(
  search: LinkSearch,
  activity: Activity,
  evidence: Evidence,
  events: SessionEvent[],
): Link {
  const times = events.map(({ at }) => at);
  return {
    session: activity.session,
    confidence: "sure",
    evidence,
    times,
    entryIds: events.flatMap(({ id }) => id ?? []),
    edits: editsBefore(search, activity, Math.max(...times)),
  };
}

/**
 * Finds the session whose commit command was running at the author time. Two agents may commit at
 * the same moment, so the command must name the subject, or the session must have edited the files.
 * The files suffice for a commit that was reworded later.
 */
export function linkByRunningCommand(search: LinkSearch): Link[] {
  const { commit, commit: { authoredAt }, key, activities } = search;
  const [sure, probable]: [Link[], Link[]] = [[], []];
  for (const activity of activities) {
    for (const command of activity.commands) {
      if (!command.commits || !wasRunningAt(command, authoredAt)) continue;
      const { startedAt, endedAt, keys } = command;
      // Without an end, the command may have been over long before a forge squashed its commit.
      const evidence = !endedAt && pullRequestNumber(commit) ? "squashed" : "committed";
      const made = activity.commits.filter(({ at }) => at === endedAt);
      if (command.failed && made.length === 0) continue;
      const event = made.find((commit) => commit.key === key) ??
        { id: command.id, at: Math.max(startedAt, endedAt ?? authoredAt) };
      const link = linkTo(search, activity, evidence, [event]);
      const isQuick = (endedAt ?? authoredAt) - startedAt < MINUTE;
      const isNamed = "key" in event || keys.includes(key) ||
        (isQuick && command.hasGeneratedMessage && /^(?:revert|merge) /.test(key));
      if (isNamed) sure.unshift(link);
      else if (link.edits.length > 0 && (endedAt || isQuick)) sure.push(link);
      else if (isQuick && made.length === 0) probable.push({ ...link, confidence: "probable" });
    }
  }
  return [...sure, ...probable].slice(0, 1);
}

/**
 * Returns the session's commits with one of these subjects that could be the origin of the commit.
 * A commit is left out if an ancestor with the same subject already accounts for it.
 */
function commitsWithSubject(
  { commit, ancestors }: LinkSearch,
  activity: Activity,
  keys: Set<string>,
): Omit<SessionCommit, "subject">[] {
  const isWanted = (key: string): boolean => keys.has(key);
  const hasSubject = activity.commits.some(({ key }) => isWanted(key)) ||
    activity.commands.some((command) => command.keys.some(isWanted));
  if (!hasSubject) return [];
  const confirmed = activity.commits.filter(({ key }) => keys.has(key));
  // Capture confirms no commit of jj, and none whose result the transcript lacks.
  const stated = activity.commands.filter(({ commits, failed }) => commits && !failed)
    .flatMap(({ id, keys: statedKeys, startedAt, endedAt = startedAt }) =>
      statedKeys.filter((key) => keys.has(key) && !confirmed.some((made) => made.key === key))
        .map((key) => ({ id, key, at: endedAt }))
    );
  const delayMs = activity.isUntimed ? MAX_UNTIMED_DELAY_MS : COMMIT_DURATION_MS;
  return [...confirmed, ...stated].filter(({ key, at }) =>
    at >= commit.authoredAt - LOOK_BACK_MS &&
    at <= Math.max(commit.authoredAt, commit.committedAt) + delayMs &&
    !ancestors.some(({ subject, authoredAt }) =>
      authoredAt + delayMs >= at && subjectKey(subject) === key
    )
  );
}

/**
 * Compares the files that a session edited up to one of its commits with the files of the commit in
 * git. Subjects such as "Address review comments" recur, so an equal subject needs this check. If
 * the session made its changes through commands, the files are unknown, and the author must fit.
 */
function compareFiles(
  { files, mayBeAuthor }: LinkSearch,
  activity: Activity,
  { at, isElsewhere }: Pick<SessionCommit, "at" | "isElsewhere">,
): "shared" | "unknown" | "different" {
  const edits = activity.edits.filter((edit) => edit.at <= at);
  const previous = activity.commits.findLast((commit) => commit.at < at)?.at ?? 0;
  if (edits.some(({ path }) => pathsMeantBy(path).some((meant) => files.has(meant)))) {
    return "shared";
  }
  const hasOtherEdits = files.size > 0 &&
    edits.some((edit) => edit.at > previous && !isAbsolute(edit.path));
  return hasOtherEdits || isElsewhere || !mayBeAuthor(activity) ? "different" : "unknown";
}

/** Finds the session that made a commit with the same subject. The nearest in time wins. */
export function linkBySubject(search: LinkSearch): Link[] {
  const { commit, key, activities } = search;
  const isSquash = pullRequestNumber(commit) !== undefined;
  const links = activities.flatMap((activity) =>
    commitsWithSubject(search, activity, new Set([key])).flatMap((made) => {
      const gap = Math.min(
        Math.abs(made.at - commit.authoredAt),
        Math.abs(made.at - commit.committedAt),
      );
      const files = compareFiles(search, activity, made);
      const signs = [
        gap <= (isSquash ? LOOK_BACK_MS : DAY),
        isDistinctive(key),
        files === "shared",
      ];
      const isMatch = gap <= MINUTE || (files !== "different" && signs.filter(Boolean).length >= 2);
      const evidence = isSquash ? "squashed" : "committed";
      return isMatch ? { link: linkTo(search, activity, evidence, [made]), gap } : [];
    })
  );
  return links.sort((a, b) => a.gap - b.gap).slice(0, 1).map(({ link }) => link);
}

/** Finds the sessions that made the commits which a squash lists, those with the most first. */
export function linkBySquashedSubjects(search: LinkSearch): Link[] {
  const keys = squashedSubjectKeys(search.commit);
  const made = search.activities.flatMap((activity) =>
    commitsWithSubject(search, activity, keys).map((commit) => ({ ...commit, activity }))
  ).filter((commit) => {
    const files = compareFiles(search, commit.activity, commit);
    return files === "shared" || (files === "unknown" && isDistinctive(commit.key));
  }).sort((a, b) => a.at - b.at);
  // Where a subject recurs, the latest commit is the one that was squashed.
  const latest = [...new Map(made.map((commit) => [commit.key, commit])).values()];
  return [...Map.groupBy(latest, ({ activity }) => activity)]
    .map(([activity, commits]) =>
      linkTo(search, activity, "squashed", commits.sort((a, b) => a.at - b.at))
    )
    .sort((a, b) => b.times.length - a.times.length);
}

/** Finds the session that opened the pull request, by its number or its title. */
export function linkByPullRequest(search: LinkSearch): Link[] {
  const { commit, key, activities } = search;
  const number = pullRequestNumber(commit);
  const title = commit.parents.length > 1 ? subjectKey(commit.body.split("\n", 1)[0] ?? "") : key;
  const links = activities.flatMap((activity) => {
    const [first] = [
      ...activity.pullRequests.filter(({ address }) => address.endsWith(`/${number}`)),
      ...activity.commands.filter((command) =>
        title !== "" && (number || isDistinctive(title)) &&
        command.titlesPullRequest && command.keys.includes(title)
      ).map(({ id, startedAt }) => ({ id, at: startedAt })),
    ].filter(({ at }) => activity.isUntimed || at <= commit.committedAt + COMMIT_TIME_SLACK_MS)
      .sort((a, b) => a.at - b.at);
    return first ? linkTo(search, activity, "pull-request", [first]) : [];
  });
  return links.sort((a, b) => b.edits.length - a.edits.length).slice(0, 1);
}

/**
 * Finds the sessions that added their own edits to the commit later: by amending it at its
 * committer time, or with a `fixup!` commit that a rebase has folded in.
 */
export function linkByAmend(search: LinkSearch): Link[] {
  const { commit: { authoredAt, committedAt }, key, activities } = search;
  if (committedAt <= authoredAt) return [];
  return activities.flatMap((activity) => {
    const fixups = activity.commits.filter((made) =>
      made.at > authoredAt && made.at <= committedAt + COMMIT_DURATION_MS &&
      made.key !== key && withoutFixupPrefix(made.key) === key
    );
    const amends = activity.commands.filter((command) =>
      command.amends && wasRunningAt(command, committedAt)
    )
      .map(({ endedAt = committedAt }) => ({ at: endedAt }));
    const events = [...fixups, ...amends].sort((a, b) => a.at - b.at);
    return events.length > 0 ? linkTo(search, activity, "committed", events) : [];
  }).filter(({ edits }) => edits.some(({ at }) => at > authoredAt));
}

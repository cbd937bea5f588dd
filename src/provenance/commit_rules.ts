/** The rules that link a commit through the commits and pull requests that sessions made. */
import { DAY, MINUTE } from "../system/time.ts";
import type { Activity } from "./activity.ts";
import {
  CLOCK_SLACK_MS,
  COMMIT_DURATION_MS,
  editsBefore,
  type Evidence,
  type Link,
  LOOK_BACK_MS,
  type Search,
  wasRunningAt,
} from "./evidence.ts";
import { isDistinctive, pullRequestNumber, squashedSubjectKeys, subjectKey } from "./subjects.ts";

function linkTo(
  search: Search,
  activity: Activity,
  evidence: Evidence,
  times: number[],
): Link {
  const edits = editsBefore(search, activity, Math.max(...times));
  return { session: activity.session, confidence: "sure", evidence, times, edits };
}

/**
 * Finds the session whose commit command was running at the author time. Two agents may commit at
 * the same moment, so the command must name the subject, or the session must have edited the files.
 * The files suffice for a commit that was reworded later.
 */
export function linkByRunningCommand(search: Search): Link[] {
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
export function linkBySubject(search: Search): Link[] {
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
export function linkBySquashedSubjects(search: Search): Link[] {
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
export function linkByPullRequest(search: Search): Link[] {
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
export function linkByAmend(search: Search): Link[] {
  const { commit: { authoredAt, committedAt }, activities } = search;
  return activities.filter(({ commands }) =>
    committedAt > authoredAt &&
    commands.some((command) => command.amends && wasRunningAt(command, committedAt))
  ).map((activity) => linkTo(search, activity, "committed", [committedAt]))
    .filter(({ edits }) => edits.some(({ at }) => at > authoredAt));
}

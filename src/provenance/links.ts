/**
 * Links a git commit to the sessions that made it, from what the sessions stored. Nothing is kept
 * in the repository, so the link rests on what survives a rebase or a squash: the commit's subject,
 * its author time, and its files.
 */
import type { Activity } from "./activity.ts";
import {
  linkByAmend,
  linkByPullRequest,
  linkByRunningCommand,
  linkBySquashedSubjects,
  linkBySubject,
} from "./commit_rules.ts";
import { linkByCommittedEdits, linkByEdits, linkByRunningSubagent } from "./edit_rules.ts";
import { COMMIT_TIME_SLACK_MS, type GitCommit, type Link, LOOK_BACK_MS } from "./evidence.ts";
import { subjectKey } from "./subjects.ts";

/** What the commit's ancestors show. Without it, links are made from the commit alone. */
export interface Ancestry {
  /** The recent ancestors. `files` needs to list only the files shared with the commit. */
  ancestors: GitCommit[];
  /** Whether the session's user could be the commit's author. The default is yes. */
  mayBeAuthor?: (activity: Activity) => boolean;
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
    startedAt <= commit.authoredAt + COMMIT_TIME_SLACK_MS
  );
  const files = new Set(commit.files);
  const search = {
    commit,
    key: subjectKey(commit.subject),
    files,
    activities,
    ancestors,
    mayBeAuthor,
  };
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
  const bySubagent = linkByRunningSubagent(authorsSearch);
  return bySubagent.length > 0 ? bySubagent : linkByCommittedEdits(authorsSearch);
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
    entryIds: [...first.entryIds, ...second.entryIds],
    edits: [...edits.values()].sort((a, b) => a.at - b.at),
  };
}

/** Tells whose edits can explain a commit. */
import type { GitCommit } from "./evidence.ts";

/**
 * The user's edits explain only the user's commits, and a teammate's edits only other people's.
 * `identity` is the user's git name and email address. The test applies only if that identity is
 * among the recent commits: otherwise the user may commit under another name.
 */
export function authorTest(
  identity: string[],
  recentCommits: GitCommit[],
): (commit: GitCommit, isTeammatesSession: boolean) => boolean {
  const isByUser = ({ author, email }: GitCommit): boolean =>
    [author, email].some((name) => name !== "" && identity.includes(name.toLowerCase()));
  const isUserKnown = recentCommits.some(isByUser);
  return (commit, isTeammatesSession) => !isUserKnown || isByUser(commit) !== isTeammatesSession;
}

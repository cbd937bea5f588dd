/** Asks git for the repository's current state. A transcript only shows what an agent attempted. */
import { dirname } from "pathe";
import type { Context } from "../../home/context.ts";
import { type Checkout, findCheckout } from "../../projects/checkout.ts";
import { gitOptionsFor } from "../../projects/git_options.ts";
import { deadlineIn, isPast } from "../../system/deadline.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { listNames, modifiedAt, readText, statOf } from "../../system/files.ts";
import { isOwnershipRefusal, nulSeparated, tryGit } from "../../system/git.ts";
import { resolvePath } from "../../system/paths.ts";
import { branchFate } from "./branch_fate.ts";
import { type Commit, readHistory } from "./history.ts";
import type { GitReport, WorkFate, WorkTrace } from "./report.ts";
import {
  EMPTY_VARIABLE,
  type GitRunner,
  readChanges,
  readOperation,
  readStashes,
  treeState,
  type WorkTreeChange,
} from "./work_tree.ts";
import { firstWholeWords } from "../../system/text.ts";

const GIT_TIMEOUT_MS = { hook: 400, command: 3000 };
/** The time that a hook reserves for composing the rest of the brief. */
const RESERVED_AFTER_GIT_MS = 120;
const MAX_OTHER_WORKTREES = 3;

/** Lists the repository's git worktrees. */
export function worktreesOf({ main }: Checkout, commonDir: string): string[] {
  const linked = listNames(`${commonDir}/worktrees`).flatMap((name) => {
    const folder = `${commonDir}/worktrees/${name}`;
    const link = attempt(() => readText(`${folder}/gitdir`))?.trim();
    return link ? dirname(resolvePath(folder, link)) : [];
  });
  return [main, ...linked].filter((top) => statOf(`${top}/.git`));
}

/**
 * Returns the checkouts at those paths from sessions that are other worktrees or jj workspaces of
 * the same repository. Git is never run in any other path.
 */
function otherCheckoutsAt(
  env: Environment,
  checkout: Checkout,
  commonDir: string,
  traces: WorkTrace[],
): Checkout[] {
  const paths = new Set(traces.flatMap(({ worktree }) => worktree ?? []));
  paths.delete(checkout.top);
  const worktrees = paths.size > 0 ? worktreesOf(checkout, commonDir) : [];
  return [...paths].flatMap((path) => {
    const other = findCheckout(env, path);
    const isWorkspace = other.jjRepo && other.top === path && other.commonDir === commonDir;
    return isWorkspace || worktrees.includes(path) ? { ...other, top: path } : [];
  }).slice(0, MAX_OTHER_WORKTREES);
}

/**
 * Works out whether the work's last edits are uncommitted, committed or gone. `tree` is the work
 * tree that the work ran in, if known. Returns undefined if the edits are neither in that tree nor
 * in a commit, because they may be on another machine.
 */
function editsFate(
  { uncommitted, began, at, ranCommands }: WorkTrace,
  commits: Commit[],
  tree: { top: string; changes: WorkTreeChange[]; isUntouched: boolean } | undefined,
): WorkFate["edits"] {
  const { top, changes = [] } = tree ?? {};
  const changedAt = (path: string): number => modifiedAt(attempt(() => statOf(`${top}/${path}`)));
  const isChanged = (file: string): boolean =>
    changes.some(({ path }) => path === file || (path.endsWith("/") && file.startsWith(path)));
  const isCommitted = (file: string): boolean => commits.some(({ blobs }) => blobs.has(file));
  const wasChangedDuringWork = ({ path }: WorkTreeChange): boolean =>
    changedAt(path) >= began && changedAt(path) <= at;
  if (uncommitted.some((file) => isChanged(file) && !isCommitted(file))) return "uncommitted";
  if (ranCommands && changes.slice(0, 30).some(wasChangedDuringWork)) return "uncommitted";
  if (commits.length > 0) return "committed";
  // The files were written in this tree but show no change, so they are git-ignored or were changed
  // back.
  return tree?.isUntouched && uncommitted.some((file) => changedAt(file) >= began)
    ? "none"
    : undefined;
}

/**
 * Reports the state of the work tree and the fate of each trace. Returns undefined if there is no
 * checkout or no trace.
 */
export async function inspectGit(
  { env, isHook, deadline: callDeadline }: Context,
  checkout: Checkout | undefined,
  traces: WorkTrace[],
): Promise<GitReport | undefined> {
  if (!checkout || traces.length === 0) return undefined;
  const { top, commonDir, branch } = checkout;
  // Outside a git repository nothing is ever committed, so edits must not count as uncommitted.
  if (!commonDir) {
    return { fates: Object.fromEntries(traces.map(({ session }) => [session, { edits: "none" }])) };
  }
  const deadline = deadlineIn(
    isHook ? GIT_TIMEOUT_MS.hook : GIT_TIMEOUT_MS.command,
    callDeadline - RESERVED_AFTER_GIT_MS,
  );
  let problem: string | undefined;
  const checkouts = [checkout, ...otherCheckoutsAt(env, checkout, commonDir, traces)];
  const worktreePaths = checkouts.map(({ top }) => top);
  const gitOptions = checkouts.map((each) => gitOptionsFor(env, each, deadline));
  const runGit: GitRunner = async (path, args) => {
    const index = worktreePaths.indexOf(path);
    const options = await gitOptions[index];
    if (!options || options.problem) {
      problem ??= isPast(deadline) ? "git was too slow" : options?.problem;
      return undefined;
    }
    // A jj workspace's index is carryover's own, so git may save the files' mtimes in that index.
    const locks = { GIT_OPTIONAL_LOCKS: checkouts[index]?.jjRepo ? "1" : "0" };
    const variables = { ...options.variables, ...locks, [EMPTY_VARIABLE]: "" };
    const result = await tryGit(env, args, { ...options, variables });
    if (result?.ok) return nulSeparated(result);
    if (!result) problem ??= isPast(deadline) ? "git was too slow" : "git is not on the PATH";
    else if (isOwnershipRefusal(result)) {
      problem ??= "git refuses a repository that another user owns";
    } else problem ??= `git failed: ${firstWholeWords(result.error, 200)}`;
    return undefined;
  };
  const [history, stashes, changesByWorktree, operations] = await Promise.all([
    readHistory(runGit, top, branch, traces),
    readStashes(runGit, top, commonDir),
    Promise.all(checkouts.map((each) => readChanges(runGit, each, commonDir))),
    Promise.all(checkouts.map((each) => readOperation(runGit, each))),
  ]);
  const edited = new Set(traces[0]?.files);
  const states = changesByWorktree.map((changes, index) =>
    changes && treeState(operations[index], changes, edited)
  );
  const fates = traces.map((trace): [string, WorkFate] => {
    const { fate, commitsOfEdits = [] } = history ? branchFate(history, trace, branch) : {};
    const index = worktreePaths.indexOf(trace.worktree ?? top);
    const [path, changes, state] = [worktreePaths[index], changesByWorktree[index], states[index]];
    const isUntouched = (index > 0 || (trace.branch ?? branch) === branch) &&
      (stashes?.latest.at ?? 0) + 1000 < trace.began;
    const tree = path && changes ? { top: path, changes, isUntouched } : undefined;
    const worktree = path && state && index > 0 ? { ...state, path } : undefined;
    return [trace.session, { ...fate, edits: editsFate(trace, commitsOfEdits, tree), worktree }];
  });
  return { tree: states[0], stashes, fates: Object.fromEntries(fates), problem };
}

/** Asks git what became of tasks: which commits they led to, and whether those are merged. */
import { inspectGit } from "../../handoff/git/inspect.ts";
import type { WorkFate, WorkTrace } from "../../handoff/git/report.ts";
import type { Context } from "../../home/context.ts";
import type { Checkout } from "../../projects/checkout.ts";
import { MINUTE } from "../../system/time.ts";
import { type GitCommit, type Link, LOOK_BACK_MS, MAX_UNCOMMITTED_MS } from "../evidence.ts";
import { linkCommit } from "../links.ts";
import { fitToCheckout } from "../checkout_view.ts";
import { MAX_UNTIMED_DELAY_MS, withTiming } from "../activity.ts";
import { authorTest } from "../authors.ts";
import { pullRequestNumber, subjectKey } from "../subjects.ts";
import { redact } from "../../text/redact.ts";
import { toNfc } from "../../text/globs.ts";
import { openRepository } from "../repository.ts";
import { type Branches, readBranches } from "./branches.ts";
import type { Task } from "./read_tasks.ts";

export interface TaskCommit {
  subject: string;
  at: number;
  /** Where the commit command ran, if not at the top of the work tree. */
  folder?: string;
  /** Absent if no branch has the commit any more, as after a squash. */
  id?: string;
  /** Set for a commit that the task did not make, but that has the files which the task edited. */
  probable?: boolean;
}

export interface Outcome {
  commits: TaskCommit[];
  branch?: string;
  /** Absent if git cannot tell, or if the task changed nothing. */
  state?: "merged" | "open";
  /** The branch that the work was merged into, or else the default branch. Absent without git. */
  base?: string;
  /** Set when the state rests on a `probable` commit. */
  probable?: boolean;
  /** Set when the work is in the local base branch, and not in the remote's. */
  unpushed?: boolean;
  /** Set when the task's last edits are still uncommitted in its work tree. */
  uncommitted?: boolean;
}

type LinkedCommit = Link & { commit: GitCommit };

const CLOCK_SLACK_MS = MINUTE;

/** Returns the commits that a task stored, with each amended commit replaced by its last form. */
export function storedCommits({ commits }: Task): TaskCommit[] {
  const kept: Task["commits"] = [];
  for (const commit of commits) {
    const replaced = kept.findLastIndex(({ subject, folder }) =>
      commit.amends && (subject === commit.subject || folder === commit.folder)
    );
    if (replaced >= 0) kept.splice(replaced, 1);
    kept.push(commit);
  }
  return kept.map(({ subject, at, folder }) => ({ subject, at, folder }));
}

/** Links each of the repository's commits to tasks, and returns each task's links, newest first. */
function linkTasks(
  tasks: Task[],
  branches: Branches,
  identity: string[],
): LinkedCommit[][] {
  const mayBeAuthor = authorTest(identity, branches.commits);
  // Each task stands in for a session, so that a link names the task.
  const activities = tasks.map((
    { times, branch, commits, commands, pullRequests, edits },
    index,
  ) =>
    withTiming({
      session: String(index),
      startedAt: Math.min(...times),
      lastAt: Math.max(...times),
      branch,
      subagentRuns: [],
      commits: commits.map(({ subject, at }) => ({ subject, key: subjectKey(subject), at })),
      commands,
      pullRequests,
      edits: edits.map(({ path, at }) => ({ path: toNfc(path), at })),
    })
  );
  const links = tasks.map((): LinkedCommit[] => []);
  for (const commit of branches.commits) {
    // A rebase keeps the author time, so only a squash or a merge can be much later than its task.
    const isLanding = !!pullRequestNumber(commit) ||
      /^(?:Squashed|\* )/m.test(commit.subject + commit.body);
    const since = commit.authoredAt - (isLanding ? LOOK_BACK_MS : MAX_UNCOMMITTED_MS);
    const candidates = activities.filter(({ startedAt, lastAt }) =>
      lastAt >= since && startedAt <= commit.committedAt + CLOCK_SLACK_MS
    );
    const found = candidates.length === 0 ? [] : linkCommit(commit, candidates, {
      ancestors: branches.ancestorsOf(commit),
      mayBeAuthor: ({ session }) => mayBeAuthor(commit, !!tasks[Number(session)]?.teammate),
    });
    for (const link of found) links[Number(link.session)]?.push({ ...link, commit });
  }
  return links;
}

/** Gives a task's stored commits their ids, and adds the commits that only git knows of. */
function commitsOf(task: Task, links: LinkedCommit[], branches: Branches): TaskCommit[] {
  const commits = storedCommits(task);
  const committedUntil = commits.at(-1)?.at ?? 0;
  const uncommittedFiles = trailingEdits(task, commits).length;
  const isInBase = ({ commit }: LinkedCommit): number =>
    Number(!!branches.baseContaining(commit.id));
  // Where a rebase has left two copies of a commit, the copy in the base branch counts.
  for (const link of links.toSorted((a, b) => isInBase(b) - isInBase(a))) {
    const { commit: { id }, evidence, confidence, times } = link;
    const subject = redact(link.commit.subject);
    const at = Math.max(...times);
    // One shared file, such as a changelog, does not make a commit the task's.
    const sharedFiles = new Set(link.edits.map(({ path }) => path)).size;
    const hasLaterEdits = evidence === "edited" && at > committedUntil &&
      2 * sharedFiles >= Math.min(uncommittedFiles, link.commit.files.length);
    // Tools commit to branches of their own, such as checkpoints, while a git command runs.
    const isMadeByTask = evidence === "committed" && (confidence === "sure" || isInBase(link) ||
      branches.branchContaining(id, task.branch) === task.branch);
    if (!isMadeByTask && !hasLaterEdits) continue;
    const named = commits.filter((commit) => commit.subject === subject);
    const madeThen = commits.filter((commit) => times.includes(commit.at));
    const stored = named.find((commit) => madeThen.includes(commit)) ?? named[0] ??
      (madeThen.length === 1 ? madeThen[0] : undefined);
    const wasAmended = task.commits.some((commit) => commit.subject === subject);
    if (stored) Object.assign(stored, stored.id ? {} : { id, subject });
    else if (!wasAmended) {
      commits.push({ subject, at, id, probable: confidence === "probable" || undefined });
    }
  }
  return commits.sort((a, b) => a.at - b.at);
}

/** When a task last committed or opened a pull request, or else last edited a file. */
function lastWorkAt({ commits, pullRequests, edits }: Task): number | undefined {
  const deliveries = [...commits, ...pullRequests].map(({ at }) => at);
  return deliveries.length > 0 ? Math.max(...deliveries) : edits.at(-1)?.at;
}

/**
 * Returns a task's last commit, not counting those in a folder that seems to be another repository.
 */
function lastCommitHere(commits: TaskCommit[]): TaskCommit | undefined {
  const made = commits.filter(({ probable }) => !probable);
  const folders = made.filter(({ id }) => id).map(({ folder }) => folder);
  return made.findLast(({ folder }) => folders.includes(folder)) ?? made.at(-1) ?? commits.at(-1);
}

/**
 * Returns the evidence from commits that a task is merged: a base branch has the task's last
 * commit, or a later squash or merge for each of the task's pull requests.
 */
function mergeByCommits(
  task: Task,
  commits: TaskCommit[],
  links: LinkedCommit[],
  branches: Branches,
): Partial<Outcome> | undefined {
  const landings = links.filter(({ evidence, confidence, commit }) =>
    confidence === "sure" && (evidence !== "committed" || pullRequestNumber(commit)) &&
    commit.committedAt >= (lastWorkAt(task) ?? 0) - CLOCK_SLACK_MS
  ).flatMap(({ commit }) => branches.baseContaining(commit.id) ?? []);
  const landing = landings.length >= task.pullRequests.length ? landings[0] : undefined;
  const last = lastCommitHere(commits);
  const found = landing ??
    (last?.id ? branches.baseContaining(last.id) ?? branches.baseWithSquashOf(last.id) : undefined);
  const probable = landing ? undefined : last?.probable;
  return found && { state: "merged", base: found.into, unpushed: found.unpushed, probable };
}

/** Returns what is known of a task that no commit shows to be merged. */
function stateByBranch(
  task: Task,
  commits: TaskCommit[],
  fate: WorkFate | undefined,
  branches: Branches,
): Partial<Outcome> | undefined {
  const workedAt = lastWorkAt(task);
  // Without a fate, git's reading failed, and a squash may have been missed.
  if (!workedAt || !fate || !branches.defaultBranch) return undefined;
  if (fate.merged && fate.merged.at >= workedAt - CLOCK_SLACK_MS && fate.edits !== "uncommitted") {
    return { state: "merged", base: fate.merged.into.replace(/^origin\//, "") };
  }
  const last = lastCommitHere(commits);
  const holder = last?.id && branches.branchContaining(last.id, task.branch);
  if (holder && !branches.baseContaining(last.id ?? "")) {
    return { state: "open", branch: redact(holder), probable: last.probable };
  }
  const branch = fate.renamedTo ?? task.branch;
  const tip = branch && branches.tipOf(branch);
  return tip && tip.committedAt >= workedAt - CLOCK_SLACK_MS && !branches.baseContaining(tip.id)
    ? { state: "open", branch: branch && redact(branch) }
    : undefined;
}

/** Returns the files that a task edited after its last commit. */
function trailingEdits({ edits }: Task, commits: TaskCommit[]): string[] {
  const committedUntil = commits.at(-1)?.at ?? 0;
  return inCheckout(edits.filter(({ at }) => at > committedUntil));
}

function inCheckout(edits: Task["edits"]): string[] {
  return [...new Set(edits.map(({ path }) => path))].filter((path) =>
    !/^(?:[/~]|\w:|\.\.)/.test(path)
  );
}

/**
 * Returns each task's outcome, and why git's answer is incomplete if it is. Throws if git cannot
 * read the repository.
 */
export async function outcomesInGit(
  context: Context,
  checkout: Checkout,
  allTasks: Task[],
): Promise<{ outcomes: Outcome[]; problem?: string }> {
  const tasks = allTasks.map(fitToCheckout(context.env, checkout));
  const times = tasks.flatMap(({ times }) => times).sort((a, b) => a - b);
  const repository = openRepository(context, checkout);
  const [branches, identity] = await Promise.all([
    readBranches(
      repository,
      (times[0] ?? 0) - MAX_UNTIMED_DELAY_MS,
      (times.at(-1) ?? 0) + MAX_UNCOMMITTED_MS,
    ),
    repository.userIdentity(),
  ]);
  const links = linkTasks(tasks, branches, identity);
  const linked = tasks.map((task, index) => {
    const commits = commitsOf(task, links[index] ?? [], branches);
    return { task, commits, merge: mergeByCommits(task, commits, links[index] ?? [], branches) };
  });
  const traces = linked.flatMap(({ task, commits, merge }, index): WorkTrace | [] => {
    const [at, uncommitted] = [lastWorkAt(task), task.teammate ? [] : trailingEdits(task, commits)];
    if (!at || (merge && uncommitted.length === 0)) return [];
    return {
      session: String(index),
      branch: task.branch,
      worktree: task.worktree,
      began: at,
      at,
      editedAt: task.edits.at(-1)?.at,
      files: merge ? uncommitted : inCheckout(task.edits),
      uncommitted,
      commits: commits.map(({ subject }) => subject).reverse(),
      ranCommands: false,
    };
  });
  const { fates = {}, problem } = await inspectGit(context, checkout, traces) ?? {};
  const outcomes = linked.map(({ task, commits, merge }, index): Outcome => {
    const fate = problem ? undefined : fates[index];
    return {
      commits,
      branch: task.branch,
      base: branches.defaultBranch,
      uncommitted: fate?.edits === "uncommitted" || undefined,
      ...merge ?? stateByBranch(task, commits, fate, branches),
    };
  });
  return { outcomes, problem };
}

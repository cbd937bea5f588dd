/** The git queries that `find_merges.ts` needs. Each query serves any number of branches. */
import type { Context } from "../../home/context.ts";
import type { Checkout, CheckoutGitOptions } from "../../projects/checkout.ts";
import { gitOptionsFor } from "../../projects/git_options.ts";
import { jjCommitOf } from "./jj_commit.ts";
import { nulSeparated, tryGit } from "../../system/git.ts";
import { isoTime } from "../../system/time.ts";
import { COMMIT_ID, USUAL_BASES } from "../../vault/records/saved_on.ts";
import {
  type Commit,
  type GitHistory,
  LOG_ARGS,
  readBlobs,
  readCommits,
  readReflog,
} from "../git/history.ts";
import type { GitRunner } from "../git/work_tree.ts";

type Commits = GitHistory["commits"];

/** The most commits that one query reads. */
const MAX_COMMITS = 5000;
/** A partial clone would otherwise try to fetch each commit that it lacks. */
const NO_FETCHING = { GIT_NO_LAZY_FETCH: "1" };

/** Thrown when git fails, is missing, or runs out of time. */
export class NoAnswerFromGit extends Error {}

export interface Refs extends Pick<GitHistory, "tips" | "reflog"> {
  /** The tips that each branch has on the remotes. `tips` has the local branches. */
  remoteTips: Map<string, string[]>;
  /** The revisions in which work counts as merged. */
  targets: string[];
}

/**
 * Returns the branches in which work counts as merged: the current branch and the default branch.
 * On any branch but the default, branches such as `develop` count as well.
 */
function targetBranches(refs: Omit<Refs, "targets">, current?: string, remoteDefault?: string) {
  const bases = USUAL_BASES.filter((name) => refs.tips.has(name) || refs.remoteTips.has(name));
  const defaultBranch = remoteDefault ?? bases[0];
  const otherBases = current === defaultBranch ? [] : bases;
  return [current, defaultBranch, ...otherBases].flatMap((name) => name ?? []);
}

/** Opens the repository for queries, each of which may throw `NoAnswerFromGit`. */
export function openRepository({ env, deadline }: Context, checkout: Checkout) {
  const { top, branch } = checkout;
  let options: Promise<CheckoutGitOptions> | undefined;
  /** Makes a runner that gives git these lines on stdin, where their number has no limit. */
  const runnerWith = (lines?: string[]): GitRunner => async (_, args) => {
    const input = lines && `${lines.join("\n")}\n`;
    const { cwd, variables, problem } = await (options ??= gitOptionsFor(env, checkout, deadline));
    if (problem) throw new NoAnswerFromGit();
    const result = await tryGit(env, args, {
      cwd,
      deadline,
      input,
      variables: { ...variables, ...NO_FETCHING },
    });
    if (!result?.ok) throw new NoAnswerFromGit();
    return nulSeparated(result);
  };
  const run = async (args: string[], lines?: string[]): Promise<string[]> =>
    await runnerWith(lines)(top, args) ?? [];
  const log = async (range: string[], revisions: string[]): Promise<Commits> => {
    const commits: Commits = new Map();
    await readCommits(runnerWith(revisions), top, range, { commits, tips: new Map() });
    return commits;
  };
  const latest = ["-n", String(MAX_COMMITS), "--stdin"];
  const latestSince = (time: number) => [`--since=${isoTime(Math.max(0, time))}`, ...latest];
  const excluding = (
    ids: string[],
    targets: string[],
  ) => [...ids, ...targets.map((id) => `^${id}`)];

  return {
    async refs(): Promise<Refs> {
      const [lines, reflog] = await Promise.all([
        run([
          "for-each-ref",
          "--format=%(refname) %(objectname) %(symref)%00",
          "refs/heads",
          "refs/remotes",
        ]),
        readReflog(runnerWith(), top, branch),
      ]);
      const refs: Omit<Refs, "targets"> = { tips: new Map(), remoteTips: new Map(), reflog };
      let remoteDefault: string | undefined;
      for (const line of lines) {
        const [ref = "", commit = "", target] = line.trim().split(" ");
        const [, local, remote] = /^refs\/(?:heads\/(.+)|remotes\/[^/]+\/(.+))/.exec(ref) ?? [];
        if (ref === "refs/remotes/origin/HEAD") {
          remoteDefault = target?.replace("refs/remotes/origin/", "");
        } else if (local) refs.tips.set(local, commit);
        else if (remote) {
          refs.remoteTips.set(remote, [...refs.remoteTips.get(remote) ?? [], commit]);
        }
      }
      const targets = targetBranches(refs, branch, remoteDefault)
        .flatMap((name) => [refs.tips.get(name) ?? [], refs.remoteTips.get(name) ?? []].flat());
      // In jj, HEAD is only the parent of the commit that is checked out.
      return { ...refs, targets: ["HEAD", ...new Set(targets.concat(jjCommitOf(checkout) ?? []))] };
    },

    /** Returns those of the commits that the repository has. */
    async existing(ids: string[]): Promise<Set<string>> {
      // Without any revision, `log` would show HEAD.
      if (ids.length === 0) return new Set();
      return new Set(await run([...LOG_ARGS, "--no-walk", "--format=%H", "--stdin"], ids));
    },

    /** Returns the commits and their ancestors, as far as the targets lack them. */
    unmergedCommits: (ids: string[], targets: string[]): Promise<Commits> =>
      log(["--stdin"], excluding(ids, targets)),

    /** Fills in `blobs` for every file that these commits change. */
    async addBlobs(commits: Commit[]): Promise<void> {
      const byId = new Map(commits.slice(0, MAX_COMMITS).map((commit) => [commit.id, commit]));
      if (byId.size === 0) return;
      await readBlobs(runnerWith([...byId.keys()]), top, ["--no-walk", "--stdin"], [], byId);
    },

    /** Fills in `blobs` for every file that the latest unmerged commits change. */
    addUnmergedBlobs: (commits: Commits, ids: string[], targets: string[]): Promise<void> =>
      readBlobs(runnerWith(excluding(ids, targets)), top, latest, [], commits),

    targetCommits: (targets: string[], since: number): Promise<Commits> =>
      log(latestSince(since), targets),

    /** Fills in the target commits' `blobs` for these files. */
    addTargetBlobs: (commits: Commits, targets: string[], since: number, files: string[]) =>
      readBlobs(runnerWith([...targets, "--", ...files]), top, latestSince(since), [], commits),

    /**
     * Returns, by commit, the lines that the commit adds to the files and removes from them. Each
     * commit is compared with its first entry of `parents`.
     */
    async changedLines(
      commits: Pick<Commit, "id" | "parents">[],
      files: string[],
    ): Promise<Map<string, Set<string>>> {
      const flags = "--stdin -r -U0 --no-ext-diff --no-textconv --no-color --".split(" ");
      const output = await run(
        ["--literal-pathspecs", "diff-tree", ...flags, ...files],
        commits.map(({ id, parents }) => `${id} ${parents[0] ?? ""}`.trim()),
      );
      const byCommit = new Map<string, Set<string>>();
      let lines = new Set<string>();
      for (const line of output.join("").split("\n")) {
        if (COMMIT_ID.test(line)) byCommit.set(line, lines = new Set());
        else if (/^(?!\+\+\+ |--- )[+-].*\w/.test(line)) lines.add(line);
      }
      return byCommit;
    },
  };
}

export type Repository = ReturnType<typeof openRepository>;

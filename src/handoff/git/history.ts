/** Reads the recent git history of the branches that sessions worked on, in a few git calls. */
import { isoTime, MINUTE } from "../../system/time.ts";
import { USUAL_BASES } from "../../vault/records/saved_on.ts";
import type { WorkTrace } from "./report.ts";
import type { GitRunner } from "./work_tree.ts";

export interface Commit {
  id: string;
  parents: string[];
  tree: string;
  at: number;
  subject: string;
  body: string;
  /**
   * The new blob id, by path, of each file that the commit changes. Only the traces' files are
   * included.
   */
  blobs: Map<string, string>;
}

/**
 * A reflog entry of HEAD or of a branch. For HEAD, `branch` is the branch that was checked out
 * afterwards.
 */
export interface ReflogEntry {
  branch?: string;
  isOfHead: boolean;
  commit: string;
  at: number;
  message: string;
}

export interface GitHistory {
  /** The commits since the earliest work began, newest first. */
  commits: Map<string, Commit>;
  /** The tip commit of each local branch, of the relevant `origin/NAME` branches, and of "HEAD". */
  tips: Map<string, string>;
  /**
   * The branch that work is merged into. Unset if all the work is on the current branch, main or
   * master.
   */
  base?: string;
  /** Newest first. */
  reflog: ReflogEntry[];
}

/** How much earlier than a session's first turn the session's first commit may be dated. */
export const CLOCK_DRIFT_MS = 10 * MINUTE;
export const LOG_ARGS = ["log", "--no-show-signature", "--ignore-missing", "-z"];

/**
 * Returns whether a branch name is free of the characters that git reads as revision or glob
 * syntax.
 */
const isPlainName = (branch: string): boolean =>
  /^[^\s\0~^:?*[\\]+$/.test(branch) && !/\.\.|@\{/.test(branch);

/**
 * Reads the branch tips. The base branch is the target of `origin/HEAD`, or else a commonly used
 * name.
 */
async function readTips(
  runGit: GitRunner,
  top: string,
  branches: string[],
): Promise<Pick<GitHistory, "tips" | "base"> | undefined> {
  const names = [...new Set([...branches, ...USUAL_BASES])];
  const lines = await runGit(top, [
    "for-each-ref",
    "--format=%(refname) %(objectname) %(symref)%00",
    "refs/heads",
    ...[...names, "HEAD"].map((name) => `refs/remotes/origin/${name}`),
  ]);
  if (!lines) return undefined;
  const tips = new Map<string, string>();
  let remoteDefault: string | undefined;
  for (const line of lines) {
    const [ref = "", commit = "", target] = line.trim().split(" ");
    if (target) remoteDefault = target.replace("refs/remotes/origin/", "");
    if (ref) tips.set((target ?? ref).replace(/^refs\/(?:heads|remotes)\//, ""), commit);
  }
  return {
    tips,
    base: remoteDefault ?? USUAL_BASES.find((name) => tips.has(name) || tips.has(`origin/${name}`)),
  };
}

/** Returns the branch that HEAD last switched to, given reflog lines, newest first. */
function lastSwitchedTo(lines: string[]): string | undefined {
  const pattern =
    /^HEAD@\S+ \w+ (?:checkout: moving from \S+|rebase.*: returning|Branch: renamed \S+) to (?:refs\/heads\/)?(\S+)/;
  return pattern.exec(lines.find((line) => pattern.test(line)) ?? "")?.[1];
}

export async function readReflog(
  runGit: GitRunner,
  top: string,
  current: string | undefined,
): Promise<ReflogEntry[]> {
  const lines = await runGit(top, [
    ...LOG_ARGS,
    ..."--walk-reflogs -n 1000 --date=unix --format=%gd%x20%H%x20%gs HEAD --branches --".split(" "),
  ]);
  let checkedOut = current;
  return (lines ?? []).flatMap((line, index, allLines) => {
    // A line looks like `main@{1700000000} 1a2b3c commit: Fix the build`.
    const [, ref, seconds, commit, message = ""] = /^(\S+)@\{(\d+)\} (\w+) (.*)/s.exec(line) ?? [];
    if (!commit) return [];
    const entry = {
      branch: ref === "HEAD" ? checkedOut : ref,
      isOfHead: ref === "HEAD",
      commit,
      at: Number(seconds) * 1000,
      message,
    };
    if (ref === "HEAD") {
      checkedOut = /^checkout: moving from (\S+) to /.exec(message)?.[1] ?? checkedOut;
      // `git rebase main topic` switches branches without saying which branch it left.
      if (/^rebase.*\(start\)/.test(message)) {
        checkedOut = lastSwitchedTo(allLines.slice(index + 1)) ?? checkedOut;
      }
    }
    return entry;
  });
}

/** Returns a branch's current name, following any renames in the reflog. */
export function currentName(
  { tips, reflog }: Pick<GitHistory, "tips" | "reflog">,
  branch: string,
): string {
  let name = branch;
  for (const { message } of tips.has(branch) ? [] : reflog.toReversed()) {
    const [, from, to] =
      /^Branch: renamed refs\/heads\/(\S+) to refs\/heads\/(\S+)/.exec(message) ?? [];
    if (to && from === name) name = to;
  }
  return name;
}

/**
 * Returns a branch's tip. For a deleted branch, returns the last tip in the reflog or at the
 * remote.
 */
export function tipOf(
  { tips, reflog }: Pick<GitHistory, "tips" | "reflog">,
  branch: string,
): string | undefined {
  return tips.get(branch) ?? reflog.find((entry) => entry.branch === branch)?.commit ??
    tips.get(`origin/${branch}`);
}

/** Adds the commits in `range` to the history, newest first. Returns whether git answered. */
export async function readCommits(
  runGit: GitRunner,
  top: string,
  range: string[],
  { commits, tips }: Pick<GitHistory, "commits" | "tips">,
): Promise<boolean> {
  const format = "--format=%H%x1f%P%x1f%T%x1f%ct%x1f%D%x1f%s%x1f%b";
  const records = await runGit(top, [
    ...LOG_ARGS,
    "--date-order",
    "--decorate-refs=HEAD",
    format,
    ...range,
  ]);
  if (!records) return false;
  for (const record of records) {
    const [id = "", parents = "", tree = "", seconds, names = "", subject = "", body = ""] = record
      .split("\x1f");
    const at = Number(seconds) * 1000;
    commits.set(id, { id, parents: parents.split(" "), tree, at, subject, body, blobs: new Map() });
    if (/^HEAD\b/.test(names)) tips.set("HEAD", id);
  }
  return true;
}

/** Fills in each commit's `blobs` for the given files, or for all files if none is given. */
export async function readBlobs(
  runGit: GitRunner,
  top: string,
  range: string[],
  files: string[],
  commits: GitHistory["commits"],
): Promise<void> {
  const fields = await runGit(top, [
    "--literal-pathspecs",
    ...LOG_ARGS,
    ..."--raw --no-abbrev --no-renames --full-history --no-merges --format=%H".split(" "),
    ...range,
    ...files,
  ]) ?? [];
  let commit: Commit | undefined;
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index]?.trim() ?? "";
    // A change is two fields: `:mode mode blob blob status`, and the path.
    const path = field.startsWith(":") ? fields[++index] : undefined;
    if (path) commit?.blobs.set(path, field.split(" ")[3] ?? "");
    else commit = commits.get(field);
  }
}

/**
 * Reads the branch tips, the reflog and the commits since the work began. Returns undefined if git
 * failed.
 */
export async function readHistory(
  runGit: GitRunner,
  top: string,
  current: string | undefined,
  traces: WorkTrace[],
): Promise<GitHistory | undefined> {
  const branches = [
    ...new Set(traces.flatMap((trace) => [trace.branch ?? [], trace.earlierBranch ?? []].flat())),
  ].filter(isPlainName);
  const staysOnBase = branches.every((branch) =>
    branch === current && /^(?:main|master)$/.test(branch)
  );
  const [refs, reflog] = staysOnBase
    ? [{ tips: new Map<string, string>() }, []]
    : await Promise.all([readTips(runGit, top, branches), readReflog(runGit, top, current)]);
  if (!refs) return undefined;
  const history: GitHistory = { ...refs, reflog, commits: new Map() };
  const { base, commits } = history;
  const startCommits = [
    ...branches.map((name) => currentName(history, name)),
    base,
    `origin/${base}`,
  ]
    .flatMap((name) => name && tipOf(history, name) || []);
  const since = isoTime(
    Math.max(0, Math.min(...traces.map(({ began }) => began)) - CLOCK_DRIFT_MS),
  );
  const range = [`--since=${since}`, "-n", "2000", "HEAD", ...new Set(startCommits), "--"];
  if (!await readCommits(runGit, top, range, history)) return undefined;
  const files = traces.flatMap(({ branch, files, uncommitted }) =>
    branch && branch !== (base ?? current) ? files : uncommitted
  ).filter((path) => !/\0|(?:^|\/)\.\.(?:\/|$)/.test(path));
  if (files.length > 0 && commits.size > 0) {
    await readBlobs(runGit, top, range, [...new Set(files)].slice(0, 200), commits);
  }
  return history;
}

/** Returns the ids of `tip` and its ancestors, as far back as the loaded history goes. */
export function reachableFrom(
  { commits }: Pick<GitHistory, "commits">,
  tip: string | undefined,
): Set<string> {
  const reached = new Set(tip ? [tip] : []);
  for (const id of reached) {
    for (const parent of commits.get(id)?.parents ?? []) reached.add(parent);
  }
  return reached;
}

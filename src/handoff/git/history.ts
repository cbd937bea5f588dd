/** The recent history of the branches in question, read with a few calls of git. */
import { isoTime, MINUTE } from "../../system/time.ts";
import type { Trace } from "./report.ts";
import type { AskGit } from "./tree.ts";

export interface Commit {
  id: string;
  parents: string[];
  tree: string;
  at: number;
  subject: string;
  body: string;
  /** The new blob of each file in question that it changes. */
  blobs: Map<string, string>;
}

/** One move of HEAD or of a branch. For HEAD, `branch` is the one that was checked out after it. */
export interface Move {
  branch?: string;
  commit: string;
  at: number;
  message: string;
}

export interface History {
  /** The commits since the earliest work began, newest first. */
  commits: Map<string, Commit>;
  /** The commit of each local branch in question, and of `origin/NAME`. "HEAD" is there too. */
  tips: Map<string, string>;
  /** The branch that work is merged into. Unset where no other branch than the current one is in question. */
  base?: string;
  /** Newest first. */
  moves: Move[];
}

/** How much earlier than a session's first turn its first commit may be dated. */
export const CLOCK_DRIFT = 10 * MINUTE;
const USUAL_BASES = ["main", "master", "trunk", "develop"];
const LOG = ["log", "--no-show-signature", "--ignore-missing", "-z"];

const isPlainName = (branch: string): boolean =>
  /^[^\s\0~^:?*[\\]+$/.test(branch) && !/\.\.|@\{/.test(branch);

async function readTips(
  ask: AskGit,
  top: string,
  branches: string[],
): Promise<Pick<History, "tips" | "base"> | undefined> {
  const names = [...new Set([...branches, ...USUAL_BASES])];
  const lines = await ask(top, [
    "for-each-ref",
    "--format=%(refname) %(objectname) %(symref)%00",
    "refs/heads",
    ...[...names, "HEAD"].map((name) => `refs/remotes/origin/${name}`),
  ]);
  if (!lines) return undefined;
  const tips = new Map<string, string>();
  let stated: string | undefined;
  for (const line of lines) {
    const [ref = "", commit = "", target] = line.trim().split(" ");
    if (target) stated = target.replace("refs/remotes/origin/", "");
    if (ref) tips.set((target ?? ref).replace(/^refs\/(?:heads|remotes)\//, ""), commit);
  }
  return {
    tips,
    base: stated ?? USUAL_BASES.find((name) => tips.has(name) || tips.has(`origin/${name}`)),
  };
}

async function readMoves(ask: AskGit, top: string, current: string | undefined): Promise<Move[]> {
  const lines = await ask(top, [
    ...LOG,
    ..."--walk-reflogs -n 1000 --date=unix --format=%gd%x20%H%x20%gs HEAD --branches --".split(" "),
  ]);
  let checkedOut = current;
  return (lines ?? []).flatMap((line) => {
    const [, ref, seconds, commit, message = ""] = /^(\S+)@\{(\d+)\} (\w+) (.*)/s.exec(line) ?? [];
    if (!commit) return [];
    const move = {
      branch: ref === "HEAD" ? checkedOut : ref,
      commit,
      at: Number(seconds) * 1000,
      message,
    };
    if (ref === "HEAD") {
      checkedOut = /^checkout: moving from (\S+) to /.exec(message)?.[1] ?? checkedOut;
    }
    return move;
  });
}

/** What a branch is called now, after any renames. */
export function currentName(
  { tips, moves }: Pick<History, "tips" | "moves">,
  branch: string,
): string {
  let name = branch;
  for (const { message } of tips.has(branch) ? [] : moves.toReversed()) {
    const [, from, to] =
      /^Branch: renamed refs\/heads\/(\S+) to refs\/heads\/(\S+)/.exec(message) ?? [];
    if (to && from === name) name = to;
  }
  return name;
}

/** A branch's commit. For a deleted branch it is the last that the reflog or the remote knows. */
export function tipOf(
  { tips, moves }: Pick<History, "tips" | "moves">,
  branch: string,
): string | undefined {
  return tips.get(branch) ?? moves.find((move) => move.branch === branch)?.commit ??
    tips.get(`origin/${branch}`);
}

/** Adds to each commit the blobs that it gives these files. */
async function readBlobs(
  ask: AskGit,
  top: string,
  range: string[],
  files: string[],
  commits: History["commits"],
): Promise<void> {
  const fields = await ask(top, [
    "--literal-pathspecs",
    ...LOG,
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

/** Undefined if git gave no answer. */
export async function readHistory(
  ask: AskGit,
  top: string,
  current: string | undefined,
  traces: Trace[],
): Promise<History | undefined> {
  const branches = [
    ...new Set(traces.flatMap((trace) => [trace.branch ?? [], trace.earlierBranch ?? []].flat())),
  ].filter(isPlainName);
  const staysOnBase = branches.every((branch) =>
    branch === current && /^(?:main|master)$/.test(branch)
  );
  const [refs, moves] = staysOnBase
    ? [{ tips: new Map<string, string>() }, []]
    : await Promise.all([readTips(ask, top, branches), readMoves(ask, top, current)]);
  if (!refs) return undefined;
  const history: History = { ...refs, moves, commits: new Map() };
  const { base, tips, commits } = history;
  const starts = [...branches.map((name) => currentName(history, name)), base, `origin/${base}`]
    .flatMap((name) => name && tipOf(history, name) || []);
  const since = isoTime(Math.max(0, Math.min(...traces.map(({ began }) => began)) - CLOCK_DRIFT));
  const range = [`--since=${since}`, "-n", "2000", "HEAD", ...new Set(starts), "--"];
  const format = "--format=%H%x1f%P%x1f%T%x1f%ct%x1f%D%x1f%s%x1f%b";
  const records = await ask(top, [
    ...LOG,
    "--date-order",
    "--decorate-refs=HEAD",
    format,
    ...range,
  ]);
  if (!records) return undefined;
  for (const record of records) {
    const [id = "", parents = "", tree = "", seconds, names = "", subject = "", body = ""] = record
      .split("\x1f");
    const at = Number(seconds) * 1000;
    commits.set(id, { id, parents: parents.split(" "), tree, at, subject, body, blobs: new Map() });
    if (/^HEAD\b/.test(names)) tips.set("HEAD", id);
  }
  const files = traces.flatMap(({ branch, files, uncommitted }) =>
    branch && branch !== (base ?? current) ? files : uncommitted
  ).filter((path) => !/\0|(?:^|\/)\.\.(?:\/|$)/.test(path));
  if (files.length > 0 && commits.size > 0) {
    await readBlobs(ask, top, range, [...new Set(files)].slice(0, 200), commits);
  }
  return history;
}

/** The ids that can be reached from a commit, as far back as the history goes. */
export function reachableFrom({ commits }: History, tip: string | undefined): Set<string> {
  const reached = new Set(tip ? [tip] : []);
  for (const id of reached) {
    for (const parent of commits.get(id)?.parents ?? []) reached.add(parent);
  }
  return reached;
}

/** Reads the state of a git work tree: changed files, stashes, and any operation in progress. */
import { linkedGitDir } from "../../projects/checkout.ts";
import { attempt } from "../../system/errors.ts";
import { exists, readText } from "../../system/files.ts";
import type { GitReport, ListSample, TreeState } from "./report.ts";
import { firstWholeWords } from "../../system/text.ts";

/**
 * Runs git in a work tree. Returns the NUL-separated fields of the output, or undefined if git
 * failed.
 */
export type GitRunner = (top: string, args: string[]) => Promise<string[] | undefined>;

export interface WorkTreeChange {
  /** The two status letters of `git status --porcelain`: for the index, and for the work tree. */
  code: string;
  path: string;
}

const MAX_LISTED_FILES = 15;
/** The files in the git folder that show an operation in progress, with the operation's name. */
const OPERATION_FILES = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  "MERGE_HEAD": "merge",
  "CHERRY_PICK_HEAD": "cherry-pick",
  "REVERT_HEAD": "revert",
  "BISECT_LOG": "bisect",
};
const STATUS_SUFFIXES: Record<string, string> = { A: " (new)", D: " (deleted)", R: " (renamed)" };

const gitDirOf = (top: string): string => linkedGitDir(top) ?? `${top}/.git`;

/**
 * Returns git flags that disable the filter programs named in the repository's own config, which
 * `git status` would otherwise run.
 */
export async function filterDisablingFlags(
  runGit: GitRunner,
  top: string,
  commonDir: string,
): Promise<string[]> {
  const configs = [`${commonDir}/config`, `${gitDirOf(top)}/config.worktree`];
  if (
    !configs.some((path) => /\[\s*(?:filter|include)/i.test(attempt(() => readText(path)) ?? ""))
  ) {
    return [];
  }
  const keysIn = async (scope: string[]): Promise<string[]> =>
    await runGit(top, ["config", ...scope, "--includes", "--list", "--name-only", "-z"]) ?? [];
  const keys = await Promise.all(configs.filter(exists).map((path) => keysIn(["--file", path])));
  return keys.flat().flatMap((key) => /^(filter\..+)\.\w+$/s.exec(key)?.[1] ?? [])
    .flatMap((filter) => [`${filter}.clean`, `${filter}.process`, `${filter}.required`])
    .map((key) => `--config-env=${key}=${EMPTY_VARIABLE}`);
}

/**
 * An environment variable that is set to "" for `--config-env`. `-c key=` cannot be used, because a
 * filter's name may contain `=`.
 */
export const EMPTY_VARIABLE = "CARRYOVER_EMPTY";

export async function readChanges(
  runGit: GitRunner,
  top: string,
  commonDir: string,
): Promise<WorkTreeChange[] | undefined> {
  const fields = await runGit(top, [
    ...await filterDisablingFlags(runGit, top, commonDir),
    // Skip the files inside submodules, because checking them would run git with the submodule's
    // config.
    ..."status --porcelain -z --untracked-files=normal --ignore-submodules=dirty".split(" "),
  ]);
  if (!fields) return undefined;
  const changes: WorkTreeChange[] = [];
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] ?? "";
    changes.push({ code: field.slice(0, 2), path: field.slice(3) });
    // The old name of a renamed or copied file follows.
    if (/^.?[RC]/.test(field.slice(0, 2))) index++;
  }
  return changes;
}

/**
 * Groups the changes by status. Within each group, the files in `priorityPaths` are listed first.
 */
export function treeState(
  top: string,
  changes: WorkTreeChange[],
  priorityPaths: Set<string>,
): TreeState {
  const isConflict = ({ code }: WorkTreeChange): boolean => /U|AA|DD/.test(code);
  const sample = (group: WorkTreeChange[], letterIndex?: number): ListSample => ({
    first: [
      ...group.filter(({ path }) => priorityPaths.has(path)),
      ...group.filter(({ path }) => !priorityPaths.has(path)),
    ]
      .slice(0, MAX_LISTED_FILES).map(({ code, path }) =>
        path + (STATUS_SUFFIXES[code[letterIndex ?? 2] ?? ""] ?? "")
      ),
    total: group.length,
  });
  const tracked = changes.filter((change) => change.code !== "??" && !isConflict(change));
  const gitDir = gitDirOf(top);
  return {
    underWay: Object.entries(OPERATION_FILES).find(([name]) => exists(`${gitDir}/${name}`))?.[1],
    conflicts: sample(changes.filter(isConflict)),
    staged: sample(tracked.filter(({ code }) => code[0] !== " "), 0),
    unstaged: sample(tracked.filter(({ code }) => code[1] !== " "), 1),
    untracked: sample(changes.filter(({ code }) => code === "??")),
  };
}

export async function readStashes(
  runGit: GitRunner,
  top: string,
  commonDir: string,
): Promise<GitReport["stashes"]> {
  if (!exists(`${commonDir}/logs/refs/stash`) && !exists(`${commonDir}/reftable`)) return undefined;
  const stashes = await runGit(
    top,
    "log --no-show-signature --walk-reflogs --ignore-missing -z --format=%ct%x20%gs refs/stash --"
      .split(" "),
  );
  const [, seconds, subject = ""] = /^(\d+) (.*)/s.exec(stashes?.[0] ?? "") ?? [];
  return stashes && seconds
    ? {
      total: stashes.length,
      latest: { subject: firstWholeWords(subject, 200), at: Number(seconds) * 1000 },
    }
    : undefined;
}

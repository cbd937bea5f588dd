/** Reads file renames from git, and works out the new globs of renamed files. */
import { basename } from "pathe";
import { derivedCache } from "../home/cache/derived.ts";
import { type Deadline, isPast } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { listFolder } from "../system/files.ts";
import { nulSeparated, tryGit } from "../system/git.ts";
import { LIMITS } from "../system/limits.ts";
import { matchesGlob } from "../text/glob_library.ts";
import {
  hasTooManyWildcards,
  literalPrefixOf,
  normaliseGlob,
  spellingOnDisk,
  toNfc,
} from "../text/globs.ts";
import type { Checkout } from "./checkout.ts";
import { gitOptionsFor } from "./git_options.ts";

const MAX_COMMITS = 5000;
const RENAME_FLAGS = ["-r", "-M", "--diff-filter=R", "--name-status", "-z"];

export type Rename = [from: string, to: string];

/** Each commit that has been read, abbreviated, with its renames. A commit never changes. */
type RenamesByCommit = [commit: string, ...renames: Rename[]][];

const abbreviate = (commit: string): string => commit.slice(0, 12);

/**
 * Parses git's output: a commit id, then a score and two paths for each rename. Staged renames have
 * no commit, and get the key "".
 */
function parseRenames(fields: string[]): Map<string, Rename[]> {
  let renames: Rename[] = [];
  const byCommit = new Map([["", renames]]);
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] ?? "";
    if (field.startsWith("R")) renames.push([fields[++index] ?? "", fields[++index] ?? ""]);
    else byCommit.set(abbreviate(field), renames = []);
  }
  return byCommit;
}

/** Reads the staged renames and those of the latest commits, newest first. Commits are cached. */
export async function readRenames(
  env: Environment,
  { checkout, cache: cachePath, deadline }: {
    checkout: Checkout;
    cache: string;
    deadline: Deadline;
  },
): Promise<Rename[]> {
  const options = await gitOptionsFor(env, checkout, deadline);
  if (options.problem) return [];
  const git = (args: string[], input?: string) => tryGit(env, args, { ...options, input });
  const [staged, log] = await Promise.all([
    git(["diff-index", "--cached", ...RENAME_FLAGS, "HEAD"]),
    git(["rev-list", "--no-merges", `--max-count=${MAX_COMMITS}`, "HEAD"]),
  ]);
  const cache = derivedCache<RenamesByCommit>(cachePath);
  const cachedRenames = new Map(cache.previous()?.map(([commit, ...renames]) => [commit, renames]));
  const cachedCountBefore = cachedRenames.size;
  const history = log?.ok ? log.text.split("\n").filter(Boolean) : undefined;
  const unread = (history ?? []).filter((commit) => !cachedRenames.has(abbreviate(commit)));
  for (
    let batchSize = 16;
    unread.length > 0 && !isPast(deadline);
    batchSize = Math.min(2 * batchSize, 256)
  ) {
    const batch = unread.splice(0, batchSize);
    const input = `${batch.join("\n")}\n`;
    const diff = ["diff-tree", "--stdin", ...RENAME_FLAGS];
    let result = await git(diff, input);
    // A partial clone lacks the old contents, and so shows only renames that changed nothing.
    if (result && !result.ok) result = await git([...diff, "-M100%"], input);
    if (!result?.ok) break;
    const batchRenames = parseRenames(nulSeparated(result));
    for (const commit of batch.map(abbreviate)) {
      cachedRenames.set(commit, batchRenames.get(commit) ?? []);
    }
  }
  if (cachedRenames.size > cachedCountBefore) {
    cache.write([...cachedRenames].map(([commit, renames]) => [commit, ...renames]));
  }
  // The cache also holds the commits of other branches, whose renames have not happened on this
  // one.
  const commits = history?.map(abbreviate) ?? [...cachedRenames.keys()];
  return [
    ...staged?.ok ? parseRenames(nulSeparated(staged)).get("") ?? [] : [],
    ...commits.flatMap((commit) => cachedRenames.get(commit) ?? []),
  ];
}

function addTo(lists: Map<string, string[]>, key: string, value: string): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

/**
 * Makes a function that takes a glob that no longer matches, and returns the new globs of its
 * files, or `[]` if they are gone. If all of `src/old/` moved to `src/new/`, `src/old/*.ts` gives
 * `src/new/*.ts`. Files that moved separately are listed one by one.
 */
export function renameFollower(top: string, renames: Rename[]): (glob: string) => string[] {
  const targets = new Map<string, string[]>();
  for (const [from, to] of renames) addTo(targets, toNfc(from), toNfc(to));
  const oldPathsByFolder = new Map<string, string[]>();
  const oldPathsByName = new Map<string, string[]>();
  for (const from of targets.keys()) {
    addTo(oldPathsByName, basename(from), from);
    addTo(oldPathsByFolder, "", from);
    for (const { index } of from.matchAll(/\//g)) {
      addTo(oldPathsByFolder, from.slice(0, index + 1), from);
    }
  }

  /** Follows a chain of renames to the first path that exists. */
  const currentPath = (from: string): string | undefined => {
    const candidates = new Set(targets.get(from));
    for (const path of candidates) {
      if (spellingOnDisk(top, path) !== undefined) return path;
      for (const next of targets.get(path) ?? []) candidates.add(next);
    }
    return undefined;
  };

  /**
   * Returns the folder that all these files moved to, if they make up at least half of its entries.
   */
  const destinationFolder = (folder: string, moves: Rename[]): string | undefined => {
    const relativePaths = moves.map(([from]) => from.slice(folder.length));
    const newFolder = moves[0]?.[1].slice(0, -(relativePaths[0]?.length ?? 0)) ?? "";
    if (
      !newFolder.endsWith("/") ||
      moves.some(([, to], index) => to !== newFolder + relativePaths[index])
    ) return undefined;
    const movedEntries = new Set(relativePaths.map((rest) => rest.split("/", 1)[0]));
    const entries =
      attempt(() => listFolder(`${top}/${spellingOnDisk(top, newFolder) ?? newFolder}`)) ?? [];
    return 2 * movedEntries.size >= entries.length ? newFolder : undefined;
  };

  return (storedGlob) => {
    const glob = toNfc(normaliseGlob(storedGlob));
    const hasWildcard = literalPrefixOf(glob) !== glob;
    const folder = hasWildcard ? literalPrefixOf(glob) : `${glob}/`;
    const oldPathsInFolder = oldPathsByFolder.get(folder) ?? [];
    const pattern = glob.includes("/") ? glob : `**/${glob}`;
    const sources = hasWildcard
      ? hasTooManyWildcards(glob)
        ? []
        : oldPathsInFolder.filter((path) => matchesGlob(path, pattern))
      : [...oldPathsInFolder, ...glob.includes("/") ? [glob] : oldPathsByName.get(glob) ?? []];
    const moves = sources.flatMap((from): Rename[] => {
      const to = currentPath(from);
      return to ? [[from, to]] : [];
    });
    const newFolder = folder && moves.every(([from]) => from.startsWith(folder)) &&
      destinationFolder(folder, moves);
    if (newFolder) return [normaliseGlob(newFolder + glob.slice(folder.length))];
    return [...new Set(moves.map(([, to]) => to))].slice(0, LIMITS.listItems);
  };
}

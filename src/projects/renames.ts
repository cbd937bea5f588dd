/** The renames that git knows of, and where they lead a glob. */
import { basename } from "pathe";
import { derivedCache } from "../home/cache/derived.ts";
import { type Deadline, isPast } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { listFolder } from "../system/files.ts";
import { nulSeparated, tryGit } from "../system/git.ts";
import { LIMITS } from "../system/limits.ts";
import { isMatch } from "../text/glob_library.ts";
import { composed, fixedPart, isTooWild, spellingOnDisk, tidy } from "../text/globs.ts";

const MOST_COMMITS = 5000;
const RENAMES = ["-r", "-M", "--diff-filter=R", "--name-status", "-z"];

export type Rename = [from: string, to: string];

/** Each commit that has been read, abbreviated, with its renames. A commit never changes. */
type RenamesByCommit = [commit: string, ...renames: Rename[]][];

const abbreviate = (commit: string): string => commit.slice(0, 12);

/** git prints a commit's id, and then each rename as its score and two paths. Staged ones have no id. */
function renamesIn(fields: string[]): Map<string, Rename[]> {
  let renames: Rename[] = [];
  const byCommit = new Map([["", renames]]);
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at] ?? "";
    if (field.startsWith("R")) renames.push([fields[++at] ?? "", fields[++at] ?? ""]);
    else byCommit.set(abbreviate(field), renames = []);
  }
  return byCommit;
}

/** The staged renames, and those of the latest commits. Each commit is read once, newest first. */
export async function readRenames(
  env: Environment,
  { top, cache: cachePath, deadline }: { top: string; cache: string; deadline: Deadline },
): Promise<Rename[]> {
  const git = (args: string[], input?: string) => tryGit(env, args, { cwd: top, input, deadline });
  const [staged, log] = await Promise.all([
    git(["diff-index", "--cached", ...RENAMES, "HEAD"]),
    git(["rev-list", "--no-merges", `--max-count=${MOST_COMMITS}`, "HEAD"]),
  ]);
  const cache = derivedCache<RenamesByCommit>(cachePath);
  const known = new Map(cache.previous()?.map(([commit, ...renames]) => [commit, renames]));
  const knownBefore = known.size;
  const history = log?.ok ? log.text.split("\n").filter(Boolean) : undefined;
  const unread = (history ?? []).filter((commit) => !known.has(abbreviate(commit)));
  for (let size = 16; unread.length > 0 && !isPast(deadline); size = Math.min(2 * size, 256)) {
    const batch = unread.splice(0, size);
    const input = `${batch.join("\n")}\n`;
    const diff = ["diff-tree", "--stdin", ...RENAMES];
    let result = await git(diff, input);
    // A partial clone lacks the old contents, and so shows only renames that changed nothing.
    if (result && !result.ok) result = await git([...diff, "-M100%"], input);
    if (!result?.ok) break;
    const found = renamesIn(nulSeparated(result));
    for (const commit of batch.map(abbreviate)) known.set(commit, found.get(commit) ?? []);
  }
  if (known.size > knownBefore) {
    cache.write([...known].map(([commit, renames]) => [commit, ...renames]));
  }
  // The cache also holds the commits of other branches, whose renames have not happened on this one.
  const commits = history?.map(abbreviate) ?? [...known.keys()];
  return [
    ...staged?.ok ? renamesIn(nulSeparated(staged)).get("") ?? [] : [],
    ...commits.flatMap((commit) => known.get(commit) ?? []),
  ];
}

function addTo(lists: Map<string, string[]>, key: string, value: string): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

/** Gives, for a glob that matches nothing, the globs of its files now. Empty if they are gone. */
export function renameFollower(top: string, renames: Rename[]): (glob: string) => string[] {
  const targets = new Map<string, string[]>();
  for (const [from, to] of renames) addTo(targets, composed(from), composed(to));
  const below = new Map<string, string[]>();
  const named = new Map<string, string[]>();
  for (const from of targets.keys()) {
    addTo(named, basename(from), from);
    addTo(below, "", from);
    for (const { index } of from.matchAll(/\//g)) addTo(below, from.slice(0, index + 1), from);
  }

  const pathNow = (from: string): string | undefined => {
    const trail = new Set(targets.get(from));
    for (const path of trail) {
      if (spellingOnDisk(top, path) !== undefined) return path;
      for (const next of targets.get(path) ?? []) trail.add(next);
    }
    return undefined;
  };

  /** The folder that all these files went to together, if they make up at least half of it. */
  const folderNow = (folder: string, moves: Rename[]): string | undefined => {
    const rests = moves.map(([from]) => from.slice(folder.length));
    const now = moves[0]?.[1].slice(0, -(rests[0]?.length ?? 0)) ?? "";
    if (!now.endsWith("/") || moves.some(([, to], at) => to !== now + rests[at])) return undefined;
    const arrived = new Set(rests.map((rest) => rest.split("/", 1)[0]));
    const entries = attempt(() => listFolder(`${top}/${spellingOnDisk(top, now) ?? now}`)) ?? [];
    return 2 * arrived.size >= entries.length ? now : undefined;
  };

  return (written) => {
    const glob = composed(tidy(written));
    const isWild = fixedPart(glob) !== glob;
    const folder = isWild ? fixedPart(glob) : `${glob}/`;
    const inside = below.get(folder) ?? [];
    const pattern = glob.includes("/") ? glob : `**/${glob}`;
    const sources = isWild
      ? isTooWild(glob) ? [] : inside.filter((path) => isMatch(path, pattern))
      : [...inside, ...glob.includes("/") ? [glob] : named.get(glob) ?? []];
    const moves = sources.flatMap((from): Rename[] => {
      const to = pathNow(from);
      return to ? [[from, to]] : [];
    });
    const now = folder && moves.every(([from]) => from.startsWith(folder)) &&
      folderNow(folder, moves);
    if (now) return [tidy(now + glob.slice(folder.length))];
    return [...new Set(moves.map(([, to]) => to))].slice(0, LIMITS.listItems);
  };
}

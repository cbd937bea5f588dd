/** The renames that git knows of, and where they lead a glob. */
import { basename } from "pathe";
import { type Deadline, isPast } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { listFolder, readState, writeState } from "../system/files.ts";
import { nulSeparated, tryGit } from "../system/git.ts";
import { LIMITS } from "../system/limits.ts";
import { isMatch } from "../text/glob_library.ts";
import { composed, fixedPart, isTooWild, spellingOnDisk, tidy } from "../text/globs.ts";

const MOST_COMMITS = 5000;
const RENAMES = ["-r", "-M", "--diff-filter=R", "--name-status", "-z"];

export type Rename = [from: string, to: string];

interface Known {
  /** The commits that have been read, abbreviated. */
  commits: string[];
  renames: Rename[];
}

/** git prints each as its score and two paths. */
function renamesIn(fields: string[]): Rename[] {
  return fields.flatMap((_, at): Rename[] =>
    at % 3 === 2 ? [[fields[at - 1] ?? "", fields[at] ?? ""]] : []
  );
}

/** The staged renames, and those of the latest commits. Each commit is read once, newest first. */
export async function readRenames(
  env: Environment,
  { top, cache, deadline }: { top: string; cache: string; deadline: Deadline },
): Promise<Rename[]> {
  const git = (args: string[], input?: string) => tryGit(env, args, { cwd: top, input, deadline });
  const [staged, log] = await Promise.all([
    git(["diff-index", "--cached", ...RENAMES, "HEAD"]),
    git(["rev-list", "--no-merges", `--max-count=${MOST_COMMITS}`, "HEAD"]),
  ]);
  const { commits = [], renames = [] } = readState<Known>(cache) ?? {};
  const short = (commit: string): string => commit.slice(0, 12);
  const seen = new Set(commits);
  const unread = (log?.ok ? log.text.split("\n") : []).filter((commit) => !seen.has(short(commit)));
  for (let size = 16; unread.length > 0 && !isPast(deadline); size = Math.min(2 * size, 256)) {
    const batch = unread.splice(0, size);
    const input = `${batch.join("\n")}\n`;
    const diff = ["diff-tree", "--stdin", "--no-commit-id", ...RENAMES];
    let result = await git(diff, input);
    // A partial clone lacks the old contents, and so shows only renames that changed nothing.
    if (result && !result.ok) result = await git([...diff, "-M100%"], input);
    if (!result?.ok) break;
    for (const rename of renamesIn(nulSeparated(result))) renames.push(rename);
    commits.push(...batch.map(short));
  }
  if (commits.length > seen.size) attempt(() => writeState(cache, { commits, renames }));
  return [...staged?.ok ? renamesIn(nulSeparated(staged)) : [], ...renames];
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

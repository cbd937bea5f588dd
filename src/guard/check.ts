/**
 * Finds agent memory (plans, memory files, pasted briefs) among the files that are about to be
 * committed.
 */
import { basename, dirname, relative } from "pathe";
import type { Context } from "../home/context.ts";
import { findCheckout } from "../projects/checkout.ts";
import { jjGitOptions } from "../projects/jj_git_folder.ts";
import { absolutePath } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";
import { realPath } from "../system/files.ts";
import {
  git,
  gitFailure,
  type GitOptions,
  noWorkTreeError,
  nulSeparated,
  REPOSITORY_VARIABLES,
  tryGit,
} from "../system/git.ts";
import { matchesGlob } from "../text/glob_library.ts";
import { BRIEF_TAG, containsBrief } from "../text/sanitise.ts";

export interface GuardFinding {
  path: string;
  reason: string;
}

/** Files that belong in a repository and are never reported, such as README.md and AGENTS.md. */
const PRODUCT_FILES =
  /(?:^|\/)(?:(?:readme|features|agents|gemini|claude)\.md|product\.prd)$|^plan\.md$|(?:^|\/)\.agents\/specs\//i;
/** Carryover's own files, such as `carryover.json` or `carryover/SKILL.md`. */
const CARRYOVER_FILES = /(?:^|\/)carryover(?:[.-][^/]*)?(?:\/SKILL\.md)?$/;
const PLANS = /(?:^|\/)\.agents\/plans\//i;
/**
 * Matches only at the top level. Deeper down, a lower-case `memory.md` or a `memory/` folder is
 * part of the user's product.
 */
const MEMORY_FILES = /^memory(?:\.md|\/[^/]+\.md)$/i;
/** An upper-case `MEMORY.md` in a subfolder, except under `doc/`, `docs/` or `src/`. */
const NESTED_MEMORY = /^(?!(?:.*\/)?(?:docs?|src)\/).+\/MEMORY\.md$/;
/** Above this many files, searching git's whole index is faster than passing each path. */
const MAX_PATH_ARGUMENTS = 200;

/**
 * Returns a test for gitignore-style globs: a glob with no leading or inner slash matches at any
 * depth.
 */
function globTest(globs: string[]): (path: string) => boolean {
  const patterns = globs.flatMap((glob) => {
    const plain = glob.replace(/^\.?\/|\/$/g, "");
    const anchored = /\/./.test(glob) ? plain : `**/${plain}`;
    return [anchored, `${anchored}/**`];
  });
  return (path) => patterns.some((pattern) => matchesGlob(path, pattern, true));
}

/**
 * Lists the files that differ between git's index and a commit (HEAD by default), except deleted
 * files.
 */
async function changedSince(
  { env }: Context,
  options: GitOptions,
  ...base: string[]
): Promise<string[]> {
  const diff = ["diff", "--cached", "--name-only", "-z", "--no-renames", "--diff-filter=d"];
  return nulSeparated(await git(env, [...diff, ...base, "--"], options));
}

/**
 * Returns the named files, or else the staged files. During a merge, keeps only the files that
 * differ from both parents.
 */
async function filesToCommit(
  context: Context,
  options: GitOptions,
  named: string[],
): Promise<string[]> {
  const mergeHead = await tryGit(
    context.env,
    ["rev-parse", "--quiet", "--verify", "MERGE_HEAD"],
    options,
  );
  let files = named.length > 0 ? named : await changedSince(context, options);
  for (const parent of mergeHead?.ok ? ["HEAD", mergeHead.text] : []) {
    const changed = new Set(await changedSince(context, options, parent));
    files = files.filter((path) => changed.has(path));
  }
  return files;
}

/** Returns the paths whose staged content includes a brief. */
async function findPastedBriefs(
  { env }: Context,
  options: GitOptions,
  paths: string[],
): Promise<string[]> {
  if (paths.length === 0) return [];
  const named = paths.length > MAX_PATH_ARGUMENTS ? [] : paths;
  const args = [
    "--literal-pathspecs",
    "grep",
    "--cached",
    "--no-color",
    "-I",
    "-l",
    "-z",
    "-F",
    `<${BRIEF_TAG}>`,
    "--",
    ...named,
  ];
  const result = await tryGit(env, args, options);
  // Exit code 1 means no match. Git also exits with 1 if it could not read a file, so check stderr
  // too.
  if (!result || result.code > 1 || /^(?:error|fatal):/m.test(result.error)) {
    throw gitFailure(options.cwd, result);
  }
  const wanted = new Set(paths);
  const pathsWithBrief: string[] = [];
  for (const path of nulSeparated(result).filter((path) => wanted.has(path))) {
    if (containsBrief((await git(env, ["cat-file", "blob", `:0:${path}`], options)).text)) {
      pathsWithBrief.push(path);
    }
  }
  return pathsWithBrief;
}

/** Returns the options with which git's index holds the files that are about to be committed. */
async function optionsForCommit({ env, deadline }: Context, folder: string): Promise<GitOptions> {
  const checkout = findCheckout(env, folder);
  if (checkout.jjRepo) {
    const options = await jjGitOptions(env, checkout, deadline, "snapshot");
    if (!options.problem) return options;
    throw new Failure("FAILED", `Cannot check "${checkout.top}": ${options.problem}`);
  }
  // `git commit -a` and `git commit PATH` pass a temporary index through these environment
  // variables.
  const variables = Object.fromEntries(
    Object.entries(env.variables).filter(([name]) => REPOSITORY_VARIABLES.test(name))
      .map((
        [name, value = ""],
      ) => [name, /_(?:DIR|FILE|TREE)$/.test(name) ? absolutePath(env, value) : value]),
  );
  const top = await tryGit(env, ["rev-parse", "--show-toplevel"], { cwd: folder, variables });
  if (!top?.ok) throw noWorkTreeError(folder, top);
  return { cwd: top.text, variables };
}

/**
 * Returns the files that must not be committed. Checks all tracked files if `checksAllTracked` is
 * set, or else the named files, or else the staged files.
 */
export async function checkFiles(
  context: Context,
  folder: string,
  checksAllTracked: boolean,
  named: string[] = [],
): Promise<GuardFinding[]> {
  const { env, config } = context;
  const options = await optionsForCommit(context, folder);
  const fromTop = named.map((path) => absolutePath(env, path))
    .map((path) => relative(realPath(options.cwd), `${realPath(dirname(path))}/${basename(path)}`));
  const files = checksAllTracked
    ? nulSeparated(await git(env, ["ls-files", "-z"], options))
    : await filesToCommit(context, options, fromTop);
  const [isAllowed, isBlocked] = [globTest(config["guard.allow"]), globTest(config["guard.block"])];
  const findings: GuardFinding[] = [];
  const remainingPaths: string[] = [];
  for (const path of files) {
    const isPlan = PLANS.test(path) && !/\/readme\.md$/i.test(path);
    if (isAllowed(path) || (!isPlan && PRODUCT_FILES.test(path))) continue;
    if (isPlan) findings.push({ path, reason: "an agent's plan" });
    else if (MEMORY_FILES.test(path) || NESTED_MEMORY.test(path)) {
      findings.push({ path, reason: "a memory file" });
    } else if (isBlocked(path) && !CARRYOVER_FILES.test(path)) {
      findings.push({ path, reason: "matches guard.block" });
    } else remainingPaths.push(path);
  }
  const pasted = await findPastedBriefs(context, options, remainingPaths).catch((error) => {
    // Throwing would let the commit through, although other files have already been found.
    if (findings.length > 0) return [];
    throw error;
  });
  return [...findings, ...pasted.map((path) => ({ path, reason: "holds a pasted brief" }))];
}

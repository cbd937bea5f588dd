/**
 * Tells what a checkout shows about the files that lessons name. A file that is absent is not
 * always gone: a fresh clone has no `vendor/`, and a checkout with only manifests has no code.
 */
import { basename, dirname, extname } from "pathe";
import type { Context } from "../home/context.ts";
import type { Checkout } from "../projects/checkout.ts";
import { deadlineIn } from "../system/deadline.ts";
import { attempt } from "../system/errors.ts";
import { exists, listFolder } from "../system/files.ts";
import { tryGit } from "../system/git.ts";

const GIT_TIMEOUT_MS = { hook: 150, command: 3000 };
/** A tree with more folders than this is taken to hold code. */
const MAX_FOLDERS_SEARCHED = 50;
const MAX_REMOVING_COMMITS = 100;
/** Matches a path up to the folder that an install creates. */
const INSTALL_FOLDER =
  /^(?:.*?\/)??(?:node_modules|vendor|\.?venv[\w.-]*|\.?env(?=\/)|\.tox)(?=\/|$)/;
const CODE_FILE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|go|rs|php|exs?|erl|java|kt|scala|clj|[cf]s|swift|dart|zig|lua|hs|ml|pl|r|jl|c|cc|cpp|h|m)$/i;
const MANIFEST_IN_CODE =
  /^(?:(?:setup|noxfile|conftest)\.py|mix\.exs|Package\.swift|build\.zig|project\.clj)$|\.conf(?:ig)?\.\w+$/;

const entriesOf = (folder: string): Deno.DirEntry[] => attempt(() => listFolder(folder)) ?? [];

/** Whether a work tree has anything but documents, and so can show what the project declares. */
export const hasProjectFiles = (top: string): boolean =>
  entriesOf(top).some(({ name }) => !/^(?:\.|licen[cs]e)|\.(?:md|txt)$|^readme/i.test(name));

/** Whether a work tree has source code, apart from manifests and installed packages. */
function hasCode(top: string): boolean {
  const folders = [top];
  for (const folder of folders) {
    for (const { name, isDirectory } of entriesOf(folder)) {
      if (name.startsWith(".") || INSTALL_FOLDER.test(name)) continue;
      if (isDirectory) folders.push(`${folder}/${name}`);
      else if (CODE_FILE.test(name) && !MANIFEST_IN_CODE.test(name)) return true;
    }
    if (folders.length > MAX_FOLDERS_SEARCHED) return true;
  }
  return false;
}

/** Whether a file's folder has other files of its type, as `scripts/` has other shell scripts. */
const hasSiblings = (top: string, path: string): boolean =>
  basename(path) !== path && extname(path) !== "" &&
  entriesOf(`${top}/${dirname(path)}`).some(({ name }) => extname(name) === extname(path));

/** Returns those of the paths that a git command lists, or undefined if git cannot tell. */
async function listedByGit(
  { env, deadline, isHook }: Context,
  checkout: Checkout,
  args: string[],
  paths: string[],
): Promise<string[] | undefined> {
  if (paths.length === 0) return [];
  if (!checkout.commonDir || checkout.jjRepo) return undefined;
  const result = await tryGit(
    env,
    ["--literal-pathspecs", ...args, "-z", "--", ...new Set(paths)],
    {
      cwd: checkout.top,
      deadline: deadlineIn(GIT_TIMEOUT_MS[isHook ? "hook" : "command"], deadline),
    },
  );
  if (!result?.ok) return undefined;
  const files = `\0${result.text}`;
  return paths.filter((path) => files.includes(`\0${path}\0`) || files.includes(`\0${path}/`));
}

/** Returns those of the paths that git tracks, or undefined if git cannot tell. */
export const trackedAmong = (
  context: Context,
  checkout: Checkout,
  paths: string[],
): Promise<string[] | undefined> =>
  listedByGit(context, checkout, ["ls-files", "--recurse-submodules"], paths);

export const isInstalledPath = (path: string): boolean => INSTALL_FOLDER.test(path);

/**
 * Returns those of the paths that the checkout shows to be gone. An absent file is gone if the
 * checkout holds the project's code or the file's siblings, or if git once had the file. An
 * installed file, such as `vendor/bin/phpunit`, is gone only if the install has run without it.
 */
export async function goneAmong(
  context: Context,
  checkout: Checkout,
  paths: string[],
): Promise<Set<string>> {
  const { top } = checkout;
  const absent = [...new Set(paths)].filter((path) =>
    !exists(`${top}/${path}`) && exists(`${top}/${INSTALL_FOLDER.exec(path)?.[0] ?? "."}`)
  );
  if (absent.length === 0 || hasCode(top)) return new Set(absent);
  const removals = ["--diff-filter=D", "--no-renames", `--max-count=${MAX_REMOVING_COMMITS}`];
  const names = ["--format=", "--name-only", "--no-show-signature"];
  const [tracked = [], removed = []] = await Promise.all([
    trackedAmong(context, checkout, absent),
    listedByGit(context, checkout, ["log", "HEAD", ...removals, ...names], absent),
  ]);
  return new Set([...tracked, ...removed, ...absent.filter((path) => hasSiblings(top, path))]);
}

/** Tells the reader of `distill` which files and identifiers in the user's words are gone by now. */
import { type Context, withTimeLimit } from "../home/context.ts";
import { gitOptionsFor } from "../projects/git_options.ts";
import type { Project } from "../projects/projects.ts";
import { exists } from "../system/files.ts";
import { type GitOptions, tryGit } from "../system/git.ts";
import type { Environment } from "../system/environment.ts";
import { oneLine } from "../text/sanitise.ts";

export interface Names {
  files: string[];
  identifiers: string[];
}

/** Matches a relative path with a folder and an extension, or the name of a source or text file. */
const FILE_NAME =
  /(?<![^\s`"'(@])(?:(?:\.?[\w-]+\/)+[\w.-]*\w\.[a-z]{1,5}|[\w-][\w.-]*\.(?:md|tsx?|py|go|rs|rb|java|sh|jsonc?|ya?ml|toml|sql))(?![\w/]|\.\w)/g;
/** Matches a whole word such as `test:env`, `retry_count` or `runOnComplete`. */
const IDENTIFIER =
  /(?<![^\s`])(?=[\w:]{6,60}(?![\w:/-]|\.\w))[a-z]{2,}(?:[:_][a-z]|[A-Z])[\w:]*\w/g;
const MAX_NAMES = 100;
const GIT_TIMEOUT_MS = 3000;

export function namesIn(texts: string[]): Names {
  const all = (pattern: RegExp): string[] =>
    [...new Set(texts.flatMap((text) => text.match(pattern) ?? []))].slice(0, MAX_NAMES);
  return { files: all(FILE_NAME), identifiers: all(IDENTIFIER) };
}

/** How many bytes of a budget are set aside for the line about missing names. */
export const missingNamesBytes = (budget: number): number => Math.floor(budget / 30);

async function missingFiles(
  env: Environment,
  options: GitOptions,
  top: string,
  files: string[],
): Promise<string[]> {
  if (files.length === 0) return [];
  const list = (...flags: string[]) =>
    tryGit(env, ["ls-files", "-z", "--others", "--exclude-standard", ...flags], options);
  const listings = [await list("--cached"), await list("--ignored", "--directory")];
  if (!listings.every((listing) => listing?.ok)) return [];
  const paths = `\0${listings.map((listing) => listing?.text).join("")}`.toLowerCase()
    .replaceAll("\0", "\0/");
  const absent = files.filter((file) =>
    !paths.includes(`/${file.toLowerCase()}\0`) && !exists(`${top}/${file}`)
  );
  if (absent.length === 0) return [];
  // A file that git ignores is not expected in a checkout. A bare name may stand for a path in a rule.
  const ignored = await tryGit(env, ["check-ignore", "--", ...absent], options);
  const rules = await tryGit(
    env,
    ["grep", "--untracked", "-h", "-e", ".", "--", "*.gitignore"],
    options,
  );
  const lines = `${ignored?.text}\n${rules?.text}`.split(/\r?\n/);
  return absent.filter((file) => !lines.some((line) => `/${line}`.endsWith(`/${file}`)));
}

async function missingIdentifiers(
  env: Environment,
  options: GitOptions,
  identifiers: string[],
): Promise<string[]> {
  const args = ["grep", "-IFoh", "--untracked", ...identifiers.flatMap((name) => ["-e", name])];
  const search = identifiers.length > 0 ? await tryGit(env, args, options) : undefined;
  // Git exits with 1 when nothing matches.
  if (!search || !(search.ok || search.code === 1)) return [];
  return identifiers.filter((name) => !search.text.includes(name));
}

/**
 * Adds a line about the missing names to the text of `distill`. This runs on the client, which has
 * the work tree. Where git gives no answer in time, nothing is claimed.
 */
export async function withMissingNames(
  context: Context,
  { checkout }: Project,
  { text, names, budget }: { text: string; names?: Names; budget: number },
): Promise<string> {
  if (!names || !checkout?.commonDir) return text;
  const { env, deadline } = withTimeLimit(context, GIT_TIMEOUT_MS);
  const options = await gitOptionsFor(env, checkout, deadline);
  if (options.problem) return text;
  const missing = [
    ...await missingFiles(env, options, checkout.top, names.files),
    ...await missingIdentifiers(env, options, names.identifiers),
  ];
  if (missing.length === 0) return text;
  const line = oneLine(
    `Not in the repository now: ${missing.join(", ")}`,
    missingNamesBytes(budget) - 1,
  );
  const end = text.lastIndexOf("</carryover-memory>");
  return `${text.slice(0, end)}${line}\n${text.slice(end)}`;
}

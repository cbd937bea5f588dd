/**
 * Runs git with a sanitised environment and a deadline, and turns its failures into error messages.
 */
import { type Deadline, isPast, NO_DEADLINE, raceDeadline } from "./deadline.ts";
import type { Environment } from "./environment.ts";
import { attempt, Failure } from "./errors.ts";
import { shellWord } from "./quoting.ts";
import { decode, encode } from "./text.ts";

export interface GitOptions {
  cwd: string;
  input?: string | Uint8Array;
  deadline?: Deadline;
  /**
   * Extra environment variables. They are added after the inherited `REPOSITORY_VARIABLES` are
   * removed.
   */
  variables?: Record<string, string>;
}

export interface GitResult {
  ok: boolean;
  code: number;
  bytes: Uint8Array;
  /**
   * Stdout as text, without the final newline. `bytes` is the raw stdout, and `error` is stderr.
   */
  text: string;
  error: string;
}

/** Keeps a command that writes an index from running the repository's `post-index-change` hook. */
export const NO_GIT_HOOKS = ["-c", "core.hooksPath=/dev/null"];

/** Deno refuses to start a program while these are set. */
const LOADER_VARIABLES = /^(?:LD_|DYLD_)/;
const SECRET_VARIABLES = /^CARRYOVER_(?:TOKEN|PASSPHRASE)$/;
/**
 * Git sets these variables for its hooks. If inherited, they would point git at the wrong
 * repository.
 */
export const REPOSITORY_VARIABLES =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_\w+|NAMESPACE|PREFIX)$/;

function childVariables(env: Environment, extra: GitOptions["variables"]): Record<string, string> {
  const inherited = Object.entries(env.variables).filter((entry): entry is [string, string] =>
    entry[1] !== undefined && !SECRET_VARIABLES.test(entry[0]) &&
    !LOADER_VARIABLES.test(entry[0]) && !REPOSITORY_VARIABLES.test(entry[0])
  );
  return {
    ...Object.fromEntries(inherited),
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    // With no transport allowed, a repository's config cannot make a query fetch or run anything.
    GIT_ALLOW_PROTOCOL: "none",
    LC_ALL: "C",
    ...extra,
  };
}

/** Runs git. Returns undefined if git is not installed or did not finish by the deadline. */
export async function tryGit(
  env: Environment,
  args: string[],
  { cwd, input, deadline = NO_DEADLINE, variables }: GitOptions,
): Promise<GitResult | undefined> {
  // After the deadline, even starting git would take too long for a hook.
  if (isPast(deadline)) return undefined;
  const child = attempt(() =>
    new Deno.Command("git", {
      args: ["--no-pager", "-c", "core.fsmonitor=", ...args],
      cwd,
      clearEnv: true,
      env: childVariables(env, variables),
      stdin: input === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn()
  );
  if (!child) return undefined;
  if (input !== undefined) {
    const writer = child.stdin.getWriter();
    // A write error is ignored: if git stops reading, its exit status gives the reason.
    writer.write(typeof input === "string" ? encode(input) : input).then(() => writer.close())
      .catch(() => {});
  }
  const output = await raceDeadline(child.output(), deadline);
  if (!output) {
    attempt(() => child.kill("SIGKILL"));
    return undefined;
  }
  return {
    ok: output.success,
    code: output.code,
    bytes: output.stdout,
    get text(): string {
      return decode(output.stdout).replace(/\r?\n$/, "");
    },
    error: decode(output.stderr).trim(),
  };
}

/** Makes the error for a git command in `folder` that failed or could not run. */
export function gitFailure(folder: string, result: GitResult | undefined): Failure {
  const reason = result
    ? `git failed in "${folder}": ${result.error || `exit status ${result.code}`}`
    : "Cannot run git: it is not on PATH, or it timed out";
  return new Failure("FAILED", reason);
}

/** Runs git, and throws unless it succeeds. */
export async function git(
  env: Environment,
  args: string[],
  options: GitOptions,
): Promise<GitResult> {
  const result = await tryGit(env, args, options);
  if (!result?.ok) throw gitFailure(options.cwd, result);
  return result;
}

/** Whether git declined to work in a repository that belongs to another user. */
export function isOwnershipRefusal(result: GitResult | undefined): boolean {
  return !!result && !result.ok && result.error.includes("safe.directory");
}

export const trustCommand = (folder: string): string =>
  `git config --global --add safe.directory ${shellWord(folder)}`;

/**
 * Whether git failed for a reason other than that the folder is not a work tree or belongs to
 * another user.
 */
export function isUnexpectedGitFailure(result: GitResult | undefined): boolean {
  return !!result && !result.ok && !isOwnershipRefusal(result) &&
    !/not a git repository|work tree/i.test(result.error);
}

/** Makes the error that explains, from git's `result`, why no work tree was found in `folder`. */
export function noWorkTreeError(folder: string, result: GitResult | undefined): Failure {
  if (isUnexpectedGitFailure(result)) return gitFailure(folder, result);
  const top = /repository (?:at |\()'(.+)'/.exec(result?.error ?? "")?.[1] ?? folder;
  const reason = !result
    ? "Cannot run git: it is not on PATH"
    : isOwnershipRefusal(result)
    ? `git refuses "${top}", which another user owns. If you trust it, run: ${trustCommand(top)}`
    : `"${folder}" is not in a git work tree`;
  return new Failure("FAILED", reason);
}

/** Splits the output of a git command that was run with `-z`. */
export function nulSeparated({ text }: GitResult): string[] {
  return text.split("\0").filter((field) => field !== "");
}

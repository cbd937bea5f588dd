import { type Deadline, NO_DEADLINE, raceDeadline } from "./deadline.ts";
import type { Environment } from "./environment.ts";
import { attempt, Failure } from "./errors.ts";
import { decode, encode } from "./text.ts";

export interface GitOptions {
  cwd: string;
  input?: string;
  deadline?: Deadline;
  /** Added to the environment, after the caller's own repository variables are taken out. */
  variables?: Record<string, string>;
}

export interface GitResult {
  ok: boolean;
  bytes: Uint8Array;
  text: string;
  error: string;
}

/** Deno refuses to start a program while these are set. */
const LOADER_VARIABLES = /^(?:LD_|DYLD_)/;
/** Git exports these to its hooks; they would point our calls at the wrong repository. */
export const REPOSITORY_VARIABLES =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_\w+|NAMESPACE|PREFIX)$/;

function childVariables(env: Environment, extra: GitOptions["variables"]): Record<string, string> {
  const kept = Object.entries(env.variables).filter((entry): entry is [string, string] =>
    entry[1] !== undefined && entry[0] !== "CARRYOVER_TOKEN" &&
    !LOADER_VARIABLES.test(entry[0]) && !REPOSITORY_VARIABLES.test(entry[0])
  );
  return {
    ...Object.fromEntries(kept),
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    // With no transport allowed, a repository's config cannot make a look-up fetch or run anything.
    GIT_ALLOW_PROTOCOL: "none",
    LC_ALL: "C",
    ...extra,
  };
}

/** Runs git. Undefined means that it is not installed or did not finish by the deadline. */
export async function tryGit(
  env: Environment,
  args: string[],
  { cwd, input, deadline = NO_DEADLINE, variables }: GitOptions,
): Promise<GitResult | undefined> {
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
    // If git stops reading, its exit status tells why.
    writer.write(encode(input)).then(() => writer.close()).catch(() => {});
  }
  const output = await raceDeadline(child.output(), deadline);
  if (!output) {
    attempt(() => child.kill("SIGKILL"));
    return undefined;
  }
  return {
    ok: output.success,
    bytes: output.stdout,
    get text(): string {
      return decode(output.stdout).replace(/\r?\n$/, "");
    },
    error: decode(output.stderr).trim(),
  };
}

/** Runs git for work that cannot go on without it. */
export async function git(
  env: Environment,
  args: string[],
  options: GitOptions,
): Promise<GitResult> {
  const result = await tryGit(env, args, options);
  if (!result) throw new Failure("FAILED", "Cannot run git: it is not on PATH, or it timed out");
  if (!result.ok) throw new Failure("FAILED", `git failed in "${options.cwd}": ${result.error}`);
  return result;
}

/** The fields of output that git was asked to separate with `-z`. */
export function nulSeparated({ text }: GitResult): string[] {
  return text.split("\0").filter((field) => field !== "");
}

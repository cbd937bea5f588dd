/** Helpers for all scripts: the repository's paths, running other programs, and error handling. */
import { dirname, normalize, resolve } from "pathe";
import { fileURLToPath } from "node:url";
import { describeError } from "../../src/system/errors.ts";

export const ROOT: string = dirname(dirname(dirname(normalize(fileURLToPath(import.meta.url)))));
export const DIST = `${ROOT}/dist`;
export const EXE_SUFFIX: string = Deno.build.os === "windows" ? ".exe" : "";

/**
 * Returns a path in the folder where downloaded runtimes, tools and hosts are kept between runs.
 */
export function toolCache(name: string): string {
  const home = Deno.env.get("HOME") ?? DIST;
  return `${Deno.env.get("CARRYOVER_TOOL_CACHE") ?? `${home}/.cache/carryover-dev`}/${name}`;
}

/**
 * Resolves a command-line path against the folder where the user ran `deno task`. The task itself
 * runs in the repository root.
 */
export function resolveUserPath(path: string): string {
  return resolve(Deno.env.get("INIT_CWD") ?? ".", path);
}

/**
 * Runs a program and returns its stdout. If it fails, throws an error with the program's output.
 */
export async function exec(
  program: string,
  args: string[],
  options: Deno.CommandOptions = {},
): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(program, { args, ...options })
    .output();
  const [out, error] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  if (!success) throw new Error(`${program} ${args[0] ?? ""} failed: ${error || out}`);
  return out ?? "";
}

/** Runs a program with this process's stdin, stdout and stderr, and returns its exit code. */
export async function runInTerminal(
  program: string,
  args: string[],
  env: Record<string, string> = {},
): Promise<number> {
  return (await new Deno.Command(program, { args, env }).spawn().status).code;
}

/**
 * Runs a script's main function and exits with the code it returns. Prints an error without a
 * stack.
 */
export async function runScript(work: () => Promise<number | void>): Promise<never> {
  // Nothing that is built or installed may be writable by others.
  if (Deno.build.os !== "windows") Deno.umask(Deno.umask() | 0o022);
  try {
    Deno.exit(await work() ?? 0);
  } catch (error) {
    console.error(`error: ${describeError(error)}`);
    Deno.exit(1);
  }
}

/** What every script shares: the checkout, and running other programs. */
import { dirname, normalize, resolve } from "pathe";
import { fileURLToPath } from "node:url";
import { describeError } from "../../src/system/errors.ts";

export const ROOT: string = dirname(dirname(dirname(normalize(fileURLToPath(import.meta.url)))));
export const DIST = `${ROOT}/dist`;
export const EXE_SUFFIX: string = Deno.build.os === "windows" ? ".exe" : "";

/** Where downloaded runtimes and hosts are kept between runs. */
export function toolCache(name: string): string {
  const home = Deno.env.get("HOME") ?? DIST;
  return `${Deno.env.get("CARRYOVER_TOOL_CACHE") ?? `${home}/.cache/carryover-dev`}/${name}`;
}

/** A path from the command line. A task runs in the checkout, and not where it was typed. */
export function typedPath(path: string): string {
  return resolve(Deno.env.get("INIT_CWD") ?? ".", path);
}

/** Runs a program and gives its output. A failure throws, with what it printed. */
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

/** Runs a program on this terminal, and gives its exit code. */
export async function handOver(
  program: string,
  args: string[],
  env: Record<string, string> = {},
): Promise<number> {
  return (await new Deno.Command(program, { args, env }).spawn().status).code;
}

/** Runs a script's work, and ends with one line if it fails. */
export async function script(work: () => Promise<number | void>): Promise<never> {
  // Nothing that is built or installed may be writable by others.
  if (Deno.build.os !== "windows") Deno.umask(Deno.umask() | 0o022);
  try {
    Deno.exit(await work() ?? 0);
  } catch (error) {
    console.error(`error: ${describeError(error)}`);
    Deno.exit(1);
  }
}

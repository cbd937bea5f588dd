/** Compiles the bundle and a Deno runtime into one executable. */
import { dirname, resolve } from "pathe";
import { describeError } from "../../src/system/errors.ts";
import { removeFile, removeTree } from "../../src/system/files.ts";
import { compatRuntime } from "../compat/runtime.ts";
import { type Bundle, bundle } from "./bundle.ts";
import { DENO_2_FLAGS, RUNTIME_FLAGS } from "./permissions.ts";
import { DIST, EXE_SUFFIX, exec } from "./project.ts";

/**
 * Runs `deno compile` on `main`. `target` is `compat`, one of Deno's target triples, or undefined
 * for this machine.
 */
export async function compileScript(
  main: string,
  output: string,
  target: string | undefined,
): Promise<void> {
  const isCompat = target === "compat";
  const deno = isCompat ? await compatRuntime() : Deno.execPath();
  const flags = isCompat
    ? ["--unstable-fs", "--unstable-http"]
    : [...DENO_2_FLAGS, ...target ? ["--target", target] : []];
  const cwd = dirname(main);
  Deno.mkdirSync(dirname(output), { recursive: true });
  removeFile(output);
  await exec(deno, ["compile", ...RUNTIME_FLAGS, ...flags, "--output", output, main], {
    cwd,
    // `DENORT_BIN` makes Deno 1.41 embed its own binary as the runtime, so nothing is downloaded.
    env: {
      DENO_NO_UPDATE_CHECK: "1",
      ...isCompat && { DENORT_BIN: deno, DENO_DIR: `${cwd}/cache` },
    },
  });
  // Deno 1.41 gives the output mode 0777, whatever the umask.
  if (Deno.build.os !== "windows") Deno.chmodSync(output, 0o755);
}

/** Bundles the source, and compiles the bundle into the executable `output`. */
export async function compile(output: string, target: string | undefined): Promise<Bundle> {
  // Build outside the repository, so that Deno finds no node_modules to embed.
  const folder = Deno.makeTempDirSync({ prefix: "carryover-" });
  try {
    const built = await bundle(folder, target === "compat" ? "compat" : "release");
    await compileScript(built.main, output, target);
    return built;
  } finally {
    removeTree(folder);
  }
}

/** Thrown when this machine can get no runtime to compile into an executable. */
export class NoRuntimeError extends Error {}

/**
 * Compiles the release build, or the compat build if Deno 2's runtime cannot be downloaded. Returns
 * which build it made.
 */
export async function compileWithFallback(output: string): Promise<"release" | "compat"> {
  try {
    await compile(output, undefined);
    return "release";
  } catch (error) {
    if (!/download|denort|fetch|sending request/i.test(describeError(error))) throw error;
  }
  try {
    await compatRuntime();
  } catch (error) {
    throw new NoRuntimeError(
      "Deno 2's runtime cannot be downloaded, and the compat build's runtime is not available: " +
        describeError(error),
    );
  }
  await compile(output, "compat");
  return "compat";
}

/** Returns the executable that `CARRYOVER_TEST_EXECUTABLE` names, or else compiles a new one. */
export async function compileForTests(): Promise<string> {
  const override = Deno.env.get("CARRYOVER_TEST_EXECUTABLE");
  const output = `${DIST}/carryover${EXE_SUFFIX}`;
  console.log(`Testing ${override ?? `the ${await compileWithFallback(output)} build`}`);
  return override ? resolve(Deno.cwd(), override) : output;
}

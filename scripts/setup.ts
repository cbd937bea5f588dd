/**
 * `deno task setup [install flags]`: builds carryover, copies it to `~/.local/bin`, and runs
 * `carryover install`.
 */
import { currentEnvironment } from "../src/system/environment.ts";
import { describeError } from "../src/system/errors.ts";
import { removeFile } from "../src/system/files.ts";
import { pathFolders } from "../src/system/programs.ts";
import { bundle } from "./build/bundle.ts";
import { compileWithFallback } from "./build/compile.ts";
import { writeLauncher } from "./build/launcher.ts";
import { DIST, EXE_SUFFIX, runInTerminal, runScript } from "./build/project.ts";

const BUILD_DESCRIPTIONS = {
  release: "the release build (Deno 2)",
  compat: "the compat build (Deno 1.41)",
  launcher: "the bundle, with a private copy of this Deno",
};

/** Copies to a temporary file and renames it, which is safe while the old executable is running. */
function replaceFile(from: string, to: string): void {
  removeFile(`${to}.new`);
  Deno.copyFileSync(from, `${to}.new`);
  Deno.renameSync(`${to}.new`, to);
}

/**
 * Installs a compiled executable at `target`, or a launcher if compiling fails. Returns the kind.
 */
async function buildAndInstall(
  home: string,
  target: string,
): Promise<keyof typeof BUILD_DESCRIPTIONS> {
  const built = `${DIST}/setup/carryover${EXE_SUFFIX}`;
  try {
    const kind = await compileWithFallback(built);
    replaceFile(built, target);
    return kind;
  } catch (error) {
    if (Deno.build.os === "windows") throw error;
    console.log(`No executable could be compiled: ${describeError(error)}`);
  }
  const folder = `${home}/.local/share/carryover`;
  await bundle(folder, "launcher");
  replaceFile(Deno.execPath(), `${folder}/deno`);
  await writeLauncher(target, `${folder}/deno`, folder);
  return "launcher";
}

await runScript(async () => {
  const env = currentEnvironment();
  const bin = `${env.home}/.local/bin`;
  const target = `${bin}/carryover${EXE_SUFFIX}`;
  Deno.mkdirSync(bin, { recursive: true });
  console.log(
    `Installed ${
      BUILD_DESCRIPTIONS[await buildAndInstall(env.home, target)]
    } as ${target}. This checkout can now be deleted.`,
  );
  if (!pathFolders(env).includes(bin)) {
    console.log(`${bin} is not on PATH: add it in your shell's profile.`);
  }
  // With `--apply`, the installer still asks for confirmation before it writes.
  const flags = Deno.args.length === 0 && Deno.stdin.isTerminal() && Deno.stdout.isTerminal()
    ? ["--apply"]
    : Deno.args;
  // `deno task` starts in the repository root. Return to the folder where the user ran it.
  Deno.chdir(env.variables.INIT_CWD ?? ".");
  return await runInTerminal(target, ["install", ...flags]);
});

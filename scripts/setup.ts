/**
 * `deno task setup [install flags]`: builds carryover, copies it to `~/.local/bin`, and runs
 * `carryover install`.
 */
import { currentEnvironment } from "../src/system/environment.ts";
import { describeError } from "../src/system/errors.ts";
import { removeFile } from "../src/system/files.ts";
import { pathFolders } from "../src/system/programs.ts";
import { bundle } from "./build/bundle.ts";
import { compileWithFallback, NoRuntimeError } from "./build/compile.ts";
import { writeLauncher } from "./build/launcher.ts";
import { DIST, EXE_SUFFIX, runInTerminal, runScript } from "./build/project.ts";

const BUILD_DESCRIPTIONS = {
  release: "a single executable",
  compat: "a single executable (the compat build)",
  launcher: "a launcher with its own copy of Deno",
};

/** Copies to a temporary file and renames it, which is safe while the old executable is running. */
function replaceFile(from: string, to: string): void {
  removeFile(`${to}.new`);
  Deno.copyFileSync(from, `${to}.new`);
  Deno.renameSync(`${to}.new`, to);
}

/**
 * Installs a compiled executable at `target`, or a launcher if there is no runtime to compile
 * with. Returns the kind.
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
    // A missing runtime is usual behind a firewall, and the launcher has every feature.
    if (!(error instanceof NoRuntimeError)) {
      console.log(`Using the launcher, because deno compile failed: ${describeError(error)}`);
    }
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
  console.log("Building carryover. This can take a minute.");
  const build = BUILD_DESCRIPTIONS[await buildAndInstall(env.home, target)];
  console.log(`Installed ${target}, ${build}. This checkout can now be deleted.`);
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

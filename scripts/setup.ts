/** `deno task setup [install flags]`: builds carryover, puts it in `~/.local/bin` and runs its installer. */
import { currentEnvironment } from "../src/system/environment.ts";
import { describeError } from "../src/system/errors.ts";
import { removeFile } from "../src/system/files.ts";
import { pathFolders } from "../src/system/programs.ts";
import { bundle } from "./build/bundle.ts";
import { compileBest } from "./build/compile.ts";
import { writeLauncher } from "./build/launcher.ts";
import { DIST, EXE_SUFFIX, handOver, script } from "./build/project.ts";

const BUILDS = {
  release: "the release build (Deno 2)",
  compat: "the compat build (Deno 1.41)",
  launcher: "the bundle, with a private copy of this Deno",
};

/** Copies beside the target and renames, which is safe while the old file is running. */
function place(from: string, to: string): void {
  removeFile(`${to}.new`);
  Deno.copyFileSync(from, `${to}.new`);
  Deno.renameSync(`${to}.new`, to);
}

async function build(home: string, target: string): Promise<keyof typeof BUILDS> {
  const built = `${DIST}/setup/carryover${EXE_SUFFIX}`;
  try {
    const kind = await compileBest(built);
    place(built, target);
    return kind;
  } catch (error) {
    if (Deno.build.os === "windows") throw error;
    console.log(`No executable could be compiled: ${describeError(error)}`);
  }
  const folder = `${home}/.local/share/carryover`;
  await bundle(folder, "launcher");
  place(Deno.execPath(), `${folder}/deno`);
  await writeLauncher(target, `${folder}/deno`, folder);
  return "launcher";
}

await script(async () => {
  const env = currentEnvironment();
  const bin = `${env.home}/.local/bin`;
  const target = `${bin}/carryover${EXE_SUFFIX}`;
  Deno.mkdirSync(bin, { recursive: true });
  console.log(
    `Installed ${
      BUILDS[await build(env.home, target)]
    } as ${target}. This checkout can now be deleted.`,
  );
  if (!pathFolders(env).includes(bin)) {
    console.log(`${bin} is not on PATH: add it in your shell's profile.`);
  }
  // The installer still asks before it writes.
  const flags = Deno.args.length === 0 && Deno.stdin.isTerminal() && Deno.stdout.isTerminal()
    ? ["--apply"]
    : Deno.args;
  // A task starts at the top of the checkout, which is not where the user's project is.
  Deno.chdir(env.variables.INIT_CWD ?? ".");
  return await handOver(target, ["install", ...flags]);
});

/**
 * `deno task test:as darwin|windows [deno test flags]`: runs the end-to-end suite on Linux, while
 * the bundle and the tests pretend to be on the given OS. This covers the paths and commands that
 * carryover generates for that OS.
 */
import { writeAtomic } from "../src/system/files.ts";
import { bundle } from "./build/bundle.ts";
import { writeLauncher } from "./build/launcher.ts";
import { DIST, runInTerminal, runScript } from "./build/project.ts";

/** Builds a launcher in which `Deno.build.os` is `os`, and returns its path. */
async function buildLauncherFor(os: string): Promise<string> {
  const folder = `${DIST}/as-${os}`;
  const { main } = await bundle(folder, "launcher");
  const build = `{ value: { ...Deno.build, os: "${os}" } }`;
  writeAtomic(
    main,
    `Object.defineProperty(Deno, "build", ${build});\n${Deno.readTextFileSync(main)}`,
  );
  await writeLauncher(`${folder}/carryover`, Deno.execPath(), folder);
  return `${folder}/carryover`;
}

await runScript(async () => {
  const [os = "", ...flags] = Deno.args;
  if (!["darwin", "windows"].includes(os)) throw new Error("Name a platform: darwin or windows");
  const files = flags.some((flag) => flag.startsWith("tests/")) ? [] : ["tests/e2e"];
  return await runInTerminal(Deno.execPath(), [
    "test",
    "-A",
    "--no-check",
    "--parallel",
    ...flags,
    ...files,
  ], {
    CARRYOVER_TEST_EXECUTABLE: await buildLauncherFor(os),
    CARRYOVER_TEST_PLATFORM: os,
    CARRYOVER_TEST_SLOW: "1",
  });
});

/**
 * `deno task test:windows [deno test flags]`: runs `tests/windows` under Wine, with Deno for
 * Windows, PowerShell 7 and the real Claude Code. It needs root on Debian, and MinGW's C compiler.
 */
import * as esbuild from "esbuild";
import { claudeHost } from "../src/hosts/claude/host.ts";
import { exists, removeTree } from "../src/system/files.ts";
import { bundle } from "./build/bundle.ts";
import { installCondaPackage } from "./build/conda.ts";
import { RUN_ARGS } from "./build/launcher.ts";
import { unpackNpmPackage } from "./build/npm.ts";
import { DIST, exec, ROOT, runScript, toolCache } from "./build/project.ts";
import { createScratch } from "./build/scratch.ts";
import { installWine, runInWine } from "./wine/wine.ts";

const POWERSHELL_VERSION = "7.5.4";
/** Everything that is built for a run. Programs under Wine see this folder as `C:/build`. */
const BUILD = `${DIST}/windows`;

async function installPowerShell(): Promise<string> {
  const prefix = toolCache(`windows-powershell-${POWERSHELL_VERSION}`);
  if (!exists(`${prefix}/powershell/pwsh.exe`)) {
    const flags = ["--platform", "win-64", "--no-deps"];
    await installCondaPackage("powershell", POWERSHELL_VERSION, prefix, flags);
  }
  return `${prefix}/powershell`;
}

/** Compiles `launcher.c` to a path below `BUILD`. Each of `texts` becomes a string macro. */
async function compileLauncher(
  folder: string,
  name: string,
  texts: Record<string, string>,
): Promise<void> {
  Deno.mkdirSync(`${BUILD}/${folder}`, { recursive: true });
  await exec("x86_64-w64-mingw32-gcc", [
    "-municode",
    "-Os",
    ...Object.entries(texts).map(([macro, text]) => `-D${macro}=${JSON.stringify(text)}`),
    `${ROOT}/scripts/wine/launcher.c`,
    "-o",
    `${BUILD}/${folder}/${name}`,
  ]);
}

async function buildForWindows(): Promise<void> {
  removeTree(BUILD);
  await bundle(`${BUILD}/bundle`, "launcher");
  await compileLauncher("bin", "carryover.exe", {
    COMMAND: ["C:\\deno\\deno.exe", ...RUN_ARGS, "C:\\build\\bundle\\main.js"].join(" "),
    DENO_DIR: "C:\\build\\cache",
  });
  await compileLauncher("powershell", "powershell.exe", { COMMAND: "C:\\pwsh\\pwsh.exe" });
  // There is no git under Wine, so the tests copy this repository.
  await createScratch(BUILD).repository("repository");
  // Bundled tests need no packages, which Deno for Windows could not install without a network.
  await esbuild.build({
    entryPoints: [`${ROOT}/tests/windows/*_test.ts`],
    outdir: `${BUILD}/tests`,
    bundle: true,
    format: "esm",
    platform: "node",
  });
}

await runScript(async () => {
  if (Deno.uid() !== 0) {
    throw new Error("test:windows needs root: run it in a container, or with sudo -E");
  }
  const [deno, claude, pwsh] = await Promise.all([
    unpackNpmPackage("@deno/win32-x64", Deno.version.deno),
    unpackNpmPackage("@anthropic-ai/claude-code-win32-x64", claudeHost.testedVersion ?? "latest"),
    installPowerShell(),
    installWine(),
    buildForWindows(),
  ]);
  const variables = {
    CARRYOVER_TEST_EXECUTABLE: "C:/build/bin/carryover.exe",
    CARRYOVER_TEST_KEEP: Deno.env.get("CARRYOVER_TEST_KEEP") ?? "",
    DENO_DIR: "C:\\build\\test-cache",
    DENO_NO_UPDATE_CHECK: "1",
    NO_COLOR: "1",
  };
  const test = ["C:\\deno\\deno.exe", "test", "-A", "--no-check", "--no-config", ...Deno.args];
  return await runInWine([...test, "C:\\build\\tests"], variables, {
    timeoutSeconds: 1200,
    mounts: {
      deno,
      claude,
      pwsh,
      build: BUILD,
      "windows/system32/WindowsPowerShell/v1.0": `${BUILD}/powershell`,
    },
  });
});

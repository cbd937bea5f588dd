/** Keeps a copy of Wine in the tool cache, and runs Windows programs in that copy. */
import { exists, removeTree, writeAtomic } from "../../src/system/files.ts";
import { exec, ROOT, runInTerminal, toolCache } from "../build/project.ts";

const FOLDER = toolCache("wine-10");
/** Keeps Wine from opening a dialog or a debugger, either of which would wait for a person. */
const DISABLED_LIBRARIES = "mshtml=;winemenubuilder.exe=;winedbg.exe=";

interface WineRun {
  /** The run is killed after this time, with every process that it started. */
  timeoutSeconds: number;
  /** Folders of this machine, by their paths on drive C. */
  mounts?: Record<string, string>;
}

/** Runs a command in Wine's own root folder, with a loopback-only network. Returns the exit code. */
function runInRoot(command: string[], { timeoutSeconds, mounts = {} }: WineRun): Promise<number> {
  // `unshare` ignores the first signal, so only `--kill-after` ends the run.
  return runInTerminal("timeout", [
    ...["--foreground", "--verbose", "--kill-after=2", String(timeoutSeconds)],
    ...["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child"],
    `${ROOT}/scripts/wine/enter.sh`,
    `${FOLDER}/root`,
    ...Object.entries(mounts).flatMap((
      [path, source],
    ) => [source, `home/dev/wine/drive_c/${path}`]),
    "--",
    ...command,
  ]);
}

/** Downloads Wine and creates its drive C, unless an earlier run did. */
export async function installWine(): Promise<void> {
  if (exists(`${FOLDER}/installed`)) return;
  console.log("Installing Wine");
  removeTree(FOLDER);
  await exec(`${ROOT}/scripts/wine/unpack.sh`, [FOLDER]);
  // Without `mscoree=`, the first start offers to download Mono.
  const overrides = `WINEDLLOVERRIDES=mscoree=;${DISABLED_LIBRARIES}`;
  const boot = [overrides, "sh", "-c", "wine64 wineboot --init && wineserver64 --wait"];
  if (await runInRoot(boot, { timeoutSeconds: 600 }) !== 0) throw new Error("Wine did not start");
  writeAtomic(`${FOLDER}/installed`, "");
}

/** Runs a Windows program with these variables, and returns its exit code. */
export function runInWine(
  command: string[],
  variables: Record<string, string>,
  run: WineRun,
): Promise<number> {
  // `powershell.exe=n` prefers the file on disk to Wine's own stub of PowerShell.
  const all = { ...variables, WINEDLLOVERRIDES: `powershell.exe=n;${DISABLED_LIBRARIES}` };
  const assignments = Object.entries(all).map(([name, value]) => `${name}=${value}`);
  return runInRoot([...assignments, "wine64", ...command], run);
}

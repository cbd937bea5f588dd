/** A Windows user under Wine, whose home and project have spaces, accents and an apostrophe. */
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { exists, readText, removeFile } from "../../src/system/files.ts";
import { EXECUTABLE, makeWorld, read, write } from "../support/world.ts";

const SYSTEM = "C:\\windows\\system32";
export const CMD = `${SYSTEM}\\cmd.exe`;
const POWERSHELL_FOLDER = `${SYSTEM}\\WindowsPowerShell\\v1.0`;
const CALL_TIMEOUT_MS = 180_000;

const MAX_ATTEMPTS = 3;

/**
 * Repeats a check that needs a hook's reply. Under Wine on a busy machine a hook can miss its own
 * deadline, and is then silent by design. A fault fails every attempt.
 */
export async function despiteDeadlines(check) {
  for (let attempt = 1; attempt < MAX_ATTEMPTS; attempt++) {
    try {
      return await check();
    } catch (error) {
      console.log(`Attempt ${attempt} failed: ${error.message.slice(0, 300)}`);
    }
  }
  return await check();
}

/**
 * Installs, and then lengthens the bridge's timer, which Wine's slow starts would often run into.
 * `tests/tools/powershell_test.ts` tests that timer.
 */
export async function installHooks(world, hosts, scope) {
  await world.install(hosts, scope);
  const bridge = `${world.environment().carryoverHome}/bin/carryover-hook.ps1`;
  write(bridge, read(bridge).replace(/WaitForExit\(\d+\)/, "WaitForExit(60000)"));
}

function prepare(world) {
  const bin = `${world.home}/.local/bin`;
  const startsLog = `${world.root}/starts.log`;
  world.executable = write(`${bin}/carryover.exe`, Deno.readFileSync(EXECUTABLE));
  world.cwd = `${world.root}/L'été Shop`;
  cpSync("C:/build/repository", world.cwd, { recursive: true });
  world.env = {
    USERPROFILE: world.home.replaceAll("/", "\\"),
    PATH: [bin.replaceAll("/", "\\"), SYSTEM, POWERSHELL_FOLDER].join(";"),
    PATHEXT: ".COM;.EXE;.BAT;.CMD",
    SystemRoot: "C:\\windows",
    ComSpec: CMD,
    TEMP: world.root,
    POWERSHELL_TELEMETRY_OPTOUT: "1",
    POWERSHELL_UPDATECHECK: "Off",
    WINEDEBUG: "-all",
    WINEDLLOVERRIDES: Deno.env.get("WINEDLLOVERRIDES"),
    CARRYOVER_TEST_STARTS: startsLog,
  };
  const { start } = world;
  world.start = (command, args, options) =>
    start(command, args, { signal: AbortSignal.timeout(CALL_TIMEOUT_MS), ...options });

  /** The command lines of the PowerShells and hooks that have started since the last call. */
  world.takeStarts = () => {
    const lines = readText(startsLog)?.split("\n") ?? [];
    removeFile(startsLog);
    return {
      powerShells: lines.filter((line) => line.startsWith("C:\\pwsh\\")),
      hooks: lines.flatMap((line) => /main\.js +"?hook"? (.*)/.exec(line)?.[1] ?? []),
    };
  };
}

/** A test with a user of its own. `another()` makes a second user. */
export function windowsScenario(name, body, homeName = "Zoë O'Neil") {
  Deno.test({ name, sanitizeResources: false, sanitizeOps: false }, async () => {
    const interfaces = new Set(Deno.networkInterfaces().map(({ name }) => name));
    assert.deepEqual([...interfaces], ["lo"], "run these with deno task test:windows");
    const worlds = [];
    const another = () => {
      worlds.push(makeWorld(homeName));
      prepare(worlds.at(-1));
      return worlds.at(-1);
    };
    try {
      await body(another(), another);
    } finally {
      for (const world of worlds) await world.close();
    }
  });
}

export function powerShell(world, code, options, policy = "Restricted") {
  const flags = ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", policy];
  return world.exec(`${POWERSHELL_FOLDER}\\powershell.exe`, [...flags, "-Command", code], options);
}

/** The ways in which hosts run a command line. */
export const SHELLS = {
  "cmd": (world, line, options) =>
    world.exec(CMD, ["/d /s /c", `"${line}"`], { ...options, windowsRawArguments: true }),
  "cmd with escaped quotes": (world, line, options) =>
    world.exec(CMD, ["/d", "/s", "/c", line], options),
  "PowerShell": powerShell,
  "a PowerShell pipeline": (world, line, { input = "", ...options } = {}) => {
    write(`${world.root}/payload.json`, input);
    const source = `Get-Content -LiteralPath '${world.root}/payload.json' -Raw`;
    const code = `$OutputEncoding = [Text.Encoding]::UTF8; ${source} | & { $input | ${line} }`;
    return powerShell(world, code, options);
  },
};

/**
 * Puts harmless programs in the project, under the names that a hook command could look up. Returns
 * a function that tells whether one of the scripts has run.
 */
export function plantPrograms(world, extensions = ["cmd"]) {
  const marker = `${world.root}/planted-program-ran`;
  for (const name of ["powershell", "pwsh", "carryover", "set", "try", "sh", "eval", "exit"]) {
    write(`${world.cwd}/${name}.cmd`, `@echo ran>"${marker.replaceAll("/", "\\")}"\r\n`);
    if (extensions.includes("exe")) {
      Deno.copyFileSync(`${SYSTEM}\\hostname.exe`, `${world.cwd}/${name}.exe`);
    }
  }
  return () => exists(marker);
}

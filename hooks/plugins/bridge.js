// Code that all plugins share. The installer copies it into each plugin.

import { spawn } from "node:child_process";
import { existsSync as pathExists, readFileSync as readWholeFile } from "node:fs";
import { homedir } from "node:os";
import process from "node:process";

export { homedir, process };

// Empty when the plugin is installed in a project, where it must not contain a machine's paths.
export const INSTALLED_HOME = "{{home}}";

/**
 * Returns the program and first arguments that run a hook on Windows. That is the executable which
 * the bridge names, or PowerShell with the bridge if the executable has moved. Both have full
 * paths, because Windows looks for any other program in the working folder first.
 */
function windowsCommand(bridge) {
  const [, encoded = ""] =
    /^# executable: (.*\/.*\.exe)\r?$/m.exec(readWholeFile(bridge, "utf8")) ??
      [];
  if (pathExists(decodeURI(encoded))) return [decodeURI(encoded), "hook"];
  const systemRoot = process.env.SystemRoot || "C:/Windows";
  const powerShell = `${systemRoot}/System32/WindowsPowerShell/v1.0/powershell.exe`;
  return [powerShell, "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", bridge];
}

/**
 * Runs the carryover-hook script, and resolves to its reply or "". Never throws: that would fail
 * the user's turn.
 */
export function callHook(host, event, payload) {
  return new Promise((resolve) => {
    const home = INSTALLED_HOME || process.env.CARRYOVER_HOME || `${homedir()}/.carryover`;
    const bridge = `${home}/bin/carryover-hook`;
    const [command, ...args] = process.platform === "win32"
      ? windowsCommand(`${bridge}.ps1`)
      : [bridge];
    const child = spawn(command, [...args, event, "--host", host], {
      env: { ...process.env, CARRYOVER_HOME: home },
      stdio: ["pipe", "pipe", "ignore"],
      timeout: 2500,
      windowsHide: true,
    });
    let reply = "";
    child.on("error", () => resolve("")).on(
      "close",
      (code) => resolve(code === 0 ? reply.trim() : ""),
    );
    child.stdout.setEncoding("utf8").on("data", (text) => reply += text);
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  }).catch(() => "");
}

const OUTPUT_EDGE_CHARACTERS = 8192;

/** Keeps the start and the end of a long output, where an error message would be. */
export const clipOutput = (text) =>
  text.length > 2 * OUTPUT_EDGE_CHARACTERS
    ? `${text.slice(0, OUTPUT_EDGE_CHARACTERS)}\n${text.slice(-OUTPUT_EDGE_CHARACTERS)}`
    : text;

// Code that all plugins share. The installer copies it into each plugin.

import { spawn } from "node:child_process";
import { homedir } from "node:os";
import process from "node:process";

export { homedir, process };

// Empty when the plugin is installed in a project, where it must not contain a machine's paths.
export const INSTALLED_HOME = "{{home}}";

/**
 * Runs the carryover-hook script, and resolves to its reply or "". Never throws: that would fail
 * the user's turn.
 */
export function callHook(host, event, payload) {
  return new Promise((resolve) => {
    const home = INSTALLED_HOME || process.env.CARRYOVER_HOME || `${homedir()}/.carryover`;
    const bridge = `${home}/bin/carryover-hook`;
    const [command, ...args] = process.platform === "win32"
      ? ["powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", `${bridge}.ps1`]
      : [bridge];
    const child = spawn(command, [...args, event, "--host", host], {
      stdio: ["pipe", "pipe", "ignore"],
      timeout: 2500,
      windowsHide: true,
    });
    let reply = "";
    child.on("error", () => resolve("")).on("close", () => resolve(reply.trim()));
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

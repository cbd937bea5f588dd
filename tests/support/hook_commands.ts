/** The hook commands that `install` wrote for each host. */
import { isCarryoverItem } from "../../src/install/ownership.ts";
import { readReceipts } from "../../src/install/receipts.ts";
import { readJson } from "./world.ts";

function handlersIn(value) {
  if (typeof value !== "object" || value === null) return [];
  const isHandler = ["command", "powershell", "exec"].some((key) => key in value);
  if (isHandler) return isCarryoverItem(value) ? [value] : [];
  return Object.values(value).flatMap(handlersIn);
}

/** Returns `[host, handlers]` for each host that has hooks in a config file. */
export function installedHandlers(env) {
  return readReceipts(env).installations.map(({ host, pieces }) => [
    host,
    pieces.filter(({ channel }) => channel === "hooks").flatMap(({ path, type, value }) =>
      handlersIn(type === "file" && path.endsWith(".json") ? readJson(path) : value)
    ),
  ]).filter(([, handlers]) => handlers.length > 0);
}

/** The command line that a host takes from a handler on Windows. */
export const windowsLineOf = (handler) =>
  handler.commandWindows ?? handler.powershell ?? handler.command;

/** The hook command that release 0.2.0 installed on Windows in the global scope. */
export const releasedWindowsCommand = (bridge, args) =>
  "powershell -NoProfile -NonInteractive -ExecutionPolicy Bypass -Command " +
  `"try { try { & ${bridge} ${args} } catch [Management.Automation.PSSecurityException] ` +
  `{ & 'carryover' hook ${args} } } catch {}"; exit 0`;

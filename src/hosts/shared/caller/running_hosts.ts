/**
 * Recognising a host whose process has a common name, such as `node`. The host starts our MCP
 * server, which holds a lock named after the host's process and that process's own ancestors. A
 * command that has the same ancestors while the lock is held was started by that host.
 */
import { statePath } from "../../../home/state.ts";
import { within } from "../../../system/deadline.ts";
import type { Environment } from "../../../system/environment.ts";
import { codeOf } from "../../../system/errors.ts";
import { exists, inFolder } from "../../../system/files.ts";
import { checksum } from "../../../system/hash.ts";
import { withLock } from "../../../system/lock.ts";
import { HOSTS } from "../../catalog.ts";
import type { Host } from "../../host.ts";
import { ancestorNames } from "./ancestors.ts";

/** On some systems git lists only ten ancestors, and a command is further down than the server. */
const COMPARED_ANCESTORS = 5;
const LOCK_PATIENCE = 200;

/** Keeps each lock's file open until the server exits. */
const heldLocks: Deno.FsFile[] = [];

/** `ancestors` begins with the process that may be the host's. */
function lockPath(env: Environment, host: Host, ancestors: string[]): string | undefined {
  if (!host.shell?.knownByServer || !host.shell.processes?.includes(ancestors[0] ?? "")) {
    return undefined;
  }
  const lineage = checksum(ancestors.slice(0, COMPARED_ANCESTORS).join("/"));
  return statePath(env, "lock", `running-${host.id}-${lineage}`);
}

/** For the MCP server, once its client has given its name. */
export async function markHostRunning(env: Environment, client: string): Promise<void> {
  const host = HOSTS.find(({ mcp, shell }) => shell?.knownByServer && mcp.client?.test(client));
  // The first ancestor that git reports is this process.
  const path = host && lockPath(env, host, (await ancestorNames(env)).slice(1));
  if (!path) return;
  const options = { read: true, write: true, create: true, mode: 0o600 };
  const file = inFolder(path, () => Deno.openSync(path, options));
  heldLocks.push(file);
  // The lock is shared, because the host may run in several terminals.
  await file.lock(false);
}

/** The running host whose process is the first of `ancestors`. */
export async function runningHostAt(
  env: Environment,
  ancestors: string[],
): Promise<Host | undefined> {
  for (const host of HOSTS) {
    const path = lockPath(env, host, ancestors);
    const isHeld = path && exists(path) &&
      await withLock(path, within(LOCK_PATIENCE), () => false)
        .catch((error) => codeOf(error) === "BUSY");
    if (isHeld) return host;
  }
  return undefined;
}

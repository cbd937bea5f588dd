/**
 * Recognises a host whose process has a generic name, such as `node`. The host starts our MCP
 * server, and the server holds a file lock whose name is a checksum of the names of the host's
 * process and its ancestors. If a command finds the same chain of names among its own ancestors
 * while the lock is held, that host started the command.
 */
import { statePath } from "../../../home/state.ts";
import { deadlineIn } from "../../../system/deadline.ts";
import type { Environment } from "../../../system/environment.ts";
import { codeOf } from "../../../system/errors.ts";
import { exists, withParentFolders } from "../../../system/files.ts";
import { checksum } from "../../../system/hash.ts";
import { withLock } from "../../../system/lock.ts";
import { HOSTS } from "../../catalog.ts";
import type { Host } from "../../host.ts";
import { ancestorNames } from "./ancestors.ts";

/**
 * How many ancestor names go into the lock's name. On some systems git lists only ten ancestors,
 * and a command is further from the host's process than the server is.
 */
const COMPARED_ANCESTORS = 5;
const LOCK_TIMEOUT_MS = 200;

/** Keeps each lock's file open until the server exits. */
const heldLocks: Deno.FsFile[] = [];

/** Returns the path of the host's lock, or undefined if `ancestors[0]` cannot be its process. */
function lockPath(env: Environment, host: Host, ancestors: string[]): string | undefined {
  if (
    !host.agentShell?.detectByMcpServer ||
    !host.agentShell.processNames?.includes(ancestors[0] ?? "")
  ) {
    return undefined;
  }
  const ancestorsChecksum = checksum(ancestors.slice(0, COMPARED_ANCESTORS).join("/"));
  return statePath(env, "lock", `running-${host.id}-${ancestorsChecksum}`);
}

/**
 * Takes the lock that marks the host as running. The MCP server calls this once its client has sent
 * its name.
 */
export async function markHostRunning(env: Environment, client: string): Promise<void> {
  const host = HOSTS.find(({ mcp, agentShell }) =>
    agentShell?.detectByMcpServer && mcp.clientNamePattern?.test(client)
  );
  // The first ancestor that git reports is this process.
  const path = host && lockPath(env, host, (await ancestorNames(env)).slice(1));
  if (!path) return;
  const options = { read: true, write: true, create: true, mode: 0o600 };
  const file = withParentFolders(path, () => Deno.openSync(path, options));
  heldLocks.push(file);
  // The lock is shared, because the host may run in several terminals.
  await file.lock(false);
}

/** Returns the host whose process is `ancestors[0]`, if that host's lock is currently held. */
export async function runningHostAt(
  env: Environment,
  ancestors: string[],
): Promise<Host | undefined> {
  for (const host of HOSTS) {
    const path = lockPath(env, host, ancestors);
    const isHeld = path && exists(path) &&
      await withLock(path, deadlineIn(LOCK_TIMEOUT_MS), () => false)
        .catch((error) => codeOf(error) === "BUSY");
    if (isHeld) return host;
  }
  return undefined;
}

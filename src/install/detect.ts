/** Detects the hosts installed on this machine, and resolves the host names that the user gives. */
import { closest } from "fastest-levenshtein";
import { findHost, HOSTS } from "../hosts/catalog.ts";
import type { Host } from "../hosts/host.ts";
import type { Environment } from "../system/environment.ts";
import { attempt, Failure } from "../system/errors.ts";
import { listFolder, realPath, statOf } from "../system/files.ts";
import { findPrograms } from "../system/programs.ts";
import { readReceipts, type Receipts } from "./receipts.ts";

/** Whether a path exists and holds anything that carryover's installer did not create. */
function hasForeignContent(path: string, receipts: Receipts): boolean {
  const info = statOf(path);
  if (!info) return false;
  const resolvedPath = realPath(path);
  if (!info.isDirectory) {
    return !receipts.files[resolvedPath] || receipts.files[resolvedPath].backup !== undefined;
  }
  return !receipts.folders.includes(resolvedPath) ||
    (attempt(() => listFolder(path)) ?? []).some(({ name }) =>
      hasForeignContent(`${path}/${name}`, receipts)
    );
}

export function isDetected(env: Environment, host: Host, receipts = readReceipts(env)): boolean {
  return host.folders(env).some((folder) => hasForeignContent(folder, receipts)) ||
    (!!host.program && findPrograms(env, host.program).length > 0);
}

export function detectedHosts(env: Environment): Host[] {
  const receipts = readReceipts(env);
  return HOSTS.filter((host) => isDetected(env, host, receipts));
}

/**
 * Resolves ids, aliases, `detected` and `all` to hosts. Each name may be a comma-separated list.
 */
export function selectHosts(env: Environment, names: readonly string[]): Host[] {
  const requestedNames = names.flatMap((list) => list.split(",")).map((name) =>
    name.trim().toLowerCase()
  );
  const hosts = requestedNames.filter((name) => name !== "").flatMap((name) => {
    const selected = name === "all"
      ? HOSTS
      : name === "detected"
      ? detectedHosts(env)
      : findHost(name);
    if (selected) return selected;
    const ids = HOSTS.map(({ id }) => id);
    throw new Failure(
      "USAGE",
      `Unknown host "${name}". Did you mean "${closest(name, ids)}"? Valid hosts: ${
        ids.join(", ")
      }, detected, all`,
    );
  });
  return [...new Set(hosts)];
}

/**
 * Stores the remotes that this machine syncs with: one for the whole vault, and one per shared
 * project.
 */
import { statePath } from "../../home/state.ts";
import { readVaultOrigin } from "../../migrations/vault_git_folder.ts";
import { storedProject } from "../../projects/projects.ts";
import { normaliseRemote } from "../../projects/remotes.ts";
import type { Environment } from "../../system/environment.ts";
import { Failure } from "../../system/errors.ts";
import { readText, realPath, writeAtomic } from "../../system/files.ts";
import { isFields, parseJson } from "../../system/json.ts";

export interface SyncRemote {
  remote: string;
  /** Absent for the whole vault. */
  projects?: string[];
}

/** Normalises a remote's URL or path, so that every way of writing it gives the same key. */
export function remoteKey(url: string): string {
  return normaliseRemote(url) ??
    realPath(url.replace(/^file:\/\//, "")).replace(/\/?(?:\.git)?\/*$/, "");
}

/** The key of the whole vault's remote, in a map whose other keys are project ids. */
const WHOLE_VAULT = "*";

/** The whole vault's remote. A stored "" means that there is none. */
export async function readVaultRemote(env: Environment): Promise<string | undefined> {
  return (readStoredRemotes(env)[WHOLE_VAULT] ?? await readVaultOrigin(env)) || undefined;
}

/** Each shared project's remote, by the id that it had when it was shared. */
function readStoredRemotes(env: Environment): Record<string, string> {
  const path = statePath(env, "syncRemotes");
  const remotes = parseJson(readText(path) ?? "{}");
  if (isFields(remotes) && Object.values(remotes).every((url) => typeof url === "string")) {
    return remotes as Record<string, string>;
  }
  throw new Failure("FAILED", `"${path}" is damaged: delete it, and share each project again`);
}

const currentId = (env: Environment, id: string): string => storedProject(env, id)?.id ?? id;

export async function listSyncRemotes(env: Environment): Promise<SyncRemote[]> {
  const shares = new Map<string, SyncRemote>();
  for (const [id, remote] of Object.entries(readStoredRemotes(env))) {
    if (id === WHOLE_VAULT) continue;
    const key = remoteKey(remote);
    const projects = new Set([...shares.get(key)?.projects ?? [], currentId(env, id)]);
    shares.set(key, { remote, projects: [...projects] });
  }
  const vaultRemote = await readVaultRemote(env);
  return [
    ...vaultRemote && !shares.has(remoteKey(vaultRemote)) ? [{ remote: vaultRemote }] : [],
    ...shares.values(),
  ];
}

/**
 * Sets the remote of `projects`, or of the whole vault if `projects` is undefined. An undefined
 * `remote` removes the setting. A remote that is assigned to projects stops being the whole vault's
 * remote. The caller holds the sync lock.
 */
export async function setRemote(
  env: Environment,
  projects: string[] | undefined,
  remote: string | undefined,
): Promise<void> {
  const vaultRemote = await readVaultRemote(env);
  const replacesVaultRemote = remote && vaultRemote && remoteKey(vaultRemote) === remoteKey(remote);
  const others = Object.entries(readStoredRemotes(env))
    .filter(([id]) => !projects?.includes(currentId(env, id)));
  const remotes = Object.fromEntries([
    ...others,
    ...projects?.map((id) => [id, remote]) ?? [],
    [WHOLE_VAULT, (!projects ? remote : replacesVaultRemote ? "" : vaultRemote) ?? ""],
  ]);
  writeAtomic(statePath(env, "syncRemotes"), JSON.stringify(remotes, null, 2), { durable: true });
}

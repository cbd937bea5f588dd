/** Stores the remotes that this machine syncs with: for the whole vault, and for each project. */
import { statePath } from "../../home/state.ts";
import { readVaultOrigin } from "../../migrations/vault_git_folder.ts";
import { storedProject } from "../../projects/projects.ts";
import { normaliseRemote } from "../../projects/remotes.ts";
import type { Environment } from "../../system/environment.ts";
import { Failure } from "../../system/errors.ts";
import { readText, realPath, writeAtomic } from "../../system/files.ts";
import { isFields, parseJson } from "../../system/json.ts";
import { changeConsent, withIds } from "../consent.ts";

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

export const isSameRemote = (a: string, b: string): boolean => remoteKey(a) === remoteKey(b);

/** The key of the whole vault's remotes, in a map whose other keys are project ids. */
const WHOLE_VAULT = "*";

type RemotesBySubject = Map<string, string[]>;

/**
 * Reads the remotes of the whole vault, and of each project by its current id. In the file, a value
 * is a list of remotes, a single remote, or "" for none.
 */
async function readRemotes(env: Environment): Promise<RemotesBySubject> {
  const path = statePath(env, "syncRemotes");
  const damaged = (): Failure =>
    new Failure("FAILED", `"${path}" is damaged: delete it, and share each project again`);
  const stored = parseJson(readText(path) ?? "{}");
  if (!isFields(stored)) throw damaged();
  const ofVault = stored[WHOLE_VAULT] ?? await readVaultOrigin(env) ?? "";
  const remotes: RemotesBySubject = new Map();
  for (const [key, value] of Object.entries({ ...stored, [WHOLE_VAULT]: ofVault })) {
    const urls = [value].flat();
    if (!urls.every((url) => typeof url === "string")) throw damaged();
    const subject = key === WHOLE_VAULT ? key : storedProject(env, key)?.id ?? key;
    remotes.set(subject, [...remotes.get(subject) ?? [], ...urls.filter(Boolean)]);
  }
  return remotes;
}

/** Reads the remotes, lets `change` edit them, and stores them. The caller holds the sync lock. */
async function changeRemotes(
  env: Environment,
  change: (remotes: RemotesBySubject) => void,
): Promise<void> {
  const remotes = await readRemotes(env);
  change(remotes);
  const entries = [...remotes].filter(([key, urls]) => key === WHOLE_VAULT || urls.length > 0)
    .map(([key, urls]) => [key, urls.length > 1 ? urls : urls[0] ?? ""]);
  const text = JSON.stringify(Object.fromEntries(entries), null, 2);
  writeAtomic(statePath(env, "syncRemotes"), text, { durable: true });
}

/** Stores the remote that an earlier release kept as the origin of the vault's repository. */
export const storeVaultOrigin = (env: Environment): Promise<void> => changeRemotes(env, () => {});

/** Lists each remote once, with the whole vault's remotes first. */
export async function listSyncRemotes(env: Environment): Promise<SyncRemote[]> {
  const remotes = await readRemotes(env);
  const shares = new Map<string, SyncRemote>();
  for (const [id, urls] of remotes) {
    for (const remote of id === WHOLE_VAULT ? [] : urls) {
      const key = remoteKey(remote);
      shares.set(key, { remote, projects: [...new Set([...shares.get(key)?.projects ?? [], id])] });
    }
  }
  const ofVault = remotes.get(WHOLE_VAULT)?.filter((remote) => !shares.has(remoteKey(remote)));
  return [...ofVault?.map((remote) => ({ remote })) ?? [], ...shares.values()];
}

/** Returns the remotes of these projects, or of the whole vault if `ids` is undefined. */
export function remotesOf(shares: SyncRemote[], ids: string[] | undefined): SyncRemote[] {
  if (!ids) return shares.filter(({ projects }) => !projects);
  return shares.flatMap(({ remote, projects = [] }) => {
    const common = projects.filter((id) => ids.includes(id));
    return common.length > 0 ? { remote, projects: common } : [];
  });
}

/** Whether the remote is remembered for all of these projects, or for the whole vault. */
export async function isRemembered(
  env: Environment,
  { remote, projects = [] }: SyncRemote,
): Promise<boolean> {
  const share = (await listSyncRemotes(env)).find((other) => isSameRemote(other.remote, remote));
  return !!share &&
    projects.every((id) => share.projects?.includes(storedProject(env, id)?.id ?? id) ?? true);
}

function removeRemote(remotes: RemotesBySubject, subject: string, remote: string): void {
  remotes.set(subject, remotes.get(subject)?.filter((url) => !isSameRemote(url, remote)) ?? []);
}

/**
 * Adds a remote to those of its projects, or of the whole vault. A remote that is given to projects
 * stops being a remote of the whole vault. The caller holds the sync lock.
 */
export function rememberRemote(env: Environment, { remote, projects }: SyncRemote): Promise<void> {
  return changeRemotes(env, (remotes) => {
    removeRemote(remotes, WHOLE_VAULT, remote);
    for (const subject of projects ?? [WHOLE_VAULT]) {
      removeRemote(remotes, subject, remote);
      remotes.get(subject)?.push(remote);
    }
  });
}

/**
 * Forgets a remote of its projects, or of the whole vault, and withdraws the consent for that
 * remote. The caller holds the sync lock.
 */
export function forgetRemote(env: Environment, { remote, projects }: SyncRemote): Promise<void> {
  changeConsent(env, remoteKey(remote), (consent) => ({
    wholeVault: false,
    projects: withIds(consent.projects, projects ?? [], false),
    sessions: projects ? withIds(consent.sessions, projects, false) : [],
  }));
  return changeRemotes(env, (remotes) => {
    // An earlier release may list a project's remote for the whole vault too.
    for (const subject of [...projects ?? [], WHOLE_VAULT]) removeRemote(remotes, subject, remote);
  });
}

/** Where the vault and the settings live. `docs/vault.md` describes each file. */
import type { Environment } from "../system/environment.ts";
import { sha256Hex } from "../system/hash.ts";

/** The owner of the records that apply to all projects. Every other owner is a project's id. */
export const GLOBAL = "global";

export function vaultPath(env: Environment, ...parts: string[]): string {
  return [env.carryoverHome, "vault", ...parts].join("/");
}

export function configPath(env: Environment): string {
  return `${env.carryoverHome}/config.yaml`;
}

/** Returns an owner's folder, relative to the vault. */
export function ownerFolder(owner: string): string {
  return owner === GLOBAL ? GLOBAL : `projects/${owner}`;
}

export function ownerPath(env: Environment, owner: string, ...parts: string[]): string {
  return vaultPath(env, ownerFolder(owner), ...parts);
}

export function isProjectId(text: string): boolean {
  return /^[a-z0-9][a-z0-9-]{0,79}$/.test(text) && text !== GLOBAL;
}

/**
 * Returns a session's name, `HOST-ID`, for use in file names. An id with unsafe characters is
 * hashed, so it cannot be a path.
 */
export function sessionName(host: string, id: string): string {
  return `${host}-${/^[A-Za-z0-9][\w-]{0,99}$/.test(id) ? id : sha256Hex(id, 24)}`;
}

/** Returns a session's name without the host prefix. */
export function bareSessionName(name: string): string {
  return name.slice(name.indexOf("-") + 1);
}

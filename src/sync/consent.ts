/** Stores what the user has agreed to send to each destination: a remote, a bundle or a server. */
import { statePath } from "../home/state.ts";
import { storedProject } from "../projects/projects.ts";
import type { Environment } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";
import { readText, writeAtomic } from "../system/files.ts";
import { asFields, asTexts, type Fields, isFields, parseJson } from "../system/json.ts";

export interface Consent {
  wholeVault: boolean;
  projects: string[];
  /** The projects whose sessions may be sent too. */
  sessions: string[];
}

export const NO_CONSENT: Consent = { wholeVault: false, projects: [], sessions: [] };

/** The consent key of a bundle. A path is not enough, as another USB drive can be mounted there. */
export const bundleConsentKey = (path: string, destination: string): string =>
  `${path} ${destination}`;
export const serverConsentKey = (url: string | undefined): string => `server ${url}`;

function readAllConsents(env: Environment): Fields {
  const path = statePath(env, "syncConsent");
  const all = parseJson(readText(path) ?? "{}");
  if (isFields(all)) return all;
  throw new Failure("FAILED", `"${path}" is damaged: delete it, and sync will ask again`);
}

export function readConsent(env: Environment, key: string): Consent {
  const { wholeVault, projects, sessions } = asFields(readAllConsents(env)[key]);
  const idsIn = (list: unknown): string[] =>
    asTexts(list).map((id) => storedProject(env, id)?.id ?? id);
  return { wholeVault: wholeVault === true, projects: idsIn(projects), sessions: idsIn(sessions) };
}

/** Lists the keys of the destinations that have a consent. */
export const consentKeys = (env: Environment): string[] => Object.keys(readAllConsents(env));

/**
 * Updates the consent for one destination, which gets an entry even if nothing is agreed. The caller
 * holds the sync lock.
 */
export function changeConsent(
  env: Environment,
  key: string,
  change: (before: Consent) => Consent,
): void {
  const before = readConsent(env, key);
  const after = change(before);
  const all = readAllConsents(env);
  if (key in all && JSON.stringify(after) === JSON.stringify(before)) return;
  const text = JSON.stringify({ ...all, [key]: after }, null, 2);
  writeAtomic(statePath(env, "syncConsent"), text, { durable: true });
}

/** Returns the sorted list with `ids` added or, if `isIncluded` is false, removed. */
export function withIds(list: string[], ids: string[], isIncluded: boolean): string[] {
  return [...list.filter((id) => !ids.includes(id)), ...isIncluded ? ids : []].sort();
}

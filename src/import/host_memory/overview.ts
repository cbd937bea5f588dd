/**
 * The overview of a host's own memory: one small state file that every stop, brief and prompt of
 * that host reads. It says whether a store has changed, and which records the host holds.
 */
import { statePath } from "../../home/state.ts";
import { findHookHost } from "../../hosts/hooks.ts";
import type { Project } from "../../projects/projects.ts";
import type { Environment } from "../../system/environment.ts";
import { readState } from "../../system/files.ts";
import { checksum } from "../../system/hash.ts";

export interface StoreOverview {
  /** The store's stamp when all of it had been picked up. Absent while some work remains. */
  stamp?: string;
  /** See `profileOf`. */
  profile: string;
  /** The checksums of the main checkouts in which the host shows the store. Absent for all. */
  checkouts?: string[];
  /** The keys of the records that the host holds through this store. See `mirror/held.ts`. */
  held: string[];
}

/** The overview of each store, by `storeIdOf`. */
export type Overview = Record<string, StoreOverview | undefined>;

export const storeIdOf = (path: string): string => checksum(path).slice(-8);

/** Identifies the host's configuration folder. A session with another folder has other memory. */
export function profileOf(env: Environment, host: string): string {
  return checksum(findHookHost(host)?.folders(env)[0] ?? "");
}

export function readOverview(env: Environment, host: string): Overview {
  return readState<Overview>(statePath(env, "hostMemory", host)) ?? {};
}

/** Whether the host shows a store to its sessions in this main checkout. */
export function isShownIn({ checkouts }: StoreOverview, main: string): boolean {
  return !Array.isArray(checkouts) || checkouts.includes(checksum(main));
}

/** Returns the keys of the records that a session of this host has in the host's own memory. */
export function heldByHost(env: Environment, host: string, project: Project): string[] | undefined {
  const profile = profileOf(env, host);
  const held = Object.values(readOverview(env, host))
    .filter((store) => store?.profile === profile)
    .flatMap((store) =>
      store && isShownIn(store, project.checkout?.main ?? "") && store.held || []
    );
  return held.length > 0 ? held : undefined;
}

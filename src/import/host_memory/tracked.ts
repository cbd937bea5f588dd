/**
 * What this machine remembers of the facts in one store, so that an edit, a rename and a deletion
 * can be told apart. The state holds hashes and no text, so a purge has nothing to erase here.
 */
import { listState, statePath } from "../../home/state.ts";
import type { MemoryStore } from "../../hosts/shared/memory/store.ts";
import type { Identity } from "../../projects/projects.ts";
import type { Environment } from "../../system/environment.ts";
import { readState, writeState } from "../../system/files.ts";
import { storeIdOf } from "./overview.ts";

export interface TrackedFact {
  /** The `position` at which the fact was first seen. */
  id: string;
  /** A checksum of the path of the fact's file. */
  file: string;
  /** A checksum of the fact's file and its key in that file. */
  position: string;
  /** A checksum of everything that the file says about the fact. */
  content: string;
  /** See `sketchOf`. */
  sketch: string;
  /** Checksums of the longer sentences that the fact has had, by which a copy is recognised. */
  sentences: string[];
  /** The checksum of the body that the vault last received. */
  version?: string;
  /** The projects that received the fact. The global scope counts as a project. */
  projects: Identity[];
  /** The lineage keys of the fact's mirrors. */
  records: string[];
  /** The lineage keys of the records that the fact only repeats. */
  echoed: string[];
  held: string[];
  /** Set while the store lacks the fact. If the fact returns, a person's purge must still hold. */
  isGone?: boolean;
  /** Set when this content was written while it could not be captured. */
  isWithheld?: boolean;
  /** Set for good once someone has purged the fact's mirror. */
  isErased?: boolean;
}

export interface TrackedStore {
  store: MemoryStore;
  /** The stamp of each file that has been picked up in full, by the checksum of its path. */
  stamps: Record<string, string | undefined>;
  facts: TrackedFact[];
}

/** How many deleted facts are remembered. */
const MAX_GONE = 500;

const isTrackedStore = (state?: TrackedStore): state is TrackedStore =>
  typeof state?.store?.path === "string" && Array.isArray(state.facts) && !!state.stamps &&
  state.facts.every((fact) =>
    [fact?.id, fact?.sketch].every((value) => typeof value === "string") &&
    [fact.projects, fact.records, fact.echoed, fact.held, fact.sentences].every(Array.isArray)
  );

export function readTracked(env: Environment, host: string, store: MemoryStore): TrackedStore {
  const state = readState<TrackedStore>(statePath(env, "hostFacts", host, storeIdOf(store.path)));
  return isTrackedStore(state) ? state : { store, stamps: {}, facts: [] };
}

export function writeTracked(env: Environment, host: string, tracked: TrackedStore): void {
  const forgotten = new Set(
    tracked.facts.filter(({ isGone, isErased }) => isGone && !isErased).slice(0, -MAX_GONE),
  );
  const facts = tracked.facts.filter((fact) => !forgotten.has(fact));
  const path = statePath(env, "hostFacts", host, storeIdOf(tracked.store.path));
  writeState(path, { ...tracked, facts });
}

/** Lists the stores that were picked up before, of one host or of all. Some may no longer exist. */
export function trackedStores(env: Environment, ...host: string[]): TrackedStore[] {
  return listState(env, "hostFacts", ...host).map(({ path }) => readState<TrackedStore>(path))
    .filter(isTrackedStore);
}

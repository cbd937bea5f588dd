/**
 * What this machine remembers of the facts in one store, so that an edit, a rename and a deletion
 * can be told apart. The state holds hashes and no text, so a purge has nothing to erase here.
 */
import { listState, statePath } from "../../home/state.ts";
import type { MemoryStore } from "../../hosts/shared/memory/store.ts";
import type { Identity } from "../../projects/projects.ts";
import { termsOf } from "../../search/terms.ts";
import type { Environment } from "../../system/environment.ts";
import { readState, writeState } from "../../system/files.ts";
import { checksum } from "../../system/hash.ts";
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

type Sighting = Pick<TrackedFact, "position" | "content" | "sketch">;

const MAX_SKETCH_TERMS = 60;
/** The share of their terms that two texts must have in common to be versions of one fact. */
const MIN_SIMILARITY = 0.4;
/** The same, for a fact that disappeared at an earlier time, and not in the same change. */
const MIN_SIMILARITY_IF_GONE = 0.7;
/** How many deleted facts are remembered. */
const MAX_GONE = 500;

const isTrackedStore = (state?: TrackedStore): state is TrackedStore =>
  typeof state?.store?.path === "string" && Array.isArray(state.facts) && !!state.stamps;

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

/** Lists the host's stores that were picked up before. Some may no longer exist. */
export function trackedStores(env: Environment, host: string): MemoryStore[] {
  return listState(env, "hostFacts", host).map(({ path }) => readState<TrackedStore>(path))
    .filter(isTrackedStore).map(({ store }) => store);
}

/**
 * Returns two characters for each of a text's first terms. That is enough to recognise a reworded
 * fact, and too little to recover a word.
 */
export function sketchOf(text: string): string {
  const terms = [...new Set(termsOf(text.slice(0, 4000)))].slice(0, MAX_SKETCH_TERMS);
  return terms.map((term) => parseInt(checksum(term).slice(0, 8), 16) % 36 ** 2)
    .map((bucket) => bucket.toString(36).padStart(2, "0")).sort().join("");
}

/**
 * Matches the facts that a store has now with those that it had before. A fact that is still at its
 * position is the same fact, whatever it says. The others are paired by their words, most similar
 * first.
 *
 * For example, when a host rewords the list item "Use port 3000 for the API" as "The API uses port
 * 3001", one position disappears and another appears. The two are paired, so the fact keeps its id,
 * and its record is updated. If a person has archived that record, it stays archived.
 */
export function matchFacts<Fact extends Sighting>(
  current: Fact[],
  earlier: TrackedFact[],
): Map<Fact, TrackedFact> {
  const byPosition = new Map(earlier.map((fact) => [fact.position, fact]));
  const matches = new Map<Fact, TrackedFact>();
  for (const fact of current) {
    const tracked = byPosition.get(fact.position);
    if (tracked) matches.set(fact, tracked);
    byPosition.delete(fact.position);
  }
  const bucketsOf = ({ sketch }: Sighting): Set<string> => new Set(sketch.match(/../g));
  const vanished = [...byPosition.values()].map((fact) => ({ fact, buckets: bucketsOf(fact) }));
  const pairs = current.filter((fact) => !matches.has(fact)).flatMap((fact) => {
    const buckets = [...bucketsOf(fact)];
    return vanished.flatMap((other) => {
      const shared = buckets.filter((bucket) => other.buckets.has(bucket)).length;
      const similarity = fact.content === other.fact.content
        ? 2
        : shared / (buckets.length + other.buckets.size - shared);
      const minimum = other.fact.isGone ? MIN_SIMILARITY_IF_GONE : MIN_SIMILARITY;
      return similarity >= minimum ? { fact, tracked: other.fact, similarity } : [];
    });
  });
  for (const { fact, tracked } of pairs.sort((a, b) => b.similarity - a.similarity)) {
    if (!matches.has(fact) && byPosition.delete(tracked.position)) matches.set(fact, tracked);
  }
  return matches;
}

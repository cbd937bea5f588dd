/** What this machine last learnt about each checkout. It outlives the checkout. */
import { statePath } from "../home/state.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readState, stampOf, statOf } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import type { Checkout } from "./checkout.ts";
import type { Identity } from "./projects.ts";

export interface Place extends Identity {
  /** The state of the repository when git was asked; absent if git gave no answer. */
  stamp?: string;
  /** The config files beside the repository's own that may name a remote. The stamp covers them. */
  included?: string[];
  /** The main checkout's folder. Old notes lack every field from here on: see `migrations/checkout_notes.ts`. */
  main?: string;
  /** When that folder was made, where the file system says. */
  born?: number;
  /** What tells this repository from another clone, wherever it is moved. Empty outside git. */
  marks?: string[];
  /** The root commit. `root` is the same, except in a clone that has cut its ties. */
  commit?: string;
  /** Set when it has a remote of any kind. */
  tied?: boolean;
  /** The ids that it has outgrown. What is filed under them is still its own. */
  earlier?: string[];
  /** The projects that share only a path or a root commit with it, and since when. */
  apart?: { ids: string[]; since: number };
  /** Set when git would not read it, because another user owns it. */
  refused?: boolean;
  /** How often git has been too slow for a hook, and when a hook may ask again. */
  slow?: { times: number; until: number; stamp: string };
}

export const placePath = (env: Environment, top: string): string =>
  statePath(env, "checkout", checksum(top));

export function readPlace(path: string): Place | undefined {
  const place = readState<Place>(path);
  return typeof place?.id === "string" ? place : undefined;
}

export const bornAt = (path: string): number | undefined =>
  statOf(path)?.birthtime?.getTime() || undefined;

/** Changes when the identity may have: with the remotes, and with any commit before the first. */
export function repositoryStamp(
  { top, commonDir }: Checkout,
  rooted: boolean,
  included: string[] = [],
): string {
  if (!commonDir) return `none ${bornAt(top)}`;
  const watched = rooted
    ? ["config"]
    : ["config", "shallow", "refs/heads", "logs/HEAD", "reftable"];
  return [...watched.map((name) => `${commonDir}/${name}`), ...included]
    .map((path) => stampOf(attempt(() => statOf(path)))).join(" ");
}

/**
 * A checkout note is a state file that says which project a checkout belongs to, and holds the
 * facts behind that choice. The note stays after the checkout is deleted.
 */
import { statePath } from "../home/state.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readState, stampOf, statOf } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import type { Checkout } from "./checkout.ts";
import type { Identity } from "./projects.ts";

export interface CheckoutNote extends Identity {
  /** The `repositoryStamp` from when git was run. Absent if git gave no answer. */
  stamp?: string;
  /** Other config files that may define a remote. `stamp` covers them too. */
  watched?: string[];
  /**
   * The main checkout's folder. Old notes lack every field from here on: see
   * `migrations/checkout_notes.ts`.
   */
  main?: string;
  /** The creation time of that folder, if the file system records one. */
  born?: number;
  /** Identifies this clone even after a move: see `repositoryMarks`. Empty outside git. */
  marks?: string[];
  /** The root commit. `root` is the same, except in a clone whose remotes were removed. */
  commit?: string;
  /** Whether the repository has a remote of any kind. */
  tied?: boolean;
  /** The checkout's former project ids. Memory stored under them still belongs to its project. */
  earlier?: string[];
  /** Projects kept separate although they share its path or root commit, and since when. */
  apart?: { ids: string[]; since: number };
  /** In remote mode, former ids whose memory only the server can join, and since when. */
  leftOnServer?: { ids: string[]; since: number };
  /** Set when git refused to read the repository because another user owns it. */
  refused?: boolean;
  /**
   * How many times git was too slow for a hook, and when a hook may retry if `stamp` is unchanged.
   */
  slow?: { times: number; until: number; stamp: string };
}

export const checkoutNotePath = (env: Environment, top: string): string =>
  statePath(env, "checkout", checksum(top));

export function readCheckoutNote(path: string): CheckoutNote | undefined {
  const note = readState<CheckoutNote>(path);
  return typeof note?.id === "string" ? note : undefined;
}

export const birthTimeOf = (path: string): number | undefined =>
  statOf(path)?.birthtime?.getTime() || undefined;

/**
 * Returns a stamp that changes whenever the checkout's identity may have changed: when the remotes
 * change and, while no root commit is known, with any commit.
 */
export function repositoryStamp(
  { top, commonDir }: Checkout,
  hasRootCommit: boolean,
  watched: string[] = [],
): string {
  if (!commonDir) return `none ${birthTimeOf(top)}`;
  const names = hasRootCommit
    ? ["config"]
    : ["config", "shallow", "refs/heads", "logs/HEAD", "reftable", "refs/jj/keep"];
  return [...names.map((name) => `${commonDir}/${name}`), ...watched]
    .map((path) => stampOf(attempt(() => statOf(path)))).join(" ");
}

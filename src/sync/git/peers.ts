/** The other side of a sync: a git remote, or a bundle file. */
import type { Hash, Repository } from "./repository.ts";

/** `moved` means that the other side changed meanwhile. `refused` gives the other side's reason. */
export type Delivery = "sent" | "moved" | { refused: string };

export interface GitPeer {
  /** Its address without any password. */
  name: string;
  /** The same for every spelling of its address. */
  key: string;
  /** Whether it is a repository that stays, and not a file that is replaced. */
  hosted: boolean;
  /** The hashes that it may use, likeliest first. */
  hashes: Hash[];
  /** Set when it has to be written even if none of its files changes. */
  outdated?: boolean;
  /** Fetches its latest commit, or gives undefined if it has none yet. */
  fetch(repository: Repository): Promise<string | undefined>;
  /** Hands over a commit. With `replacesHistory` that does not descend from `fetched`. */
  send(
    repository: Repository,
    commit: string,
    options: { fetched?: string; replacesHistory: boolean },
  ): Promise<Delivery>;
}

export function withoutPassword(text: string): string {
  return text.replace(/(\w:\/\/)[^/\s]*@/g, "$1");
}

/** Whether git failed because the other side uses the other hash. */
export function isHashMismatch(error: unknown): boolean {
  return /mismatched algorithms|does not support this repository's hash/.test(String(error));
}

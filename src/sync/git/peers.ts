/** The other side of a sync: a git remote, or a bundle file. */
import type { HashAlgorithm, Repository } from "./repository.ts";

/**
 * The result of a push. `moved`: the peer has changed since the fetch. `refused`: the peer's
 * reason.
 */
export type PushResult = "sent" | "moved" | { refused: string };

export interface GitPeer {
  /** Its address without any password. */
  name: string;
  /** The normalised address, which is the same for every way of writing it. */
  key: string;
  /** True for a git remote, which keeps a history. False for a bundle file, which is replaced. */
  isRemote: boolean;
  /** The hash algorithms that the peer may use, most likely first. */
  hashes: HashAlgorithm[];
  /**
   * Set when the peer must be written even if no file changed, as when a plain bundle is to be
   * encrypted.
   */
  needsRewrite?: boolean;
  /** Fetches the peer's latest commit. Returns undefined if there is none yet. */
  fetch(repository: Repository): Promise<string | undefined>;
  /** Pushes a commit. With `replacesHistory`, the commit does not descend from `fetched`. */
  send(
    repository: Repository,
    commit: string,
    options: { fetched?: string; replacesHistory: boolean },
  ): Promise<PushResult>;
}

export function withoutPassword(text: string): string {
  return text.replace(/(\w:\/\/)[^/\s]*@/g, "$1");
}

/** Whether git failed because the peer uses a different hash algorithm. */
export function isHashMismatch(error: unknown): boolean {
  return /mismatched algorithms|does not support this repository's hash/.test(String(error));
}

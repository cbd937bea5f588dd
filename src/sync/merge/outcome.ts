/** Collects what a merge did to one side. Paths are relative to that side's vault. */
import { codeOf, describeError } from "../../system/errors.ts";
import type { LeftBehind } from "./vault.ts";

export interface SyncedFileChange {
  path: string;
  change: "added" | "changed" | "deleted";
}

export interface MergeOutcome {
  changes: SyncedFileChange[];
  /** The conflict copies made for records that both sides had changed. */
  conflicts: string[];
  /** Records whose files were missing on this side, and were restored from the other side. */
  restored: string[];
  /** Files that could not be synced. */
  leftBehind: LeftBehind[];
  /**
   * By owner, the keys of the personal records that were not sent, because other people use the
   * peer.
   */
  personal: Record<string, string[]>;
  /** Set when this side has erased text that its git history may still contain. */
  erased?: boolean;
}

export function newOutcome(): MergeOutcome {
  return { changes: [], conflicts: [], restored: [], leftBehind: [], personal: {} };
}

/**
 * Runs `work` on one file or folder. A `REFUSED` failure is added to `leftBehind`, and gives
 * undefined.
 */
export async function orLeftBehind<T>(
  outcome: MergeOutcome,
  path: string,
  work: () => Promise<T>,
): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (codeOf(error) !== "REFUSED") throw error;
    outcome.leftBehind.push({ path, problem: describeError(error) });
    return undefined;
  }
}

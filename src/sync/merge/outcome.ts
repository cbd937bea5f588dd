/** What merging did to one side. Paths start at the top of its vault. */
import { codeOf, describeError } from "../../system/errors.ts";
import type { LeftBehind } from "./vault.ts";

export interface FileChange {
  path: string;
  change: "added" | "changed" | "deleted";
}

export interface Outcome {
  changes: FileChange[];
  /** The second copies of records that both sides had changed. */
  conflicts: string[];
  /** Records whose files had gone from this side, and came back. */
  restored: string[];
  leftBehind: LeftBehind[];
  /** By owner, the keys of the personal records that stayed, as the other side is other people. */
  personal: Record<string, string[]>;
  /** Set when this side has erased text that it once held, which its git history then still has. */
  erased?: boolean;
}

export function newOutcome(): Outcome {
  return { changes: [], conflicts: [], restored: [], leftBehind: [], personal: {} };
}

/** Runs work on one file or folder. If that is at fault it is named, and the result is undefined. */
export async function orLeftBehind<T>(
  outcome: Outcome,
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

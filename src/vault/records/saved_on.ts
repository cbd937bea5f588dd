/** Where in git a record's text was saved, and the front matter keys that hold those facts. */
import { checksum } from "../../system/hash.ts";
import { asText, type Fields } from "../../system/json.ts";

/** Where in the repository a record's text was saved. */
export interface SavedOn {
  /** The branch that was checked out. Absent on a detached HEAD. */
  branch?: string;
  /** The full id of the commit that was checked out. */
  commit: string;
  /**
   * A checksum of the commit's subject, by which a squashed or rebased copy is recognised. Absent
   * when the commit was also on another branch, as it is before a new branch's first commit.
   */
  subjectHash?: string;
  /** Set if the text replaced one that was not from this branch. */
  overwrote?: true;
}

export const SAVED_ON_KEYS = ["branch", "commit", "subjecthash", "overwrote"];
export const COMMIT_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;
export const MAX_BRANCH_CHARACTERS = 1000;

/** The names that repositories commonly give to the branch that work is merged into. */
export const USUAL_BASES = ["main", "master", "trunk", "develop"];

/** Whether a text was saved apart from main and master, so that it may still await a merge. */
export const isOnBranch = (savedOn?: Partial<SavedOn>): boolean =>
  savedOn?.branch ? !/^(?:main|master)$/.test(savedOn.branch) : !!savedOn?.subjectHash;

export const subjectHashOf = (subject: string): string => checksum(subject.trim()).slice(0, 10);

/** Reads the keys. They count only if `commit` is a full commit id. */
export function parseSavedOn(fields: Fields): SavedOn | undefined {
  const [branch, commit = "", subjectHash, overwrote] = SAVED_ON_KEYS.map((key) =>
    asText(fields[key])
  );
  if (!COMMIT_ID.test(commit)) return undefined;
  return {
    ...branch && { branch: branch.slice(0, MAX_BRANCH_CHARACTERS) },
    commit,
    ...subjectHash && { subjectHash: subjectHash.slice(0, 64) },
    ...overwrote === "yes" && { overwrote: true },
  };
}

/**
 * Returns the keys to set in front matter that now has the fields `stored`. A file typed by hand
 * may use the same keys for another purpose, and then keeps them.
 */
export function savedOnFields(savedOn: SavedOn | undefined, stored: Fields): Fields {
  if (SAVED_ON_KEYS.some((key) => key in stored) && !parseSavedOn(stored)) return {};
  return {
    branch: savedOn?.branch,
    commit: savedOn?.commit,
    subjecthash: savedOn?.subjectHash,
    overwrote: savedOn?.overwrote && "yes",
  };
}

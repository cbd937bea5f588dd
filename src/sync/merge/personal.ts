/**
 * Keeping personal records from other people. A preference or scratch note is personal unless its
 * file says otherwise, or its lineage says that other people already have the record.
 */
import { type Lineage, NO_LINEAGE, versionsThatAre } from "../../vault/lineage.ts";
import type { FolderState } from "./folder_state.ts";

/** Whether the record under a key is personal, and the other side is not the same person. */
export function isWithheld(state: FolderState, key: string): boolean {
  const note = state.noteOf(key);
  const { audience = "self" } = state.options;
  if (audience === "self" || !note) return false;
  return note.sharing === "personal by kind"
    ? state.lineageOf(key).shared !== note.identity
    : note.sharing === "personal";
}

export function withheldKeys(state: FolderState): string[] {
  return [...state.paths.keys()].filter((key) => isWithheld(state, key));
}

/** Notes in the lineage that other people have the record under a key. */
export function markShared(state: FolderState, key: string): void {
  const { sharing, identity: shared } = state.noteOf(key) ?? {};
  const lineage = state.lineageOf(key);
  if (sharing?.endsWith("by kind") && lineage.shared !== shared) {
    state.setLineage(key, { ...lineage, shared });
  }
}

/** The purges and redactions of a lineage: all that other people may change in a personal record. */
export function erasuresOnly(lineage: Lineage = NO_LINEAGE): Lineage {
  return { versions: {}, purged: lineage.purged, redacted: lineage.redacted };
}

/**
 * What other people are told about a key that holds a personal record: its erasures, and the versions
 * of any shared record that has moved from this key to another kind.
 */
export function withoutPersonalVersions(lineage: Lineage): Lineage {
  const removed = versionsThatAre(lineage, "removed");
  const marks = Object.entries(lineage.versions).filter(([version]) => removed.includes(version));
  return { ...erasuresOnly(lineage), versions: Object.fromEntries(marks) };
}

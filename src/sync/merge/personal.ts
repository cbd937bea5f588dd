/**
 * Keeps personal records from being sent to other people. A preference or scratch note is personal
 * unless its file says otherwise, or its lineage says that other people already have the record.
 */
import { type Lineage, NO_LINEAGE, versionsInState } from "../../vault/lineage.ts";
import type { FolderState } from "./folder_state.ts";

/** Whether the record under a key is personal, and the other side is not the same person. */
export function isWithheld(state: FolderState, key: string): boolean {
  const metadata = state.metadataOf(key);
  const { audience = "self" } = state.options;
  if (audience === "self" || !metadata) return false;
  return metadata.sharing === "personal by kind"
    ? state.lineageOf(key).shared !== metadata.identity
    : metadata.sharing === "personal";
}

export function withheldKeys(state: FolderState): string[] {
  return [...state.paths.keys()].filter((key) => isWithheld(state, key));
}

/** Records in the lineage that other people have the record under a key. */
export function markShared(state: FolderState, key: string): void {
  const { sharing, identity: shared } = state.metadataOf(key) ?? {};
  const lineage = state.lineageOf(key);
  if (sharing?.endsWith("by kind") && lineage.shared !== shared) {
    state.setLineage(key, { ...lineage, shared });
  }
}

/**
 * The purges and redactions of a lineage: all that other people may change in a personal record.
 */
export function erasuresOnly(lineage: Lineage = NO_LINEAGE): Lineage {
  return { versions: {}, purged: lineage.purged, redacted: lineage.redacted };
}

/**
 * Returns the part of a personal record's lineage that other people may see: its erasures, and the
 * versions of any shared record that has moved from this key to another kind.
 */
export function withoutPersonalVersions(lineage: Lineage): Lineage {
  const removed = versionsInState(lineage, "removed");
  const counters = Object.entries(lineage.versions).filter(([version]) =>
    removed.includes(version)
  );
  return { ...erasuresOnly(lineage), versions: Object.fromEntries(counters) };
}

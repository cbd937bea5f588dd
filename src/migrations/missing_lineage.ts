/**
 * 0.1.0 kept no lineage (the list of a record's versions and what became of each). A purge left
 * only a tombstone file, and an edit only changed the record's file. This function adds both to the
 * lineage whenever a folder is opened for a merge. The versions from before an edit come from
 * `git_history.ts` or `sync_agreement.ts`.
 */
import type { FolderState } from "../sync/merge/folder_state.ts";
import { afterPurge, versionStateOf, withPurged, withVersionState } from "../vault/lineage.ts";

export function fillInMissingLineage(state: FolderState): void {
  for (const key of state.tombstones) {
    const lineage = state.lineageOf(key);
    // The tombstone may have arrived late from a known purge, and must not delete a record saved
    // since.
    if (lineage.purged.length > 0 || state.paths.has(key)) continue;
    state.setLineage(key, afterPurge(lineage, []));
  }
  for (const { key, version, updated } of state.options.earlier ?? []) {
    const lineage = state.lineageOf(key);
    const note = state.metadataOf(key);
    if (versionStateOf(lineage, version)) continue;
    // A file that is older than the earlier version came from a backup, and has replaced nothing.
    if (note && (note.updated ?? "") >= updated) {
      state.setLineage(key, withVersionState(lineage, "replaced", [version]));
    } else if (state.tombstones.has(key) && !state.paths.has(key)) {
      state.setLineage(key, withPurged(lineage, [version]));
    }
  }
}

/**
 * 0.2.0 cached a note on each synced file, and its notes do not say whether a record is personal.
 * Such a note is dropped, so the record is read again before it can be sent to anyone.
 */
import type { VaultFile } from "../sync/merge/files.ts";
import type { Note } from "../sync/merge/vault.ts";

export function isNoteWithoutSharing(note: Note, file: VaultFile | undefined): boolean {
  return file?.type === "record" && !note.sharing && !note.problem;
}

/**
 * Releases up to 0.2.0 named all backups alike. Later releases add a suffix to a backup that is the
 * only copy of a user's file, and `uninstall` keeps only the backups with that suffix. This file
 * adds the suffix to old backups.
 */
import { isCarryoverFile } from "../install/ownership.ts";
import { renameFile } from "../system/files.ts";
import { decode } from "../system/text.ts";

/** Renames a backup that was not restored, unless its content is a file that carryover wrote. */
export function addMissingSuffix(backup: string, content: Uint8Array, suffix: string): void {
  if (!backup.endsWith(suffix) && !isCarryoverFile(decode(content))) {
    renameFile(backup, backup + suffix);
  }
}

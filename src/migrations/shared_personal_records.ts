/**
 * 0.1.0 and 0.2.0 sent every record to the team, including preferences and scratch notes, which are
 * now personal by default. A record that the team already has must keep syncing, so it is marked as
 * shared in its lineage. There are two ways to recognise such a record:
 *
 * - A client in hybrid mode that last synced with an earlier release sends the versions of these
 *   records as `sharedBefore`. The server marks the records that have had one of those versions.
 * - Either side of a sync marks its own copy when the same record arrives from the team.
 */
import type { FolderState } from "../sync/merge/folder_state.ts";
import { markShared, withheldKeys } from "../sync/merge/personal.ts";
import type { RecordState } from "../sync/merge/record.ts";
import type { FileMetadata } from "../sync/merge/vault.ts";
import type { SyncStatus } from "../sync/status.ts";
import { createdLineOf, versionStateOf } from "../vault/lineage.ts";
import type { Agreement } from "./sync_agreement.ts";

/**
 * Whether an earlier release made the project's last sync with the server. 0.1.0 left an agreement
 * file (`sync_agreement.ts`), and 0.2.0 left a status without `keepsPersonal`. That flag stays
 * false until the server has answered.
 */
export function hasSentPersonalRecords(
  agreement: Agreement | undefined,
  lastStatus: SyncStatus | undefined,
): boolean {
  return !!agreement || (!!lastStatus && !lastStatus.keepsPersonal);
}

/**
 * On the client: returns the versions of the records that are withheld from sync only because of
 * their kind.
 */
export function versionsPersonalByKind(state: FolderState): string[] {
  return withheldKeys(state)
    .filter((key) => state.metadataOf(key)?.sharing === "personal by kind")
    .flatMap((key) => Object.keys(state.lineageOf(key).versions));
}

/** On the server: marks the records that have had a version in the client's `sharedBefore`. */
export function markSharedBefore(state: FolderState): void {
  const sharedBefore = new Set(state.options.sharedBefore);
  if (sharedBefore.size === 0) return;
  for (const key of withheldKeys(state)) {
    const versions = Object.keys(state.lineageOf(key).versions);
    if (versions.some((version) => sharedBefore.has(version))) markShared(state, key);
  }
}

/**
 * Whether two sides hold versions of one record, and not two records that happen to share a title.
 */
function isSameRecord(ours: RecordState, theirs: RecordState): boolean {
  const [created, otherCreated] = [ours.bytes, theirs.bytes].map((bytes) =>
    bytes && createdLineOf(bytes)
  );
  if (created && otherCreated && created !== otherCreated) return false;
  const hasHad = ({ lineage }: RecordState, version: string): boolean =>
    (versionStateOf(lineage, version) ?? "set aside") !== "set aside";
  return Object.keys(ours.lineage.versions)
    .some((version) => hasHad(ours, version) && hasHad(theirs, version));
}

/** Marks our personal record under a key as shared if the team has just sent us the same record. */
export function markIfTeamHasRecord(
  state: FolderState,
  key: string,
  ours: RecordState,
  theirs: RecordState & { note?: FileMetadata },
): void {
  const wasSentByEarlierRelease = state.options.audience === "team" &&
    theirs.note?.sharing === "personal by kind";
  if (wasSentByEarlierRelease && isSameRecord(ours, theirs)) markShared(state, key);
}

/**
 * Lists the items that an owner's folder can send to the other side, and reads them for sending.
 */
import { checksum } from "../../system/hash.ts";
import {
  canonicalLineage,
  hasErasure,
  type Lineage,
  versionsInState,
} from "../../vault/lineage.ts";
import { PURGE_RANK } from "./file_metadata.ts";
import { isLinePath } from "./files.ts";
import type { FolderState } from "./folder_state.ts";
import { completeLines, linesToBytes, missingLines, nextLines } from "./lines.ts";
import { isWithheld, withoutPersonalVersions } from "./personal.ts";
import { withoutMissingLiveVersions } from "./record.ts";
import { withSessionAuthor } from "./signing.ts";
import type { FileMetadata } from "./vault.ts";

/** Something that a side can send: a record with its lineage, a purge, a session or a log. */
export interface SyncItem extends Pick<FileMetadata, "key" | "rank" | "size" | "at"> {
  /** Absent when there is only a lineage to send, as for a purge. */
  path?: string;
  /** Equal on two sides exactly when the item is in sync. */
  fingerprint: string;
}

/** The contents of an item, as one side sends them to the other. */
export interface Transfer {
  key: string;
  path?: string;
  bytes?: Uint8Array;
  lineage?: Lineage;
}

const UNNAMED_AUTHOR = "someone who has set no name";

/** The part of a record's lineage that the other side may see. */
function outgoingLineage(state: FolderState, key: string): Lineage {
  const lineage = state.lineageOf(key);
  return isWithheld(state, key)
    ? withoutPersonalVersions(lineage)
    : { ...withoutMissingLiveVersions(lineage, state.metadataOf(key)?.version), shared: undefined };
}

/** The item under a key, or undefined if there is nothing that may be sent. */
export function findItem(state: FolderState, key: string): SyncItem | undefined {
  if (state.paths.has(key) && !state.metadataOf(key)) return undefined;
  const metadata = isWithheld(state, key) ? undefined : state.metadataOf(key);
  const path = metadata && state.paths.get(key);
  const { rank = PURGE_RANK, size = 0, at, version } = metadata ?? {};
  if (isLinePath(key)) {
    const hasLines = version && version !== "0.0";
    return hasLines ? { key, path, rank, size, at, fingerprint: version } : undefined;
  }
  const lineage = canonicalLineage(outgoingLineage(state, key));
  const hasDeletion = hasErasure(lineage) || versionsInState(lineage, "removed").length > 0;
  if (!metadata && !hasDeletion) return undefined;
  const { versions, purged, redacted } = lineage;
  const fingerprint = checksum(JSON.stringify([version, versions, purged, redacted]));
  return { key, path, rank, size, at, fingerprint: fingerprint.slice(0, 12) };
}

export function listItems(state: FolderState): SyncItem[] {
  const keys = new Set([...state.paths.keys(), ...state.lineages.keys()]);
  return [...keys].flatMap((key) => findItem(state, key) ?? []);
}

/**
 * Reads an item for the other side. For a session or a log, the transfer holds the lines that
 * follow `theirFingerprint`, up to about `maxBytes`. A record is always sent whole.
 */
export function readTransfer(
  state: FolderState,
  key: string,
  theirFingerprint?: string,
  maxBytes = Infinity,
): Promise<Transfer | undefined> {
  const path = state.paths.get(key);
  return state.tryOnFile(path ?? key, async () => {
    if (isLinePath(key)) {
      if (!path) return undefined;
      const distinct = missingLines([], completeLines(await state.folder.read(path)));
      const lines = nextLines(distinct, theirFingerprint, maxBytes);
      const { audience = "self", author = UNNAMED_AUTHOR } = state.options;
      const bytes = linesToBytes(audience === "self" ? lines : withSessionAuthor(lines, author));
      return { key, path, bytes };
    }
    const stored = path ? await state.readRecord(path) : undefined;
    if (!findItem(state, key)) return undefined;
    const bytes = isWithheld(state, key) ? undefined : stored;
    return { key, path: bytes && path, bytes, lineage: outgoingLineage(state, key) };
  });
}

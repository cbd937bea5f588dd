/**
 * Appends a batch of entries to a session's file in the vault, skipping the entries that are
 * already stored.
 */
import type { Context } from "../../home/context.ts";
import { sessionName } from "../../home/layout.ts";
import { allOwners, type Identity, storeProject } from "../../projects/projects.ts";
import { exists, stampOf, statOf } from "../../system/files.ts";
import { tombstonePath, writeTombstone } from "../../vault/tombstones.ts";
import { logSessionGrown } from "../../vault/sessions/change_log.ts";
import { restampCaches, sessionsStamp } from "../../vault/sessions/folder_stamp.ts";
import { findForkAncestors, indexEntriesAfterUndo, lateForkLink } from "./forks.ts";
import { withoutPurgedTurns } from "../../vault/sessions/purged_turns.ts";
import { updateRecentSession } from "../../vault/sessions/recent.ts";
import { newEntries, withoutProvisional } from "./new_entries.ts";
import { isProvisional } from "../../vault/sessions/provisional.ts";
import { repeatsRecentHook } from "./repeated_hooks.ts";
import { dropAlreadyStored } from "./second_source.ts";
import { rewriteSession } from "../../vault/sessions/rewriting.ts";
import {
  appendEntries,
  type Entry,
  readEntries,
  readStart,
  readTail,
  sessionPath,
  withSessionLock,
} from "../../vault/sessions/session.ts";
import type * as z from "zod/mini";
import type { ENTRY_BATCH } from "./batch_schemas.ts";

export type EntryBatch = z.infer<typeof ENTRY_BATCH>;

/** The result of storing a batch. */
export interface StoreResult {
  /** How many entries were new. `prompts` counts the user's messages among them. */
  added: number;
  prompts: number;
  /** The size of the session's file afterwards, in bytes. */
  size: number;
  /** Set when the batch ended with a duplicate, so that the next batch may have more. */
  repeating?: boolean;
}

/**
 * How much of the end of the session's file is checked for duplicates when capture simply
 * continues.
 */
const COMPARED_TAIL_BYTES = 16 * 1024;

/**
 * Writes entries, updates the caches and returns the file's new size. Outside hooks, the file is
 * rewritten to put `late` entries in order.
 */
async function writeEntries(
  context: Context,
  project: string,
  name: string,
  entries: Entry[],
): Promise<number> {
  const { env, isHook } = context;
  const path = sessionPath(env, project, name);
  const [folderBefore, fileBefore] = [sessionsStamp(env, project), statOf(path)];
  if (!isHook && entries.some(({ late }) => late)) rewriteSession(path, entries);
  else if (entries.length > 0) appendEntries(path, entries);
  const [folderAfter, fileAfter] = [sessionsStamp(env, project), statOf(path)];
  // Do this even if no entry was new: a killed run may have appended without updating the caches.
  if (fileBefore) logSessionGrown(env, project, name);
  const fileStamps = { before: stampOf(fileBefore), after: stampOf(fileAfter) };
  const folderStamps = { before: folderBefore, after: folderAfter };
  await restampCaches(context, project, folderStamps);
  await updateRecentSession(context, project, name, entries, fileStamps, folderStamps);
  return fileAfter?.size ?? 0;
}

/** Whether the parent session was purged. A subagent's parent may be in any project. */
function isParentPurged(context: Context, parent: string | undefined): boolean {
  return !!parent &&
    allOwners(context).some((owner) => exists(tombstonePath(context.env, owner, parent)));
}

/**
 * Stores the batch's new entries under the session's lock, and creates the session if needed.
 * Stores nothing for a session that was purged. `onCreated` gets all the entries of a new session,
 * while the lock is still held.
 */
export async function storeBatch(
  context: Context,
  project: Identity,
  batch: EntryBatch,
  onCreated?: (entries: Entry[]) => Promise<void>,
): Promise<StoreResult> {
  const { env } = context;
  const name = sessionName(batch.start.host, batch.start.session);
  const path = sessionPath(env, project.id, name);
  await storeProject(context, project);
  return await withSessionLock(context, name, async () => {
    const size = statOf(path)?.size ?? 0;
    const [first] = batch.entries;
    const nothingAdded = { added: 0, prompts: 0, size };
    if (!first || (size === 0 && exists(tombstonePath(env, project.id, name)))) return nothingAdded;
    if (size === 0 && isParentPurged(context, batch.start.parent)) {
      writeTombstone(env, project.id, name);
      return nothingAdded;
    }
    const isNewFromHook = batch.entries.every(isProvisional) && !batch.replayed;
    const mayBeReread = !batch.size || batch.repeating || batch.backfill;
    const stored = size === 0
      ? []
      : (size === batch.size && !mayBeReread) || isNewFromHook
      ? readTail(path, COMPARED_TAIL_BYTES).entries
      : readEntries(path);
    const unpurged = mayBeReread ? withoutPurgedTurns(context, batch.entries) : batch.entries;
    const { parent, copied = [] } = batch.forks && mayBeReread
      ? findForkAncestors(context, project.id, name, unpurged, batch.opening)
      : {};
    // Hooks may have stored this turn's prompt before it appeared in the transcript.
    const trailingProvisional = stored.slice(
      1 + stored.findLastIndex((entry) => !isProvisional(entry)),
    );
    const offered = repeatsRecentHook(unpurged, stored)
      ? []
      : mayBeReread
      ? dropAlreadyStored(unpurged, stored)
      : withoutProvisional(unpurged, trailingProvisional);
    const { entries, repeating: endsWithDuplicate } = newEntries(offered, {
      stored,
      copied,
      rereading: batch.backfill ? "backfill" : mayBeReread ? "maybe" : undefined,
      keepsStart: batch.forks || batch.backfill,
    });
    const repeating = endsWithDuplicate || unpurged.at(-1) !== batch.entries.at(-1);
    const added = entries.length;
    if (size === 0 || (stored.length === 0 && !readStart(path))) {
      const firstContentEntry = entries.find(({ type }) =>
        !/^(?:end|title|undo|turn-end|resumes)$/.test(type)
      );
      if (!firstContentEntry) return { ...nothingAdded, repeating };
      entries.unshift({
        id: "start",
        at: firstContentEntry.at,
        type: "session",
        ...batch.start,
        forkOf: parent ?? batch.start.forkOf,
        author: context.visitor?.author,
      });
    } else if (parent) entries.push(...lateForkLink(stored, parent));
    const newSize = await writeEntries(context, project.id, name, entries);
    if (batch.forks) indexEntriesAfterUndo(context, project.id, name, entries);
    if (size === 0) await onCreated?.(entries);
    const prompts = entries.filter(({ type }) => type === "user").length;
    return { added, prompts, size: newSize, repeating };
  });
}

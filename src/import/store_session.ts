/** Stores one imported session in the vault, or counts what a dry run would add. */
import { validDayCounts } from "../capture/coverage.ts";
import { type Cursor, cursorPath, readCursor, READER_VERSION } from "../capture/cursor.ts";
import { type ConversionState, toEntries } from "../capture/entries.ts";
import { captureTranscript, type SessionRef, storeEntries } from "../capture/transcript.ts";
import type { Context } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import { thisMachine } from "../home/machine.ts";
import type { HistoryStore } from "../hosts/shared/history/store.ts";
import { type Project, storedProject } from "../projects/projects.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { attempt } from "../system/errors.ts";
import { exists, overwriteState, statOf, UNSETTLED } from "../system/files.ts";
import { newEntries } from "../capture/dedupe/new_entries.ts";
import { dropAlreadyStored, STORE_ID_PREFIX } from "../capture/dedupe/second_source.ts";
import { type Entry, readEntries, sessionPath } from "../vault/sessions/session.ts";
import type { ImportResult } from "./report.ts";
import type { FoundSession, LoadedSession } from "./open_source.ts";
import { removeInternalSession, submitRereading } from "../migrations/reread_session.ts";
import { projectHolding, wasPurged } from "./find_stored_session.ts";

/** A session, and the file in which it was found. */
export interface LocatedSession {
  host: string;
  path: string;
  store?: HistoryStore;
  foundSession: FoundSession;
}

type StoreResult = Omit<ImportResult, "host" | "path">;
type Counts = { added: number; thread: ConversionState | undefined };

const nameOf = ({ host, foundSession }: LocatedSession): string =>
  sessionName(host, foundSession.session);

/**
 * Returns the cursor of an earlier read that stored something, with the project's current id.
 * Returns undefined if the vault no longer has what that read stored.
 */
export function earlierCursor(context: Context, located: LocatedSession): Cursor | undefined {
  const cursor = readCursor(cursorPath(context.env, nameOf(located), located.path));
  if (!cursor?.size) return undefined;
  if (!memoryOf(context).hasLocalVault) return cursor;
  const id = storedProject(context.env, cursor.project.id)?.id;
  const size = id && statOf(sessionPath(context.env, id, nameOf(located)))?.size;
  // The vault may have been restored from a backup, or cleaned out.
  return size && size >= cursor.size
    ? { ...cursor, project: { ...cursor.project, id } }
    : undefined;
}

/**
 * Returns the project that already has a session from a host's own database. Hooks and release
 * 0.1.0 write no cursor for such a session, so the vault is searched.
 */
export function findStoredProject({ env }: Context, located: LocatedSession): Project | undefined {
  if (located.store || located.foundSession.transcript) return undefined;
  const id = projectHolding(env, nameOf(located));
  return id ? { id, name: storedProject(env, id)?.name ?? id, by: "name" } : undefined;
}

/**
 * Whether neither the session nor the version of the readers has changed since the cursor was
 * saved.
 */
export function isUpToDate({ stamp, reader }: Cursor, foundSession: FoundSession): boolean {
  return stamp === foundSession.stamp && !stamp.includes(UNSETTLED) && reader === READER_VERSION;
}

/**
 * Converts a session's turns to entries, one batch at a time. If a store's turn ids differ from the
 * transcript's, the entry ids get a prefix that marks them as coming from a store.
 */
async function* entryBatches(
  context: Context,
  { store }: LocatedSession,
  loaded: LoadedSession,
  sessionRef: SessionRef,
  thread: ConversionState,
  salt?: string,
): AsyncGenerator<Entry[]> {
  const { now, started, written } = loaded;
  for (const turns of loaded.batches()) {
    const entries = await toEntries(context, turns, thread, {
      top: sessionRef.project.checkout?.top,
      now,
      written,
      sessionInfo: sessionRef,
      ignoredFolders: sessionRef.ignoredFolders,
      salt,
    });
    if (entries.length === 0) continue;
    if (started && entries[0]?.at === now) entries[0].at = Math.min(started, now);
    yield store && !store.sharesTurnIds
      ? entries.map((entry) => ({
        ...entry,
        id: STORE_ID_PREFIX + entry.id,
        ...entry.type === "undo" && { from: STORE_ID_PREFIX + entry.from },
      }))
      : entries;
  }
}

/** Stores a session's new entries, and saves its cursor. */
async function writeEntries(
  context: Context,
  located: LocatedSession,
  loaded: LoadedSession,
  sessionRef: SessionRef,
): Promise<Counts> {
  const { path, foundSession: { transcript, stamp, forks } } = located;
  const cursorFile = cursorPath(context.env, nameOf(located), path);
  if (transcript) {
    const added = (await captureTranscript(context, transcript, sessionRef, path, true))?.added ??
      0;
    return { added, thread: readCursor(cursorFile)?.thread };
  }
  const { project, cwd } = sessionRef;
  const thread: ConversionState = { cwd };
  let position: Pick<Cursor, "size" | "repeating"> = {};
  let added = 0;
  for await (const entries of entryBatches(context, located, loaded, sessionRef, thread)) {
    const withBranch = { ...sessionRef, branch: loaded.branch, forkOf: thread.forkOf };
    const stored = await storeEntries(context, withBranch, { ...position, entries, forks });
    position = { size: stored.size, repeating: stored.repeating };
    added += stored.added;
  }
  // Such a session is always read whole, so the cursor only records that it is up to date.
  const { unreadable, withheld } = thread;
  const coverage = thread.coverage && { days: thread.coverage.days };
  const cursor = {
    path,
    project,
    stamp,
    size: position.size,
    reader: READER_VERSION,
    thread: { cwd, unreadable, coverage, withheld: withheld && { turns: withheld.turns } },
  };
  if (position.size) {
    overwriteState(cursorFile, { ...cursor, offset: 0, state: {}, compactions: 0 });
  }
  return { added, thread };
}

/**
 * Counts the entries that storing would add, and writes nothing. The count includes the turns that
 * a fork copied from its parent.
 */
async function countNewEntries(
  context: Context,
  located: LocatedSession,
  loaded: LoadedSession,
  sessionRef: SessionRef,
): Promise<Counts> {
  const { project, cwd } = sessionRef;
  const storedEntries = readEntries(sessionPath(context.env, project.id, nameOf(located)));
  const salt = storedEntries.length > 0 && attempt(() => thisMachine(context.env).salt) || "none";
  const thread: ConversionState = { cwd };
  let added = 0;
  for await (const entries of entryBatches(context, located, loaded, sessionRef, thread, salt)) {
    const candidates = dropAlreadyStored(entries, storedEntries);
    const keepsStart = located.foundSession.forks;
    added +=
      newEntries(candidates, { stored: storedEntries, copied: [], rereading: "maybe", keepsStart })
        .entries.length;
  }
  return { added, thread };
}

/**
 * Stores a session, unless this is a dry run, and returns its result for the report. A session that
 * older readers stored is corrected first. A purged session is not stored again.
 */
export async function storeImportedSession(
  context: Context,
  located: LocatedSession,
  loaded: LoadedSession,
  sessionRef: SessionRef,
  dryRun: boolean,
): Promise<StoreResult> {
  const { env, config } = context;
  const { project } = sessionRef;
  const name = nameOf(located);
  const isStored = (): boolean => exists(sessionPath(env, project.id, name));
  const wasStored = isStored();
  // Check all projects: with less evidence, the session may have been assigned to another one.
  if (!wasStored && wasPurged(env, name)) {
    return { outcome: "ignored", reason: "it was purged", project };
  }
  const memory = memoryOf(context);
  if (loaded.internal) return await removeInternalSession(context, sessionRef, dryRun);
  const needsRereading = (wasStored || !memory.hasLocalVault) &&
    readCursor(cursorPath(env, name, located.path))?.reader !== READER_VERSION;
  const corrected = needsRereading
    ? await submitRereading(
      context,
      sessionRef,
      entryBatches(context, located, loaded, sessionRef, { cwd: sessionRef.cwd }, "none"),
      dryRun,
    )
    : 0;
  const { added, thread } = await (dryRun ? countNewEntries : writeEntries)(
    context,
    located,
    loaded,
    sessionRef,
  );
  const [unreadable, leftOut] = [thread?.unreadable, thread?.withheld?.turns];
  const days = validDayCounts(thread?.coverage);
  if (added + corrected > 0) {
    return { outcome: "read", added, corrected, project, unreadable, leftOut, days };
  }
  if (leftOut && !thread?.opening) {
    return { outcome: "ignored", reason: "all its turns were left out", project, leftOut };
  }
  return config.retainDays && memory.hasLocalVault && !isStored()
    ? { outcome: "ignored", reason: "it is older than retainDays", project }
    : { outcome: "known", project, unreadable, leftOut, days };
}

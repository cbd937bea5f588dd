/** Stores one imported session in the vault, or counts what a dry run would add. */
import { daysOf } from "../capture/coverage.ts";
import { type Cursor, cursorPath, readCursor, READER } from "../capture/cursor.ts";
import { type SessionSoFar, toEntries } from "../capture/entries.ts";
import { captureTranscript, type SessionRef, storeEntries } from "../capture/transcript.ts";
import type { Context } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import { thisMachine } from "../home/machine.ts";
import type { Store } from "../hosts/shared/history/store.ts";
import { type Project, storedProject } from "../projects/projects.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { attempt } from "../system/errors.ts";
import { exists, overwriteState, statOf, UNSETTLED } from "../system/files.ts";
import { newEntries } from "../capture/dedupe/new_entries.ts";
import { FROM_STORE, untold } from "../capture/dedupe/second_source.ts";
import { type Entry, readEntries, sessionPath } from "../vault/sessions/session.ts";
import type { Finding } from "./account.ts";
import type { FoundSession, Loaded } from "./open_source.ts";
import { offerRereading, removeInternal } from "../migrations/reread_session.ts";
import { projectHolding, wasPurged } from "./stored.ts";

/** A session, and the file in which it was found. */
export interface Held {
  host: string;
  path: string;
  store?: Store;
  found: FoundSession;
}

type Kept = Omit<Finding, "host" | "path">;
type Counts = { added: number; thread: SessionSoFar | undefined };

const nameOf = ({ host, found }: Held): string => sessionName(host, found.session);

/**
 * Returns the cursor of an earlier read that stored something, with the project's current id.
 * Returns undefined if the vault no longer has what that read stored.
 */
export function earlierReading(context: Context, held: Held): Cursor | undefined {
  const cursor = readCursor(cursorPath(context.env, nameOf(held), held.path));
  if (!cursor?.size) return undefined;
  if (!memoryOf(context).keptHere) return cursor;
  const id = storedProject(context.env, cursor.project.id)?.id;
  const size = id && statOf(sessionPath(context.env, id, nameOf(held)))?.size;
  // The vault may have been restored from a backup, or cleaned out.
  return size && size >= cursor.size
    ? { ...cursor, project: { ...cursor.project, id } }
    : undefined;
}

/**
 * Returns the project that already has a session from a host's own database. Hooks and release
 * 0.1.0 write no cursor for such a session, so the vault is searched.
 */
export function earlierProject({ env }: Context, held: Held): Project | undefined {
  if (held.store || held.found.transcript) return undefined;
  const id = projectHolding(env, nameOf(held));
  return id ? { id, name: storedProject(env, id)?.name ?? id, by: "name" } : undefined;
}

/**
 * Whether neither the session nor the version of the readers has changed since the cursor was
 * saved.
 */
export function isUpToDate({ stamp, reader }: Cursor, found: FoundSession): boolean {
  return stamp === found.stamp && !stamp.includes(UNSETTLED) && reader === READER;
}

/**
 * Converts a session's turns to entries, one batch at a time. If a store's turn ids differ from the
 * transcript's, the entry ids get a prefix that marks them as coming from a store.
 */
async function* entryBatches(
  context: Context,
  { store }: Held,
  loaded: Loaded,
  subject: SessionRef,
  thread: SessionSoFar,
  salt?: string,
): AsyncGenerator<Entry[]> {
  const { now, started, written } = loaded;
  for (const turns of loaded.batches()) {
    const entries = await toEntries(context, turns, thread, {
      top: subject.project.checkout?.top,
      now,
      written,
      of: subject,
      ignoredFolders: subject.ignoredFolders,
      salt,
    });
    if (entries.length === 0) continue;
    if (started && entries[0]?.at === now) entries[0].at = Math.min(started, now);
    yield store && !store.sameIds
      ? entries.map((entry) => ({
        ...entry,
        id: FROM_STORE + entry.id,
        ...entry.type === "undo" && { from: FROM_STORE + entry.from },
      }))
      : entries;
  }
}

/** Stores a session's new entries, and saves its cursor. */
async function storeSession(
  context: Context,
  held: Held,
  loaded: Loaded,
  subject: SessionRef,
): Promise<Counts> {
  const { path, found: { transcript, stamp, forks } } = held;
  const file = cursorPath(context.env, nameOf(held), path);
  if (transcript) {
    const added = (await captureTranscript(context, transcript, subject, path, true))?.added ?? 0;
    return { added, thread: readCursor(file)?.thread };
  }
  const { project, cwd } = subject;
  const thread: SessionSoFar = { cwd };
  let place: Pick<Cursor, "size" | "repeating"> = {};
  let added = 0;
  for await (const entries of entryBatches(context, held, loaded, subject, thread)) {
    const about = { ...subject, branch: loaded.branch, forkOf: thread.forkOf };
    const stored = await storeEntries(context, about, { ...place, entries, forks });
    place = { size: stored.size, repeating: stored.repeating };
    added += stored.added;
  }
  // Such a session is always read whole, so the cursor only records that it is up to date.
  const { unreadable, withheld } = thread;
  const coverage = thread.coverage && { days: thread.coverage.days };
  const cursor = {
    path,
    project,
    stamp,
    size: place.size,
    reader: READER,
    thread: { cwd, unreadable, coverage, withheld: withheld && { turns: withheld.turns } },
  };
  if (place.size) overwriteState(file, { ...cursor, offset: 0, state: {}, compactions: 0 });
  return { added, thread };
}

/**
 * Counts the entries that storing would add, and writes nothing. The count includes the turns that
 * a fork copied from its parent.
 */
async function countNew(
  context: Context,
  held: Held,
  loaded: Loaded,
  subject: SessionRef,
): Promise<Counts> {
  const { project, cwd } = subject;
  const own = readEntries(sessionPath(context.env, project.id, nameOf(held)));
  const salt = own.length > 0 && attempt(() => thisMachine(context.env).salt) || "none";
  const thread: SessionSoFar = { cwd };
  let added = 0;
  for await (const entries of entryBatches(context, held, loaded, subject, thread, salt)) {
    const offered = untold(entries, own);
    const keepsStart = held.found.forks;
    added +=
      newEntries(offered, { own, copied: [], rereading: "maybe", keepsStart }).entries.length;
  }
  return { added, thread };
}

/**
 * Stores a session, unless this is a dry run, and returns its result for the report. A session that
 * older readers stored is corrected first. A purged session is not stored again.
 */
export async function keepSession(
  context: Context,
  held: Held,
  loaded: Loaded,
  subject: SessionRef,
  dryRun: boolean,
): Promise<Kept> {
  const { env, config } = context;
  const { project } = subject;
  const name = nameOf(held);
  const isStored = (): boolean => exists(sessionPath(env, project.id, name));
  // Check all projects: with less evidence, the session may have been assigned to another one.
  if (!isStored() && wasPurged(env, name)) {
    return { outcome: "ignored", reason: "it was purged", project };
  }
  const memory = memoryOf(context);
  if (loaded.internal) return await removeInternal(context, subject, dryRun);
  const needsRereading = readCursor(cursorPath(env, name, held.path))?.reader !== READER &&
    (isStored() || !memory.keptHere);
  const corrected = needsRereading
    ? await offerRereading(
      context,
      subject,
      entryBatches(context, held, loaded, subject, { cwd: subject.cwd }, "none"),
      dryRun,
    )
    : 0;
  const { added, thread } = await (dryRun ? countNew : storeSession)(
    context,
    held,
    loaded,
    subject,
  );
  const [unreadable, leftOut] = [thread?.unreadable, thread?.withheld?.turns];
  const days = daysOf(thread?.coverage);
  if (added + corrected > 0) {
    return { outcome: "read", added, corrected, project, unreadable, leftOut, days };
  }
  if (leftOut && !thread?.opening) {
    return { outcome: "ignored", reason: "all its turns were left out", project, leftOut };
  }
  return config.retainDays && memory.keptHere && !isStored()
    ? { outcome: "ignored", reason: "it is older than retainDays", project }
    : { outcome: "known", project, unreadable, leftOut, days };
}

/**
 * Captures a transcript: reads the turns after its cursor, converts them to entries, and stores the
 * entries.
 */
import type { TimeRange } from "../home/capture_history.ts";
import type { Context } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import { statePath } from "../home/state.ts";
import type { Transcripts } from "../hosts/shared/transcripts/reader.ts";
import type { SessionFacts, Turn } from "../hosts/shared/transcripts/turns.ts";
import { PLACEHOLDER_BRANCH } from "../projects/checkout.ts";
import { type Project, storedProject } from "../projects/projects.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { deadlineIn, isPast } from "../system/deadline.ts";
import { Failure } from "../system/errors.ts";
import { overwriteState, stampOf, statOf } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import { withTemporaryLock } from "../system/lock.ts";
import type { EntryOf } from "../vault/sessions/session.ts";
import type { EntryBatch, StoreResult } from "./dedupe/store_entries.ts";
import { isCaptureAllowedIn } from "./consent.ts";
import { type Cursor, readCursor, READER_VERSION, transcriptFingerprint } from "./cursor.ts";
import { toEntries } from "./entries.ts";
import { readBatch, requireRecognised } from "./reading.ts";
import { fileTimeRange, lineTimeEstimator } from "./size_marks.ts";
import {
  type CaptureProgress,
  cursorFileOf,
  finishedCursor,
  isAheadOfVault,
  mayStore,
  nothingNew,
  progressFromCursor,
} from "./unchanged.ts";
import { appendToSessionOperation } from "../operations/hook_operations.ts";

/** Identifies the session to capture, and the project to store it in. */
export interface SessionRef extends SessionFacts {
  host: string;
  session: string;
  project: Project;
  topic?: string;
  /** The name of the session whose handoff this session was given. */
  follows?: string;
  resumes?: EntryOf<"resumes">;
  transcript?: string;
  /** Folders of the session that no longer exist, and that belonged to an ignored repository. */
  ignoredFolders?: string[];
}

/**
 * A hook waits only briefly for the cursor's lock, because the holder is capturing the same
 * transcript.
 */
const HOOK_LOCK_TIMEOUT_MS = 200;

/**
 * Sends entries to the local vault or the server, followed by the session's `resumes` link if it
 * has one.
 */
export async function storeEntries(
  context: Context,
  sessionRef: SessionRef,
  offered: Omit<EntryBatch, "start">,
): Promise<StoreResult> {
  const { host, session, project, topic, background, follows, forkOf, parent, resumes } =
    sessionRef;
  const { top, folder, branch } = project.checkout ?? {};
  const start = {
    session,
    host,
    branch: [sessionRef.branch, branch].find((name) => name && name !== PLACEHOLDER_BRANCH),
    worktree: top,
    folder: folder && isCaptureAllowedIn(context, `${top}/${folder}`) ? folder : undefined,
    topic,
    background: background || undefined,
    scripted: sessionRef.scripted || undefined,
    follows,
    forkOf: forkOf && sessionName(host, forkOf),
    parent: background && parent && parent !== session ? sessionName(host, parent) : undefined,
  };
  const memory = memoryOf(context);
  const stored = await memory.run(appendToSessionOperation, project, { ...offered, start });
  if (!resumes || stored.added === 0) return stored;
  // With `replayed`, the whole session is checked for duplicates, so the link is stored only once.
  const entries = [{ ...resumes, late: true }];
  return {
    ...stored,
    size: (await memory.run(appendToSessionOperation, project, { start, entries, replayed: true }))
      .size,
  };
}

/** Converts and stores turns, and updates `position` for the next batch. */
async function storeTurns(
  context: Context,
  sessionRef: SessionRef,
  turns: Turn[],
  position: Pick<Cursor, "thread" | "size" | "repeating">,
  { written, ...options }: { written: TimeRange; forks?: boolean; backfill?: boolean },
): Promise<Pick<StoreResult, "added" | "prompts">> {
  const { thread } = position;
  const { branch: branchBefore, opening: firstId } = thread;
  const entries = await toEntries(context, turns, thread, {
    top: sessionRef.project.checkout?.top,
    now: written.until,
    written,
    sessionInfo: sessionRef,
    ignoredFolders: sessionRef.ignoredFolders,
  });
  if (entries.length === 0 || !mayStore(context, sessionRef)) return { added: 0, prompts: 0 };
  const branch = branchBefore ?? thread.firstBranch;
  const background = sessionRef.background || thread.background;
  const scripted = thread.scripted || sessionRef.scripted;
  const { size, repeating } = position;
  const offered = { ...options, entries, size, repeating, opening: firstId };
  const parent = sessionRef.parent ?? thread.parent;
  const facts = { branch, background, scripted, parent, forkOf: thread.forkOf };
  const stored = await storeEntries(context, { ...sessionRef, ...facts }, offered);
  Object.assign(position, { size: stored.size, repeating: stored.repeating });
  return stored;
}

/**
 * Captures batch after batch until the end or the deadline, and saves the cursor after each batch.
 */
async function captureFromCursor(
  context: Context,
  source: Transcripts,
  sessionRef: SessionRef,
  cursor: Cursor,
  saveCursor: () => void,
): Promise<CaptureProgress> {
  const { path } = cursor;
  const progress: CaptureProgress = { added: 0, prompts: 0, compactions: 0, done: false };
  do {
    const info = statOf(path);
    let turns: Turn[];
    if (source.form === "lines") {
      const written = lineTimeEstimator(
        context.env,
        sessionName(sessionRef.host, sessionRef.session),
        path,
      );
      const batch = readBatch(source, path, { ...cursor, written }, context.deadline);
      if (!batch.done && batch.offset === cursor.offset) break;
      ({ turns, offset: cursor.offset, skipping: cursor.skipping, done: progress.done } = batch);
      cursor.fingerprint = transcriptFingerprint(path, cursor.offset);
    } else {
      const { readDocument } = await import("./document.ts");
      turns = requireRecognised(readDocument(source, path), path);
      progress.done = true;
    }
    const sideFileTurns = progress.done && source.readSideFiles?.(path) || [];
    const sideFileChecksum = checksum(JSON.stringify(sideFileTurns));
    if (sideFileChecksum !== cursor.beside) turns.push(...sideFileTurns);
    const options = { written: fileTimeRange(path), forks: source.forksCopyTurns };
    const { added, prompts } = await storeTurns(context, sessionRef, turns, cursor, options);
    if (progress.done && cursor.size) cursor.beside = sideFileChecksum;
    progress.added += added;
    progress.prompts += prompts;
    progress.turns = turns;
    cursor.compactions += turns.filter(({ type }) => type === "compacted").length;
    cursor.stamp = progress.done ? stampOf(info) : undefined;
    saveCursor();
  } while (!progress.done && !isPast(context.deadline));
  return { ...progress, ...progressFromCursor(cursor) };
}

/**
 * Captures a transcript from where the last capture stopped. Returns undefined if the file does not
 * exist. `backfills` allows the slow second reading in `migrations/backfill_entries.ts`.
 */
export async function captureTranscript(
  context: Context,
  source: Transcripts,
  sessionRef: SessionRef,
  path: string,
  backfills = false,
): Promise<CaptureProgress | undefined> {
  const { env } = context;
  const info = statOf(path);
  if (!info) return undefined;
  // Reading a pipe or a device could hang.
  if (!info.isFile) throw new Failure("REFUSED", `The transcript "${path}" is not a regular file`);
  const name = sessionName(sessionRef.host, sessionRef.session);
  const cursorFile = cursorFileOf(context, sessionRef, path);
  const needsBackfill = (cursor: Cursor): boolean => backfills && cursor.reader !== READER_VERSION;
  // An import also restarts a session whose turns were all left out, to check them against the
  // settings again.
  const mustRestart = (cursor: Cursor): boolean =>
    isAheadOfVault(context, cursor, name) ||
    (backfills && !cursor.size && !!cursor.thread.withheld);
  const finished = finishedCursor(context, sessionRef, path);
  if (finished && !mustRestart(finished) && !needsBackfill(finished)) return nothingNew(finished);
  const lockDeadline = deadlineIn(context.isHook ? HOOK_LOCK_TIMEOUT_MS : 60_000, context.deadline);
  return await withTemporaryLock(statePath(env, "cursorLock", name), lockDeadline, async () => {
    const savedCursor = readCursor(cursorFile);
    const assignedProject = savedCursor?.size && storedProject(env, savedCursor.project.id);
    const project = assignedProject && assignedProject.id !== sessionRef.project.id
      ? { ...savedCursor.project, id: assignedProject.id }
      : sessionRef.project;
    const canResume = savedCursor && source.form === "lines" &&
      savedCursor.fingerprint === transcriptFingerprint(path, savedCursor.offset) &&
      !mustRestart({ ...savedCursor, project });
    const { cwd, branch, parent } = {
      ...source.factsFromPath?.(path),
      ...sessionRef.cwd && { cwd: sessionRef.cwd },
    };
    const cursor: Cursor = canResume ? { ...savedCursor, project } : {
      path,
      project,
      offset: 0,
      thread: { cwd, branch, parent },
      state: {},
      compactions: 0,
      // A hook keeps the old reader version, so that `import` still repairs the stored session.
      reader: savedCursor && !backfills ? savedCursor.reader : READER_VERSION,
    };
    const assignedSession = { ...sessionRef, project };
    let added = 0;
    if (source.form === "lines" && needsBackfill(cursor)) {
      const { backfillEntries } = await import("../migrations/backfill_entries.ts");
      const options = {
        written: fileTimeRange(cursor.path),
        forks: source.forksCopyTurns,
        backfill: true,
      };
      added = await backfillEntries(
        source,
        cursor,
        sessionRef.cwd,
        (turns, position) => storeTurns(context, assignedSession, turns, position, options),
      );
    }
    const saveCursor = (): void => overwriteState(cursorFile, cursor);
    const progress = await captureFromCursor(context, source, assignedSession, cursor, saveCursor);
    return { ...progress, added: added + progress.added };
  });
}

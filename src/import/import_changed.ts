/**
 * Imports one project's sessions from the history files that `catchUpHooklessHosts` found changed.
 */
import { isConversationTurn } from "../capture/reading.ts";
import type { Context } from "../home/context.ts";
import { writeJournal } from "../home/journal.ts";
import { findHookHost } from "../hosts/hooks.ts";
import { hostHistoryOf } from "../hosts/histories.ts";
import type { HookHost } from "../hosts/host.ts";
import { type Checkout, findCheckout } from "../projects/checkout.ts";
import { checkoutNotePath, readCheckoutNote } from "../projects/checkout_note.ts";
import type { Project } from "../projects/projects.ts";
import { isPast } from "../system/deadline.ts";
import { codeOf, describeError } from "../system/errors.ts";
import { statOf, UNSETTLED } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import { MINUTE } from "../system/time.ts";
import { newProjectAssigner } from "./assign_project.ts";
import { type FoundSession, type LoadedSession, openSource } from "./open_source.ts";
import { isDatabase } from "./recognise.ts";
import { isTrackedByGit } from "./sources.ts";
import { isFatalError } from "./fatal_errors.ts";
import { importSession, type SessionImport } from "./import_session.ts";

/**
 * A host whose file has not changed for this long is not considered to be in the middle of a turn.
 */
const MAX_TURN_SILENCE_MS = 10 * MINUTE;

/** The stored state of the catch-up for one project. */
export interface CatchUpState {
  /** Files last modified before this time are past sessions, which only `import` reads. */
  since: number;
  /**
   * The stamps at the last read, keyed by a checksum of a file's path, or of the path and a session
   * id.
   */
  stamps: Record<string, string>;
}

interface ChangedFile {
  host: string;
  path: string;
  stamp: string;
  modified: number;
}

export interface CatchUpLimits {
  /** The id of the host that made the request. Its unfinished turn is left for a later catch-up. */
  requestingHost?: string;
  /** Reading a file cannot be interrupted, so a larger file is left for a caller with more time. */
  maxBytes?: number;
}

type ProjectWithCheckout = Project & { checkout: Checkout };

interface CatchUpRun extends SessionImport, CatchUpLimits {
  project: ProjectWithCheckout;
  seen: CatchUpState;
}

/**
 * Whether a session belongs to another project. It does not run git, because most sessions in a
 * store belong to other projects.
 */
function isOfOtherProject(
  { context: { env }, project }: CatchUpRun,
  { folders }: FoundSession,
): boolean {
  return folders.length > 0 && folders.every((folder) => {
    const { main } = findCheckout(env, folder);
    return main !== project.checkout.main &&
      readCheckoutNote(checkoutNotePath(env, main))?.id !== project.id;
  });
}

/**
 * Whether the agent has yet to answer. If such a session were stored, its last prompt would become
 * the handoff, and hide the work that the requesting agent is meant to continue.
 */
function isMidTurn({ batches }: LoadedSession): boolean {
  return [...batches()].flat().findLast(isConversationTurn)?.type !== "agent";
}

/** Logs a lasting error for `doctor` and returns true. Returns false if a retry could succeed. */
function logIfPermanent(
  { context: { env }, project }: CatchUpRun,
  file: ChangedFile,
  cause: unknown,
): boolean {
  const message = describeError(cause);
  if (isFatalError(cause) || codeOf(cause) === "BUSY" || /database is locked/.test(message)) {
    return false;
  }
  const error = message.includes(file.path) ? message : `Cannot read "${file.path}": ${message}`;
  writeJournal(env, {
    at: env.now(),
    host: file.host,
    event: "catch-up",
    project: project.id,
    error,
  });
  return true;
}

/**
 * Imports a file's changed sessions. Returns true if nothing is left to do until the file changes.
 */
async function importChangedFile(
  run: CatchUpRun,
  file: ChangedFile,
  host: HookHost,
): Promise<boolean> {
  const { context: { env, deadline }, project, seen, maxBytes = Infinity } = run;
  const { path, modified } = file;
  if (!isDatabase(path) && (statOf(path)?.size ?? 0) > maxBytes) return false;
  const history = hostHistoryOf(host);
  if (history.isInsideProject && await isTrackedByGit(env, path, deadline)) return true;
  // Git may have timed out, in which case the file could be tracked after all.
  if (isPast(deadline)) return false;
  const store = history.stores?.[0];
  const { sessions, close } = await openSource({ host, store }, path, deadline);
  let isDone = true;
  try {
    for (
      const foundSession of sessions.toReversed().sort((a, b) =>
        (b.updated ?? 0) - (a.updated ?? 0)
      )
    ) {
      if (isPast(deadline)) return false;
      const key = checksum(`${path} ${foundSession.session}`);
      if (seen.stamps[key] === foundSession.stamp || isOfOtherProject(run, foundSession)) continue;
      try {
        const loaded = (foundSession.size ?? 0) <= maxBytes && await foundSession.load();
        const mayBeRequester = run.requestingHost === host.id &&
          Date.now() - modified < MAX_TURN_SILENCE_MS;
        // Only the host's latest session can be the one that made the request.
        if (mayBeRequester) run.requestingHost = undefined;
        if (!loaded || (mayBeRequester && isMidTurn(loaded))) {
          isDone = false;
          continue;
        }
        const located = {
          host: host.id,
          path,
          store,
          foundSession: { ...foundSession, load: () => loaded },
        };
        const { session, added } = await importSession(run, located, history, false) ?? {};
        const entry = { at: env.now(), host: host.id, event: "catch-up", project: project.id };
        if (session && added) {
          writeJournal(env, { ...entry, session: foundSession.session, captured: added });
        }
      } catch (cause) {
        if (!logIfPermanent(run, file, cause)) return false;
      }
      if (sessions.length > 1 && !foundSession.stamp.includes(UNSETTLED)) {
        seen.stamps[key] = foundSession.stamp;
      }
    }
  } finally {
    close?.();
  }
  return isDone;
}

/** Imports the project's sessions from the changed files until the deadline, and updates `seen`. */
export async function importChangedFiles(
  context: Context,
  project: ProjectWithCheckout,
  changed: ChangedFile[],
  seen: CatchUpState,
  limits: CatchUpLimits,
): Promise<void> {
  const assigner = newProjectAssigner(context, {});
  assigner.addFolder(project.checkout.top);
  const isWanted: SessionImport["isWanted"] = (assignment) => assignment.project.id === project.id;
  const run = {
    context,
    project,
    seen,
    assigner,
    isWanted,
    assigned: new Map(),
    dryRun: false,
    ...limits,
  };
  for (const file of changed) {
    const host = findHookHost(file.host);
    if (!host || isPast(context.deadline)) continue;
    const isDone = await importChangedFile(run, file, host).catch((cause) =>
      logIfPermanent(run, file, cause)
    );
    if (isDone) seen.stamps[checksum(file.path)] = file.stamp;
  }
}

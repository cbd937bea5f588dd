/** Imports one session: chooses its project, stores it, and returns the result for the report. */
import { isAbsolute } from "pathe";
import { recordCountsIn, validDayCounts } from "../capture/coverage.ts";
import type { Context } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import type { HostHistory } from "../hosts/shared/history/store.ts";
import type { Turn } from "../hosts/shared/transcripts/turns.ts";
import { withStoredHostId } from "../migrations/mistaken_host.ts";
import { isWithin } from "../system/environment.ts";
import { exists } from "../system/files.ts";
import type { ImportResult } from "./report.ts";
import type { ProjectAssigner } from "./assign_project.ts";
import type { ProjectAssignment, SessionClues } from "./choose_project.ts";
import type { LoadedSession } from "./open_source.ts";
import {
  earlierCursor,
  findStoredProject,
  isUpToDate,
  type LocatedSession,
  storeImportedSession,
} from "./store_session.ts";
import { sessionFactsIn } from "./recognise.ts";
import { unrecognisedDays } from "./unrecognised.ts";

/** The state and options that all sessions of one import share. */
export interface SessionImport {
  context: Context;
  assigner: ProjectAssigner;
  dryRun: boolean;
  topic?: string;
  /** By session name, the project that this run chose and the store that the session came from. */
  assigned: Map<string, { assignment: ProjectAssignment; store: LocatedSession["store"] }>;
  /** Whether to import a session with this assignment. By default, all sessions are imported. */
  isWanted?(assignment: ProjectAssignment): boolean;
}

/** Sorts a window's workspace folders by how often the session touched their files, most first. */
function mostTouchedFirst(roots: string[], { batches }: LoadedSession): string[] {
  if (roots.length < 2) return roots;
  const pathsIn = (turn: Turn): string[] => turn.type === "tool" ? turn.paths ?? [] : [];
  const [firstBatch = []] = batches();
  const paths = firstBatch.flatMap(pathsIn).filter(isAbsolute);
  const touchCount = (root: string): number => paths.filter((path) => isWithin(path, root)).length;
  return roots.toSorted((a, b) => touchCount(b) - touchCount(a));
}

function cluesOf(
  { assigner }: SessionImport,
  { path, foundSession }: LocatedSession,
  loaded: LoadedSession,
  history: HostHistory,
): SessionClues {
  const { cwd, folders = [], remote, otherRemotes, commit, branch } = loaded;
  const roots = cwd || folders.length > 0
    ? folders
    : history.foldersOf?.(path, foundSession.session, assigner.folders()) ?? [];
  return {
    transcriptCwd: cwd,
    roots: mostTouchedFirst(roots, loaded),
    transcriptPath: path,
    remote,
    otherRemotes,
    commit,
    branch,
  };
}

/**
 * Checks each folder that a session moved to against the `ignore` setting. A session that starts in
 * an ignored folder is assigned by its first allowed folder.
 *
 * Also returns the ignored folders, so that their turns can be dropped. A path alone does not show
 * that a deleted folder belonged to an ignored repository: only assigning a project reveals that.
 */
async function assignPastIgnoredFolders(
  assigner: ProjectAssigner,
  { batches }: LoadedSession,
  clues: SessionClues,
  initialAssignment: ProjectAssignment,
): Promise<{ assignment: ProjectAssignment; ignoredFolders: string[] }> {
  const start = clues.transcriptCwd;
  const ignoredFolders = initialAssignment.ignored && start ? [start] : [];
  const seen = new Set([start]);
  let assignment = initialAssignment;
  for (const turns of batches()) {
    for (const { cwd, branch, remote, commit } of sessionFactsIn(turns)) {
      // Skip a folder that was already seen, or that exists and so can be checked turn by turn.
      if (!cwd || seen.size === seen.add(cwd).size || (!assignment.ignored && exists(cwd))) {
        continue;
      }
      if (ignoredFolders.some((folder) => isWithin(cwd, folder))) continue;
      const next = await assigner.assign({ ...clues, transcriptCwd: cwd, branch, remote, commit });
      if (next.ignored) ignoredFolders.push(cwd);
      else if (assignment.ignored) assignment = next;
    }
  }
  return { assignment, ignoredFolders };
}

/**
 * Imports one session. Returns undefined if the session is not wanted, or if `canPostpone` is set
 * and the session's folder does not exist, so that it is better assigned later.
 */
export async function importSession(
  run: SessionImport,
  original: LocatedSession,
  history: HostHistory,
  canPostpone: boolean,
): Promise<ImportResult | undefined> {
  const { context, assigner, assigned, dryRun, topic } = run;
  const located = withStoredHostId(context.env, original, history);
  const { host, path, store, foundSession } = located;
  const name = sessionName(host, foundSession.session);
  const identity = { host, path, session: name };
  const ignored = (reason: string): ImportResult => ({ ...identity, outcome: "ignored", reason });
  if (foundSession.skipReason) return ignored(foundSession.skipReason);
  const cursor = earlierCursor(context, located);
  // A session stays in the project that it was first stored in, whatever later signals say.
  const storedIn = cursor?.project ?? findStoredProject(context, located);
  const earlierAssignment: ProjectAssignment | undefined = storedIn &&
    { project: storedIn, from: "transcript", folder: cursor?.thread.cwd };
  const known: ImportResult | undefined =
    cursor && earlierAssignment && isUpToDate(cursor, foundSession)
      ? {
        ...identity,
        outcome: "known",
        project: earlierAssignment.project,
        unreadable: cursor.thread.unreadable,
        leftOut: cursor.thread.withheld?.turns,
        days: validDayCounts(cursor.thread.coverage),
      }
      : undefined;
  // A real run checks every transcript against `ignore` again, so a dry run must do the same.
  const isSettled = !foundSession.transcript || (dryRun && context.config.ignore.length === 0);
  if (known && earlierAssignment && isSettled) {
    assigner.addFolder(earlierAssignment.folder);
    assigned.set(name, { assignment: earlierAssignment, store });
    return known;
  }
  const loaded = await foundSession.load();
  if (!loaded.spoken && !loaded.internal) {
    const days = unrecognisedDays(context, path, recordCountsIn([...loaded.batches()].flat()));
    return { ...ignored("nothing was said in it"), days };
  }
  const clues = cluesOf(run, located, loaded, history);
  const other = assigned.get(name);
  // The assignment of the same session from another store, earlier in this run.
  const duplicateAssignment = other && other.store !== store && other.assignment.from !== "none" &&
    other.assignment;
  if (canPostpone && !duplicateAssignment && !assigner.hasExistingFolder(clues)) return undefined;
  const initialAssignment = await assigner.assign(clues);
  const needsFolderCheck = initialAssignment.ignored || !cursor ||
    !isUpToDate(cursor, foundSession);
  const { assignment: currentAssignment, ignoredFolders } =
    context.config.ignore.length > 0 && needsFolderCheck
      ? await assignPastIgnoredFolders(assigner, loaded, clues, initialAssignment)
      : { assignment: initialAssignment, ignoredFolders: [] };
  // An ignored folder wins, then the project of an earlier import, then that of the duplicate.
  const assignment =
    currentAssignment.ignored || (duplicateAssignment && duplicateAssignment.ignored)
      ? { ...currentAssignment, ignored: true }
      : earlierAssignment && earlierAssignment.project.id !== currentAssignment.project.id
      ? earlierAssignment
      : duplicateAssignment && duplicateAssignment.project.id !== currentAssignment.project.id
      ? duplicateAssignment
      : currentAssignment;
  assigned.set(name, { assignment, store });
  if (assignment.ignored) return ignored("its folder is in the ignore setting");
  if (known && dryRun) return known;
  if (run.isWanted?.(assignment) === false) return undefined;
  // The checkout's current branch says nothing about a past session.
  const checkout = assignment.project.checkout &&
    { ...assignment.project.checkout, branch: undefined };
  const sessionRef = {
    host,
    session: foundSession.session,
    project: { ...assignment.project, checkout },
    cwd: initialAssignment.ignored ? loaded.cwd : assignment.folder,
    transcript: path,
    ignoredFolders,
    background: loaded.background,
    parent: loaded.parent,
    scripted: loaded.scripted,
    topic,
  };
  // The session's first branch may belong to the ignored repository, so drop it.
  const allowed = initialAssignment.ignored ? { ...loaded, branch: undefined } : loaded;
  return {
    ...identity,
    by: assignment.from,
    ...await storeImportedSession(context, located, allowed, sessionRef, dryRun),
  };
}

/**
 * Imports one project's sessions from the history files that `catchUpHooklessHosts` found changed.
 */
import { isSpoken } from "../capture/reading.ts";
import type { Context } from "../home/context.ts";
import { writeJournal } from "../home/journal.ts";
import { findHookHost } from "../hosts/hooks.ts";
import { historyOf } from "../hosts/histories.ts";
import type { HookHost } from "../hosts/host.ts";
import { type Checkout, findCheckout } from "../projects/checkout.ts";
import { placePath, readPlace } from "../projects/places.ts";
import type { Project } from "../projects/projects.ts";
import { isPast } from "../system/deadline.ts";
import { codeOf, describeError } from "../system/errors.ts";
import { statOf, UNSETTLED } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import { MINUTE } from "../system/time.ts";
import { newFiler } from "./assign_project.ts";
import { type FoundSession, type Loaded, openSource } from "./open_source.ts";
import { isDatabase } from "./recognise.ts";
import { isCommitted } from "./sources.ts";
import { stopsAll, takeSession, type Taking } from "./import_session.ts";

/**
 * A host whose file has not changed for this long is not considered to be in the middle of a turn.
 */
const LONGEST_SILENCE = 10 * MINUTE;

/** The stored state of the catch-up for one project. */
export interface Seen {
  /** Files last modified before this time are past sessions, which only `import` reads. */
  since: number;
  /**
   * The stamps at the last read, keyed by a checksum of a file's path, or of the path and a session
   * id.
   */
  stamps: Record<string, string>;
}

interface Changed {
  host: string;
  path: string;
  stamp: string;
  modified: number;
}

export interface PickUpLimits {
  /** The id of the host that made the request. Its unfinished turn is left for a later catch-up. */
  asker?: string;
  /** Reading a file cannot be interrupted, so a larger file is left for a caller with more time. */
  mostBytes?: number;
}

type ProjectHere = Project & { checkout: Checkout };

interface Run extends Taking, PickUpLimits {
  project: ProjectHere;
  seen: Seen;
}

/**
 * Whether a session belongs to another project. It does not run git, because most sessions in a
 * store belong to other projects.
 */
function isElsewhere({ context: { env }, project }: Run, { folders }: FoundSession): boolean {
  return folders.length > 0 && folders.every((folder) => {
    const { main } = findCheckout(env, folder);
    return main !== project.checkout.main && readPlace(placePath(env, main))?.id !== project.id;
  });
}

/**
 * Whether the agent has yet to answer. If such a session were stored, its last prompt would become
 * the handoff, and hide the work that the requesting agent is meant to continue.
 */
function isMidTurn({ batches }: Loaded): boolean {
  return [...batches()].flat().findLast(isSpoken)?.type !== "agent";
}

/** Logs a lasting error for `doctor` and returns true. Returns false if a retry could succeed. */
function noteFault({ context: { env }, project }: Run, file: Changed, fault: unknown): boolean {
  const message = describeError(fault);
  if (stopsAll(fault) || codeOf(fault) === "BUSY" || /database is locked/.test(message)) {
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
async function takeFile(run: Run, file: Changed, host: HookHost): Promise<boolean> {
  const { context: { env, deadline }, project, seen, mostBytes = Infinity } = run;
  const { path, modified } = file;
  if (!isDatabase(path) && (statOf(path)?.size ?? 0) > mostBytes) return false;
  const history = historyOf(host);
  if (history.inProject && await isCommitted(env, path, deadline)) return true;
  // Git may have timed out, in which case the file could be tracked after all.
  if (isPast(deadline)) return false;
  const store = history.stores?.[0];
  const { sessions, close } = await openSource({ host, store }, path, deadline);
  let isDone = true;
  try {
    for (const found of sessions.toReversed().sort((a, b) => (b.updated ?? 0) - (a.updated ?? 0))) {
      if (isPast(deadline)) return false;
      const key = checksum(`${path} ${found.session}`);
      if (seen.stamps[key] === found.stamp || isElsewhere(run, found)) continue;
      try {
        const loaded = (found.size ?? 0) <= mostBytes && await found.load();
        const mayBeAsking = run.asker === host.id && Date.now() - modified < LONGEST_SILENCE;
        // Only the host's latest session can be the one that made the request.
        if (mayBeAsking) run.asker = undefined;
        if (!loaded || (mayBeAsking && isMidTurn(loaded))) {
          isDone = false;
          continue;
        }
        const held = { host: host.id, path, store, found: { ...found, load: () => loaded } };
        const { session, added } = await takeSession(run, held, history, false) ?? {};
        const entry = { at: env.now(), host: host.id, event: "catch-up", project: project.id };
        if (session && added) {
          writeJournal(env, { ...entry, session: found.session, captured: added });
        }
      } catch (fault) {
        if (!noteFault(run, file, fault)) return false;
      }
      if (sessions.length > 1 && !found.stamp.includes(UNSETTLED)) seen.stamps[key] = found.stamp;
    }
  } finally {
    close?.();
  }
  return isDone;
}

/** Imports the project's sessions from the changed files until the deadline, and updates `seen`. */
export async function takeChanged(
  context: Context,
  project: ProjectHere,
  changed: Changed[],
  seen: Seen,
  limits: PickUpLimits,
): Promise<void> {
  const filer = newFiler(context, {});
  filer.note(project.checkout.top);
  const wants: Taking["wants"] = (filing) => filing.project.id === project.id;
  const run = { context, project, seen, filer, wants, placed: new Map(), dryRun: false, ...limits };
  for (const file of changed) {
    const host = findHookHost(file.host);
    if (!host || isPast(context.deadline)) continue;
    const isDone = await takeFile(run, file, host).catch((fault) => noteFault(run, file, fault));
    if (isDone) seen.stamps[checksum(file.path)] = file.stamp;
  }
}

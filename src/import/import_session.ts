/** Imports one session: chooses its project, stores it, and returns the result for the report. */
import { isAbsolute } from "pathe";
import { daysOf, recordsIn } from "../capture/coverage.ts";
import type { Context } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import type { History } from "../hosts/shared/history/store.ts";
import type { Turn } from "../hosts/shared/transcripts/turns.ts";
import { withStoredHostId } from "../migrations/mistaken_host.ts";
import { isWithin } from "../system/environment.ts";
import { codeOf } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import type { Finding } from "./account.ts";
import type { Filer } from "./assign_project.ts";
import type { Clues, Filing } from "./filing.ts";
import type { Loaded } from "./open_source.ts";
import {
  earlierProject,
  earlierReading,
  type Held,
  isUpToDate,
  keepSession,
} from "./store_session.ts";
import { aboutsIn } from "./recognise.ts";
import { unrecognisedDays } from "./unrecognised.ts";

/** The state and options that all sessions of one import share. */
export interface Taking {
  context: Context;
  filer: Filer;
  dryRun: boolean;
  topic?: string;
  /** By session name, the project that this run chose and the store that the session came from. */
  placed: Map<string, { filing: Filing; store: Held["store"] }>;
  /** Whether to import a session with this assignment. By default, all sessions are imported. */
  wants?(filing: Filing): boolean;
}

/** Whether an error would recur for every other session, and so should end the import. */
export function stopsAll(error: unknown): boolean {
  return ["REMOTE_UNREACHABLE", "NEWER_FORMAT", "INVALID_CONFIG"].includes(codeOf(error));
}

/** Sorts a window's workspace folders by how often the session touched their files, most first. */
function busiestFirst(roots: string[], { batches }: Loaded): string[] {
  if (roots.length < 2) return roots;
  const pathsIn = (turn: Turn): string[] => turn.type === "tool" ? turn.paths ?? [] : [];
  const [first = []] = batches();
  const paths = first.flatMap(pathsIn).filter(isAbsolute);
  const touched = (root: string): number => paths.filter((path) => isWithin(path, root)).length;
  return roots.toSorted((a, b) => touched(b) - touched(a));
}

function cluesOf(
  { filer }: Taking,
  { path, found }: Held,
  loaded: Loaded,
  history: History,
): Clues {
  const { cwd, folders = [], remote, otherRemotes, commit, branch } = loaded;
  const roots = cwd || folders.length > 0
    ? folders
    : history.foldersOf?.(path, found.session, filer.folders()) ?? [];
  return {
    transcriptCwd: cwd,
    roots: busiestFirst(roots, loaded),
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
async function fileAroundIgnored(
  filer: Filer,
  { batches }: Loaded,
  clues: Clues,
  opening: Filing,
): Promise<{ filing: Filing; ignoredFolders: string[] }> {
  const start = clues.transcriptCwd;
  const ignoredFolders = opening.ignored && start ? [start] : [];
  const seen = new Set([start]);
  let filing = opening;
  for (const turns of batches()) {
    for (const { cwd, branch, remote, commit } of aboutsIn(turns)) {
      // Skip a folder that was already seen, or that exists and so can be checked turn by turn.
      if (!cwd || seen.size === seen.add(cwd).size || (!filing.ignored && exists(cwd))) continue;
      if (ignoredFolders.some((folder) => isWithin(cwd, folder))) continue;
      const next = await filer.file({ ...clues, transcriptCwd: cwd, branch, remote, commit });
      if (next.ignored) ignoredFolders.push(cwd);
      else if (filing.ignored) filing = next;
    }
  }
  return { filing, ignoredFolders };
}

/**
 * Imports one session. Returns undefined if the session is not wanted, or if `canPostpone` is set
 * and the session's folder does not exist, so that it is better assigned later.
 */
export async function takeSession(
  taking: Taking,
  given: Held,
  history: History,
  canWait: boolean,
): Promise<Finding | undefined> {
  const { context, filer, placed, dryRun, topic } = taking;
  const held = withStoredHostId(context.env, given, history);
  const { host, path, store, found } = held;
  const name = sessionName(host, found.session);
  const line = { host, path, session: name };
  const ignored = (reason: string): Finding => ({ ...line, outcome: "ignored", reason });
  if (found.leftOut) return ignored(found.leftOut);
  const earlier = earlierReading(context, held);
  // A session stays in the project that it was first stored in, whatever later signals say.
  const first = earlier?.project ?? earlierProject(context, held);
  const before: Filing | undefined = first &&
    { project: first, from: "transcript", folder: earlier?.thread.cwd };
  if (earlier && before && isUpToDate(earlier, found) && (dryRun || !found.transcript)) {
    filer.note(before.folder);
    placed.set(name, { filing: before, store });
    return {
      ...line,
      outcome: "known",
      project: before.project,
      unreadable: earlier.thread.unreadable,
      leftOut: earlier.thread.withheld?.turns,
      days: daysOf(earlier.thread.coverage),
    };
  }
  const loaded = await found.load();
  if (!loaded.spoken && !loaded.internal) {
    const days = unrecognisedDays(context, path, recordsIn([...loaded.batches()].flat()));
    return { ...ignored("nothing was said in it"), days };
  }
  const clues = cluesOf(taking, held, loaded, history);
  const other = placed.get(name);
  // The assignment of the same session from another store, earlier in this run.
  const twin = other && other.store !== store && other.filing.from !== "none" && other.filing;
  if (canWait && !twin && !filer.isPlain(clues)) return undefined;
  const opening = await filer.file(clues);
  const hasNews = opening.ignored || !earlier || !isUpToDate(earlier, found);
  const { filing: own, ignoredFolders } = context.config.ignore.length > 0 && hasNews
    ? await fileAroundIgnored(filer, loaded, clues, opening)
    : { filing: opening, ignoredFolders: [] };
  // An ignored folder wins, then the project of an earlier import, then that of the duplicate.
  const filing = own.ignored || (twin && twin.ignored)
    ? { ...own, ignored: true }
    : before && before.project.id !== own.project.id
    ? before
    : twin && twin.project.id !== own.project.id
    ? twin
    : own;
  placed.set(name, { filing, store });
  if (filing.ignored) return ignored("its folder is in the ignore setting");
  if (taking.wants?.(filing) === false) return undefined;
  // The checkout's current branch says nothing about a past session.
  const checkout = filing.project.checkout && { ...filing.project.checkout, branch: undefined };
  const subject = {
    host,
    session: found.session,
    project: { ...filing.project, checkout },
    cwd: opening.ignored ? loaded.cwd : filing.folder,
    transcript: path,
    ignoredFolders,
    background: loaded.background,
    parent: loaded.parent,
    scripted: loaded.scripted,
    topic,
  };
  // The session's first branch may belong to the ignored repository, so drop it.
  const allowed = opening.ignored ? { ...loaded, branch: undefined } : loaded;
  return {
    ...line,
    by: filing.from,
    ...await keepSession(context, held, allowed, subject, dryRun),
  };
}

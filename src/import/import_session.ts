/** From one session in a file to its place in the vault, and to a line of the account. */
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

export interface Taking {
  context: Context;
  filer: Filer;
  dryRun: boolean;
  topic?: string;
  /** Where this run has put each session, and from which kind of store. */
  placed: Map<string, { filing: Filing; store: Held["store"] }>;
  /** Whether a session that is filed so is wanted. By default all are. */
  wants?(filing: Filing): boolean;
}

/** Whether an error would meet every other session too. */
export function stopsAll(error: unknown): boolean {
  return ["REMOTE_UNREACHABLE", "NEWER_FORMAT", "INVALID_CONFIG"].includes(codeOf(error));
}

/** A window's roots, with the one first in which most files were touched. */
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
 * Follows a session through the folders that it names. One that begins in an ignored folder is filed
 * by the first that is allowed. Only filing can tell that a folder which is gone was an ignored
 * repository's, so those are listed for the check of each turn.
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
      if (!cwd || seen.size === seen.add(cwd).size || (!filing.ignored && exists(cwd))) continue;
      if (ignoredFolders.some((folder) => isWithin(cwd, folder))) continue;
      const next = await filer.file({ ...clues, transcriptCwd: cwd, branch, remote, commit });
      if (next.ignored) ignoredFolders.push(cwd);
      else if (filing.ignored) filing = next;
    }
  }
  return { filing, ignoredFolders };
}

/** Undefined if it is not wanted, or if `canWait` and it is better filed later. */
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
  // It stays where it was first filed, whatever later signals say.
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
  const twin = other && other.store !== store && other.filing.from !== "none" && other.filing;
  if (canWait && !twin && !filer.isPlain(clues)) return undefined;
  const opening = await filer.file(clues);
  const hasNews = opening.ignored || !earlier || !isUpToDate(earlier, found);
  const { filing: own, ignoredFolders } = context.config.ignore.length > 0 && hasNews
    ? await fileAroundIgnored(filer, loaded, clues, opening)
    : { filing: opening, ignoredFolders: [] };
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
  // Today's branch says nothing about a past session.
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
  // The branch on which it began may be the ignored repository's.
  const allowed = opening.ignored ? { ...loaded, branch: undefined } : loaded;
  return {
    ...line,
    by: filing.from,
    ...await keepSession(context, held, allowed, subject, dryRun),
  };
}

/**
 * Imports the hosts' past sessions. Cursors and stable entry ids make it safe to repeat or to
 * interrupt an import.
 */
import { unknownRecordsOf } from "../capture/reading.ts";
import type { Context } from "../home/context.ts";
import { checkFormat, checkWritesAllowed } from "../home/format.ts";
import { HOOK_HOSTS } from "../hosts/hooks.ts";
import { historyOf } from "../hosts/histories.ts";
import type { HookHost } from "../hosts/host.ts";
import { lessonsOf } from "../lessons/look_up.ts";
import { allPlaces } from "../projects/known_checkouts.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { updateIndexes } from "../search/index/upkeep.ts";
import { absolutePath } from "../system/environment.ts";
import { describeError, Failure } from "../system/errors.ts";
import { statOf } from "../system/files.ts";
import { type Finding, type ImportReport, NO_HOST, reportOf } from "./account.ts";
import { newFiler } from "./assign_project.ts";
import type { ProjectSignals } from "./filing.ts";
import { openSource } from "./open_source.ts";
import { readerOf } from "./recognise.ts";
import {
  inReadingOrder,
  isCommitted,
  isNote,
  isPacked,
  type Source,
  sourcesAt,
  sourcesOf,
} from "./sources.ts";
import { stopsAll, takeSession, type Taking } from "./import_session.ts";
import { noteUnrecognised, unrecognisedDays } from "./unrecognised.ts";

export interface ImportRequest {
  /** The files and folders to import. If empty, each host's default locations are searched. */
  paths: string[];
  hosts?: HookHost[];
  /** A folder, or a project's name or id, for sessions that do not say where they ran. */
  project?: string;
  topic?: string;
  dryRun?: boolean;
  /** Imports a Markdown file that the user named. Returns whether a record changed. */
  importNote(path: string): Promise<boolean>;
  progress?(doneBytes: number, allBytes: number): void;
}

/** The state of one import. */
interface Run extends Taking {
  request: ImportRequest;
  findings: Finding[];
  /** The ids of the sessions that are postponed until the end of the import, by file. */
  waiting: Map<Source, Set<string>>;
  files: number;
  records: number;
}

/**
 * Returns the fallback project signals. The working folder counts only if the user named paths,
 * because it says nothing about the sessions in the hosts' default locations.
 */
function fallbackOf({ env }: Context, { project, paths }: ImportRequest): ProjectSignals {
  if (project === undefined) return paths.length > 0 ? { cwd: env.cwd } : {};
  return statOf(absolutePath(env, project))?.isDirectory ? { cwd: project } : { hint: project };
}

/** Records an error as the result of a file or a session. Rethrows an error that is fatal. */
function noteFault(
  run: Run,
  { host, path, named }: Source,
  error: unknown,
  session?: string,
): void {
  if (stopsAll(error)) throw error;
  const line = { host: host?.id ?? NO_HOST, path, session };
  const days = host && unrecognisedDays(run.context, path, unknownRecordsOf(error));
  run.findings.push(
    host && !named && historyOf(host).sideFiles?.test(path)
      ? { ...line, outcome: "ignored", reason: "it is a log beside a transcript" }
      : { ...line, outcome: "notUnderstood", reason: describeError(error), days },
  );
}

/**
 * Imports a file's sessions. The first call postpones those whose folder does not exist, and a
 * second call imports only the postponed sessions.
 */
async function takeSessions(
  run: Run,
  source: Source,
  host: HookHost,
  advance?: (share: number) => void,
): Promise<void> {
  const { path, store } = source;
  const waited = run.waiting.get(source);
  const waiting = new Set<string>();
  const { sessions, close } = await openSource({ host, store }, path, run.context.deadline);
  try {
    for (const [index, found] of sessions.entries()) {
      if (waited && !waited.has(found.session)) continue;
      advance?.(index / sessions.length);
      try {
        const held = { host: host.id, path, store, found };
        const finding = await takeSession(run, held, historyOf(host), !waited);
        if (finding) run.findings.push(finding);
        else waiting.add(found.session);
      } catch (error) {
        noteFault(run, source, error, sessions.length > 1 ? found.session : undefined);
      }
    }
  } finally {
    close?.();
  }
  if (waiting.size > 0) run.waiting.set(source, waiting);
  if (sessions.length === 0) {
    run.findings.push({ host: host.id, path, outcome: "ignored", reason: "it holds no session" });
  }
}

/** Returns why a file is skipped without being opened, or undefined if it should be read. */
async function reasonToPass(
  { context, request }: Run,
  source: Source,
): Promise<string | undefined> {
  const { host, path, size } = source;
  if (context.config.capture === "off") return "capture is off";
  if (size === 0 && statOf(path)?.isFile) return "it is empty";
  if (isPacked(path)) {
    const reason = "it is compressed: unpack it first";
    if (source.named) throw new Failure("REFUSED", reason);
    return reason;
  }
  const mayBeCloned = host && historyOf(host).inProject && request.paths.length === 0;
  return mayBeCloned && await isCommitted(context.env, path, context.deadline)
    ? "git tracks it, so it may be someone else's: name its path to import it"
    : undefined;
}

/**
 * Sets `source.host` for a file that the user named, or that is in a folder which the user named.
 * Throws if a named file or a `.jsonl` file is not recognised.
 */
async function recognise({ context, request: { hosts } }: Run, source: Source): Promise<void> {
  const { path, named } = source;
  const only = hosts?.length === 1 ? hosts : undefined;
  if (statOf(path)?.isFile) Object.assign(source, await readerOf(context.env, path, only));
  if (source.host || !(named || /\.jsonl(?:\.zst)?$/.test(path))) return;
  // Guess a host, because its reader gives the most specific error for the file.
  source.host = only?.[0] ??
    HOOK_HOSTS.find((host) => !named && historyOf(host).sideFiles?.test(path));
  if (source.host) return;
  throw new Failure("REFUSED", "Nothing in it is recognised as a transcript or as Markdown");
}

/** Imports one file: a Markdown note or a host's history. */
async function takeSource(
  run: Run,
  source: Source,
  advance: (share: number) => void,
): Promise<void> {
  const { path } = source;
  if (isNote(source)) {
    run.records += Number(await run.request.importNote(path));
    run.files++;
    return;
  }
  let reason = await reasonToPass(run, source);
  if (!reason && !source.host) await recognise(run, source);
  if (reason || !source.host) {
    reason ??= "it is no host's history";
    run.findings.push({ host: source.host?.id ?? NO_HOST, path, outcome: "ignored", reason });
    return;
  }
  await takeSessions(run, source, source.host, advance);
  run.files++;
}

/**
 * Runs an import in three passes: the named files or the hosts' own folders, then the histories
 * that hosts keep inside checkouts, and then the postponed sessions. Each pass finds repositories
 * that the later passes need.
 */
export async function importHistory(
  context: Context,
  request: ImportRequest,
): Promise<ImportReport> {
  const { env } = context;
  const { paths, hosts = HOOK_HOSTS, dryRun = false, topic } = request;
  if (dryRun) checkFormat(env);
  else checkWritesAllowed(context);
  const filer = newFiler(context, fallbackOf(context, request));
  for (const { main } of allPlaces(env)) filer.note(main);
  const progress = { findings: [], waiting: new Map(), placed: new Map(), files: 0, records: 0 };
  const run: Run = { context, request, filer, dryRun, topic, ...progress };
  const search = async (inProject: boolean): Promise<Source[]> => {
    const found: Source[][] = [];
    for (const host of paths.length === 0 ? hosts : []) {
      if (!!historyOf(host).inProject !== inProject) continue;
      found.push(await sourcesOf(env, host, filer.folders(), run.findings));
    }
    return found.flat();
  };
  const sources = inReadingOrder([...sourcesAt(env, paths, request.hosts), ...await search(false)]);
  const all = sources.reduce((sum, { size }) => sum + size, 1);
  let done = 0;
  for (const source of sources) {
    const advance = (share: number): void => request.progress?.(done + share * source.size, all);
    advance(0);
    await takeSource(run, source, advance).catch((error) => noteFault(run, source, error));
    // A file with postponed sessions is read again, and counts towards the progress then.
    if (!run.waiting.has(source)) done += source.size;
  }
  // The first pass has found the checkouts to search.
  for (const source of await search(true)) {
    await takeSource(run, source, () => {}).catch((error) => noteFault(run, source, error));
  }
  for (const source of [...run.waiting.keys()]) {
    const advance = (share: number): void =>
      request.progress?.(Math.min(done + share * source.size, all - 1), all);
    await takeSessions(run, source, source.host as HookHost, advance)
      .catch((error) => noteFault(run, source, error));
    done += source.size;
  }
  const report = reportOf(run.findings, { dryRun, files: run.files, records: run.records });
  const memory = memoryOf(context);
  if (!dryRun) {
    if (paths.length === 0) noteUnrecognised(env, hosts, run.findings);
    for (const project of memory.keptHere ? report.projects : []) {
      await updateIndexes(context, project);
      await lessonsOf(context, project);
    }
    await memory.syncWithServer(undefined, 60_000);
  }
  request.progress?.(all, all);
  return report;
}

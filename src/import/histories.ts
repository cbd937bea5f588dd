/**
 * Imports the hosts' past sessions and their own memory. Cursors and stable entry ids make it safe to repeat or to
 * interrupt an import.
 */
import { unknownRecordsOf } from "../capture/reading.ts";
import type { Context } from "../home/context.ts";
import { checkFormat, checkWritesAllowed } from "../home/format.ts";
import { HOOK_HOSTS } from "../hosts/hooks.ts";
import { hostHistoryOf } from "../hosts/histories.ts";
import type { HookHost } from "../hosts/host.ts";
import { lessonsOf } from "../lessons/cached_lessons.ts";
import { allCheckoutNotes } from "../projects/known_checkouts.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { readActivities } from "../provenance/activity.ts";
import { allSessions } from "../vault/sessions/recent.ts";
import { updateIndexes } from "../search/index/maintenance.ts";
import { absolutePath } from "../system/environment.ts";
import { describeError, Failure } from "../system/errors.ts";
import { statOf } from "../system/files.ts";
import { buildImportReport, type ImportReport, type ImportResult, UNKNOWN_HOST } from "./report.ts";
import { newProjectAssigner } from "./assign_project.ts";
import type { ProjectSignals } from "./choose_project.ts";
import { isFatalError } from "./fatal_errors.ts";
import { importHostMemory } from "./host_memory/import_all.ts";
import { openSource } from "./open_source.ts";
import { detectFormat, isDatabase } from "./recognise.ts";
import {
  findFilesAtPaths,
  findFilesOfHost,
  type ImportFile,
  inReadingOrder,
  isArchive,
  isMarkdownNote,
  isTrackedByGit,
} from "./sources.ts";
import { importSession, type SessionImport } from "./import_session.ts";
import { saveUnrecognised, unrecognisedDays } from "./unrecognised.ts";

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
interface ImportRun extends SessionImport {
  request: ImportRequest;
  results: ImportResult[];
  /** The ids of the sessions that are postponed until the end of the import, by file. */
  postponed: Map<ImportFile, Set<string>>;
  files: number;
  records: number;
}

/**
 * Returns the fallback project signals. The working folder counts only if the user named paths,
 * because it says nothing about the sessions in the hosts' default locations.
 */
function fallbackSignals({ env }: Context, { project, paths }: ImportRequest): ProjectSignals {
  if (project === undefined) return paths.length > 0 ? { cwd: env.cwd } : {};
  return statOf(absolutePath(env, project))?.isDirectory ? { cwd: project } : { hint: project };
}

/** Records an error as the result of a file or a session. Rethrows an error that is fatal. */
function recordError(
  run: ImportRun,
  { host, path, isNamedByUser }: ImportFile,
  error: unknown,
  session?: string,
): void {
  if (isFatalError(error)) throw error;
  const identity = { host: host?.id ?? UNKNOWN_HOST, path, session };
  const days = host && unrecognisedDays(run.context, path, unknownRecordsOf(error));
  run.results.push(
    host && !isNamedByUser && hostHistoryOf(host).otherFilesPattern?.test(path)
      ? { ...identity, outcome: "ignored", reason: "it is a log beside a transcript" }
      : { ...identity, outcome: "notUnderstood", reason: describeError(error), days },
  );
}

/**
 * Imports a file's sessions. The first call postpones those whose folder does not exist, and a
 * second call imports only the postponed sessions.
 */
async function importSessionsOfFile(
  run: ImportRun,
  file: ImportFile,
  host: HookHost,
  reportProgress?: (fraction: number) => void,
): Promise<void> {
  const { path, store } = file;
  const postponedEarlier = run.postponed.get(file);
  const postponedNow = new Set<string>();
  const { sessions, close } = await openSource({ host, store }, path, run.context.deadline);
  try {
    for (const [index, foundSession] of sessions.entries()) {
      if (postponedEarlier && !postponedEarlier.has(foundSession.session)) continue;
      reportProgress?.(index / sessions.length);
      try {
        const located = { host: host.id, path, store, foundSession };
        const result = await importSession(run, located, hostHistoryOf(host), !postponedEarlier);
        if (result) run.results.push(result);
        else postponedNow.add(foundSession.session);
      } catch (error) {
        recordError(run, file, error, sessions.length > 1 ? foundSession.session : undefined);
      }
    }
  } finally {
    close?.();
  }
  if (postponedNow.size > 0) run.postponed.set(file, postponedNow);
  if (sessions.length === 0) {
    run.results.push({ host: host.id, path, outcome: "ignored", reason: "it holds no session" });
  }
}

/** Returns why a file is skipped without being opened, or undefined if it should be read. */
async function reasonToSkip(
  { context, request }: ImportRun,
  file: ImportFile,
): Promise<string | undefined> {
  const { host, path, size } = file;
  if (context.config.capture === "off") return "capture is off";
  if (size === 0 && statOf(path)?.isFile) return "it is empty";
  if (isArchive(path)) {
    const reason = "it is compressed: unpack it first";
    if (file.isNamedByUser) throw new Failure("REFUSED", reason);
    return reason;
  }
  const mayBeCloned = host && hostHistoryOf(host).isInsideProject && request.paths.length === 0;
  return mayBeCloned && await isTrackedByGit(context.env, path, context.deadline)
    ? "git tracks it, so it may be someone else's: name its path to import it"
    : undefined;
}

/**
 * Sets `file.host` for a file that the user named, or that is in a folder which the user named.
 * Throws if a named file or a `.jsonl` file is not recognised.
 */
async function detectHost(
  { context, request: { hosts } }: ImportRun,
  file: ImportFile,
): Promise<void> {
  const { path, isNamedByUser } = file;
  const singleHost = hosts?.length === 1 ? hosts : undefined;
  const mustBeHistory = isNamedByUser || /\.jsonl(?:\.zst)?$/.test(path);
  // With one host to choose from, only a database's content has anything left to decide.
  if (statOf(path)?.isFile && (!singleHost || !mustBeHistory || isDatabase(path))) {
    Object.assign(file, await detectFormat(context.env, path, singleHost));
  }
  if (file.host || !mustBeHistory) return;
  // Guess a host, because its reader gives the most specific error for the file.
  file.host = singleHost?.[0] ??
    HOOK_HOSTS.find((host) => !isNamedByUser && hostHistoryOf(host).otherFilesPattern?.test(path));
  if (file.host) return;
  throw new Failure("REFUSED", "Nothing in it is recognised as a transcript or as Markdown");
}

/** Imports one file: a Markdown note or a host's history. */
async function importFile(
  run: ImportRun,
  file: ImportFile,
  reportProgress: (fraction: number) => void,
): Promise<void> {
  const { path } = file;
  if (isMarkdownNote(file)) {
    run.records += Number(await run.request.importNote(path));
    run.files++;
    return;
  }
  let reason = await reasonToSkip(run, file);
  if (!reason && !file.host) await detectHost(run, file);
  if (reason || !file.host) {
    reason ??= "it is not the history of any known host";
    run.results.push({ host: file.host?.id ?? UNKNOWN_HOST, path, outcome: "ignored", reason });
    return;
  }
  await importSessionsOfFile(run, file, file.host, reportProgress);
  run.files++;
}

/**
 * Rewrites the brief file of each project that has one. A project counts even if it gained nothing,
 * because an earlier import may have been killed before this step.
 */
async function updateBriefFiles(context: Context, { assigned }: ImportRun): Promise<void> {
  const assignments = [...assigned.values()].map(({ assignment }) => assignment);
  const projects = new Map(
    assignments.filter(({ ignored }) => !ignored).map(({ project }) => [project.id, project]),
  );
  for (const project of projects.values()) await memoryOf(context).afterWrite(project, "sessions");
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
  const assigner = newProjectAssigner(context, fallbackSignals(context, request));
  for (const { main } of allCheckoutNotes(env)) assigner.addFolder(main);
  const initialState = {
    results: [],
    postponed: new Map(),
    assigned: new Map(),
    files: 0,
    records: 0,
  };
  const run: ImportRun = {
    context: { ...context, postponesBriefFiles: true },
    request,
    assigner,
    dryRun,
    topic,
    ...initialState,
  };
  const findHostFiles = async (inProject: boolean): Promise<ImportFile[]> => {
    const filesByHost: ImportFile[][] = [];
    for (const host of paths.length === 0 ? hosts : []) {
      if (!!hostHistoryOf(host).isInsideProject !== inProject) continue;
      filesByHost.push(await findFilesOfHost(env, host, assigner.folders(), run.results));
    }
    return filesByHost.flat();
  };
  const files = inReadingOrder([
    ...findFilesAtPaths(env, paths, request.hosts),
    ...await findHostFiles(false),
  ]);
  const totalBytes = files.reduce((sum, { size }) => sum + size, 1);
  let doneBytes = 0;
  for (const file of files) {
    const reportProgress = (fraction: number): void =>
      request.progress?.(doneBytes + fraction * file.size, totalBytes);
    reportProgress(0);
    await importFile(run, file, reportProgress).catch((error) => recordError(run, file, error));
    // A file with postponed sessions is read again, and counts towards the progress then.
    if (!run.postponed.has(file)) doneBytes += file.size;
  }
  // The first pass has found the checkouts to search.
  for (const file of await findHostFiles(true)) {
    await importFile(run, file, () => {}).catch((error) => recordError(run, file, error));
  }
  for (const file of [...run.postponed.keys()]) {
    const reportProgress = (fraction: number): void =>
      request.progress?.(Math.min(doneBytes + fraction * file.size, totalBytes - 1), totalBytes);
    await importSessionsOfFile(run, file, file.host as HookHost, reportProgress)
      .catch((error) => recordError(run, file, error));
    doneBytes += file.size;
  }
  const hostMemory = await importHostMemory(
    context,
    paths.length > 0 ? [] : hosts,
    assigner,
    dryRun,
  );
  const report = buildImportReport(run.results, hostMemory, {
    dryRun,
    files: run.files,
    records: run.records,
  });
  const memory = memoryOf(context);
  if (!dryRun) {
    if (paths.length === 0) saveUnrecognised(env, hosts, run.results);
    for (const project of memory.hasLocalVault ? report.projects : []) {
      await updateIndexes(context, project);
      // These fill the caches that the first `why` or `search` would otherwise have to build.
      readActivities(context.env, project, {});
      allSessions(context, project);
      await lessonsOf(context, project);
    }
    await updateBriefFiles(context, run);
    await memory.syncWithServer(undefined, 60_000);
  }
  request.progress?.(totalBytes, totalBytes);
  return report;
}

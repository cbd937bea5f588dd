/** Finds the files that an import reads. */
import { basename, dirname } from "pathe";
import { hostHistoryOf } from "../hosts/histories.ts";
import type { HookHost } from "../hosts/host.ts";
import { loadTranscripts } from "../hosts/transcripts.ts";
import type { HistoryStore } from "../hosts/shared/history/store.ts";
import { findCheckout } from "../projects/checkout.ts";
import { gitOptionsFor } from "../projects/git_options.ts";
import { birthTimeOf } from "../projects/checkout_note.ts";
import type { Deadline } from "../system/deadline.ts";
import { absolutePath, type Environment } from "../system/environment.ts";
import { attempt, describeError, Failure } from "../system/errors.ts";
import { modifiedAt, realPath, statOf, walkFiles } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import type { ImportResult } from "./report.ts";
import { detectStore } from "./recognise.ts";

export interface ImportFile {
  path: string;
  size: number;
  modified: number;
  /** Absent until the file is recognised. */
  host?: HookHost;
  store?: HistoryStore;
  /** Whether the user named this exact file, and so expects an error if it cannot be read. */
  isNamedByUser?: boolean;
}

export const isMarkdownNote = ({ path, store }: ImportFile): boolean =>
  !store && /\.(?:md|markdown)$/i.test(path);

export function importFileAt(path: string, overrides: Partial<ImportFile>): ImportFile {
  const info = statOf(path);
  return { path, size: info?.size ?? 0, modified: modifiedAt(info), ...overrides };
}

/**
 * Sorts files oldest first, so that a fork comes after its parent. Stores whose turn ids differ
 * from the transcripts' come last, after the transcripts that hooks also read.
 */
export function inReadingOrder(files: ImportFile[]): ImportFile[] {
  const rank = ({ store }: ImportFile): number => Number(!!store && !store.sharesTurnIds);
  return files.sort((a, b) => rank(a) - rank(b) || a.modified - b.modified);
}

/** Finds the files in a host's default locations. A failed search is appended to `failures`. */
export async function findFilesOfHost(
  env: Environment,
  host: HookHost,
  projectFolders: string[],
  failures: ImportResult[],
): Promise<ImportFile[]> {
  const search = (find: () => string[], store?: HistoryStore): ImportFile[] => {
    try {
      return [...new Map(find().map((path) => [realPath(path), path])).values()]
        .map((path) => importFileAt(path, { host, store }));
    } catch (error) {
      const path = host.folders(env)[0] ?? "";
      failures.push({
        host: host.id,
        path,
        outcome: "notUnderstood",
        reason: describeError(error),
      });
      return [];
    }
  };
  const { stores = [], isInsideProject } = hostHistoryOf(host);
  const transcripts = await loadTranscripts(host.id);
  const environments = isInsideProject ? projectFolders.map((cwd) => ({ ...env, cwd })) : [env];
  return [
    ...search(() => {
      const paths = environments.flatMap((environment) => transcripts?.find(environment) ?? []);
      return transcripts?.forksCopyTurns ? oldestFirst(paths) : paths;
    }),
    ...stores.flatMap((store) => search(() => store.find(env, projectFolders), store)),
  ];
}

/**
 * Sorts by creation time. Turns that a fork copied are stored with whichever session is imported
 * first, which must be the parent.
 */
function oldestFirst(paths: string[]): string[] {
  const createdAt = new Map(paths.map((path) => [path, attempt(() => birthTimeOf(path)) ?? 0]));
  return paths.sort((a, b) => (createdAt.get(a) ?? 0) - (createdAt.get(b) ?? 0));
}

/**
 * Whether a file is a compressed transcript. No host writes these formats, but users archive in
 * them.
 */
export const isArchive = (path: string): boolean => /\.jsonl?\.(?:gz|bz2|xz)$/i.test(path);

const MAY_BE_HISTORY = /\.(?:jsonl?|jsonl\.zst|db|vscdb|sqlite3?|md|markdown)$/i;

/**
 * Finds the files at the paths that the user named. With exactly one host, only that host is tried.
 */
export function findFilesAtPaths(
  env: Environment,
  paths: string[],
  hosts: HookHost[] | undefined,
): ImportFile[] {
  const singleHost = hosts?.length === 1 ? hosts : undefined;
  const fileAt = (path: string, isNamedByUser: boolean): ImportFile =>
    importFileAt(path, { isNamedByUser, ...statOf(path)?.isFile && detectStore(path, singleHost) });
  return paths.map((path) => absolutePath(env, path)).flatMap((path) => {
    const info = statOf(path);
    if (!info) {
      throw new Failure("NOT_FOUND", `Cannot import "${path}": there is no such file or folder`);
    }
    if (!info.isDirectory) return fileAt(path, true);
    return [...walkFiles(path)]
      .filter((file) =>
        (MAY_BE_HISTORY.test(file) || isArchive(file)) && !file.includes("/node_modules/")
      )
      .map((file) => fileAt(file, false));
  });
}

/**
 * Whether git tracks a file. A tracked history may have come with the clone, and be someone else's.
 */
export async function isTrackedByGit(
  env: Environment,
  path: string,
  deadline: Deadline,
): Promise<boolean> {
  const checkout = findCheckout(env, dirname(path));
  if (!checkout.commonDir) return false;
  const options = await gitOptionsFor(env, checkout, deadline);
  const listed = await tryGit(env, ["ls-files", "--", basename(path)], {
    ...options,
    cwd: dirname(path),
  });
  return !!listed?.text;
}

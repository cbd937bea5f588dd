/** Finds the files that an import reads. */
import { basename, dirname } from "pathe";
import { historyOf } from "../hosts/histories.ts";
import type { HookHost } from "../hosts/host.ts";
import { loadTranscripts } from "../hosts/transcripts.ts";
import type { Store } from "../hosts/shared/history/store.ts";
import { findCheckout } from "../projects/checkout.ts";
import { bornAt } from "../projects/places.ts";
import type { Deadline } from "../system/deadline.ts";
import { absolutePath, type Environment } from "../system/environment.ts";
import { attempt, describeError, Failure } from "../system/errors.ts";
import { modifiedAt, realPath, statOf, walkFiles } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import type { Finding } from "./account.ts";
import { storeNamed } from "./recognise.ts";

export interface Source {
  path: string;
  size: number;
  modified: number;
  /** Absent until the file is recognised. */
  host?: HookHost;
  store?: Store;
  /** Whether the user named this exact file, and so expects an error if it cannot be read. */
  named?: boolean;
}

export const isNote = ({ path, store }: Source): boolean =>
  !store && /\.(?:md|markdown)$/i.test(path);

export function sourceAt(path: string, more: Partial<Source>): Source {
  const info = statOf(path);
  return { path, size: info?.size ?? 0, modified: modifiedAt(info), ...more };
}

/**
 * Sorts files oldest first, so that a fork comes after its parent. Stores whose turn ids differ
 * from the transcripts' come last, after the transcripts that hooks also read.
 */
export function inReadingOrder(sources: Source[]): Source[] {
  const rank = ({ store }: Source): number => Number(!!store && !store.sameIds);
  return sources.sort((a, b) => rank(a) - rank(b) || a.modified - b.modified);
}

/** Finds the files in a host's default locations. A failed search is appended to `failures`. */
export async function sourcesOf(
  env: Environment,
  host: HookHost,
  projects: string[],
  faults: Finding[],
): Promise<Source[]> {
  const search = (find: () => string[], store?: Store): Source[] => {
    try {
      return [...new Map(find().map((path) => [realPath(path), path])).values()]
        .map((path) => sourceAt(path, { host, store }));
    } catch (error) {
      const path = host.folders(env)[0] ?? "";
      faults.push({ host: host.id, path, outcome: "notUnderstood", reason: describeError(error) });
      return [];
    }
  };
  const { stores = [], inProject } = historyOf(host);
  const transcripts = await loadTranscripts(host.id);
  const places = inProject ? projects.map((cwd) => ({ ...env, cwd })) : [env];
  return [
    ...search(() => {
      const paths = places.flatMap((place) => transcripts?.find(place) ?? []);
      return transcripts?.forks ? oldestFirst(paths) : paths;
    }),
    ...stores.flatMap((store) => search(() => store.find(env, projects), store)),
  ];
}

/**
 * Sorts by creation time. Turns that a fork copied are stored with whichever session is imported
 * first, which must be the parent.
 */
function oldestFirst(paths: string[]): string[] {
  const born = new Map(paths.map((path) => [path, attempt(() => bornAt(path)) ?? 0]));
  return paths.sort((a, b) => (born.get(a) ?? 0) - (born.get(b) ?? 0));
}

/**
 * Whether a file is a compressed transcript. No host writes these formats, but users archive in
 * them.
 */
export const isPacked = (path: string): boolean => /\.jsonl?\.(?:gz|bz2|xz)$/i.test(path);

const MAY_BE_HISTORY = /\.(?:jsonl?|jsonl\.zst|db|vscdb|sqlite3?|md|markdown)$/i;

/**
 * Finds the files at the paths that the user named. With exactly one host, only that host is tried.
 */
export function sourcesAt(
  env: Environment,
  paths: string[],
  hosts: HookHost[] | undefined,
): Source[] {
  const only = hosts?.length === 1 ? hosts : undefined;
  const sourceOf = (path: string, named: boolean): Source =>
    sourceAt(path, { named, ...statOf(path)?.isFile && storeNamed(path, only) });
  return paths.map((path) => absolutePath(env, path)).flatMap((path) => {
    const info = statOf(path);
    if (!info) {
      throw new Failure("NOT_FOUND", `Cannot import "${path}": there is no such file or folder`);
    }
    if (!info.isDirectory) return sourceOf(path, true);
    return [...walkFiles(path)]
      .filter((file) =>
        (MAY_BE_HISTORY.test(file) || isPacked(file)) && !file.includes("/node_modules/")
      )
      .map((file) => sourceOf(file, false));
  });
}

/**
 * Whether git tracks a file. A tracked history may have come with the clone, and be someone else's.
 */
export async function isCommitted(
  env: Environment,
  path: string,
  deadline: Deadline,
): Promise<boolean> {
  const cwd = dirname(path);
  if (!findCheckout(env, cwd).commonDir) return false;
  const listed = await tryGit(env, ["ls-files", "--", basename(path)], { cwd, deadline });
  return !!listed?.text;
}

/** Lists the files of a store in a host's own memory, with their stamps. Opens no file. */
import type { Context } from "../../home/context.ts";
import { HOST_MEMORIES } from "../../hosts/memories.ts";
import type { MemoryStore, SessionLocation } from "../../hosts/shared/memory/store.ts";
import type { Project } from "../../projects/projects.ts";
import { modifiedAt, settledStamp, statOf, UNSETTLED } from "../../system/files.ts";
import { checksum } from "../../system/hash.ts";

export interface MemoryFile {
  path: string;
  stamp: string;
  modified: number;
  size: number;
}

/** What a look at a store has found. */
export interface Look {
  host: string;
  store: MemoryStore;
  files: MemoryFile[];
  /** Changes with any of the files, and with the capture settings. Absent if it is unreliable. */
  stamp?: string;
}

/** A session whose host may have written to its own memory. */
export interface MemorySession {
  host: string;
  location: SessionLocation;
  /** Absent if the session is not to be captured. */
  project?: Project;
  /** For a session in an ignored folder: when the current `ignore` setting took effect. */
  ignoredSince?: number;
}

export function lookAt({ config }: Context, host: string, store: MemoryStore): Look {
  const paths = HOST_MEMORIES.get(host)?.files.filesIn(store) ?? [];
  const files = paths.toSorted().flatMap((path) => {
    const info = statOf(path);
    return info?.isFile
      ? { path, stamp: settledStamp(info), modified: modifiedAt(info), size: info.size }
      : [];
  });
  const stamps = files.map(({ path, stamp }) => `${path} ${stamp}`);
  const isSettled = files.every(({ stamp }) => stamp !== UNSETTLED);
  const stamp = isSettled ? checksum([config.history.changed, ...stamps].join("\n")) : undefined;
  return { host, store, files, stamp };
}

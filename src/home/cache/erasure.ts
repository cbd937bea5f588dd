/**
 * Keeps purged or redacted text out of the caches. Erasing deletes the caches, but another process
 * may have read the text just before, and may write its cache just after. So each erasure changes a
 * marker before it deletes the caches, and a cache's writer compares the marker before reading its
 * sources and after writing.
 *
 * ```ts
 * const watch = watchForErasure(env);
 * cache.write(summarise(readSessions()));
 * watch.discardIfErased(cachePath);
 * ```
 */
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { readText, removeFile, writeAtomic } from "../../system/files.ts";
import { randomId } from "../../system/hash.ts";
import { statePath } from "../state.ts";

/** Call this after changing the vault, and before deleting the caches. */
export function markErasure(env: Environment): void {
  // On a full or read-only disk the caches must still be deleted, and no writer can replace them.
  attempt(() => writeAtomic(statePath(env, "lastErasure"), randomId()));
}

const readMarker = (env: Environment): string | undefined =>
  attempt(() => readText(statePath(env, "lastErasure")));

export interface ErasureWatch {
  /** Removes these caches if anything was erased since the watch began. */
  discardIfErased(...paths: string[]): void;
}

export function watchForErasure(env: Environment): ErasureWatch {
  const marker = readMarker(env);
  return {
    discardIfErased(...paths): void {
      if (readMarker(env) === marker) return;
      for (const path of paths) attempt(() => removeFile(path));
    },
  };
}

/**
 * Runs `write` again if anything was erased while it ran. For a derived file that must exist
 * afterwards, because a browser or a host reads the file.
 */
export async function rewriteIfErased<T>(env: Environment, write: () => Promise<T>): Promise<T> {
  const marker = readMarker(env);
  const result = await write();
  return readMarker(env) === marker ? result : await rewriteIfErased(env, write);
}

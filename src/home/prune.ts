/** Removing state that nothing will ask for again: all at once for `gc`, and in steps for hooks. */
import { isPast, within } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import {
  exists,
  listFolder,
  modifiedAt,
  readState,
  removeFile,
  statOf,
  TEMPORARY,
  writeAtomic,
  writeState,
} from "../system/files.ts";
import { withPassingLock } from "../system/lock.ts";
import { HOUR } from "../system/time.ts";
import type { Context } from "./context.ts";
import { STATE_FILES, STATE_NAMES, stateFolder, statePath, statePattern } from "./state.ts";

/** However slow the disk, a step gets this far, so that a round ends. */
const FEWEST_FILES = 20;
const MOST_FILES = 1000;

/** Tells the files that have outlived their use, and those that killed writers left half-written. */
export function staleTest(env: Environment): (path: string) => boolean {
  const folder = `${stateFolder(env)}/`;
  const rows = STATE_NAMES.map((name) => ({ name, pattern: statePattern(name) }));
  return (path) => {
    const isOlder = (span: number): boolean => env.now() - modifiedAt(statOf(path)) > span;
    if (path.endsWith(TEMPORARY)) return isOlder(HOUR);
    const below = path.startsWith(folder) ? path.slice(folder.length) : "";
    const name = rows.find(({ pattern }) => pattern.test(below))?.name;
    if (name === "transcriptCursor" || name === "sizeMarks") {
      const isGone = !exists(readState<{ path: string }>(path)?.path ?? "");
      // A size is also noted for a transcript that its host has yet to write.
      return isGone && (name === "transcriptCursor" || isOlder(HOUR));
    }
    const lifetime = name && STATE_FILES[name].lifetime;
    return !!lifetime && isOlder(lifetime);
  };
}

const LOCK_PATIENCE = 20;

/** A lock's file is removed only by its holder. One that is in use stays. */
export async function removeStale(path: string): Promise<void> {
  if (!/\/locks\/[^/]+$/.test(path)) removeFile(path);
  else await withPassingLock(path, within(LOCK_PATIENCE), () => {}).catch(() => {});
}

/** The files below a folder, as lists of names and in their order, from the one after `last`. */
function* filesAfter(folder: string, last: string[]): Generator<string[]> {
  const [from = "", ...deeper] = last;
  const entries = (attempt(() => listFolder(folder)) ?? []).filter(({ name }) => name >= from);
  for (const { name, isFile, isDirectory } of entries.sort((a, b) => a.name < b.name ? -1 : 1)) {
    if (isFile && name !== from) yield [name];
    if (!isDirectory) continue;
    for (const rest of filesAfter(`${folder}/${name}`, name === from ? deeper : [])) {
      yield [name, ...rest];
    }
  }
}

/** One step of a round through the state folder. It notes where the next one goes on. */
export async function pruneSome({ env, deadline }: Context): Promise<void> {
  const [folder, place] = [stateFolder(env), statePath(env, "pruning")];
  if (!exists(folder)) return;
  const isStale = staleTest(env);
  const last = readState<string[]>(place);
  let seen = 0;
  for (const names of filesAfter(folder, Array.isArray(last) ? last : [])) {
    const path = [folder, ...names].join("/");
    if (isStale(path)) await removeStale(path).catch(() => {});
    if (++seen >= MOST_FILES || (seen >= FEWEST_FILES && isPast(deadline))) {
      return writeState(place, names);
    }
  }
  writeAtomic(place, "");
}

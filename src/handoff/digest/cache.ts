/** Each session's digest, kept up to date as it is captured so that a brief only has to read it. */
import type { Context } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { isPast } from "../../system/deadline.ts";
import { attempt } from "../../system/errors.ts";
import { overwriteState, readSlice, readState, stampOf, statOf } from "../../system/files.ts";
import { parseJson } from "../../system/json.ts";
import { checksumBefore, readLines } from "../../system/lines.ts";
import {
  type Entry,
  inOrder,
  isEntry,
  parseEntries,
  readTail,
  sessionPath,
} from "../../vault/sessions/session.ts";
import { withoutUndone } from "../../vault/sessions/undone.ts";
import { type Digest, emptyDigest } from "./digest.ts";

/** Raise this when folding changes: a digest of another version is made again. */
const VERSION = 3;
/** What a hook folds of the end of a session that it has no time to fold whole. */
const TAIL = 256 * 1024;

interface Cached {
  version: number;
  /** How much of the session's file is folded in, and the file's stamp when that was all of it. */
  size: number;
  ending: string;
  stamp: string;
  digest: Digest;
}

async function foldAll(digest: Digest, entries: Entry[]): Promise<Digest> {
  // A brief usually finds every session folded.
  const { foldEntry } = await import("./fold.ts");
  const shell = entries.some((entry) => entry.type === "tool" && entry.command)
    ? await import("../../text/commands/shell_work.ts")
    : undefined;
  for (const entry of entries) foldEntry(digest, entry, shell?.readCommandLine);
  return digest;
}

/** The next entries from `offset`, and where they end. */
function readSome(path: string, offset: number): { entries: Entry[]; end: number } {
  const some = { entries: [] as Entry[], end: offset };
  for (const { text = "", end, closed } of readLines(path, offset)) {
    if (!closed) break;
    const entry = parseJson(text);
    some.end = end;
    if (isEntry(entry) && some.entries.push(entry) >= 1000) break;
  }
  return some;
}

/** The digest of a session as it is now, or undefined if there is no such session. */
export async function digestOf(
  { env, deadline }: Context,
  project: string,
  name: string,
): Promise<Digest | undefined> {
  if (!/^[\w-]+$/.test(name)) return undefined;
  const path = sessionPath(env, project, name);
  const info = statOf(path);
  if (!info) return undefined;
  const cache = statePath(env, "digest", project, name);
  const cached = readState<Cached>(cache);
  const isCurrent = cached?.version === VERSION && !!cached.digest?.calls;
  if (isCurrent && cached.stamp === stampOf(info)) return cached.digest;
  let { digest, size } = isCurrent && cached.size < info.size &&
      cached.ending === checksumBefore(path, cached.size)
    ? cached
    : { digest: emptyDigest(), size: 0 };
  let isWhole = false;
  do {
    const { entries, end } = readSome(path, size);
    const isLate = entries.some(({ late, type }) => late || type === "undo");
    if (isLate) {
      const all = inOrder(parseEntries(readSlice(path, 0, info.size)));
      digest = await foldAll(emptyDigest(), withoutUndone(all));
    } else await foldAll(digest, entries);
    isWhole = isLate || end === size || end >= info.size;
    size = isLate ? info.size : end;
  } while (!isWhole && !isPast(deadline));
  const stamp = isWhole ? stampOf(info) : "";
  const ending = checksumBefore(path, size);
  attempt(() => overwriteState(cache, { version: VERSION, size, ending, stamp, digest }));
  // The next reading goes on from what was saved. This one skips to how the session ends.
  return isWhole
    ? digest
    : await foldAll(digest, readTail(path, Math.min(TAIL, info.size - size + 1)).entries);
}

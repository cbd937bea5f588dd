/** Each session's digest, kept up to date as it is captured so that a brief only has to read it. */
import { derivedCache } from "../../home/cache/derived.ts";
import { type Fold, type FoldPosition, openFold } from "../../home/cache/folded.ts";
import type { Context } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { isPast } from "../../system/deadline.ts";
import { readSlice } from "../../system/files.ts";
import { parseJson } from "../../system/json.ts";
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

/** What a hook folds of the end of a session that it has no time to fold whole. */
const TAIL = 256 * 1024;

interface Cached {
  position: FoldPosition;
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

const BATCH = 1000;

/** The next entries that are not folded yet. Fewer than `most` means that there are no more. */
function nextEntries(fold: Fold, most: number): Entry[] {
  const entries: Entry[] = [];
  for (const { text } of fold.lines()) {
    if (entries.length >= most) break;
    const entry = parseJson(text);
    if (isEntry(entry)) entries.push(entry);
  }
  return entries;
}

/** The digest of a session as it is now, or undefined if there is no such session. */
export async function digestOf(
  { env, deadline }: Context,
  project: string,
  name: string,
): Promise<Digest | undefined> {
  if (!/^[\w-]+$/.test(name)) return undefined;
  const path = sessionPath(env, project, name);
  const cache = derivedCache<Cached>(statePath(env, "digest", project, name), { inPlace: true });
  const cached = cache.previous();
  const fold = openFold(path, cached?.position);
  if (fold.size === undefined) return undefined;
  let digest = cached && fold.isResumed ? cached.digest : emptyDigest();
  if (fold.isCurrent) return digest;
  let isWhole = false;
  do {
    const entries = nextEntries(fold, BATCH);
    // A late entry or an undo changes what came before it, so the whole session is folded again.
    const revisesPast = entries.some(({ late, type }) => late || type === "undo");
    if (revisesPast) {
      nextEntries(fold, Infinity);
      const all = inOrder(parseEntries(readSlice(path, 0, fold.position().offset)));
      digest = await foldAll(emptyDigest(), withoutUndone(all));
    } else await foldAll(digest, entries);
    isWhole = revisesPast || entries.length < BATCH;
  } while (!isWhole && !isPast(deadline));
  const { position } = cache.write({ position: fold.position(), digest });
  if (isWhole) return digest;
  // The next reading goes on from what was saved. This one skips to how the session ends.
  const unread = fold.size - position.offset + 1;
  return await foldAll(digest, readTail(path, Math.min(TAIL, unread)).entries);
}

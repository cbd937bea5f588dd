/**
 * Deduplication: picks, from the entries read from a transcript, those that the stored session
 * lacks.
 */
import { isOriginalKind, uncapturedCopyTest } from "../../migrations/format_1_entries.ts";
import { groupByKeys } from "../../system/collections.ts";
import { isProvisional } from "../../vault/sessions/provisional.ts";
import type { Entry } from "../../vault/sessions/session.ts";
import { contentKey, contentKeys, findStoredDuplicates } from "./stored_duplicates.ts";

/**
 * Drops the entries that were already stored from hook payloads, before the transcript had them.
 */
export function withoutProvisional(entries: Entry[], stored: Entry[]): Entry[] {
  // A transcript may give a call no id, and then only the command identifies the call.
  const keysOf = (entry: Entry): string[] =>
    entry.type === "tool" && entry.command
      ? [contentKey(entry), `run ${entry.command}`]
      : contentKeys(entry);
  const unmatched = new Set(stored.filter(isProvisional));
  const groups = groupByKeys([...unmatched], keysOf);
  return unmatched.size === 0 ? entries : entries.filter((entry) => {
    const match = !isProvisional(entry) &&
      keysOf(entry).flatMap((key) => groups.get(key) ?? []).find((other) => unmatched.has(other));
    return !match || !unmatched.delete(match);
  });
}

export interface Comparison {
  /** The session's stored entries, or only the most recent of them. */
  stored: Entry[];
  /** The stored entries of the sessions that this session was forked from. */
  copied: Entry[];
  /**
   * Set when the offered entries may have been read before. `backfill` means that all of them were.
   */
  rereading?: "maybe" | "backfill";
  /** Set when entries from before the stored session's start were left out on purpose. */
  keepsStart?: boolean;
}

const isMessage = ({ type }: Entry): boolean => type === "user" || type === "agent";

/**
 * Returns the offered entries that are not stored yet. `repeating` says that the last offered entry
 * was stored already, so the next batch may overlap the session too.
 *
 * Capture must be idempotent, because the same turns are offered more than once: a hook is killed
 * before it saves its cursor, a host rewrites its transcript, a fork starts with a copy of its
 * parent, or `import` reads everything again. Comparing ids handles most of this. On a rereading an
 * id may have changed, so `findStoredDuplicates` also compares times and content. A rereading can
 * also find entries in the middle of the session. Those entries are marked `late`, so that readers
 * sort them in by time.
 *
 * For example, with `rereading: "maybe"`:
 *
 * | time | `stored` (id: entry) | `offered`          | result                             |
 * |------|----------------------|--------------------|------------------------------------|
 * | 10   | a: user "Fix it"     | a: user "Fix it"   | dropped: the same id               |
 * | 20   |                      | b: agent "Looking" | returned with `late: true`         |
 * | 30   | c: agent "Done <x/>" | d: agent "Done"    | dropped: c has its type and time   |
 * | 40   |                      | e: user "Thanks"   | returned, and `repeating` is false |
 */
export function newEntries(
  offered: Entry[],
  { stored, copied, rereading, keepsStart }: Comparison,
): { entries: Entry[]; repeating: boolean } {
  const storedIds = new Set(stored.map(({ id }) => id));
  /** The ids of the parents' entries, and then also of each entry that is returned. */
  const seenIds = new Set(copied.map(({ id }) => id));
  const duplicates = rereading && stored.length > 0
    ? findStoredDuplicates(offered, stored, seenIds)
    : [];
  const isStored = offered.map(({ id }, index) => storedIds.has(id) || !!duplicates[index]);
  const [firstStored, lastStored] = [isStored.indexOf(true), isStored.lastIndexOf(true)];
  // The index at which the stored session begins. Entries just before the first stored entry count
  // as part of the session if they are of a kind that early releases did not capture.
  const sessionStartIndex = 1 +
    offered.findLastIndex((entry, index) =>
      firstStored < 0 || (index < firstStored && (isOriginalKind(entry) || "call" in entry))
    );
  const isUncapturedCopy = uncapturedCopyTest(offered, copied);
  const startTime = keepsStart && stored[0]?.type === "session" ? stored[0].at : 0;
  const latestTime = stored.at(-1)?.at ?? 0;
  const repeating = lastStored === offered.length - 1 || seenIds.has(offered.at(-1)?.id ?? "");
  let lastMessage = stored.findLast(isMessage) ?? copied.findLast(isMessage);
  /** The stored time of the last duplicate, if the transcript now gives that entry another time. */
  let storedTime: number | undefined;
  const entries = offered.flatMap((entry, index): Entry[] => {
    const duplicate = duplicates[index];
    if (duplicate) storedTime = duplicate.at === entry.at ? undefined : duplicate.at;
    // An answer can arrive from a hook's payload first and from the transcript later.
    const repeatsAnswer = entry.type === "agent" && lastMessage?.type === "agent" &&
      lastMessage.text === entry.text;
    if (isStored[index] && isMessage(entry)) lastMessage = entry;
    const isCopy = seenIds.has(entry.id) || isUncapturedCopy(entry, index);
    const isBeforeStart = index < sessionStartIndex && entry.at < startTime;
    if (repeatsAnswer || isStored[index] || isCopy || isBeforeStart) return [];
    // A backfill adds nothing from a batch that has no entry in common with the stored session.
    if (rereading === "backfill" && firstStored < 0) return [];
    seenIds.add(entry.id);
    if (isMessage(entry)) lastMessage = entry;
    if (index > lastStored && rereading !== "backfill") return [entry];
    // If the stored neighbours were dated by the file's mtime, the entry's true time would misplace
    // it.
    const at = storedTime ?? entry.at;
    return [at < latestTime ? { ...entry, at, late: true } : { ...entry, at }];
  });
  return { entries, repeating };
}

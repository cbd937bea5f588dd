/**
 * Finds an entry's duplicate: the stored entry for the same event, which may have another id. An id
 * is a hash of the entry's time and content, so it changes when a reader dates, cleans or redacts a
 * turn differently. A prompt that the user queued during a turn may also be stored either as typed
 * or as sent.
 */
import { isOriginalKind } from "../../migrations/format_1_entries.ts";
import { groupByKeys } from "../../system/collections.ts";
import { HOUR } from "../../system/time.ts";
import { isProvisional } from "../../vault/sessions/provisional.ts";
import type { Entry } from "../../vault/sessions/session.ts";

/**
 * Returns a key that is equal for entries of the same type and content, whatever their ids and
 * times.
 */
export function contentKey(entry: Entry): string {
  const content = "call" in entry
    ? entry.call
    : entry.type === "user"
    ? entry.hash
    : entry.type === "branch"
    ? entry.branch
    : "text" in entry && entry.text;
  return `${entry.type} ${content}`;
}

/** Returns a key that is equal for entries of the same type, tool call and time. */
const timeKey = (entry: Entry): string =>
  `${entry.type} ${"call" in entry ? entry.call : ""} ${entry.at}`;

/**
 * Returns all of an entry's content keys. A prompt is also keyed by its text, because each machine
 * salts the hash differently.
 */
export const contentKeys = (entry: Entry): string[] =>
  entry.type === "user" && entry.text
    ? [contentKey(entry), `user ${entry.text}`]
    : [contentKey(entry)];

/**
 * Whether the stored text contains the offered text. The stored text may also include text added by
 * the host, which the current reader strips.
 */
const containsTextOf = (stored: Entry, entry: Entry): boolean =>
  stored.type === entry.type && "text" in stored && "text" in entry && !!entry.text &&
  !!stored.text?.includes(entry.text);

/** Whether the offered entries begin where the session does. */
function startsWithSession(offered: Entry[], storedEntries: Entry[]): boolean {
  const [firstOffered, firstStored] = [
    offered.find(isOriginalKind),
    storedEntries.find(isOriginalKind),
  ];
  if (offered.some(({ id }) => id === firstStored?.id)) return true;
  // Equal text may just be a new prompt. Stored text with extra lines from the host is this same
  // prompt, as an older reader stored it.
  return firstOffered?.type === "user" && firstStored?.type === "user" &&
    firstStored.text !== firstOffered.text &&
    `\n${firstStored.text}\n`.includes(`\n${firstOffered.text}\n`);
}

/** How many stored messages after the last duplicate are searched for the offered text. */
const NEARBY_MESSAGE_COUNT = 3;

/**
 * Returns, for each offered entry, its duplicate in `storedEntries` or undefined. No stored entry
 * is matched twice under another id. The matches are tried in this order: the same id; the same
 * type, call and time; the same content; a nearby message that contains the text; the same prompt,
 * once queued and once sent.
 */
export function findStoredDuplicates(
  offered: Entry[],
  storedEntries: Entry[],
  copiedIds: Set<string>,
): (Entry | undefined)[] {
  const offeredIds = new Set(offered.map(({ id }) => id));
  const byId = new Map(storedEntries.map((entry) => [entry.id, entry]));
  const messages = storedEntries.filter((entry) => isOriginalKind(entry) && "text" in entry);
  const positions = new Map(messages.map((entry, position) => [entry, position]));
  const candidates = storedEntries.filter((entry) =>
    !offeredIds.has(entry.id) && !isProvisional(entry)
  );
  const unmatched = new Set(candidates);
  const byTime = groupByKeys(candidates, (entry) => [timeKey(entry)]);
  // A message that was undone may be sent again, and is then a new entry.
  const sinceLastUndo = candidates.slice(
    1 + candidates.findLastIndex(({ type }) => type === "undo"),
  );
  const byContent = groupByKeys(sinceLastUndo.filter(isOriginalKind), contentKeys);
  const prompts = candidates.filter((entry) => entry.type === "user");
  const isFromStart = startsWithSession(offered, storedEntries);
  let nextMessagePosition = 0;

  const firstUnmatched = (group: Entry[] = [], test = (_: Entry) => true): Entry | undefined => {
    while (group[0] && !unmatched.has(group[0])) group.shift();
    return group.find((other) => unmatched.has(other) && test(other));
  };
  const findDuplicate = (entry: Entry): Entry | undefined => {
    const withSameContent = (test: (other: Entry) => boolean): Entry | undefined =>
      contentKeys(entry).map((key) => firstUnmatched(byContent.get(key), test)).find(Boolean);
    const atSameTime = firstUnmatched(byTime.get(timeKey(entry)));
    if (atSameTime) return withSameContent(({ at }) => at === entry.at) ?? atSameTime;
    // The stored time can differ: a later release may find the true time of a turn that was dated
    // by the file's mtime, or find more turns among those that have neither time nor id.
    const isPlausible = ({ at }: Entry): boolean => isFromStart || at > entry.at;
    const nearby = isOriginalKind(entry)
      ? messages.slice(nextMessagePosition, nextMessagePosition + NEARBY_MESSAGE_COUNT)
      : [];
    const redated = withSameContent(isPlausible) ??
      firstUnmatched(nearby, (other) => isPlausible(other) && containsTextOf(other, entry));
    if (redated || entry.type !== "user") return redated;
    return firstUnmatched(
      prompts,
      (other) =>
        other.type === "user" && (other.via === "queued") !== (entry.via === "queued") &&
        Math.abs(other.at - entry.at) < HOUR &&
        (entry.text ? other.text === entry.text : other.hash === entry.hash),
    );
  };
  return offered.map((entry) => {
    const duplicate = byId.get(entry.id) ??
      (copiedIds.has(entry.id) || isProvisional(entry) ? undefined : findDuplicate(entry));
    if (!duplicate) return undefined;
    unmatched.delete(duplicate);
    nextMessagePosition = 1 + (positions.get(duplicate) ?? nextMessagePosition - 1);
    return duplicate;
  });
}

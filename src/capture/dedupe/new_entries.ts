/** Telling the entries that a session lacks from those that it has, under any id. */
import { HOUR } from "../../system/time.ts";
import type { Entry } from "../../vault/sessions/session.ts";
import { isProvisional } from "../../vault/sessions/provisional.ts";

function gist(entry: Entry): string {
  const content = "call" in entry
    ? entry.call
    : entry.type === "user"
    ? entry.hash
    : entry.type === "branch"
    ? entry.branch
    : "text" in entry && entry.text;
  return `${entry.type} ${content}`;
}

/** A transcript's first entries, without those that hooks have already told. */
export function withoutProvisional(entries: Entry[], known: Entry[]): Entry[] {
  // A transcript may give a call no id, and then only its command tells it.
  const keysOf = (entry: Entry): string[] =>
    entry.type === "tool" && entry.command ? [gist(entry), `run ${entry.command}`] : gistsOf(entry);
  const untaken = new Set(known.filter(isProvisional));
  const groups = groupBy([...untaken], keysOf);
  return untaken.size === 0 ? entries : entries.filter((entry) => {
    const told = !isProvisional(entry) &&
      keysOf(entry).flatMap((key) => groups.get(key) ?? []).find((other) => untaken.has(other));
    return !told || !untaken.delete(told);
  });
}

/** Whether it is of a kind that format 1 began with, and so was captured if it was wanted. */
function isOriginalKind(entry: Entry): boolean {
  return entry.type === "user"
    ? !entry.via || entry.via === "shell"
    : /^(?:agent|tool|result|branch|delegation|removed)$/.test(entry.type);
}

export function groupBy<Item>(
  items: Item[],
  keysOf: (item: Item) => string[],
): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    for (const key of keysOf(item)) if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

const placeOf = (entry: Entry): string =>
  `${entry.type} ${"call" in entry ? entry.call : ""} ${entry.at}`;

/** A prompt is known by its text too: its hash has the salt of the machine that stored it. */
const gistsOf = (entry: Entry): string[] =>
  entry.type === "user" && entry.text ? [gist(entry), `user ${entry.text}`] : [gist(entry)];

/** Whether the stored entry has the same words, with some that are now known to be the host's. */
const holdsWordsOf = (stored: Entry, entry: Entry): boolean =>
  stored.type === entry.type && "text" in stored && "text" in entry && !!entry.text &&
  !!stored.text?.includes(entry.text);

/** Whether the offered entries begin where the session does. */
function opensAlike(offered: Entry[], own: Entry[]): boolean {
  const [opening, stored] = [offered.find(isOriginalKind), own.find(isOriginalKind)];
  if (offered.some(({ id }) => id === stored?.id)) return true;
  // The same words alone may be a new prompt. With lines that a host added, they were read before.
  return opening?.type === "user" && stored?.type === "user" && stored.text !== opening.text &&
    `\n${stored.text}\n`.includes(`\n${opening.text}\n`);
}

/** How many stored messages past the last twin the next one is looked for by its words. */
const NEARBY = 3;

/**
 * Each offered entry as it is stored, under its own id or another. An id is made from the text,
 * which a later release may clean or redact differently; and a queued message may be stored as it
 * was typed, or as it was sent.
 */
function twinsOf(offered: Entry[], own: Entry[], copies: Set<string>): (Entry | undefined)[] {
  const ids = new Set(offered.map(({ id }) => id));
  const byId = new Map(own.map((entry) => [entry.id, entry]));
  const speech = own.filter((entry) => isOriginalKind(entry) && "text" in entry);
  const positions = new Map(speech.map((entry, position) => [entry, position]));
  const spare = own.filter((entry) => !ids.has(entry.id) && !isProvisional(entry));
  const free = new Set(spare);
  const places = groupBy(spare, (entry) => [placeOf(entry)]);
  // What was undone may well be said again.
  const standing = spare.slice(1 + spare.findLastIndex(({ type }) => type === "undo"));
  const gists = groupBy(standing.filter(isOriginalKind), gistsOf);
  const prompts = spare.filter((entry) => entry.type === "user");
  const isFromStart = opensAlike(offered, own);
  let next = 0;

  const firstOf = (group: Entry[] = [], test = (_: Entry) => true): Entry | undefined => {
    while (group[0] && !free.has(group[0])) group.shift();
    return group.find((other) => free.has(other) && test(other));
  };
  const find = (entry: Entry): Entry | undefined => {
    const alike = (test: (other: Entry) => boolean): Entry | undefined =>
      gistsOf(entry).map((key) => firstOf(gists.get(key), test)).find(Boolean);
    const placed = firstOf(places.get(placeOf(entry)));
    if (placed) return alike(({ at }) => at === entry.at) ?? placed;
    // A later release may find the true time of a turn that was dated by its file, or more turns
    // between those that have neither time nor id.
    const mayBe = ({ at }: Entry): boolean => isFromStart || at > entry.at;
    const nearby = isOriginalKind(entry) ? speech.slice(next, next + NEARBY) : [];
    const redated = alike(mayBe) ??
      firstOf(nearby, (other) => mayBe(other) && holdsWordsOf(other, entry));
    if (redated || entry.type !== "user") return redated;
    return firstOf(
      prompts,
      (other) =>
        other.type === "user" && (other.via === "queued") !== (entry.via === "queued") &&
        Math.abs(other.at - entry.at) < HOUR &&
        (entry.text ? other.text === entry.text : other.hash === entry.hash),
    );
  };
  return offered.map((entry) => {
    const twin = byId.get(entry.id) ??
      (copies.has(entry.id) || isProvisional(entry) ? undefined : find(entry));
    if (!twin) return undefined;
    free.delete(twin);
    next = 1 + (positions.get(twin) ?? next - 1);
    return twin;
  });
}

export interface Comparison {
  /** The session's own entries, or the last of them, and those of any that it was forked from. */
  own: Entry[];
  copied: Entry[];
  /** Set when the offered entries may have been read before. `backfill`: they all were. */
  rereading?: "maybe" | "backfill";
  /** Set when what comes before the session's start was left out on purpose. */
  keepsStart?: boolean;
}

/** The offered entries that are new. `repeating` says that the last one was not. */
export function newEntries(
  offered: Entry[],
  { own, copied, rereading, keepsStart }: Comparison,
): { entries: Entry[]; repeating: boolean } {
  const ownIds = new Set(own.map(({ id }) => id));
  const seen = new Set(copied.map(({ id }) => id));
  const twins = rereading && own.length > 0 ? twinsOf(offered, own, seen) : [];
  const isOwn = offered.map(({ id }, index) => ownIds.has(id) || !!twins[index]);
  const [first, last] = [isOwn.indexOf(true), isOwn.lastIndexOf(true)];
  // The words that led up to the first stored entry are the session's own. Earlier ones are not.
  const leadIn = 1 +
    offered.findLastIndex((entry, index) =>
      first < 0 || (index < first && (isOriginalKind(entry) || "call" in entry))
    );
  // A parent that an earlier release captured lacks the newer kinds, which are still its own.
  const lastCopy = offered.findLastIndex(({ id }) => seen.has(id));
  const copiedCalls = new Set(copied.flatMap((entry) => entry.type === "result" ? entry.call : []));
  const isCopy = (entry: Entry, index: number): boolean =>
    seen.has(entry.id) || (!isOriginalKind(entry) &&
      (index < lastCopy || ("call" in entry && copiedCalls.has(entry.call ?? ""))));
  const start = keepsStart && own[0]?.type === "session" ? own[0].at : 0;
  const latest = own.at(-1)?.at ?? 0;
  const isSpoken = ({ type }: Entry): boolean => type === "user" || type === "agent";
  let spoken = own.findLast(isSpoken) ?? copied.findLast(isSpoken);
  const repeating = last === offered.length - 1 || seen.has(offered.at(-1)?.id ?? "");
  /** The stored time of the last entry that was known, if that is not its time in the transcript. */
  let redated: number | undefined;
  const entries = offered.flatMap((entry, index): Entry[] => {
    const twin = twins[index];
    if (twin) redated = twin.at === entry.at ? undefined : twin.at;
    // An answer can arrive from a hook's payload first and from the transcript later.
    const echo = entry.type === "agent" && spoken?.type === "agent" && spoken.text === entry.text;
    if (isOwn[index] && isSpoken(entry)) spoken = entry;
    if (echo || isOwn[index] || isCopy(entry, index) || (index < leadIn && entry.at < start)) {
      return [];
    }
    if (rereading === "backfill" && first < 0) return [];
    seen.add(entry.id);
    if (isSpoken(entry)) spoken = entry;
    if (index > last && rereading !== "backfill") return [entry];
    // Among turns that were dated by their file, its own time would put it in the wrong place.
    const at = redated ?? entry.at;
    return [at < latest ? { ...entry, at, late: true } : { ...entry, at }];
  });
  return { entries, repeating };
}

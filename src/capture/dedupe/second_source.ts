/**
 * Deduplicates a session that is captured from two sources: the host's hooks or transcript, and
 * another of the host's stores, such as a history database. The sources use different ids, times
 * and tool names, so they are compared exchange by exchange. An exchange is a prompt and all the
 * entries up to the next prompt.
 */
import { withoutProvisional } from "./new_entries.ts";
import { isProvisional } from "../../vault/sessions/provisional.ts";
import type { Entry } from "../../vault/sessions/session.ts";

/** The prefix of the id of an entry that comes from a store which hooks do not read. */
export const FROM_STORE = "s";

const isFromStore = ({ id }: Entry): boolean => id.startsWith(FROM_STORE);

const opensExchange = (entry: Entry): boolean =>
  entry.type === "user" && (!entry.via || entry.via === "command");

/** Returns an entry's category. Within an exchange, each category is taken from one source only. */
const aspectOf = (entry: Entry): string => "call" in entry ? "calls" : entry.type;

function promptsByWords(entries: Entry[]): Map<string, Entry[]> {
  const prompts = new Map<string, Entry[]>();
  for (const entry of entries) {
    if (entry.type !== "user") continue;
    const words = entry.text?.replace(/\s+/g, " ") ?? entry.hash;
    if (!prompts.get(words)?.push(entry)) prompts.set(words, [entry]);
  }
  return prompts;
}

/**
 * Maps each offered prompt to the prompt with the same text from the other source, if there is one.
 */
function pairPrompts(offered: Entry[], told: Entry[]): Map<Entry, Entry> {
  const pairs = new Map<Entry, Entry>();
  const others = promptsByWords(told);
  for (const [words, alike] of promptsByWords(offered)) {
    const twins = others.get(words) ?? [];
    let next = 0;
    for (const [index, twin] of twins.entries()) {
      // Hooks may have been installed mid-session, and so have only the last of several equal
      // prompts such as "yes". While there are offered prompts to spare, pick the nearest in time.
      const gap = (place: number): number => Math.abs((alike[place]?.at ?? 0) - twin.at);
      while (alike.length - next > twins.length - index && gap(next + 1) < gap(next)) next++;
      const prompt = alike[next++];
      if (prompt) pairs.set(prompt, twin);
    }
  }
  return pairs;
}

function withoutRetold(offered: Entry[], own: Entry[]): Entry[] {
  const isStores = offered.some(isFromStore);
  const isOther = (entry: Entry): boolean =>
    isProvisional(entry) || isFromStore(entry) !== isStores;
  const ownIds = new Set(own.map(({ id }) => id));
  const pairs = pairPrompts(offered.filter(({ id }) => !ownIds.has(id)), own.filter(isOther));
  // For each stored prompt: the categories that the other source has stored, and when the exchange
  // ends.
  const exchanges = new Map<string, { aspects: Set<string>; until: number }>();
  let exchange = { aspects: new Set<string>(), until: Infinity };
  for (const entry of own) {
    if (opensExchange(entry)) {
      exchange.until = entry.at;
      exchanges.set(entry.id, exchange = { aspects: new Set(), until: Infinity });
    } else if (isOther(entry)) exchange.aspects.add(aspectOf(entry));
  }

  const lastTold = offered.findLastIndex((entry) => pairs.has(entry));
  let prompt: Entry | undefined;
  return offered.flatMap((entry, index): Entry[] => {
    if (opensExchange(entry)) prompt = pairs.get(entry) ?? entry;
    const told = prompt && exchanges.get(prompt.id);
    if (entry.type === "user" ? pairs.has(entry) : told?.aspects.has(aspectOf(entry))) return [];
    if (index > lastTold || ownIds.has(entry.id)) return [entry];
    // Keep the entry's time within its exchange, even if the two sources' times disagree.
    const at = told && prompt ? Math.max(prompt.at, Math.min(entry.at, told.until - 1)) : entry.at;
    return [{ ...entry, at, late: true }];
  });
}

/** Returns the offered entries, without those that the session already has from another source. */
export function untold(offered: Entry[], own: Entry[]): Entry[] {
  const isFromHook = offered.some(isProvisional);
  return !isFromHook && own.length > 0 && (offered.some(isFromStore) || own.some(isFromStore))
    ? withoutRetold(offered, own)
    : withoutProvisional(offered, own);
}

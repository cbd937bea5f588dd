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
export const STORE_ID_PREFIX = "s";

const isFromStore = ({ id }: Entry): boolean => id.startsWith(STORE_ID_PREFIX);

const startsExchange = (entry: Entry): boolean =>
  entry.type === "user" && (!entry.via || entry.via === "command");

/**
 * Returns an entry's category. Within an exchange, each category is taken from one source only. A
 * source may have a call without its output, so pull requests are a category apart from calls.
 */
const categoryOf = (entry: Entry): string =>
  "call" in entry && entry.type !== "pull-request" ? "calls" : entry.type;

function groupPromptsByText(entries: Entry[]): Map<string, Entry[]> {
  const prompts = new Map<string, Entry[]>();
  for (const entry of entries) {
    if (entry.type !== "user") continue;
    const text = entry.text?.replace(/\s+/g, " ") ?? entry.hash;
    if (!prompts.get(text)?.push(entry)) prompts.set(text, [entry]);
  }
  return prompts;
}

/**
 * Maps each offered prompt to the prompt with the same text from the other source, if there is one.
 */
function pairPrompts(offered: Entry[], otherSourceEntries: Entry[]): Map<Entry, Entry> {
  const pairs = new Map<Entry, Entry>();
  const otherPromptsByText = groupPromptsByText(otherSourceEntries);
  for (const [text, offeredPrompts] of groupPromptsByText(offered)) {
    const otherPrompts = otherPromptsByText.get(text) ?? [];
    let next = 0;
    for (const [index, otherPrompt] of otherPrompts.entries()) {
      // Hooks may have been installed mid-session, and so have only the last of several equal
      // prompts such as "yes". While there are offered prompts to spare, pick the nearest in time.
      const timeDistance = (position: number): number =>
        Math.abs((offeredPrompts[position]?.at ?? 0) - otherPrompt.at);
      while (
        offeredPrompts.length - next > otherPrompts.length - index &&
        timeDistance(next + 1) < timeDistance(next)
      ) next++;
      const prompt = offeredPrompts[next++];
      if (prompt) pairs.set(prompt, otherPrompt);
    }
  }
  return pairs;
}

function dropCoveredByOtherSource(offered: Entry[], stored: Entry[]): Entry[] {
  const isOfferFromStore = offered.some(isFromStore);
  const isFromOtherSource = (entry: Entry): boolean =>
    isProvisional(entry) || isFromStore(entry) !== isOfferFromStore;
  const storedIds = new Set(stored.map(({ id }) => id));
  const pairs = pairPrompts(
    offered.filter(({ id }) => !storedIds.has(id)),
    stored.filter(isFromOtherSource),
  );
  // For each stored prompt: the categories that the other source has stored, and when the exchange
  // ends.
  const exchanges = new Map<string, { aspects: Set<string>; until: number }>();
  let exchange = { aspects: new Set<string>(), until: Infinity };
  for (const entry of stored) {
    if (startsExchange(entry)) {
      exchange.until = entry.at;
      exchanges.set(entry.id, exchange = { aspects: new Set(), until: Infinity });
    } else if (isFromOtherSource(entry)) exchange.aspects.add(categoryOf(entry));
  }

  const lastPairedIndex = offered.findLastIndex((entry) => pairs.has(entry));
  let prompt: Entry | undefined;
  return offered.flatMap((entry, index): Entry[] => {
    if (startsExchange(entry)) prompt = pairs.get(entry) ?? entry;
    const storedExchange = prompt && exchanges.get(prompt.id);
    if (entry.type === "user" ? pairs.has(entry) : storedExchange?.aspects.has(categoryOf(entry))) {
      return [];
    }
    if (index > lastPairedIndex || storedIds.has(entry.id)) return [entry];
    // Keep the entry's time within its exchange, even if the two sources' times disagree.
    const at = storedExchange && prompt
      ? Math.max(prompt.at, Math.min(entry.at, storedExchange.until - 1))
      : entry.at;
    return [{ ...entry, at, late: true }];
  });
}

/** Returns the offered entries, without those that the session already has from another source. */
export function dropAlreadyStored(offered: Entry[], stored: Entry[]): Entry[] {
  const isFromHook = offered.some(isProvisional);
  return !isFromHook && stored.length > 0 && (offered.some(isFromStore) || stored.some(isFromStore))
    ? dropCoveredByOtherSource(offered, stored)
    : withoutProvisional(offered, stored);
}

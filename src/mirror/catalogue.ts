/** Finds the stored records that a host's fact may be about, without reading every record. */
import type { Context } from "../home/context.ts";
import { Failure } from "../system/errors.ts";
import { significantWords } from "../text/wording.ts";
import { lineageKeyOf } from "../vault/lineage_file.ts";
import { recordWording } from "../vault/records/duplicates.ts";
import { listRecords } from "../vault/records/listing.ts";
import {
  type MemoryRecord,
  type RecordAddress,
  recordId,
  type RecordSummary,
  titleKey,
} from "../vault/records/record.ts";
import { type FactSource, sourceOf } from "../vault/records/mirror_mark.ts";

export type Listed = RecordAddress & Pick<RecordSummary, "title" | "mirrors" | "wording">;

export interface Catalogue {
  /** Returns the owner's mirrors of a fact. A sync conflict can leave more than one. */
  mirrorsOf(source: FactSource): Listed[];
  /** Returns the owner's records of any kind and status that have this title. */
  withTitle(title: string): Listed[];
  /** Returns the few open records, global records included, that share most words with the text. */
  mostLike(text: string): Listed[];
  /** Returns the mirrors and the closed records that have these lineage keys. */
  withKeys(keys: string[]): Listed[];
  /** Returns the records that were changed after their creation and since a time, latest first. */
  changedSince(time: number): Listed[];
  /** Adds or replaces a record that has just been written. */
  put(address: RecordAddress, record: MemoryRecord): void;
  remove(address: RecordAddress): void;
}

const MAX_ALIKE = 5;
/** The share of the shorter text's words that the longer text must contain. */
const MIN_SHARED = 0.4;

/** Lists the records that `project` sees. `owner` is the project's id, or the global scope. */
export async function openCatalogue(
  context: Context,
  project: string,
  owner: string,
): Promise<Catalogue> {
  const { records, partial } = await listRecords(context, project, { quick: true });
  if (partial) throw new Failure("BUSY", "There was no time to list the records");
  const entryOf = (listed: Listed) => ({
    listed,
    source: sourceOf(listed),
    title: titleKey(listed.title),
    key: undefined as string | undefined,
    words: undefined as string[] | undefined,
  });
  const entries = new Map(records.map((summary) => [recordId(summary), entryOf(summary)]));
  const ownRecords = (test: (entry: ReturnType<typeof entryOf>) => boolean): Listed[] =>
    [...entries.values()].filter((entry) => entry.listed.owner === owner && test(entry))
      .map(({ listed }) => listed).sort((a, b) => a.slug.length - b.slug.length);
  return {
    mirrorsOf: ({ host, store, fact }) =>
      ownRecords(({ source }) =>
        source?.fact === fact && source.store === store && source.host === host
      ),
    withTitle(title) {
      const key = titleKey(title);
      return ownRecords((entry) => entry.title === key);
    },
    mostLike(text) {
      const words = new Set(significantWords(text));
      const alike: { listed: Listed; score: number }[] = [];
      for (const entry of entries.values()) {
        // A record's wording is made of the same words.
        const otherWords = entry.words ??= entry.listed.wording?.split(" ") ?? [];
        let shared = 0;
        for (const word of otherWords) if (words.has(word)) shared++;
        const share = shared / Math.min(words.size, otherWords.length);
        if (share >= MIN_SHARED) alike.push({ listed: entry.listed, score: share * shared });
      }
      return alike.sort((a, b) => b.score - a.score).slice(0, MAX_ALIKE).map(({ listed }) =>
        listed
      );
    },
    withKeys: (keys) =>
      keys.length === 0 ? [] : [...entries.values()]
        .filter(({ source, listed }) => source || !listed.wording)
        .filter((entry) => keys.includes(entry.key ??= lineageKeyOf(entry.listed)))
        .map(({ listed }) => listed),
    changedSince: (time) =>
      records.filter(({ created, updated }) => updated > Math.max(created, time))
        .sort((a, b) => b.updated - a.updated),
    put({ owner, kind, slug }, record) {
      const { title, mirrors } = record;
      const listed = { owner, kind, slug, title, mirrors, wording: recordWording(record) };
      entries.set(recordId(listed), entryOf(listed));
    },
    remove: (address) => void entries.delete(recordId(address)),
  };
}

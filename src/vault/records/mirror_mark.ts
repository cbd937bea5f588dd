/**
 * A mirror's front matter has the mark `mirrors: <host> <store> <fact> <heading> <content>`. The
 * first three words identify the host's fact. The last two are checksums of what carryover wrote,
 * so a record that no longer matches its mark was changed by someone else, even if by hand.
 */
import { checksum } from "../../system/hash.ts";
import { type MemoryRecord, splitFrontMatter } from "./record.ts";

export interface FactSource {
  host: string;
  store: string;
  fact: string;
}

const checksumOf = (...values: (string | undefined)[]): string =>
  checksum(JSON.stringify(values)).slice(-10);

/** Returns the fact that a record follows or once followed, if the record is a mirror. */
export function sourceOf({ mirrors }: Pick<MemoryRecord, "mirrors">): FactSource | undefined {
  const [host, store, fact] = mirrors?.split(" ") ?? [];
  return host && store && fact ? { host, store, fact } : undefined;
}

export function withMark(record: MemoryRecord, { host, store, fact }: FactSource): MemoryRecord {
  const { kind, title, status, origin, body } = record;
  const checksums = `${checksumOf(kind, title)} ${checksumOf(status, origin, body)}`;
  return { ...record, mirrors: `${host} ${store} ${fact} ${checksums}` };
}

/** Returns a record that no longer follows its fact, although its text may be unchanged. */
export function detached(record: MemoryRecord): MemoryRecord {
  const source = sourceOf(record);
  return source ? { ...record, mirrors: `${source.host} ${source.store} ${source.fact}` } : record;
}

/** Whether a record is a mirror that is still as carryover last wrote it. */
export function isUntouched(record: MemoryRecord): boolean {
  const source = sourceOf(record);
  return !!source && withMark(record, source).mirrors === record.mirrors;
}

/**
 * Reads the mark in a record's text, for merges, which cannot parse YAML. A change to nothing but
 * the title goes unnoticed here.
 */
export function markInText(text: string): (FactSource & { isUntouched: boolean }) | undefined {
  const parts = text.includes("\nmirrors: ") ? splitFrontMatter(text) : undefined;
  const valueOf = (key: string): string | undefined =>
    new RegExp(`^${key}: (.*)`, "m").exec(parts?.frontMatter ?? "")?.[1];
  const mirrors = valueOf("mirrors");
  const source = sourceOf({ mirrors });
  const content = checksumOf(valueOf("status"), valueOf("origin"), parts?.body);
  return source && { ...source, isUntouched: mirrors?.split(" ")[4] === content };
}

/**
 * Stores another tool's records. Each gets the front matter `imported: <tool> <key> <content>`,
 * where `<key>` is a hash of the item's key in that tool, and `<content>` is a hash of what was
 * written. A later import finds the record by the first hash. It uses the second to distinguish a
 * change in the tool, which is imported, from a local edit, which is never overwritten.
 */
import type { Context } from "../../home/context.ts";
import { attempt, Failure } from "../../system/errors.ts";
import { exists, readText } from "../../system/files.ts";
import { sha256Hex } from "../../system/hash.ts";
import { asText } from "../../system/json.ts";
import { readRecord, recordPath } from "../../vault/records/files.ts";
import { listRecords } from "../../vault/records/listing.ts";
import {
  isOpen,
  type MemoryRecord,
  parseFrontMatter,
  type RecordAddress,
  recordId,
  slugsFor,
  splitFrontMatter,
  titleKey,
} from "../../vault/records/record.ts";
import { replaceRecord, withRecordsLock, writeRecord } from "../../vault/records/store.ts";
import { tombstonePath } from "../../vault/tombstones.ts";
import type { RecordContent } from "./record_content.ts";

export interface IncomingRecord {
  key: string;
  content: RecordContent;
  created?: number;
  updated?: number;
  /** The key of the item that this item replaces. */
  supersedes?: string;
}

/**
 * "known" means already stored. "edited" and "purged" mean that the user edited or purged the
 * stored record, which is then left alone.
 */
export type RecordOutcome = "added" | "updated" | "known" | "edited" | "purged";

/** Where an imported record is stored, and the hash of its content when it was imported. */
interface ImportMark {
  address: RecordAddress;
  contentHash: string;
}

/** The records that an owner (a project, or the global scope) already has. */
interface ExistingRecords {
  /** The records imported from this tool, by the hash of their key. */
  byKey: Map<string, ImportMark>;
  /** All records, by kind and title. */
  byTitle: Map<string, RecordAddress>;
  /** The content hashes of the records imported from this tool. */
  contentHashes: Set<string>;
}

const hash = (text: string): string => sha256Hex(text, 12);
const kindAndTitleKey = ({ kind, title }: Pick<RecordContent, "kind" | "title">): string =>
  `${kind} ${titleKey(title)}`;

function contentHash({ kind, title, body, status, severity, paths, tags }: RecordContent): string {
  return hash(JSON.stringify([kind, title, body, status, severity, paths, tags]));
}

async function loadExistingRecords(
  context: Context,
  owner: string,
  tool: string,
): Promise<ExistingRecords> {
  const existing: ExistingRecords = {
    byKey: new Map(),
    byTitle: new Map(),
    contentHashes: new Set(),
  };
  for (const summary of (await listRecords(context, owner, { ownOnly: true })).records) {
    const address = { owner, kind: summary.kind, slug: summary.slug };
    existing.byTitle.set(kindAndTitleKey(summary), address);
    const parts = attempt(() => splitFrontMatter(readText(recordPath(context.env, address)) ?? ""));
    const { imported } = await parseFrontMatter(parts?.frontMatter ?? "");
    const [sourceTool, key = "", content = ""] = asText(imported).split(" ");
    if (sourceTool !== tool) continue;
    existing.byKey.set(key, { address, contentHash: content });
    existing.contentHashes.add(content);
  }
  return existing;
}

export interface RecordWriter {
  save(incoming: IncomingRecord): Promise<RecordOutcome>;
  /**
   * Marks the records that the saved records replace as superseded. Call it last, because a
   * replaced record may be saved after its replacement.
   */
  finish(): Promise<void>;
}

/**
 * Returns a writer of one tool's records for one owner. With `dryRun` it only reports the outcomes.
 */
export async function recordWriter(
  context: Context,
  owner: string,
  tool: string,
  dryRun: boolean,
): Promise<RecordWriter> {
  const { env } = context;
  const { byKey, byTitle, contentHashes } = await loadExistingRecords(context, owner, tool);
  const timesSeen = new Map<string, number>();
  const replacements: { key: string; replaced: string }[] = [];
  const suffixOf = (key: string): string => ` (${tool} ${key.slice(0, 6)})`;
  const withLock = <T>(work: () => Promise<T>): Promise<T> =>
    dryRun ? work() : withRecordsLock(context, owner, work);

  /** A title identifies a record, so this adds a suffix to a title that another record has. */
  const uniqueTitle = (key: string, content: RecordContent, ownAddress?: RecordAddress): string => {
    const holder = byTitle.get(kindAndTitleKey(content));
    return !holder || holder.slug === ownAddress?.slug
      ? content.title
      : content.title + suffixOf(key);
  };

  const write = async (
    key: string,
    address: RecordAddress,
    incoming: IncomingRecord,
    old?: MemoryRecord,
  ): Promise<void> => {
    const { content, created, updated } = incoming;
    const mark = { address, contentHash: contentHash(content) };
    const title = uniqueTitle(key, content, address);
    const updatedAt = old
      ? Math.max(updated ?? env.now(), old.updated)
      : updated ?? created ?? env.now();
    const record = {
      ...old,
      id: recordId(address),
      ...content,
      title,
      created: old?.created ?? created ?? updatedAt,
      updated: updatedAt,
      origin: "import" as const,
      imported: `${tool} ${key} ${mark.contentHash}`,
    };
    if (!dryRun) await writeRecord(context, address, record);
    byKey.set(key, mark);
    byTitle.set(kindAndTitleKey(record), address);
    if (incoming.supersedes) replacements.push({ key, replaced: hash(incoming.supersedes) });
  };

  const update = async (
    key: string,
    mark: ImportMark,
    incoming: IncomingRecord,
  ): Promise<RecordOutcome> => {
    const old = await readRecord(env, mark.address);
    if (!old) return "purged";
    const asImported = { ...old, title: old.title.replace(suffixOf(key), "") };
    if (old.origin !== "import" || contentHash(asImported) !== mark.contentHash) return "edited";
    await write(key, mark.address, incoming, old);
    return "updated";
  };

  const add = async (key: string, incoming: IncomingRecord): Promise<RecordOutcome> => {
    const { content } = incoming;
    const addressesFor = (title: string): RecordAddress[] =>
      slugsFor(title).map((slug) => ({ owner, kind: content.kind, slug }));
    const sameTitle = byTitle.get(kindAndTitleKey(content));
    const isAlreadyStored = contentHashes.has(contentHash(content)) ||
      (sameTitle && (await readRecord(env, sameTitle))?.body === content.body);
    if (isAlreadyStored) return "known";
    const wasPurged = [content.title, content.title + suffixOf(key)].flatMap(addressesFor)
      .some((address) => exists(tombstonePath(env, owner, recordId(address))));
    if (wasPurged) return "purged";
    const address = addressesFor(uniqueTitle(key, content))
      .find((address) => !exists(recordPath(env, address)));
    if (!address) {
      throw new Failure(
        "REFUSED",
        `The files for "${content.title}" are damaged: see carryover doctor`,
      );
    }
    await write(key, address, incoming);
    return "added";
  };

  return {
    async save(incoming) {
      // A store that was edited by hand may use a key twice.
      const times = timesSeen.get(hash(incoming.key)) ?? 0;
      timesSeen.set(hash(incoming.key), times + 1);
      const key = hash(times ? `${incoming.key} ${times}` : incoming.key);
      const mark = byKey.get(key);
      if (!mark) return await withLock(() => add(key, incoming));
      // The kind is part of a record's id, so it cannot change.
      const content = { ...incoming.content, kind: mark.address.kind };
      if (contentHash(content) === mark.contentHash) return "known";
      return await withLock(() => update(key, mark, { ...incoming, content }));
    },

    async finish() {
      for (const { key, replaced } of dryRun ? [] : replacements) {
        const [newer, older] = [byKey.get(key)?.address, byKey.get(replaced)?.address];
        if (!newer || !older || key === replaced) continue;
        await withLock(async () => {
          const [record, old] = [await readRecord(env, newer), await readRecord(env, older)];
          if (!record || !old || record.supersedes === old.id) return;
          await writeRecord(context, newer, { ...record, supersedes: old.id });
          if (isOpen(old.status)) {
            const versions = { before: old, after: { ...old, status: "superseded" } };
            await replaceRecord(context, older, versions, { by: "import", action: "superseded" });
          }
        });
      }
    },
  };
}

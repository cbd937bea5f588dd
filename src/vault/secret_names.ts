/**
 * Renames records whose file name contains a secret. The name is made from the title, so redacting
 * the title is not enough.
 */
import type { Context } from "../home/context.ts";
import { exists, writeAtomic } from "../system/files.ts";
import { decode, encode } from "../system/text.ts";
import { redact } from "../text/redact.ts";
import { redactRecordBytes } from "./redact_file.ts";
import { eraseRecord } from "./purge.ts";
import { parseVersion } from "./records/editing.ts";
import { readRecord, readRecords, recordPath } from "./records/files.ts";
import { listVersions, saveVersion } from "./records/history.ts";
import { type RecordAddress, recordId, slugsFor } from "./records/record.ts";
import { writeRecord } from "./records/writing.ts";

export interface Renamed {
  from: RecordAddress;
  to: RecordAddress;
}

/** Returns a new address for a record whose file name contains a secret, or else undefined. */
async function safeAddress(
  { env }: Context,
  address: RecordAddress,
): Promise<RecordAddress | undefined> {
  const title = (await readRecord(env, address).catch(() => undefined))?.title;
  if (title === undefined) return undefined;
  // A record keeps its file's name when its title is changed.
  const earlierVersions = slugsFor(title).includes(address.slug) ? [] : listVersions(env, address);
  const parsed = await Promise.all(
    earlierVersions.map((version) => parseVersion(address, version).catch(() => undefined)),
  );
  const sourceTitle = [title, ...parsed.flatMap((record) => record?.title ?? [])]
    .find((candidate) => slugsFor(candidate).includes(address.slug));
  if (sourceTitle === undefined || slugsFor(redact(sourceTitle)).includes(address.slug)) {
    return undefined;
  }
  const cleaned = redact(title);
  // Several titles may differ in nothing but their secrets.
  for (let number = 1;; number++) {
    const [slug = ""] = slugsFor(number === 1 ? cleaned : `${number} ${cleaned}`);
    if (!exists(recordPath(env, { ...address, slug }))) return { ...address, slug };
  }
}

/** Copies a record and its history to a new name, without secrets, and purges the old name. */
async function renameRecord({ env }: Context, { from, to }: Renamed): Promise<void> {
  const withNewSlug = (bytes: Uint8Array): Uint8Array =>
    redactRecordBytes(encode(decode(bytes).replaceAll(from.slug, () => to.slug)));
  for (const { bytes, ...change } of listVersions(env, from)) {
    const action = change.action.replaceAll(from.slug, () => to.slug);
    saveVersion(env, to, { ...change, action }, withNewSlug(bytes));
  }
  const bytes = withNewSlug(Deno.readFileSync(recordPath(env, from)));
  writeAtomic(recordPath(env, to), bytes, { durable: true });
  await eraseRecord(env, from, true);
}

/** Renames those of these records whose names hold a secret. The caller holds the records lock. */
export async function renameRecordsNamedAfterSecrets(
  context: Context,
  addresses: RecordAddress[],
  dryRun: boolean,
): Promise<Renamed[]> {
  const renames: Renamed[] = [];
  for (const from of addresses) {
    const to = await safeAddress(context, from);
    if (!to) continue;
    renames.push({ from, to });
    if (!dryRun) await renameRecord(context, { from, to });
  }
  if (dryRun || renames.length === 0) return renames;
  const newIds = new Map(renames.map(({ from, to }) => [recordId(from), recordId(to)]));
  for (const address of [...addresses, ...renames.map(({ to }) => to)]) {
    const [record] = await readRecords(context.env, [address]);
    const supersedes = newIds.get(record?.supersedes ?? "");
    if (record && supersedes) {
      await writeRecord(context, address, { ...record, supersedes }, "nothing");
    }
  }
  return renames;
}

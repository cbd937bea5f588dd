/** A record's file name is made from its title, and keeps a secret that is redacted from the title. */
import type { Context } from "../home/context.ts";
import { exists, writeAtomic } from "../system/files.ts";
import { decode, encode } from "../system/text.ts";
import { redact } from "../text/redact.ts";
import { cleanVersion } from "./cleaning.ts";
import { eraseRecord } from "./purge.ts";
import { parseVersion } from "./records/editing.ts";
import { readRecord, readRecords, recordPath } from "./records/files.ts";
import { keepVersion, listVersions } from "./records/history.ts";
import { type Address, recordId, slugsFor } from "./records/record.ts";
import { writeRecord } from "./records/writing.ts";

export interface Renamed {
  from: Address;
  to: Address;
}

/** A name for the record, if its present name holds a secret of its title. */
async function safeAddress({ env }: Context, address: Address): Promise<Address | undefined> {
  const title = (await readRecord(env, address).catch(() => undefined))?.title;
  if (title === undefined) return undefined;
  // A record keeps its file's name when its title is changed.
  const earlier = slugsFor(title).includes(address.slug) ? [] : listVersions(env, address);
  const parsed = await Promise.all(
    earlier.map((one) => parseVersion(address, one).catch(() => undefined)),
  );
  const source = [title, ...parsed.flatMap((record) => record?.title ?? [])]
    .find((one) => slugsFor(one).includes(address.slug));
  if (source === undefined || slugsFor(redact(source)).includes(address.slug)) return undefined;
  const cleaned = redact(title);
  // Several titles may differ in nothing but their secrets.
  for (let number = 1;; number++) {
    const [slug = ""] = slugsFor(number === 1 ? cleaned : `${number} ${cleaned}`);
    if (!exists(recordPath(env, { ...address, slug }))) return { ...address, slug };
  }
}

/** Copies a record and its history to a new name, without secrets, and purges the old name. */
async function rename({ env }: Context, { from, to }: Renamed): Promise<void> {
  const renamed = (bytes: Uint8Array): Uint8Array =>
    cleanVersion(encode(decode(bytes).replaceAll(from.slug, () => to.slug)));
  for (const { bytes, ...change } of listVersions(env, from)) {
    const action = change.action.replaceAll(from.slug, () => to.slug);
    keepVersion(env, to, { ...change, action }, renamed(bytes));
  }
  const bytes = renamed(Deno.readFileSync(recordPath(env, from)));
  writeAtomic(recordPath(env, to), bytes, { durable: true });
  await eraseRecord(env, from, true);
}

/** Renames those of these records whose names hold a secret. The caller holds the records lock. */
export async function renameSecretNames(
  context: Context,
  addresses: Address[],
  dryRun: boolean,
): Promise<Renamed[]> {
  const renames: Renamed[] = [];
  for (const from of addresses) {
    const to = await safeAddress(context, from);
    if (!to) continue;
    renames.push({ from, to });
    if (!dryRun) await rename(context, { from, to });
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

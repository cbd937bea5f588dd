/** Collects a project's records for the `view` page. */
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import type { Call } from "../operations/operation.ts";
import { byteLength, clip } from "../system/text.ts";
import { readRecords } from "../vault/records/files.ts";
import { listRecords } from "../vault/records/listing.ts";
import { type DamagedFile, isOpen, type MemoryRecord } from "../vault/records/record.ts";

/** Limits on record bodies: for all together, for each, and for each once the total is used up. */
const BODY_LIMIT_BYTES = { total: 8 * 1024 * 1024, each: 64 * 1024, eachOverTotal: 300 };

interface PageRecord extends MemoryRecord {
  open: boolean;
  branchLabel?: string;
  /** Set if the body is truncated. */
  cut?: boolean;
}

/** Returns every record, newest first. Once the total limit is reached, bodies are cut short. */
export async function recordsForPage(
  { context, project }: Call,
): Promise<{ records: PageRecord[]; damaged: DamagedFile[] }> {
  const listing = await listRecords(context, project.id);
  const fullRecords = await readRecords(context.env, listing.records);
  let remainingBytes = BODY_LIMIT_BYTES.total;
  fullRecords.sort((a, b) => b.updated - a.updated);
  const labels = await branchStatesFor(context, project).labels(fullRecords);
  const records = fullRecords.map((record, index) => {
    const body = clip(
      record.body,
      remainingBytes > 0 ? BODY_LIMIT_BYTES.each : BODY_LIMIT_BYTES.eachOverTotal,
    );
    remainingBytes -= byteLength(body);
    return {
      ...record,
      body,
      branchLabel: labels[index],
      open: isOpen(record.status),
      cut: body !== record.body || undefined,
    };
  });
  return { records, damaged: listing.damaged };
}

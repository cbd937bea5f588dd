/** Lists the path globs in a project's records. */
import type { Context } from "../../home/context.ts";
import { listRecords } from "./listing.ts";
import { isOpen } from "./record.ts";

/**
 * Returns the globs of a project's open records, for a caller that can check them against the work
 * tree.
 */
export async function storedGlobs(context: Context, { id }: { id: string }): Promise<string[]> {
  const { records } = await listRecords(context, id, { ownOnly: true, quick: true });
  return [...new Set(records.flatMap(({ status, paths }) => isOpen(status) ? paths : []))];
}

/** Builds reminders: the few lines of records that a hook adds in the middle of a session. */
import type { Context } from "../home/context.ts";
import { locatorFor } from "../projects/locator.ts";
import type { Project } from "../projects/projects.ts";
import { checksum } from "../system/hash.ts";
import { byteLength } from "../system/text.ts";
import { matching } from "../text/globs.ts";
import { STORED_DATA } from "../text/sanitise.ts";
import { readRecords } from "../vault/records/files.ts";
import { listRecords } from "../vault/records/listing.ts";
import {
  isOpen,
  type MemoryRecord,
  protectedFirst,
  recordId,
  SEVERITIES,
} from "../vault/records/record.ts";
import { placeRecords } from "../vault/records/stale.ts";
import { annotator, itemLine, type ModelText, type Told } from "./items.ts";
import type * as z from "zod/mini";
import type { PATH_TRAPS_REQUEST } from "./request_schemas.ts";

const MOST_REMINDERS = 3;
/** Leaves enough of a 1,500-byte limit for the checkpoint line. */
const BYTES = 1300;

/**
 * Returns the hash that is stored to remember that a model was shown a record. The id itself is not
 * stored, because it would survive a purge of the record.
 */
export function shownKeyOf(id: string): string {
  return checksum(id).slice(-10);
}

/** Removes the records that are near duplicates of each other or of a record in `alreadyShown`. */
export async function withoutCopies(records: Told[], told: Told[]): Promise<Told[]> {
  if (records.length === 0 || records.length + told.length === 1) return records;
  const { untoldAmong } = await import("./near_duplicates.ts");
  return untoldAmong(records, told);
}

/**
 * Formats the first few records as a reminder. Bodies are shortened, and then records dropped,
 * until the text fits.
 */
export async function remind(
  context: Context,
  project: Project,
  heading: string,
  records: Told[],
): Promise<ModelText> {
  const annotate = annotator(context, project);
  const chosen: Told[] = [];
  for (const record of records.slice(0, MOST_REMINDERS)) chosen.push(await annotate(record));
  const head = [heading, ...chosen.some(({ teammate }) => teammate) ? [STORED_DATA] : []];
  for (; chosen.length > 0; chosen.pop()) {
    for (const bytes of [900, 450, 250, 120]) {
      const lines = chosen.map((record) => itemLine(record, context.env.now(), bytes));
      const text = ["<carryover-memory>", ...head, ...lines, "</carryover-memory>"].join("\n");
      if (byteLength(text) <= BYTES) return { text, ids: chosen.map(({ id }) => id) };
    }
  }
  return { text: "", ids: [] };
}

type Weighed = Pick<MemoryRecord, "kind" | "severity" | "origin" | "stop">;

function byWeight(a: Weighed, b: Weighed): number {
  return SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity) || protectedFirst(a, b);
}

/**
 * Returns a reminder of the traps for files that are about to be edited, skipping those already
 * shown.
 */
export async function trapsFor(
  context: Context,
  project: Project,
  { paths, had }: z.infer<typeof PATH_TRAPS_REQUEST>,
): Promise<ModelText> {
  const locator = locatorFor(context, project);
  const traps = await listRecords(context, project.id, {
    kinds: ["trap"],
    bestFor: paths,
    locator,
  });
  const fitting = [...await matching(await placeRecords(traps.records, locator), paths)]
    .filter(({ status }) => isOpen(status)).sort(byWeight);
  const read = async (wasTold: boolean): Promise<Told[]> => {
    const found: Told[] = [];
    const chosen = fitting.filter((trap) => had.includes(shownKeyOf(recordId(trap))) === wasTold);
    for (const trap of chosen.slice(0, 40)) {
      const [record] = await readRecords(context.env, [trap]);
      if (record) found.push({ ...record, paths: trap.paths });
    }
    return found;
  };
  const open = (await read(false)).filter(({ status }) => isOpen(status)).sort(byWeight);
  return remind(
    context,
    project,
    "Stored traps for the file you are changing:",
    await withoutCopies(open, open.length > 0 ? await read(true) : []),
  );
}

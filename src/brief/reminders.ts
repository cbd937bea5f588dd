/** Builds reminders: the few lines of records that a hook adds in the middle of a session. */
import { type BranchStates, branchStatesFor } from "../handoff/branches/branch_states.ts";
import type { Context } from "../home/context.ts";
import { locatorFor } from "../projects/glob_locator.ts";
import type { Project } from "../projects/projects.ts";
import { checksum } from "../system/hash.ts";
import { byteLength } from "../system/text.ts";
import { itemsMatchingFiles } from "../text/globs.ts";
import { STORED_DATA_NOTICE } from "../text/sanitise.ts";
import { readRecords } from "../vault/records/files.ts";
import { listRecords, listSuperseded } from "../vault/records/listing.ts";
import {
  isOpen,
  type MemoryRecord,
  protectedFirst,
  recordId,
  SEVERITIES,
} from "../vault/records/record.ts";
import { withCurrentPaths } from "../vault/records/stale.ts";
import { dropNearDuplicates } from "./near_duplicates.ts";
import {
  type AnnotatedRecord,
  type ModelText,
  recordAnnotator,
  recordLine,
} from "./record_line.ts";
import { stillInForce } from "./settled_records.ts";
import type * as z from "zod/mini";
import type { PATH_TRAPS_REQUEST } from "./request_schemas.ts";

const MAX_REMINDER_RECORDS = 3;
/** Leaves enough of a 1,500-byte limit for the checkpoint line. */
const MAX_REMINDER_BYTES = 1300;

/**
 * Returns the hash that is stored to remember that a model was shown a record. The id itself is not
 * stored, because it would survive a purge of the record.
 */
export function shownKeyOf(id: string): string {
  return checksum(id).slice(-10);
}

/**
 * Removes the records that are near duplicates of each other or of a record in `alreadyShown`. With
 * `branchStates`, a copy without a branch label is preferred.
 */
export async function withoutDuplicates(
  records: AnnotatedRecord[],
  alreadyShown: AnnotatedRecord[],
  branchStates?: BranchStates,
): Promise<AnnotatedRecord[]> {
  if (records.length === 0 || records.length + alreadyShown.length === 1) return records;
  return await dropNearDuplicates(records, alreadyShown, branchStates);
}

/**
 * Formats the first few records as a reminder. Bodies are shortened, and then records dropped,
 * until the text fits.
 */
export async function formatReminder(
  context: Context,
  project: Project,
  heading: string,
  records: AnnotatedRecord[],
  branchStates = branchStatesFor(context, project),
): Promise<ModelText> {
  const candidates = records.slice(0, MAX_REMINDER_RECORDS);
  // Look up all the branches at once. The annotator reuses the answers.
  await branchStates.labels(candidates);
  const annotate = recordAnnotator(context, project, branchStates);
  const chosen: AnnotatedRecord[] = [];
  for (const record of candidates) chosen.push(await annotate(record));
  const head = [heading, ...chosen.some(({ teammate }) => teammate) ? [STORED_DATA_NOTICE] : []];
  for (; chosen.length > 0; chosen.pop()) {
    for (const bytes of [900, 450, 250, 120]) {
      const lines = chosen.map((record) => recordLine(record, context.env.now(), bytes));
      const text = ["<carryover-memory>", ...head, ...lines, "</carryover-memory>"].join("\n");
      if (byteLength(text) <= MAX_REMINDER_BYTES) return { text, ids: chosen.map(({ id }) => id) };
    }
  }
  return { text: "", ids: [] };
}

type PriorityFields = Pick<MemoryRecord, "kind" | "severity" | "origin" | "stop">;

function byPriority(a: PriorityFields, b: PriorityFields): number {
  return SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity) || protectedFirst(a, b);
}

/**
 * Returns a reminder of the traps for files that are about to be edited, skipping those already
 * shown.
 */
export async function pathTrapsFor(
  context: Context,
  project: Project,
  { paths, had: shownKeys, superprojects }: z.infer<typeof PATH_TRAPS_REQUEST>,
): Promise<ModelText> {
  const locator = locatorFor(context, project);
  const traps = await listRecords(context, project.id, {
    kinds: ["trap"],
    bestFor: paths,
    locator,
  });
  const branchStates = branchStatesFor(context, project);
  const superseded = await withCurrentPaths(
    await listSuperseded(context, project.id, ["trap"]),
    locator,
  );
  const inForce = await stillInForce(
    [...await itemsMatchingFiles(superseded, paths)],
    branchStates,
  );
  const holds = (id: string, status: string): boolean =>
    isOpen(status) || inForce.some((trap) => recordId(trap) === id);
  const matchingTraps = [
    ...inForce,
    ...await itemsMatchingFiles(await withCurrentPaths(traps.records, locator), paths),
    ...superprojects
      ? await (await import("./parent_traps.ts"))
        .parentTrapsOnFiles(context, project.id, superprojects, { locator, files: paths })
      : [],
  ]
    .filter((trap) => holds(recordId(trap), trap.status)).sort(byPriority);
  const readTraps = async (wasShown: boolean): Promise<AnnotatedRecord[]> => {
    const records: AnnotatedRecord[] = [];
    const chosen = matchingTraps.filter((trap) =>
      shownKeys.includes(shownKeyOf(recordId(trap))) === wasShown
    );
    for (const trap of chosen.slice(0, 40)) {
      const [record] = await readRecords(context.env, [trap]);
      if (record) records.push({ ...record, paths: trap.paths });
    }
    return records;
  };
  const newTraps = (await readTraps(false)).filter(({ id, status }) => holds(id, status)).sort(
    byPriority,
  );
  return formatReminder(
    context,
    project,
    "Stored traps for the file you are changing:",
    await withoutDuplicates(
      newTraps,
      newTraps.length > 0 ? await readTraps(true) : [],
      branchStates,
    ),
    branchStates,
  );
}

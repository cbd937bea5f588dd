/**
 * In a submodule, finds the traps that its parent repositories have on the submodule's files. No
 * other record of a parent is shown.
 */
import { canAccessOwner, type Context } from "../home/context.ts";
import type { Superproject } from "../projects/checkout.ts";
import type { Locator } from "../projects/glob_locator.ts";
import { projectForIdentity } from "../projects/identify.ts";
import { itemsMatchingFiles, literalPrefixOf } from "../text/globs.ts";
import { globsInFolder } from "../text/submodule_globs.ts";
import { readRecord } from "../vault/records/files.ts";
import { listRecords } from "../vault/records/listing.ts";
import {
  isOpen,
  type MemoryRecord,
  recordId,
  type RecordSummary,
} from "../vault/records/record.ts";
import { withCurrentPaths } from "../vault/records/stale.ts";

/** A parent's trap, with `paths` relative to the top of the submodule. */
interface ParentTrap extends RecordSummary {
  /** The parent's own globs that reach into the submodule, and the submodule's path there. */
  inParent: { paths: string[]; folder: string };
}

async function listParentTraps(
  context: Context,
  project: string,
  superprojects: Superproject[],
  quick: boolean,
): Promise<ParentTrap[]> {
  const traps: ParentTrap[] = [];
  const seenOwners = new Set([project]);
  for (const [index, { path: folder, ...identity }] of superprojects.entries()) {
    // A server may know the project under another id than its client does.
    const { id, name } = context.visitor ? projectForIdentity(context, identity) : identity;
    if (seenOwners.has(id) || !canAccessOwner(context, id)) continue;
    seenOwners.add(id);
    const { records } = await listRecords(context, id, { kinds: ["trap"], ownOnly: true, quick });
    const parent = { project: id, name, depth: index + 1 };
    for (const trap of records) {
      const reaching = trap.paths.filter((glob) => globsInFolder(glob, folder).length > 0);
      if (reaching.length === 0) continue;
      const paths = [...new Set(reaching.flatMap((glob) => globsInFolder(glob, folder)))];
      const inParent = { paths: reaching, folder };
      // The submodule's git knows nothing about the parent's branches, so `savedOn` is dropped.
      traps.push({ ...trap, paths, parent, inParent, whole: undefined, savedOn: undefined });
    }
  }
  return traps;
}

/**
 * Returns the parents' open traps for a brief, or those of them that pass `filter`. A trap on a
 * name at any depth, such as `*.sql`, is left out unless the submodule has such a file.
 */
export async function parentTrapsForBrief(
  context: Context,
  project: string,
  superprojects: Superproject[],
  { locator, quick, filter = () => true }: {
    locator: Locator;
    quick: boolean;
    filter?: (trap: RecordSummary) => boolean;
  },
): Promise<RecordSummary[]> {
  const traps = (await listParentTraps(context, project, superprojects, quick))
    .filter((trap) => isOpen(trap.status) && filter(trap));
  const namesSubmodule = ({ inParent }: ParentTrap): boolean =>
    inParent.paths.some((glob) => literalPrefixOf(glob).includes("/"));
  const unsure = traps.filter((trap) => !namesSubmodule(trap));
  const missingGlobs = await locator.locate(unsure.flatMap(({ paths }) => paths));
  return traps.filter((trap) =>
    namesSubmodule(trap) || trap.paths.some((glob) => missingGlobs.get(glob)?.length !== 0)
  );
}

/** Returns the parents' traps on these files, whose paths are relative to the submodule's top. */
export async function parentTrapsOnFiles(
  context: Context,
  project: string,
  superprojects: Superproject[],
  { locator, files }: { locator: Locator; files: string[] },
): Promise<RecordSummary[]> {
  const filesInside = files.filter((file) => !/^(?:\/|[A-Za-z]:\/|\.\.\/)/.test(file));
  const traps = await listParentTraps(context, project, superprojects, true);
  const matching: RecordSummary[] = [];
  for (const [index, trap] of (await withCurrentPaths(traps, locator)).entries()) {
    // The parent's own globs decide: `libs/api/index.ts` is one file, but `index.ts` is any file of
    // that name. Only a renamed file is matched by its path in the submodule.
    const { paths, folder } = trap.inParent;
    const filesInParent = filesInside.map((file) => `${folder}/${file}`);
    const renamed = trap.paths.filter((glob) => !traps[index]?.paths.includes(glob));
    const isMatch = (await itemsMatchingFiles([{ paths }], filesInParent)).size > 0 ||
      (await itemsMatchingFiles([{ paths: renamed }], filesInside)).size > 0;
    if (isMatch) matching.push(trap);
  }
  return matching;
}

/** Reads a parent's trap by the id that it has here, or by the id that it has in the parent. */
export async function readParentTrap(
  context: Context,
  project: string,
  superprojects: Superproject[] | undefined,
  id: string,
): Promise<MemoryRecord | undefined> {
  const trap = (await listParentTraps(context, project, superprojects ?? [], false)).find((trap) =>
    [recordId(trap), recordId({ ...trap, parent: undefined })].includes(id.normalize("NFC"))
  );
  const record = trap && await readRecord(context.env, trap);
  return record && { ...record, paths: trap.paths };
}

/** Decides whether work belongs to the reader's folder of a monorepo. */
import { isWithin } from "../system/environment.ts";
import type { Standpoint } from "./standpoint.ts";
import type { Work } from "./work.ts";

type Place = Pick<Standpoint, "folder" | "package">;

/**
 * Returns whether the work edited a file in the reader's package or folder, or started in, above or
 * below it. Starting at the top of the work tree does not count.
 */
export function isInFolder({ start, files }: Work, { folder, package: own }: Place): boolean {
  const here = own ?? folder;
  if (!here) return false;
  const startedHere = !!start.folder &&
    (isWithin(start.folder, here) || isWithin(here, start.folder));
  return startedHere || files.some((path) => isWithin(path, here));
}

/**
 * Returns whether the work belongs to a different folder: it started in one, or it started at the
 * top and all its edits are outside the reader's package.
 */
export function isElsewhere(work: Work, place: Place): boolean {
  const area = place.package ?? place.folder?.split("/")[0];
  if (!area || isInFolder(work, place)) return false;
  const { start, files } = work;
  return !!start.folder || (files.length > 0 && !files.some((path) => isWithin(path, area)));
}

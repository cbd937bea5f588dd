/** Decides whether work belongs to the reader's folder of a monorepo. */
import { isWithin } from "../system/environment.ts";
import type { Standpoint } from "./standpoint.ts";
import type { Work } from "./work.ts";

type ReaderLocation = Pick<Standpoint, "folder" | "package">;

/**
 * Returns whether the work edited a file in the reader's package or folder, or started in, above or
 * below it. Starting at the top of the work tree does not count.
 */
export function isInFolder(
  { start, files }: Work,
  { folder, package: packageFolder }: ReaderLocation,
): boolean {
  const readerFolder = packageFolder ?? folder;
  if (!readerFolder) return false;
  const startedHere = !!start.folder &&
    (isWithin(start.folder, readerFolder) || isWithin(readerFolder, start.folder));
  return startedHere || files.some((path) => isWithin(path, readerFolder));
}

/**
 * Returns whether the work belongs to a different folder: it started in one, or it started at the
 * top and all its edits are outside the reader's package.
 */
export function isInOtherFolder(work: Work, location: ReaderLocation): boolean {
  const area = location.package ?? location.folder?.split("/")[0];
  if (!area || isInFolder(work, location)) return false;
  const { start, files } = work;
  return !!start.folder || (files.length > 0 && !files.some((path) => isWithin(path, area)));
}

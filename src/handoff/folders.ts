/** Whether work belongs to the folder of a monorepo that the reader stands in. */
import { isWithin } from "../system/environment.ts";
import type { Standpoint } from "./standpoint.ts";
import type { Work } from "./work.ts";

type Place = Pick<Standpoint, "folder" | "package">;

/** It started in the reader's folder, or edited a file there. */
export function isInFolder({ start, files }: Work, { folder, package: own }: Place): boolean {
  const here = own ?? folder;
  if (!here) return false;
  const startedHere = !!start.folder &&
    (isWithin(start.folder, here) || isWithin(here, start.folder));
  return startedHere || files.some((path) => isWithin(path, here));
}

/** Work that started at the top is another folder's if all its edits are outside the reader's package. */
export function isElsewhere(work: Work, place: Place): boolean {
  const area = place.package ?? place.folder?.split("/")[0];
  if (!area || isInFolder(work, place)) return false;
  const { start, files } = work;
  return !!start.folder || (files.length > 0 && !files.some((path) => isWithin(path, area)));
}

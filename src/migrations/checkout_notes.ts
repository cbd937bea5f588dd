/**
 * Release 0.1.0 noted a checkout's project, root commit and stamp, but neither its folder nor its
 * marks (see `Place`). Such a note is replaced when its checkout is next examined. Until then, the
 * functions here infer what the note leaves out.
 */
import type { Checkout } from "../projects/checkout.ts";
import { listState } from "../home/state.ts";
import { type Place, placePath, readPlace } from "../projects/places.ts";
import type { Environment } from "../system/environment.ts";

const isOldNote = (place: Place): boolean => !place.marks;

/** Whether 0.1.0 wrote this note about a git repository. It stamped any other folder "none". */
export function isOldNoteOfRepository(place: Place): boolean {
  return isOldNote(place) && place.stamp !== "none";
}

/** The root commit in a note of 0.1.0, which had no `commit` field and kept the hash in `root`. */
export function commitInOldNote(place: Place | undefined): string | undefined {
  return place && isOldNote(place) ? place.root : undefined;
}

/**
 * Whether 0.1.0 noted another checkout of this project, which has not been examined since. The note
 * names no folder, so that checkout must be assumed to use the project still.
 */
export function hasUnexaminedCheckout(
  env: Environment,
  projectId: string,
  { main, top }: Checkout,
): boolean {
  const ownNotes = [main, top].map((folder) => placePath(env, folder));
  return listState(env, "checkout").some(({ path }) => {
    const place = ownNotes.includes(path) ? undefined : readPlace(path);
    return place?.id === projectId && isOldNote(place);
  });
}

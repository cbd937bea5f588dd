/**
 * Each checkout has a state file, its note, that says which project it belongs to. Notes from
 * release 0.1.0 have the project, the root commit and a stamp, but neither the folder nor the
 * `marks` field. An old note is replaced when its checkout is next examined. Until then, these
 * functions infer the missing data.
 */
import type { Checkout } from "../projects/checkout.ts";
import { listState } from "../home/state.ts";
import {
  type CheckoutNote,
  checkoutNotePath,
  readCheckoutNote,
} from "../projects/checkout_note.ts";
import type { Environment } from "../system/environment.ts";

const isOldNote = (note: CheckoutNote): boolean => !note.marks;

/**
 * Whether 0.1.0 wrote this note for a git repository. For other folders it wrote the stamp "none".
 */
export function isOldNoteOfRepository(note: CheckoutNote): boolean {
  return isOldNote(note) && note.stamp !== "none";
}

/** Whether a note, of any release, is about a folder outside git. */
export function isPlainFolderNote(note: CheckoutNote): boolean {
  return /^none\b/.test(note.stamp ?? "") && !note.root && !note.remote && !note.marks?.length;
}

/**
 * Returns the root commit from a note of 0.1.0, which had no `commit` field and kept the hash in
 * `root`.
 */
export function commitInOldNote(note: CheckoutNote | undefined): string | undefined {
  return note && isOldNote(note) ? note.root : undefined;
}

/**
 * Whether another checkout of this project still has a note from 0.1.0. The note names no folder to
 * check, so that checkout is assumed to still use the project.
 */
export function hasUnexaminedCheckout(
  env: Environment,
  projectId: string,
  { main, top }: Checkout,
): boolean {
  const ownNotes = [main, top].map((folder) => checkoutNotePath(env, folder));
  return listState(env, "checkout").some(({ path }) => {
    const note = ownNotes.includes(path) ? undefined : readCheckoutNote(path);
    return note?.id === projectId && isOldNote(note);
  });
}

/** Queries over the saved notes of all the checkouts that this machine has seen. */
import { listState } from "../home/state.ts";
import type { Environment } from "../system/environment.ts";
import { type Checkout, findCheckout } from "./checkout.ts";
import { type CheckoutNote, checkoutNotePath, readCheckoutNote } from "./checkout_note.ts";
import { type StoredProject, storedProject } from "./projects.ts";
import { canonicalRemote, normaliseRemote, remoteUrls } from "./remotes.ts";
import { localRemoteFolder, repositoryMarks } from "./checkout_facts.ts";

/**
 * Whether the note describes the repository with these marks (see `repositoryMarks`), at any path.
 */
export const sharesMark = ({ marks = [] }: CheckoutNote, otherMarks: string[]): boolean =>
  marks.some((mark) => otherMarks.includes(mark));

export const allCheckoutNotes = (env: Environment): CheckoutNote[] =>
  listState(env, "checkout").flatMap(({ path }) => readCheckoutNote(path) ?? []);

/** The notes of a project's checkouts, including those of projects that were linked to it. */
export const checkoutNotesOf = (env: Environment, projectId: string): CheckoutNote[] =>
  allCheckoutNotes(env).filter((note) => (storedProject(env, note.id) ?? note).id === projectId);

/** The checkout that a note describes, if the same repository is still at the noted path. */
export function existingCheckout(env: Environment, note: CheckoutNote): Checkout | undefined {
  const checkout = note.main ? findCheckout(env, note.main) : undefined;
  return checkout && sharesMark(note, repositoryMarks(checkout)) ? checkout : undefined;
}

/**
 * Returns the note of the local folder that a checkout was cloned from, if there is such a folder.
 */
export function noteOfCloneSource(env: Environment, checkout: Checkout): CheckoutNote | undefined {
  const folder = localRemoteFolder(env, checkout);
  const note = folder
    ? readCheckoutNote(checkoutNotePath(env, findCheckout(env, folder).main))
    : undefined;
  return note && existingCheckout(env, note) && note;
}

/** The other checkouts on this machine that belong to the project. */
function otherCheckoutsOf(env: Environment, projectId: string, { main }: Checkout): Checkout[] {
  return checkoutNotesOf(env, projectId).filter((note) => note.main !== main)
    .flatMap((note) => existingCheckout(env, note) ?? []);
}

/** Whether the checkout's first network remote is among `remotes`. */
function pullsFrom(
  env: Environment,
  { commonDir = "" }: Checkout,
  remotes: (string | undefined)[],
): boolean {
  const remote = remoteUrls(commonDir, env).map(normaliseRemote).find(Boolean);
  return !!remote &&
    remotes.some((other) => other && canonicalRemote(other) === canonicalRemote(remote));
}

/**
 * Whether a checkout whose remotes have changed may keep the project that `note` names. The project
 * must have no remote yet, and each of its other checkouts must pull from this checkout or from one
 * of this checkout's remotes.
 */
export function mayKeepProject(env: Environment, note: CheckoutNote, checkout: Checkout): boolean {
  const project = storedProject(env, note.id);
  if (project ? project.remotes.length > 0 : note.remote) return false;
  const ownRemotes = checkout.commonDir
    ? remoteUrls(checkout.commonDir, env).map(normaliseRemote)
    : [];
  return otherCheckoutsOf(env, project?.id ?? note.id, checkout).every((other) => {
    const source = localRemoteFolder(env, other);
    return source
      ? findCheckout(env, source).main === checkout.main
      : pullsFrom(env, other, ownRemotes);
  });
}

/** The project of a checkout with this root commit that has gained `remote` since it was noted. */
export function projectThatGainedRemote(
  env: Environment,
  remote: string,
  commit?: string,
): StoredProject | undefined {
  const note = allCheckoutNotes(env).find((note) => {
    const other = commit && note.commit === commit && !note.remote && existingCheckout(env, note);
    return other && pullsFrom(env, other, [remote]) && mayKeepProject(env, note, other);
  });
  return note && storedProject(env, note.id);
}

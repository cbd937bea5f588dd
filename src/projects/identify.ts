/** Resolves a folder, an id or a name to a project. */
import { dirname } from "pathe";
import { canAccessOwner, type Context } from "../home/context.ts";
import { checkFormat } from "../home/format.ts";
import { vaultPath } from "../home/layout.ts";
import { listState } from "../home/state.ts";
import { isPlainFolderNote } from "../migrations/checkout_notes.ts";
import { absolutePath, isWithin, nativePath } from "../system/environment.ts";
import { attempt, Failure } from "../system/errors.ts";
import { exists, realPath, statOf, writeState } from "../system/files.ts";
import { requireReachable } from "../system/permissions.ts";
import { type Checkout, findCheckout, mayBeSubmodule, type Superproject } from "./checkout.ts";
import {
  type CheckoutNote,
  checkoutNotePath,
  readCheckoutNote,
  repositoryStamp,
} from "./checkout_note.ts";
import {
  deriveId,
  hasRemote,
  type Identity,
  listProjects,
  matchProject,
  type Project,
  storedProject,
} from "./projects.ts";
import { normaliseRemote } from "./remotes.ts";

const MAX_SUBMODULE_DEPTH = 8;

/**
 * Whether a checkout's cached identification (its `CheckoutNote`) can be used without asking git.
 */
function isNoteValid({ env, isHook }: Context, checkout: Checkout, note: CheckoutNote): boolean {
  const { marks: cloneFingerprints, watched, remote } = note;
  // Earlier releases saved no fingerprints of the clone. They also did not list all the files that
  // git's config may include, and so may have missed a remote that is defined in such a file.
  const mayHaveMissedRemote = !watched && !remote && !!checkout.commonDir;
  if (!cloneFingerprints || mayHaveMissedRemote) return false;
  // After git has timed out, an agent's hook reuses the note for a while. A command waits for git.
  const isBackingOff = isHook && note.slow && env.now() < note.slow.until &&
    note.slow.stamp === repositoryStamp(checkout, true, watched);
  if (!isBackingOff && note.stamp !== repositoryStamp(checkout, !!note.root, watched)) {
    return false;
  }
  // A matching project may have been synced from another machine since the note was saved.
  return !!storedProject(env, note.id) || !matchProject(listProjects(env), note, undefined);
}

/** Returns a checkout's note, examining the checkout and saving a new note if necessary. */
async function currentNoteOf(context: Context, checkout: Checkout): Promise<CheckoutNote> {
  const paths = [...new Set([checkout.main, checkout.top])].map((top) =>
    checkoutNotePath(context.env, top)
  );
  const savedNotes = paths.map(readCheckoutNote);
  // A deleted folder, or a worktree whose main checkout is gone, keeps its saved project.
  const isLost = checkout.broken === "main-missing" ||
    !(checkout.commonDir || exists(checkout.top));
  const noteAtTop = savedNotes.at(-1);
  const isNewJjWorkspace = checkout.jjRepo && !isLost &&
    (!noteAtTop || isPlainFolderNote(noteAtTop));
  let note = isLost
    ? noteAtTop ?? savedNotes[0]
    : savedNotes[0] ?? (isNewJjWorkspace ? undefined : noteAtTop);
  if (note && (isLost || isNoteValid(context, checkout, note))) {
    const { id, name } = storedProject(context.env, note.id) ?? note;
    note = { ...note, id, name };
  } else {note = await (await import("./examine_checkout.ts")).examineCheckout(
      context,
      checkout,
      note,
    );}
  if (isNewJjWorkspace) {
    const { withPlainFolderProjects } = await import("../migrations/jj_folders.ts");
    note = withPlainFolderProjects(context, checkout, note);
  }
  paths.forEach((path, index) => {
    if (isLost || JSON.stringify(savedNotes[index]) === JSON.stringify(note)) return;
    attempt(() => writeState(path, note));
  });
  return note;
}

/**
 * Whether a checkout cannot be a project: it is the home folder or above, or is inside a host's or
 * carryover's folder.
 */
function isReserved(context: Context, { main, commonDir }: Checkout): boolean {
  const { home, carryoverHome } = context.env;
  const realHome = realPath(home);
  if (dirname(main) === main || main === realHome) return true;
  if (!commonDir && isWithin(realHome, main)) return true;
  const spellings = [main, isWithin(main, realHome) ? home + main.slice(realHome.length) : main];
  return [carryoverHome, ...context.hostFolders()]
    .some((folder) => spellings.some((path) => isWithin(path, folder)));
}

/** Identifies the repositories above a submodule, as far up as none is ignored or reserved. */
async function superprojectsOf(context: Context, submodule: Checkout): Promise<Superproject[]> {
  const superprojects: Superproject[] = [];
  for (
    let child = submodule;
    superprojects.length < MAX_SUBMODULE_DEPTH && mayBeSubmodule(child);
  ) {
    const { findSuperproject } = await import("./submodules.ts");
    const parent = findSuperproject(context.env, child);
    if (!parent) break;
    const { checkout } = parent;
    const isIgnored = [checkout.top, checkout.main].some(context.config.isIgnored);
    if (isIgnored || isReserved(context, checkout)) break;
    const { id, name, remote, root } = await currentNoteOf(context, checkout);
    const path = [parent.path, superprojects.at(-1)?.path ?? []].flat().join("/");
    superprojects.push({ id, name, remote, root, path });
    child = checkout;
  }
  return superprojects;
}

/** Returns a folder's project, or undefined if the folder is reserved. */
export async function projectAt(context: Context, folder: string): Promise<Project | undefined> {
  const checkout = findCheckout(context.env, folder);
  if (!checkout.commonDir) requireReachable(nativePath(context.env.platform, folder));
  if (isReserved(context, checkout)) return undefined;
  const vault = realPath(vaultPath(context.env));
  if (isWithin(vault, checkout.top) || isWithin(vault, checkout.main)) {
    throw new Failure(
      "REFUSED",
      `The vault "${vault}" is inside the work tree "${checkout.top}": set CARRYOVER_HOME to a folder outside it`,
    );
  }
  checkFormat(context.env);
  const { id, name, remote, root } = await currentNoteOf(context, checkout);
  if (checkout.reftable) {
    const { reftableBranch } = await import("./reftable.ts");
    checkout.branch = await reftableBranch(context, checkout) ?? checkout.branch;
  }
  const superprojects = await superprojectsOf(context, checkout);
  if (superprojects.length > 0) checkout.superprojects = superprojects;
  return { id, name, remote, root, by: remote ? "remote" : root ? "root" : "path", checkout };
}

/** Finds the stored project with this id, remote or name. Throws if several projects match. */
export function projectNamed(context: Context, wanted: string): Project | undefined {
  checkFormat(context.env);
  const remote = normaliseRemote(wanted) ?? wanted;
  const byId = storedProject(context.env, wanted);
  const [match, ...others] = byId ? [byId] : listProjects(context.env)
    .filter(({ id }) => canAccessOwner(context, id))
    .filter((project) =>
      project.id === wanted || project.name === wanted || hasRemote(project, remote)
    );
  if (match && others.length > 0) {
    const ids = [match, ...others].map(({ id }) => id).join(", ");
    throw new Failure("NO_PROJECT", `Several projects are named "${wanted}": use one of ${ids}`);
  }
  return match &&
    { id: match.id, name: match.name, remote: match.remotes[0], root: match.roots[0], by: "name" };
}

/**
 * Finds a project by id among the checkouts that this machine has seen. With `mode: remote`, only
 * the server has a list of projects.
 */
function findProjectInCheckoutNotes(
  { env, visitor }: Context,
  wanted: string,
): Project | undefined {
  const notes = visitor ? [] : listState(env, "checkout").map(({ path }) => readCheckoutNote(path));
  const { id, name = wanted, remote, root } = notes.find((note) => note?.id === wanted) ?? {};
  return id === undefined ? undefined : { id, name, remote, root, by: "name" };
}

/** The project for `--project PATH|ID`, or for the working directory. */
export async function requireProject(context: Context, wanted = "."): Promise<Project> {
  const folder = absolutePath(context.env, wanted);
  const isFolder = statOf(folder)?.isDirectory;
  const project = isFolder && !storedProject(context.env, wanted)
    ? await projectAt(context, folder)
    : projectNamed(context, wanted) ?? findProjectInCheckoutNotes(context, wanted);
  if (project) return project;
  requireReachable(folder);
  throw new Failure(
    "NO_PROJECT",
    isFolder
      ? `"${folder}" is not a project: run this in a project's folder, or name one with --project`
      : `No folder or project is called "${wanted}": see carryover project list`,
  );
}

/** Finds this vault's project for an identity that was received from another machine. */
export function projectForIdentity(context: Context, identity: Identity): Project {
  const { env } = context;
  checkFormat(env);
  const stored = matchProject(listProjects(env), identity, storedProject(env, identity.id));
  const by = identity.remote ? "remote" : identity.root ? "root" : "name";
  // The id may be taken by a fork with another remote.
  const fallbackId = !identity.remote || !storedProject(env, identity.id)
    ? identity.id
    : deriveId(identity.name, identity.remote);
  return { ...identity, id: stored?.id ?? fallbackId, name: stored?.name ?? identity.name, by };
}

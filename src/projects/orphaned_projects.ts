/** Finds orphaned projects: memory stored under an id that its checkout no longer uses. */
import { basename } from "pathe";
import type { Context } from "../home/context.ts";
import type { Checkout } from "./checkout.ts";
import { checkoutNotePath, readCheckoutNote } from "./checkout_note.ts";
import {
  deriveId,
  idFromRoot,
  isPathOnly,
  type Project,
  readProject,
  storedProject,
} from "./projects.ts";

export const folderName = ({ main }: Checkout): string => basename(main).replace(/\.git$/, "");

/**
 * Returns the project ids derived from a checkout's path, skipping `excludedIds` (earlier users of
 * the path). When an id belongs to a project that has gained a remote or a root commit, the next id
 * is derived by appending `/` to the path. The last id is the one that the path gives now.
 */
export function pathIds(
  { env }: Context,
  checkout: Checkout,
  excludedIds: string[] = [],
): string[] {
  const ids = [];
  for (let key = checkout.main;; key += "/") {
    const id = deriveId(folderName(checkout), key);
    if (excludedIds.includes(id)) continue;
    const stored = readProject(env, id);
    ids.push(id);
    if (!stored || isPathOnly(stored)) return ids;
  }
}

/**
 * Returns the other ids under which a hook may have queued this checkout's sessions: the path's ids
 * if git was slow, and the root commit's id if no project was stored yet.
 */
export function alternativeIds(
  context: Context,
  { id, remote, root, checkout }: Project,
): string[] {
  const ids = checkout
    ? [...pathIds(context, checkout), ...root && !remote ? [idFromRoot(root)] : []]
    : [];
  return ids.filter((other) => other !== id);
}

/**
 * Finds duplicates of a project that has only a root commit. Concurrent hooks in a new repository
 * can each create a project.
 */
function duplicateProjectIds(context: Context, project: Project): string[] {
  const { id, remote, root } = project;
  if (remote || !root || storedProject(context.env, id)?.remotes.length) return [];
  return alternativeIds(context, project).filter((other) => {
    const duplicate = storedProject(context.env, other);
    return !!duplicate && duplicate.remotes.length === 0 && duplicate.roots.includes(root);
  });
}

/**
 * Returns the other ids that may hold this checkout's memory: the ids that the checkout had before
 * it gained a commit or a remote, or while git gave no answer.
 */
export function orphanedProjectIds(context: Context, project: Project): string[] {
  const { env } = context;
  const { id, checkout } = project;
  const note = checkout && readCheckoutNote(checkoutNotePath(env, checkout.main));
  if (!note) return [];
  const { earlier = [], apart } = note;
  const formerIds = [...pathIds(context, checkout, apart?.ids), ...earlier].filter((other) => {
    const orphan = other === id ? undefined : storedProject(env, other);
    return orphan &&
      (orphan.id === id || isPathOnly(orphan) || (orphan.id === other && earlier.includes(other)));
  });
  return [...new Set([...formerIds, ...duplicateProjectIds(context, project)])];
}

/** Finds a project's checkouts on this machine, because a brief depends on where it is read. */
import { worktreesOf } from "../handoff/git/inspect.ts";
import { openProjectWork } from "../handoff/project_work.ts";
import type { Context } from "../home/context.ts";
import { checkoutNotePath, readCheckoutNote } from "../projects/checkout_note.ts";
import { projectAt } from "../projects/identify.ts";
import { checkoutNotesOf } from "../projects/known_checkouts.ts";
import type { Project } from "../projects/projects.ts";
import { attempt } from "../system/errors.ts";
import { statOf } from "../system/files.ts";
import { readStart, sessionPath } from "../vault/sessions/session.ts";

/** Lists the folders of the recent sessions, the latest first, if this machine has seen them. */
async function recentSessionFolders(context: Context, projectId: string): Promise<string[]> {
  const { env } = context;
  const { recent } = await openProjectWork(context, projectId);
  // A synced session names a folder of another machine. Such a folder has no note here.
  return recent.toSorted((a, b) => b.at - a.at)
    .flatMap(({ name }) => readStart(sessionPath(env, projectId, name))?.worktree ?? [])
    .filter((folder) => readCheckoutNote(checkoutNotePath(env, folder)));
}

/**
 * Returns the project as an agent would find it in each of its checkouts. The first checkout is the
 * project's own, if it was chosen by folder, and otherwise the checkout of its latest session. A
 * folder that was deleted, or that now holds another project, is skipped.
 */
export async function projectInEachCheckout(
  context: Context,
  project: Project,
): Promise<Project[]> {
  const found = project.checkout ? [project] : [];
  const folders = new Set([
    ...await recentSessionFolders(context, project.id),
    ...checkoutNotesOf(context.env, project.id).flatMap(({ main }) => main ?? []),
  ]);
  for (const folder of folders) {
    if (!attempt(() => statOf(folder))?.isDirectory) continue;
    // A folder that cannot be identified gives an agent no brief either.
    const candidate = await projectAt(context, folder).catch(() => undefined);
    if (candidate?.id !== project.id || candidate.checkout?.top !== folder) continue;
    const { checkout } = candidate;
    if (folder !== project.checkout?.top) found.push(candidate);
    // The loop also visits the folders that are added here.
    if (checkout.commonDir) worktreesOf(checkout, checkout.commonDir).forEach(folders.add, folders);
  }
  return found;
}

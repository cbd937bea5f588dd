/** Links two projects, so that they become one project with the memory of both. */
import type { Context } from "../home/context.ts";
import { type Project, readProject, storedProject, storeProject } from "../projects/projects.ts";
import { Failure } from "../system/errors.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { diskVault } from "./merge/disk_vault.ts";
import { moveFiles, recordLink } from "./merge/move_project.ts";
import { newOutcome } from "./merge/outcome.ts";

/** Merges the project `from` into `into`. Returns the number of conflict copies that this made. */
export function linkProjects(context: Context, from: string, into: string): Promise<number> {
  const vault = diskVault(context);
  // Two links in opposite directions would each delete the copy that the other relies on.
  return vault.withLinkLock(async () => {
    const source = storedProject(context.env, from);
    const target = storedProject(context.env, into);
    if (!source || !target) throw new Failure("NO_PROJECT", `Cannot link "${from}" to "${into}"`);
    const outcome = newOutcome();
    // If links form a cycle, the project that they resolve to still has a `linkedTo`, so clear it.
    const projects = new Map(
      [source, target].map((project) => [project.id, { ...project, linkedTo: undefined }]),
    );
    await recordLink(vault, projects, [source.id, target.id], outcome);
    for (const id of new Set([from, source.id])) {
      if (id !== target.id) await moveFiles(vault, [id, target.id], outcome);
    }
    if (outcome.leftBehind.length === 0) return outcome.conflicts.length;
    const files = outcome.leftBehind.slice(0, 10).map(({ path, problem }) => `${path}: ${problem}`);
    throw new Failure(
      "REFUSED",
      `The rest of ${from} has moved, but not ${files.join("; ")}. Fix that, and run ${
        pasteableCommand(["project", "link", from, into])
      } or sync`,
    );
  });
}

/**
 * Links an orphaned project id to its checkout's current project. Safe to repeat, which picks up
 * anything that a slow hook wrote afterwards.
 */
export async function linkOrphanedProject(
  context: Context,
  orphanId: string,
  project: Project,
): Promise<void> {
  await storeProject(context, project);
  // Storing the root commit under the path's id keeps a later repository in that folder from
  // getting the id.
  if (!readProject(context.env, orphanId)?.linkedTo) {
    await storeProject(context, { id: orphanId, name: project.name, root: project.root });
  }
  await linkProjects(context, orphanId, project.id);
}

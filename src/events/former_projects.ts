/** Joins, before a brief, the memory that a jj workspace had while it counted as a plain folder. */
import { catchUp } from "../capture/catch_up.ts";
import type { Context } from "../home/context.ts";
import { orphanedProjectIds } from "../projects/orphaned_projects.ts";
import { type Project, storedProject } from "../projects/projects.ts";

/**
 * Every command and tool call joins a checkout's former projects too. Without this step, the briefs
 * in the workspace would lack its memory until the first such call.
 */
export async function joinFormerProjects(context: Context, project: Project): Promise<void> {
  for (const id of orphanedProjectIds(context, project)) {
    if (storedProject(context.env, id)?.id === project.id) continue;
    await catchUp(context, id);
    await (await import("../sync/link.ts")).linkOrphanedProject(context, id, project);
  }
}

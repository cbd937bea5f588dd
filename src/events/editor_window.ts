/** Chooses the project for a conversation in an editor window that has several root folders. */
import { isCaptureAllowedIn } from "../capture/consent.ts";
import type { Context } from "../home/context.ts";
import type { HookInput } from "../hosts/shared/hooks/dialect.ts";
import { projectAt } from "../projects/identify.ts";
import { type Project, storedProject } from "../projects/projects.ts";

/**
 * Returns the project of the first root that is in the vault, else of the first git repository,
 * else of the first root that has a project. Sets `input.cwd` to an ignored root if there is one.
 */
export async function projectOfWindow(
  context: Context,
  input: HookInput,
  roots: string[],
): Promise<Project | undefined> {
  const projects: Project[] = [];
  for (const root of roots) {
    const project = await projectAt(context, root);
    if (project) projects.push(project);
  }
  // The conversation may concern any root, so one ignored root excludes the whole conversation from
  // capture.
  input.cwd = roots.find((root) => !isCaptureAllowedIn(context, root)) ?? input.cwd;
  return projects.find(({ id }) => storedProject(context.env, id)) ??
    projects.find(({ by }) => by !== "path") ?? projects[0];
}

/** Which root of an editor's window a conversation belongs to. */
import { capturesIn } from "../capture/consent.ts";
import type { Context } from "../home/context.ts";
import type { HookInput } from "../hosts/shared/hooks/dialect.ts";
import { projectAt } from "../projects/identify.ts";
import { type Project, storedProject } from "../projects/projects.ts";

/** The first root that has memory, else the first repository, else the first that is a project. */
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
  // The conversation may be about any of them, so one that is ignored keeps all of it out.
  input.cwd = roots.find((root) => !capturesIn(context, root)) ?? input.cwd;
  return projects.find(({ id }) => storedProject(context.env, id)) ??
    projects.find(({ by }) => by !== "path") ?? projects[0];
}

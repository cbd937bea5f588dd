/** Finds the project of a folder that a host's fact names, as `import` does for a session. */
import { isAbsolute } from "pathe";
import type { Context } from "../../home/context.ts";
import { allCheckoutNotes } from "../../projects/known_checkouts.ts";
import type { Project } from "../../projects/projects.ts";
import { newProjectAssigner, type ProjectAssigner } from "../assign_project.ts";
import { UNFILED_PROJECT } from "../choose_project.ts";

function assignerOfKnownCheckouts(context: Context): ProjectAssigner {
  const assigner = newProjectAssigner(context, {});
  for (const { main } of allCheckoutNotes(context.env)) assigner.addFolder(main);
  return assigner;
}

export function projectFinder(
  context: Context,
  assigner = assignerOfKnownCheckouts(context),
): (folder: string) => Promise<Project | undefined> {
  return async (folder) => {
    if (!isAbsolute(folder)) return undefined;
    const { project, ignored } = await assigner.assign({ transcriptCwd: folder });
    return ignored || project.id === UNFILED_PROJECT.id ? undefined : project;
  };
}

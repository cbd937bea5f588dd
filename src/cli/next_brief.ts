/** The last step of an interactive install: shows the brief that the next agent will get. */
import type { ImportReport } from "../import/account.ts";
import { brief } from "../operations/brief.ts";
import { perform } from "../operations/perform.ts";
import { projectAt, projectNamed } from "../projects/identify.ts";
import { type Project, storedProject } from "../projects/projects.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { describeError } from "../system/errors.ts";
import { visibleLine } from "../text/sanitise.ts";
import { commandCaller, type Front, print } from "./front.ts";

/**
 * Returns the working directory's project. If that has no memory yet, returns the project of the
 * last imported session instead, where there is one.
 */
async function projectToShow(
  { context }: Front,
  imported?: ImportReport,
): Promise<Project | undefined> {
  const here = await projectAt(context, context.env.cwd);
  if (here && (storedProject(context.env, here.id) || !memoryOf(context).keptHere)) return here;
  const last = imported?.filed.findLast(({ project }) => project !== "unfiled");
  return last && projectNamed(context, last.project) || here;
}

export async function showNextBrief(front: Front, imported?: ImportReport): Promise<void> {
  const { context } = front;
  try {
    const project = await projectToShow(front, imported);
    if (!project) {
      return print("\nIn a project, carryover brief shows what the next agent will get.");
    }
    const { text } = await perform(context, project, brief, {}, commandCaller(context));
    print(
      `\nThe next agent in ${visibleLine(project.name)} will get this brief:\n\n${text}`,
    );
  } catch (error) {
    // The install succeeded, so this error must not fail the command.
    print(`\nThe next agent's brief cannot be shown: ${visibleLine(describeError(error))}`);
  }
}

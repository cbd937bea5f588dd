/** The last step of an interactive install: shows the brief that the next agent will get. */
import type { ImportReport } from "../import/report.ts";
import { briefOperation } from "../operations/brief.ts";
import { performOperation } from "../operations/perform.ts";
import { projectAt, projectNamed } from "../projects/identify.ts";
import { type Project, storedProject } from "../projects/projects.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { describeError } from "../system/errors.ts";
import { sanitiseLine } from "../text/sanitise.ts";
import { callerForRead, type Cli, print } from "./command_support.ts";

/**
 * Returns the working directory's project. If that has no memory yet, returns the project of the
 * last imported session instead, where there is one.
 */
async function projectToShow(
  { context }: Cli,
  imported?: ImportReport,
): Promise<Project | undefined> {
  const currentProject = await projectAt(context, context.env.cwd);
  if (
    currentProject &&
    (storedProject(context.env, currentProject.id) || !memoryOf(context).hasLocalVault)
  ) return currentProject;
  const lastImported = imported?.filed.findLast(({ project }) => project !== "unfiled");
  return lastImported && projectNamed(context, lastImported.project) || currentProject;
}

export async function showNextBrief(cli: Cli, imported?: ImportReport): Promise<void> {
  const { context } = cli;
  try {
    const project = await projectToShow(cli, imported);
    if (!project) {
      return print("\nIn a project, carryover brief shows what the next agent will get.");
    }
    const { text } = await performOperation(
      context,
      project,
      briefOperation,
      {},
      callerForRead(context),
    );
    print(
      `\nThe next agent in ${sanitiseLine(project.name)} will get this brief:\n\n${text}`,
    );
  } catch (error) {
    // The install succeeded, so this error must not fail the command.
    print(`\nThe next agent's brief cannot be shown: ${sanitiseLine(describeError(error))}`);
  }
}

/** The projects that `hybridProjects` names. In doubt, a project is not among them. */
import { isAbsolute } from "pathe";
import type { Context } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import { projectNamed, requireProject } from "../../projects/identify.ts";
import { type Identity, listProjects } from "../../projects/projects.ts";
import { normaliseRemote } from "../../projects/remotes.ts";
import { describeError } from "../../system/errors.ts";

/** The id of the project for a folder, an id, a remote or a name. A name that several have throws. */
async function idFor(context: Context, entry: string): Promise<string | undefined> {
  const folder = entry.replace(/^(?:~|\$HOME)(?=[/\\])/, () => context.env.home);
  // A relative path would name another project in every folder.
  return (isAbsolute(folder) ? await requireProject(context, folder) : projectNamed(context, entry))
    ?.id;
}

export async function isChosen(context: Context, { id, name, remote }: Identity): Promise<boolean> {
  if (id === GLOBAL) return false;
  for (const entry of context.config.hybridProjects) {
    if (entry === id || (normaliseRemote(entry) ?? entry) === remote) return true;
    if (await idFor(context, entry).catch(() => undefined) === id) return true;
    // A new clone has no memory yet, and is known by its name unless another project has that.
    if (entry === name && !listProjects(context.env).some((one) => one.name === name)) return true;
  }
  return false;
}

/** What is wrong with the entries that name no one project. */
export async function choiceProblems(context: Context): Promise<string[]> {
  const problems: string[] = [];
  for (const entry of context.config.hybridProjects) {
    const problem = await idFor(context, entry).then(
      (id) => id ? undefined : `No project here is called "${entry}" yet`,
      describeError,
    );
    if (problem) problems.push(`hybridProjects: ${problem}`);
  }
  return problems;
}

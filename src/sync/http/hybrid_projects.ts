/**
 * Resolves the `hybridProjects` setting. An entry that is ambiguous or invalid matches no project.
 */
import { isAbsolute } from "pathe";
import type { Context } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import { projectNamed, requireProject } from "../../projects/identify.ts";
import { type Identity, listProjects } from "../../projects/projects.ts";
import { normaliseRemote } from "../../projects/remotes.ts";
import { describeError } from "../../system/errors.ts";

/**
 * Resolves a folder, id, remote or name to a project id. Throws if several projects have the name.
 */
async function idFor(context: Context, entry: string): Promise<string | undefined> {
  const folder = entry.replace(/^(?:~|\$HOME)(?=[/\\])/, () => context.env.home);
  // A relative path would name another project in every folder.
  return (isAbsolute(folder) ? await requireProject(context, folder) : projectNamed(context, entry))
    ?.id;
}

export async function isInHybridProjects(
  context: Context,
  { id, name, remote }: Identity,
): Promise<boolean> {
  if (id === GLOBAL) return false;
  for (const entry of context.config.hybridProjects) {
    if (entry === id || (normaliseRemote(entry) ?? entry) === remote) return true;
    if (await idFor(context, entry).catch(() => undefined) === id) return true;
    // A new clone is not stored yet, so match it by name unless a stored project has that name.
    if (entry === name && !listProjects(context.env).some((project) => project.name === name)) {
      return true;
    }
  }
  return false;
}

/** Returns a message for each entry that does not match exactly one project. */
export async function hybridProjectsProblems(context: Context): Promise<string[]> {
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

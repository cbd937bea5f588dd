/** Decides which project each item of a store goes to, given the command-line options. */
import type { Context } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import { NO_PROJECT, type Project } from "../../projects/projects.ts";
import { matchOf, type ProjectMatch, projectMatcher } from "./matching.ts";
import type { ItemOwner, ProjectClues, ToolItem } from "./tool.ts";

export interface RoutingOptions {
  /** The project of the working directory. It is a candidate for matching, but never a default. */
  currentProject?: Project;
  /** From `--project`. */
  project?: Project;
  /** From `--only`: the tool's name for the one project to import. */
  only?: string;
  /** The stores that the user named. If empty, the tool's default locations are read. */
  paths: string[];
}

export type Route =
  | ProjectMatch
  /** No carryover project matches, or several do. */
  | { candidates: Project[]; name: string | undefined }
  | "not asked for";

export interface Router {
  route(owner: ItemOwner): Promise<Route>;
  /** The names of the tool's projects that the router has seen so far. */
  names: Set<string>;
}

/**
 * Creates a router. `readAll` reads every item in advance, and is called only if `--project` is
 * given without `--only`.
 */
export async function openRouter(
  context: Context,
  { currentProject, project, only, paths }: RoutingOptions,
  readAll: () => AsyncIterable<ToolItem>,
): Promise<Router> {
  const match = projectMatcher(context, [currentProject ?? [], project ?? []].flat());
  const names = new Set<string>();

  /**
   * Returns the name of the tool's project that `--project` refers to: the only project in a store
   * that the user named, or else the only project without a match.
   */
  const inferSourceName = async (target: Project): Promise<string | undefined> => {
    const unmatched = new Set<string>();
    let isTargetMatched = false;
    for await (const item of readAll()) {
      const clues: ProjectClues = "owner" in item && item.owner !== GLOBAL ? item.owner : {};
      if (!clues.name) continue;
      names.add(clues.name);
      const matches = await match(clues);
      if (matches.length !== 1) unmatched.add(clues.name);
      else if (matches[0]?.project.id === target.id) isTargetMatched = true;
    }
    if (names.size === 1 && paths.length > 0) return [...names][0];
    return unmatched.size === 1 && !isTargetMatched ? [...unmatched][0] : undefined;
  };
  const sourceName = only ?? (project && await inferSourceName(project));

  return {
    names,
    async route(owner) {
      const name = owner === GLOBAL ? undefined : owner.name;
      if (name) names.add(name);
      if (only !== undefined && name !== only) return "not asked for";
      if (owner === GLOBAL) return matchOf(NO_PROJECT);
      const matches = name ? await match(owner) : [];
      const goesToGivenProject = project && (!name || name === sourceName);
      // If two projects have the same name, prefer the one that the user gave.
      const chosen = matches.find((candidate) => candidate.project.id === project?.id);
      if (goesToGivenProject) return chosen ?? matchOf(project);
      return chosen ?? (matches.length === 1 && matches[0] ||
        { name, candidates: matches.map((candidate) => candidate.project) });
    },
  };
}

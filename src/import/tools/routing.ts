/** Where each item of a store goes, given what the user said on the command line. */
import type { Context } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import { NO_PROJECT, type Project } from "../../projects/projects.ts";
import { type Match, matchOf, projectMatcher } from "./matching.ts";
import type { Clues, Item, Owner } from "./tool.ts";

export interface Choice {
  /** The project of the working directory. It may be matched, and is never assumed. */
  here?: Project;
  /** From `--project`. */
  project?: Project;
  /** From `--only`: the tool's name for the one project to import. */
  only?: string;
  /** The stores that the user named. With none, the tool's default places are read. */
  paths: string[];
}

export type Route =
  | Match
  /** None of our projects fits, or several do. */
  | { candidates: Project[]; name: string | undefined }
  | "not asked for";

export interface Router {
  route(owner: Owner): Promise<Route>;
  /** The names of the tool's projects that it has met. */
  names: Set<string>;
}

/** `readAll` is called only where the answer depends on which projects the stores name. */
export async function openRouter(
  context: Context,
  { here, project, only, paths }: Choice,
  readAll: () => AsyncIterable<Item>,
): Promise<Router> {
  const match = projectMatcher(context, [here ?? [], project ?? []].flat());
  const names = new Set<string>();

  /** `--project` stands for a named store's only project, or for the only one that has no match. */
  const nameMeant = async (target: Project): Promise<string | undefined> => {
    const unmatched = new Set<string>();
    let isTaken = false;
    for await (const item of readAll()) {
      const clues: Clues = "owner" in item && item.owner !== GLOBAL ? item.owner : {};
      if (!clues.name) continue;
      names.add(clues.name);
      const found = await match(clues);
      if (found.length !== 1) unmatched.add(clues.name);
      else if (found[0]?.project.id === target.id) isTaken = true;
    }
    if (names.size === 1 && paths.length > 0) return [...names][0];
    return unmatched.size === 1 && !isTaken ? [...unmatched][0] : undefined;
  };
  const meant = only ?? (project && await nameMeant(project));

  return {
    names,
    async route(owner) {
      const name = owner === GLOBAL ? undefined : owner.name;
      if (name) names.add(name);
      if (only !== undefined && name !== only) return "not asked for";
      if (owner === GLOBAL) return matchOf(NO_PROJECT);
      const found = name ? await match(owner) : [];
      const isMeant = project && (!name || name === meant);
      // Two projects of one name are told apart by the one that the user gave.
      const chosen = found.find((one) => one.project.id === project?.id);
      if (isMeant) return chosen ?? matchOf(project);
      return chosen ?? (found.length === 1 && found[0] ||
        { name, candidates: found.map((one) => one.project) });
    },
  };
}

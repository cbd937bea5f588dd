/** Decides which project each item of a store goes to, given the command-line options. */
import type { Context } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import { NO_PROJECT, type Project } from "../../projects/projects.ts";
import { type Match, matchOf, projectMatcher } from "./matching.ts";
import type { Clues, Item, Owner } from "./tool.ts";

export interface Choice {
  /** The project of the working directory. It is a candidate for matching, but never a default. */
  here?: Project;
  /** From `--project`. */
  project?: Project;
  /** From `--only`: the tool's name for the one project to import. */
  only?: string;
  /** The stores that the user named. If empty, the tool's default locations are read. */
  paths: string[];
}

export type Route =
  | Match
  /** No carryover project matches, or several do. */
  | { candidates: Project[]; name: string | undefined }
  | "not asked for";

export interface Router {
  route(owner: Owner): Promise<Route>;
  /** The names of the tool's projects that the router has seen so far. */
  names: Set<string>;
}

/**
 * Creates a router. `readAll` reads every item in advance, and is called only if `--project` is
 * given without `--only`.
 */
export async function openRouter(
  context: Context,
  { here, project, only, paths }: Choice,
  readAll: () => AsyncIterable<Item>,
): Promise<Router> {
  const match = projectMatcher(context, [here ?? [], project ?? []].flat());
  const names = new Set<string>();

  /**
   * Returns the name of the tool's project that `--project` refers to: the only project in a store
   * that the user named, or else the only project without a match.
   */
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
      // If two projects have the same name, prefer the one that the user gave.
      const chosen = found.find((one) => one.project.id === project?.id);
      if (isMeant) return chosen ?? matchOf(project);
      return chosen ?? (found.length === 1 && found[0] ||
        { name, candidates: found.map((one) => one.project) });
    },
  };
}

/** Decides which projects a host's fact goes to, and whether the user's settings allow that. */
import { isIgnored, isIgnoredBy } from "../../capture/consent.ts";
import type { Context } from "../../home/context.ts";
import { createIgnoreTest } from "../../home/ignore.ts";
import { NO_PROJECT, type Project } from "../../projects/projects.ts";
import type { SeenFact } from "./read_facts.ts";

/** Whose memory a store is, and how to find the projects that its facts name. */
export interface StoreOwner {
  /** For a checkout's store: the checkout's folders. */
  folders: string[];
  /** For a checkout's store: the top of the main checkout. */
  main?: string;
  /** The project of the session, or of a checkout's store. */
  project?: Project;
  /** Set for a session that may not be captured: when that session began. */
  uncapturedSince?: number;
  projectOfFolder(folder: string): Promise<Project | undefined>;
}

/**
 * "later" means that the current settings keep the fact out. "never" means that the fact was
 * written while the settings of that time kept it out. `NO_PROJECT` stands for the global scope.
 */
export type Destination = Project[] | "later" | "never";

async function wasForbiddenAt(context: Context, folders: string[], time: number): Promise<boolean> {
  const { env, config } = context;
  for (const { from, until, capture, ignore } of config.history.periods) {
    if (time < from || time >= until) continue;
    if (capture !== "full") return true;
    const isInList = await createIgnoreTest(env, ignore);
    if (folders.some((folder) => isIgnoredBy(isInList, env, folder))) return true;
  }
  return false;
}

export async function destinationOf(
  context: Context,
  fact: SeenFact,
  isMachineWide: boolean,
  owner: StoreOwner,
): Promise<Destination> {
  const { modified } = fact.source;
  const folders = isMachineWide ? fact.folders ?? [] : owner.folders;
  const { uncapturedSince = Infinity } = owner;
  if (modified >= uncapturedSince || await wasForbiddenAt(context, folders, modified)) {
    return "never";
  }
  const isAllowed = owner.uncapturedSince === undefined && context.config.capture === "full" &&
    !folders.some((folder) => isIgnored(context, folder));
  if (!isAllowed) return "later";
  if (!isMachineWide) return owner.project ? [owner.project] : [];
  if (!fact.folders) return [NO_PROJECT];
  const projects = new Map<string, Project>();
  for (const folder of folders) {
    const project = await owner.projectOfFolder(folder);
    if (project) projects.set(project.id, project);
  }
  return [...projects.values()];
}

/** Sends the changes in a store to the vault, one project at a time. */
import type { Context } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import type { FactResult } from "../../mirror/apply_changes.ts";
import type { FactChanges, IncomingFact } from "../../mirror/schema.ts";
import { mirrorFactsOperation } from "../../operations/hook_operations.ts";
import { memoryOf } from "../../operations/routing/memory.ts";
import { projectForIdentity } from "../../projects/identify.ts";
import { type Identity, NO_PROJECT, type Project } from "../../projects/projects.ts";
import { isPast } from "../../system/deadline.ts";

/** The change to one fact. */
export interface Change {
  /** The fact's redacted text, and the projects that are to have that text. */
  save?: { fact: IncomingFact; projects: Project[] };
  /** The projects that are to lose the fact. */
  remove?: { deletion: FactChanges["deleted"][number]; projects: Identity[] };
}

/** What the vault did with a change, in all the projects that were reached. */
export interface Delivery {
  results: FactResult[];
  archived: number;
  /** How many of the change's projects have not been reached. */
  pending: number;
  /** Why a project has not been reached, unless time ran out. */
  error?: unknown;
}

interface Batch {
  project: Project;
  saves: { fact: IncomingFact; delivery: Delivery }[];
  removals: { deletion: FactChanges["deleted"][number]; delivery: Delivery }[];
}

/** With bodies of at most 256 KB, a batch stays below the limit for a request to a server. */
const MAX_BATCH_FACTS = 50;

/**
 * Sends the changes until the deadline, and returns a delivery for each. Global facts are sent by
 * way of `currentProject`, so that an echo of that project's records is recognised.
 */
export async function sendChanges(
  context: Context,
  source: Pick<FactChanges, "host" | "store" | "dryRun">,
  changes: Change[],
  currentProject = NO_PROJECT,
): Promise<Delivery[]> {
  const batches = new Map<string, Batch>();
  const batchOf = (project: Project): Batch => {
    const batch = batches.get(project.id) ?? { project, saves: [], removals: [] };
    batches.set(project.id, batch);
    return batch;
  };
  const deliveries = changes.map(({ save, remove }) => {
    const pending = (save?.projects.length ?? 0) + (remove?.projects.length ?? 0);
    const delivery: Delivery = { results: [], archived: 0, pending };
    save?.projects.forEach((project) => batchOf(project).saves.push({ ...save, delivery }));
    remove?.projects.forEach((identity) => {
      const project = batches.get(identity.id)?.project ??
        (identity.id === GLOBAL ? NO_PROJECT : projectForIdentity(context, identity));
      batchOf(project).removals.push({ ...remove, delivery });
    });
    return delivery;
  });
  for (const { project, saves, removals } of batches.values()) {
    const global = project.id === GLOBAL;
    try {
      while (saves.length + removals.length > 0 && !isPast(context.deadline)) {
        const facts = saves.slice(0, MAX_BATCH_FACTS).map(({ fact }) => fact);
        const input = {
          ...source,
          global,
          facts,
          deleted: removals.map(({ deletion }) => deletion),
        };
        const done = await memoryOf(context)
          .run(mirrorFactsOperation, global ? currentProject : project, input);
        removals.splice(0, done.deleted.length).forEach(({ delivery }, index) => {
          delivery.archived += Number(done.deleted[index]);
          delivery.pending--;
        });
        saves.splice(0, done.facts.length).forEach(({ delivery }, index) => {
          delivery.results.push(done.facts[index] as FactResult);
          delivery.pending--;
        });
      }
    } catch (error) {
      for (const { delivery } of [...saves, ...removals]) delivery.error = error;
    }
  }
  return deliveries;
}

/** Picks up all of the hosts' own memory on this machine, as a part of `import`. */
import type { Context } from "../../home/context.ts";
import type { HookHost } from "../../hosts/host.ts";
import { HOST_MEMORIES } from "../../hosts/memories.ts";
import type { FoundStore } from "../../hosts/shared/memory/store.ts";
import { describeError } from "../../system/errors.ts";
import type { ProjectAssigner } from "../assign_project.ts";
import { UNFILED_PROJECT } from "../choose_project.ts";
import { isFatalError } from "../fatal_errors.ts";
import { decodeSlug, possiblePathsOf } from "../slugs.ts";
import type { StoreOwner } from "./destinations.ts";
import { projectFinder } from "./folder_projects.ts";
import { lookAt } from "./memory_files.ts";
import { pickUpStore } from "./pick_up.ts";
import type { Problem } from "./plan.ts";
import type { FactOutcome } from "./steps.ts";
import { trackedStores } from "./tracked.ts";

/** How many of a host's facts had each outcome. */
export type HostMemoryTotals = { host: string } & Record<FactOutcome, number>;

export interface HostMemoryImport {
  totals: HostMemoryTotals[];
  problems: Problem[];
}

const NO_FACTS: Record<FactOutcome, number> = {
  added: 0,
  updated: 0,
  archived: 0,
  known: 0,
  echo: 0,
  overruled: 0,
  erased: 0,
  withheld: 0,
  unplaced: 0,
};

/** Returns the folders that a slug names, or may name if no such folder exists any more. */
function foldersOfSlug(slug: string): string[] {
  const decoded = decodeSlug(slug);
  return decoded.rest ? possiblePathsOf(decoded) : [decoded.folder];
}

async function ownerOf(
  context: Context,
  { reach, folders = [], slug }: FoundStore,
  assigner: ProjectAssigner,
): Promise<StoreOwner> {
  const projectOfFolder = projectFinder(context, assigner);
  if (reach === "machine" || (folders.length === 0 && !slug)) {
    return { folders: [], projectOfFolder };
  }
  const { project, folder, ignored } = await assigner.assign(
    folders.length > 0 ? { roots: folders } : { transcriptPath: `/projects/${slug}/` },
  );
  const isPlaced = !ignored && project.id !== UNFILED_PROJECT.id;
  return {
    folders: [...folders.length > 0 ? folders : foldersOfSlug(slug ?? ""), folder ?? []].flat(),
    main: project.checkout?.main,
    project: isPlaced ? project : undefined,
    projectOfFolder,
  };
}

export async function importHostMemory(
  context: Context,
  hosts: readonly HookHost[],
  assigner: ProjectAssigner,
  dryRun: boolean,
): Promise<HostMemoryImport> {
  const { env, config } = context;
  const result: HostMemoryImport = { totals: [], problems: [] };
  for (const { id: host, folders } of config.hostMemory ? hosts : []) {
    const reader = (await HOST_MEMORIES.get(host)?.loadReader())?.memory;
    const totals: HostMemoryTotals = { host, ...NO_FACTS };
    const orReport = async <T>(
      path: string,
      work: () => T | Promise<T>,
    ): Promise<T | undefined> => {
      try {
        return await work();
      } catch (error) {
        if (isFatalError(error)) throw error;
        result.problems.push({ path, message: describeError(error) });
        return undefined;
      }
    };
    if (!reader) continue;
    const found = await orReport(folders(env)[0] ?? host, () => reader.allStores(env)) ?? [];
    const tracked = new Map(trackedStores(env, host).map(({ store }) => [store.path, store]));
    const stores = new Map([...tracked, ...found.map((store) => [store.path, store] as const)]);
    for (const store of stores.values()) {
      const report = await orReport(store.path, async () => {
        const look = lookAt(context, host, store);
        if (look.files.length === 0 && !tracked.has(store.path)) return undefined;
        const owner = await ownerOf(context, store, assigner);
        return await pickUpStore(context, look, owner, { rereadsAll: true, dryRun });
      });
      for (const outcome of report?.outcomes ?? []) totals[outcome]++;
      result.problems.push(...report?.problems ?? []);
    }
    if (Object.values(totals).some((amount) => Number(amount) > 0)) result.totals.push(totals);
  }
  return result;
}

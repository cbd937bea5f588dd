/**
 * Runs `import --from`, which imports another memory tool's stores. Importing twice adds no
 * duplicates.
 */
import { isCaptureAllowedIn, isIgnored } from "../../capture/consent.ts";
import { type Context, withNamedLock } from "../../home/context.ts";
import { checkWritesAllowed, prepareVault } from "../../home/format.ts";
import { GLOBAL } from "../../home/layout.ts";
import { projectAt } from "../../projects/identify.ts";
import { memoryOf } from "../../operations/routing/memory.ts";
import { updateIndexes } from "../../search/index/maintenance.ts";
import { absolutePath } from "../../system/environment.ts";
import { describeError, Failure } from "../../system/errors.ts";
import { exists, realPath } from "../../system/files.ts";
import { newBatchWriter, SKIP_REASONS, SYNC_TIMEOUT_MS } from "./batches.ts";
import { recordContentOf } from "./record_content.ts";
import type { ProjectMatch } from "./matching.ts";
import {
  addError,
  countSkipped,
  emptyReport,
  type ToolReport,
  unmatchedMessage,
  type UnmatchedProject,
} from "./report.ts";
import { openRouter, type Router, type RoutingOptions } from "./routing.ts";
import { IGNORED_BY_TOOL } from "./shared/ignore_lists.ts";
import type { IncomingRecord } from "./store_records.ts";
import type { EntryItem, MemoryTool, RecordItem, ToolItem, ToolStore } from "./tool.ts";

export interface ToolRequest extends Omit<RoutingOptions, "here"> {
  tool: MemoryTool;
  topic?: string;
  dryRun?: boolean;
  /** Called with the number of items read so far. */
  progress?(items: number): void;
}

/**
 * Returns the stores that the user named, or else the tool's default stores. Throws if there are
 * none.
 */
async function storesOf(
  { env }: Context,
  { tool, paths }: ToolRequest,
  top?: string,
): Promise<ToolStore[]> {
  const named = paths.map((path) => ({ path: absolutePath(env, path) }));
  const missing = named.find(({ path }) => !exists(path));
  if (missing) {
    throw new Failure(
      "NOT_FOUND",
      `Cannot import "${missing.path}": there is no such file or folder`,
    );
  }
  const stores = named.length > 0 ? named : await tool.find(env, top);
  if (stores.length > 0) return stores;
  throw new Failure("NOT_FOUND", `Found no store of ${tool.id}: name ${tool.expects}`);
}

/** Yields a store's items. If reading fails, the last item is a "damaged" item with the error. */
async function* itemsOf(
  { env }: Context,
  tool: MemoryTool,
  store: ToolStore,
  onEnd?: () => void,
): AsyncGenerator<ToolItem> {
  try {
    yield* tool.read(store, env);
    onEnd?.();
  } catch (error) {
    yield { type: "damaged", path: store.path, message: describeError(error) };
  }
}

/** Returns a test of whether the user's settings allow an item to be imported into a project. */
function consentTest(
  context: Context,
): (match: ProjectMatch, item: RecordItem | EntryItem) => boolean {
  const isAllowedByFolder = new Map<string, boolean>();
  const allows = (folder: string): boolean => {
    const isAllowed = isAllowedByFolder.get(folder) ?? !isIgnored(context, folder);
    isAllowedByFolder.set(folder, isAllowed);
    return isAllowed;
  };
  // Records were saved on purpose, so only `ignore` excludes them. Entries also need capture to be
  // on.
  return ({ folders }, { type, owner }) =>
    (type === "record" || isCaptureAllowedIn(context, undefined)) &&
    [...folders, ...owner === GLOBAL ? [] : owner.folders ?? []].every(allows);
}

function toIncomingRecord(
  { tool, topic }: ToolRequest,
  store: ToolStore,
  item: RecordItem,
  { folders }: ProjectMatch,
): IncomingRecord | undefined {
  const content = recordContentOf(item, [`from-${tool.id}`, ...topic ? [topic] : []], folders);
  const { created, updated, supersedes } = item;
  const key = tool.hasPerStoreKeys ? `${realPath(store.path)} ${item.key}` : item.key;
  return content && { key, content, created, updated, supersedes };
}

/** Reads all stores, assigns each item to a project, stores the items, and fills in `report`. */
async function importStores(
  context: Context,
  request: ToolRequest,
  stores: ToolStore[],
  router: Router,
  report: ToolReport,
): Promise<void> {
  const batches = newBatchWriter(context, report, request.topic);
  const isAllowed = consentTest(context);
  const isExcluded = await request.tool.exclusions?.(context.env) ?? (() => false);
  let itemCount = 0;
  for (const store of stores) {
    const unmatched = new Map<string | undefined, UnmatchedProject>();
    const importItem = async (item: RecordItem | EntryItem): Promise<void> => {
      const route = await router.route(item.owner);
      if (route === "not asked for") return countSkipped(report, "of another project");
      const name = item.owner === GLOBAL ? undefined : item.owner.name;
      if ([name ?? [], "folders" in route ? route.folders : []].flat().some(isExcluded)) {
        return countSkipped(report, IGNORED_BY_TOOL);
      }
      if ("candidates" in route) {
        const { name, candidates } = route;
        const items = 1 + (unmatched.get(name)?.items ?? 0);
        return void unmatched.set(name, {
          name,
          items,
          candidates: candidates.map(({ id }) => id),
        });
      }
      if (!isAllowed(route, item)) return countSkipped(report, SKIP_REASONS.withheld);
      let prepared: IncomingRecord | EntryItem | undefined;
      try {
        prepared = item.type === "entry" ? item : toIncomingRecord(request, store, item, route);
      } catch (error) {
        return addError(report, store.path, describeError(error));
      }
      if (prepared) await batches.add(route.project, prepared);
      else countSkipped(report, "empty");
    };
    for await (const item of itemsOf(context, request.tool, store, () => report.files++)) {
      request.progress?.(++itemCount);
      if (item.type === "skipped") countSkipped(report, item.reason);
      else if (item.type === "damaged") addError(report, item.path, item.message);
      else if (item.type === "record" || item.text.trim() !== "") await importItem(item);
    }
    for (const unmatchedProject of unmatched.values()) {
      report.unmatched.push(unmatchedProject);
      const command = [
        "--from",
        request.tool.id,
        ...request.paths.length > 0 ? [store.path] : [],
      ];
      report.errors.push({
        path: store.path,
        message: unmatchedMessage(command, unmatchedProject),
      });
    }
  }
  await batches.finish();
}

export async function importFromTool(context: Context, request: ToolRequest): Promise<ToolReport> {
  const { tool, only, dryRun = false } = request;
  const memory = memoryOf(context);
  if (!memory.hasLocalVault) {
    throw new Failure(
      "REFUSED",
      "Remote mode keeps no records here: set the mode to hybrid for this import, which sends them to the server",
    );
  }
  if (!dryRun) checkWritesAllowed(context);
  const currentProject = await projectAt(context, context.env.cwd).catch(() => undefined);
  const stores = await storesOf(
    context,
    request,
    (request.project?.checkout ?? currentProject?.checkout)?.top,
  );
  const report = emptyReport(tool.id, stores.map(({ path }) => path), dryRun);
  const router = await openRouter(context, { ...request, currentProject }, async function* () {
    for (const store of stores) yield* itemsOf(context, tool, store);
  });
  const work = (): Promise<void> => importStores(context, request, stores, router, report);
  if (!dryRun) prepareVault(context);
  // Without the lock, two concurrent imports would each add every record.
  await (dryRun ? work() : withNamedLock(context, `import-${tool.id}`, work));
  if (only !== undefined && !router.names.has(only) && report.errors.length === 0) {
    const names = [...router.names].slice(0, 50).join(", ") || "none";
    throw new Failure("NOT_FOUND", `${tool.id} has no project called "${only}". It has: ${names}`);
  }
  if (dryRun) return report;
  for (const project of report.projects) await updateIndexes(context, project);
  await memory.syncWithServer(undefined, SYNC_TIMEOUT_MS);
  return report;
}

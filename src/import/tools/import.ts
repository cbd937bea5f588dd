/**
 * Runs `import --from`, which imports another memory tool's stores. Importing twice adds no
 * duplicates.
 */
import { capturesIn, isIgnored } from "../../capture/consent.ts";
import { type Context, locked } from "../../home/context.ts";
import { checkWritesAllowed, prepareVault } from "../../home/format.ts";
import { GLOBAL } from "../../home/layout.ts";
import { projectAt } from "../../projects/identify.ts";
import { memoryOf } from "../../operations/routing/memory.ts";
import { updateIndexes } from "../../search/index/upkeep.ts";
import { absolutePath } from "../../system/environment.ts";
import { describeError, Failure } from "../../system/errors.ts";
import { exists, realPath } from "../../system/files.ts";
import { batchStore, REASONS, SERVER_TIME } from "./batches.ts";
import { contentOf } from "./drafts.ts";
import type { Match } from "./matching.ts";
import {
  emptyReport,
  noteError,
  noteSkipped,
  type ToolReport,
  type Unmatched,
  unmatchedMessage,
} from "./report.ts";
import { type Choice, openRouter, type Router } from "./routing.ts";
import { IGNORED_THERE } from "./shared/ignore_lists.ts";
import type { IncomingRecord } from "./store_records.ts";
import type { EntryItem, Item, MemoryTool, RecordItem, Store } from "./tool.ts";

export interface ToolRequest extends Omit<Choice, "here"> {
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
): Promise<Store[]> {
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
  store: Store,
  onEnd?: () => void,
): AsyncGenerator<Item> {
  try {
    yield* tool.read(store, env);
    onEnd?.();
  } catch (error) {
    yield { type: "damaged", path: store.path, message: describeError(error) };
  }
}

/** Returns a test of whether the user's settings allow an item to be imported into a project. */
function consentTest(context: Context): (match: Match, item: RecordItem | EntryItem) => boolean {
  const answers = new Map<string, boolean>();
  const allows = (folder: string): boolean => {
    const answer = answers.get(folder) ?? !isIgnored(context, folder);
    answers.set(folder, answer);
    return answer;
  };
  // Records were saved on purpose, so only `ignore` excludes them. Entries also need capture to be
  // on.
  return ({ folders }, { type, owner }) =>
    (type === "record" || capturesIn(context, undefined)) &&
    [...folders, ...owner === GLOBAL ? [] : owner.folders ?? []].every(allows);
}

function incoming(
  { tool, topic }: ToolRequest,
  store: Store,
  item: RecordItem,
  { folders }: Match,
): IncomingRecord | undefined {
  const content = contentOf(item, [`from-${tool.id}`, ...topic ? [topic] : []], folders);
  const { created, updated, supersedes } = item;
  const key = tool.keysRecur ? `${realPath(store.path)} ${item.key}` : item.key;
  return content && { key, content, created, updated, supersedes };
}

/** Reads all stores, assigns each item to a project, stores the items, and fills in `report`. */
async function readStores(
  context: Context,
  request: ToolRequest,
  stores: Store[],
  router: Router,
  report: ToolReport,
): Promise<void> {
  const batches = batchStore(context, report, request.topic);
  const isAllowed = consentTest(context);
  const isExcluded = await request.tool.exclusions?.(context.env) ?? (() => false);
  let read = 0;
  for (const store of stores) {
    const unmatched = new Map<string | undefined, Unmatched>();
    const take = async (item: RecordItem | EntryItem): Promise<void> => {
      const route = await router.route(item.owner);
      if (route === "not asked for") return noteSkipped(report, "of another project");
      const name = item.owner === GLOBAL ? undefined : item.owner.name;
      if ([name ?? [], "folders" in route ? route.folders : []].flat().some(isExcluded)) {
        return noteSkipped(report, IGNORED_THERE);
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
      if (!isAllowed(route, item)) return noteSkipped(report, REASONS.withheld);
      let ready: IncomingRecord | EntryItem | undefined;
      try {
        ready = item.type === "entry" ? item : incoming(request, store, item, route);
      } catch (error) {
        return noteError(report, store.path, describeError(error));
      }
      if (ready) await batches.add(route.project, ready);
      else noteSkipped(report, "empty");
    };
    for await (const item of itemsOf(context, request.tool, store, () => report.files++)) {
      request.progress?.(++read);
      if (item.type === "skipped") noteSkipped(report, item.reason);
      else if (item.type === "damaged") noteError(report, item.path, item.message);
      else if (item.type === "record" || item.text.trim() !== "") await take(item);
    }
    for (const one of unmatched.values()) {
      report.unmatched.push(one);
      const command = [
        "--from",
        request.tool.id,
        ...request.paths.length > 0 ? [store.path] : [],
      ];
      report.errors.push({ path: store.path, message: unmatchedMessage(command, one) });
    }
  }
  await batches.finish();
}

export async function importFromTool(context: Context, request: ToolRequest): Promise<ToolReport> {
  const { tool, only, dryRun = false } = request;
  const memory = memoryOf(context);
  if (!memory.keptHere) {
    throw new Failure(
      "REFUSED",
      "Remote mode keeps no records here: set the mode to hybrid for this import, which sends them to the server",
    );
  }
  if (!dryRun) checkWritesAllowed(context);
  const here = await projectAt(context, context.env.cwd).catch(() => undefined);
  const stores = await storesOf(
    context,
    request,
    (request.project?.checkout ?? here?.checkout)?.top,
  );
  const report = emptyReport(tool.id, stores.map(({ path }) => path), dryRun);
  const router = await openRouter(context, { ...request, here }, async function* () {
    for (const store of stores) yield* itemsOf(context, tool, store);
  });
  const work = (): Promise<void> => readStores(context, request, stores, router, report);
  if (!dryRun) prepareVault(context);
  // Without the lock, two concurrent imports would each add every record.
  await (dryRun ? work() : locked(context, `import-${tool.id}`, work));
  if (only !== undefined && !router.names.has(only) && report.errors.length === 0) {
    const names = [...router.names].slice(0, 50).join(", ") || "none";
    throw new Failure("NOT_FOUND", `${tool.id} has no project called "${only}". It has: ${names}`);
  }
  if (dryRun) return report;
  for (const project of report.projects) await updateIndexes(context, project);
  await memory.syncWithServer(undefined, SERVER_TIME);
  return report;
}

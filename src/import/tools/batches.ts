/** Groups another tool's items by project, stores them in batches, and counts the outcomes. */
import type { Context } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import { type Project, storeProject } from "../../projects/projects.ts";
import { memoryOf } from "../../operations/routing/memory.ts";
import { countImported, countSkipped, type ToolReport } from "./report.ts";
import {
  type IncomingRecord,
  type RecordOutcome,
  type RecordWriter,
  recordWriter,
} from "./store_records.ts";
import { type EntryOutcome, storeToolSession } from "./store_sessions.ts";
import type { EntryItem } from "./tool.ts";

/** The items that are waiting to be stored for one project. */
interface PendingItems {
  project: Project;
  records: IncomingRecord[];
  sessions: Map<string, [EntryItem, ...EntryItem[]]>;
}

/** How much text is collected before a batch is stored. */
const MAX_BATCH_CHARACTERS = 1_000_000;
/** What each item adds to a batch's size, on top of its text. */
const ITEM_OVERHEAD_CHARACTERS = 500;
export const SYNC_TIMEOUT_MS = 60_000;

/** The report's wording for each outcome that skips an item. */
export const SKIP_REASONS = {
  edited: "edited here, and left as you have it",
  purged: "purged here",
  withheld: "kept out by your settings",
};

export interface BatchWriter {
  add(project: Project, item: IncomingRecord | EntryItem): Promise<void>;
  /** Stores the remaining items, and then marks the records that were superseded. */
  finish(): Promise<void>;
}

export function newBatchWriter(
  context: Context,
  report: ToolReport,
  topic: string | undefined,
): BatchWriter {
  const { tool, dryRun } = report;
  const memory = memoryOf(context);
  const options = { tool, topic, dryRun, now: context.env.now() };
  const writers = new Map<string, { project: Project; writer: RecordWriter }>();
  const sessionsWithNewEntries = new Set<string>();
  const pending = new Map<string, PendingItems>();
  let characters = 0;

  const countOutcome = (
    project: Project,
    counter: "records" | "entries",
    outcome: RecordOutcome | EntryOutcome,
  ) => {
    if (outcome === "updated") report.updated++;
    if (outcome === "added" || outcome === "updated") countImported(report, project, counter);
    else if (outcome === "known") report.known++;
    else countSkipped(report, SKIP_REASONS[outcome]);
  };

  /** Runs a write as an operation of the memory, or directly in a dry run. */
  const runWrite = (project: Project, runHere: () => Promise<void>): Promise<void> =>
    dryRun ? runHere() : memory.call(
      { name: "import", project, input: {}, writes: "records", runLocally: runHere },
      () => project.id === GLOBAL ? GLOBAL : project,
    );

  const saveRecords = async ({ project, records }: PendingItems): Promise<void> => {
    let writer = writers.get(project.id)?.writer;
    if (!writer) {
      if (!dryRun) {
        await storeProject(context, project);
        // Another machine may have imported or edited the same records.
        await memory.syncWithServer(project, SYNC_TIMEOUT_MS);
      }
      writer = await recordWriter(context, project.id, tool, dryRun);
      writers.set(project.id, { project, writer });
    }
    const { save } = writer;
    await runWrite(project, async () => {
      for (const record of records) countOutcome(project, "records", await save(record));
    });
  };

  const flush = async (): Promise<void> => {
    for (const batch of pending.values()) {
      const { project, records, sessions } = batch;
      if (records.length > 0) await saveRecords(batch);
      for (const [id, items] of sessions) {
        const outcomes = await storeToolSession(context, project, items, options);
        for (const outcome of outcomes) countOutcome(project, "entries", outcome);
        if (outcomes.includes("added")) {
          report.sessions = sessionsWithNewEntries.add(`${project.id} ${id}`).size;
        }
      }
    }
    pending.clear();
    characters = 0;
  };

  return {
    async add(project, item) {
      const batch: PendingItems = pending.get(project.id) ??
        { project, records: [], sessions: new Map() };
      pending.set(project.id, batch);
      if ("content" in item) batch.records.push(item);
      else if (batch.sessions.has(item.session.id)) {
        batch.sessions.get(item.session.id)?.push(item);
      } else batch.sessions.set(item.session.id, [item]);
      characters += ITEM_OVERHEAD_CHARACTERS +
        ("content" in item ? item.content.body : item.text).length;
      if (characters > MAX_BATCH_CHARACTERS) await flush();
    },

    async finish() {
      await flush();
      for (const { project, writer } of writers.values()) await runWrite(project, writer.finish);
    },
  };
}

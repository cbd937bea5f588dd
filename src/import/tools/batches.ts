/** Groups another tool's items by project, stores them in batches, and counts the outcomes. */
import type { Context } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import { type Project, storeProject } from "../../projects/projects.ts";
import { memoryOf } from "../../operations/routing/memory.ts";
import { noteFiled, noteSkipped, type ToolReport } from "./report.ts";
import {
  type IncomingRecord,
  type RecordOutcome,
  type RecordWriter,
  recordWriter,
} from "./store_records.ts";
import { type EntryOutcome, storeSession } from "./store_sessions.ts";
import type { EntryItem } from "./tool.ts";

/** The items that are waiting to be stored for one project. */
interface Pending {
  project: Project;
  records: IncomingRecord[];
  sessions: Map<string, [EntryItem, ...EntryItem[]]>;
}

/** How much text is collected before a batch is stored. */
const BATCH_CHARACTERS = 1_000_000;
/** What each item adds to a batch's size, on top of its text. */
const ITEM_CHARACTERS = 500;
export const SERVER_TIME = 60_000;

/** The report's wording for each outcome that skips an item. */
export const REASONS = {
  edited: "edited here, and left as you have it",
  purged: "purged here",
  withheld: "kept out by your settings",
};

export interface Batches {
  add(project: Project, item: IncomingRecord | EntryItem): Promise<void>;
  /** Stores the remaining items, and then marks the records that were superseded. */
  finish(): Promise<void>;
}

export function batchStore(
  context: Context,
  report: ToolReport,
  topic: string | undefined,
): Batches {
  const { tool, dryRun } = report;
  const memory = memoryOf(context);
  const options = { tool, topic, dryRun, now: context.env.now() };
  const writers = new Map<string, { project: Project; writer: RecordWriter }>();
  const grown = new Set<string>();
  const pending = new Map<string, Pending>();
  let characters = 0;

  const note = (
    project: Project,
    what: "records" | "entries",
    outcome: RecordOutcome | EntryOutcome,
  ) => {
    if (outcome === "updated") report.updated++;
    if (outcome === "added" || outcome === "updated") noteFiled(report, project, what);
    else if (outcome === "known") report.known++;
    else noteSkipped(report, REASONS[outcome]);
  };

  /** Runs a write as an operation of the memory, or directly in a dry run. */
  const writing = (project: Project, runHere: () => Promise<void>): Promise<void> =>
    dryRun ? runHere() : memory.call(
      { name: "import", project, input: {}, writes: "records", runHere },
      () => project.id === GLOBAL ? GLOBAL : project,
    );

  const saveRecords = async ({ project, records }: Pending): Promise<void> => {
    let writer = writers.get(project.id)?.writer;
    if (!writer) {
      if (!dryRun) {
        await storeProject(context, project);
        // Another machine may have imported or edited the same records.
        await memory.syncWithServer(project, SERVER_TIME);
      }
      writer = await recordWriter(context, project.id, tool, dryRun);
      writers.set(project.id, { project, writer });
    }
    const { save } = writer;
    await writing(project, async () => {
      for (const record of records) note(project, "records", await save(record));
    });
  };

  const flush = async (): Promise<void> => {
    for (const waiting of pending.values()) {
      const { project, records, sessions } = waiting;
      if (records.length > 0) await saveRecords(waiting);
      for (const [id, items] of sessions) {
        const outcomes = await storeSession(context, project, items, options);
        for (const outcome of outcomes) note(project, "entries", outcome);
        if (outcomes.includes("added")) report.sessions = grown.add(`${project.id} ${id}`).size;
      }
    }
    pending.clear();
    characters = 0;
  };

  return {
    async add(project, item) {
      const waiting: Pending = pending.get(project.id) ??
        { project, records: [], sessions: new Map() };
      pending.set(project.id, waiting);
      if ("content" in item) waiting.records.push(item);
      else if (waiting.sessions.has(item.session.id)) {
        waiting.sessions.get(item.session.id)?.push(item);
      } else waiting.sessions.set(item.session.id, [item]);
      characters += ITEM_CHARACTERS + ("content" in item ? item.content.body : item.text).length;
      if (characters > BATCH_CHARACTERS) await flush();
    },

    async finish() {
      await flush();
      for (const { project, writer } of writers.values()) await writing(project, writer.finish);
    },
  };
}

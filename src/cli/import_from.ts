/** `import --from TOOL`: imports the data of another memory tool. */
import { type DetectedStore, detectToolStores, MEMORY_TOOLS } from "../import/tools/catalog.ts";
import { importFromTool } from "../import/tools/import.ts";
import type { ToolReport } from "../import/tools/report.ts";
import { checkTopic } from "../operations/search.ts";
import { findCheckout } from "../projects/checkout.ts";
import { Failure } from "../system/errors.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { writeError } from "../system/stdio.ts";
import { count } from "../system/text.ts";
import { sanitiseLine } from "../text/sanitise.ts";
import { type Cli, printResult, projectFromOptions } from "./command_support.ts";
import { printImportErrors } from "./import_report.ts";
import { formatTable } from "./table.ts";

export interface ImportFromOptions {
  from?: string;
  only?: string;
  project?: string;
  topic?: string;
  host?: string[];
  dryRun?: boolean;
}

const ITEMS_PER_PROGRESS_UPDATE = 1000;

const entriesText = (amount: number): string => `${amount} ${amount === 1 ? "entry" : "entries"}`;

function formatToolReport(report: ToolReport): string {
  const { tool, stores, records, updated, entries, sessions, known, filed } = report;
  const updatedNote = updated > 0 ? ` (${updated} updated)` : "";
  const skippedCounts = Object.entries(report.skipped).map(([reason, amount]) =>
    `${amount} ${reason}`
  );
  const rows = filed.map((
    row,
  ) => ["", row.project, count(row.records, "record"), entriesText(row.entries)]);
  return [
    `${tool}: ${stores.map(sanitiseLine).join(", ")}`,
    `${report.dryRun ? "Would import" : "Imported"} ${
      count(records, "record")
    }${updatedNote}, and ${entriesText(entries)} in ${count(sessions, "session")}.`,
    formatTable(rows),
    known > 0 && `Already known: ${known}.`,
    skippedCounts.length > 0 && `Left out: ${skippedCounts.join("; ")}.`,
  ].filter(Boolean).join("\n");
}

export async function runImportFrom(
  cli: Cli,
  paths: string[],
  options: ImportFromOptions,
): Promise<void> {
  const { from, only, topic, dryRun } = options;
  const tool = MEMORY_TOOLS.find(({ id }) => id === from?.toLowerCase());
  if (!tool) {
    const problem = from === undefined ? "--only needs --from" : `Cannot import from "${from}"`;
    throw new Failure(
      "USAGE",
      `${problem}: the tools are ${MEMORY_TOOLS.map(({ id }) => id).join(", ")}`,
    );
  }
  if (options.host) {
    throw new Failure("USAGE", "--host is for transcripts, and cannot go with --from");
  }
  checkTopic(cli.context, topic);
  const showsProgress = Deno.stderr.isTerminal();
  const report = await importFromTool(cli.context, {
    tool,
    paths,
    only,
    topic,
    dryRun,
    project: options.project === undefined
      ? undefined
      : await projectFromOptions(cli, { ...options }),
    progress(items) {
      if (showsProgress && items % ITEMS_PER_PROGRESS_UPDATE === 0) {
        writeError(`Read ${items} items\r`);
      }
    },
  });
  printResult(cli, report, () => formatToolReport(report));
  printImportErrors(cli, report.errors);
}

/** Finds other memory tools' stores in their default locations, and a hint on importing each. */
export async function findOtherToolStores(
  { context: { env } }: Cli,
): Promise<{ noticed: DetectedStore[]; text: string }> {
  const noticed = await detectToolStores(env, findCheckout(env, env.cwd).top);
  const lines = [...new Set(noticed.map(({ tool }) => tool))].map((tool) => {
    const path = sanitiseLine(noticed.find((store) => store.tool === tool)?.path ?? "");
    return `\nNoticed ${tool}'s memory in ${path}. To bring it in: ${
      pasteableCommand(["import", "--from", tool])
    }`;
  });
  return { noticed, text: lines.join("") };
}

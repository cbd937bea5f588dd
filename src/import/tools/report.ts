/** What an import from another tool did, or would do. */
import type { Project } from "../../projects/projects.ts";
import { pasteable } from "../../system/quoting.ts";
import { count } from "../../system/text.ts";

export interface Filed {
  /** A project's id, or `global`. */
  project: string;
  name: string;
  records: number;
  entries: number;
}

export interface Unmatched {
  /** What the tool calls the project. Absent for items that name none. */
  name?: string;
  items: number;
  /** The ids of the projects that fit, where several do. */
  candidates: string[];
}

/** It has every key of a plain import's report. */
export interface ToolReport {
  tool: string;
  dryRun: boolean;
  stores: string[];
  /** How many of the stores were read to their end. */
  files: number;
  /** The records that were added or updated, and of those the updated. */
  records: number;
  updated: number;
  sessions: number;
  entries: number;
  /** The items that an earlier run had brought in. */
  known: number;
  /** How many items were left out on purpose, by reason. */
  skipped: Record<string, number>;
  projects: string[];
  filed: Filed[];
  unmatched: Unmatched[];
  errors: { path: string; message: string }[];
}

const ERRORS_LISTED = 100;

export function emptyReport(tool: string, stores: string[], dryRun: boolean): ToolReport {
  const counts = { files: 0, records: 0, updated: 0, sessions: 0, entries: 0, known: 0 };
  const lists = { skipped: {}, projects: [], filed: [], unmatched: [], errors: [] };
  return { tool, dryRun, stores, ...counts, ...lists };
}

export function noteSkipped({ skipped }: ToolReport, reason: string): void {
  skipped[reason] = (skipped[reason] ?? 0) + 1;
}

export function noteError(report: ToolReport, path: string, message: string): void {
  if (report.errors.length < ERRORS_LISTED) report.errors.push({ path, message });
  else noteSkipped(report, "more that could not be read");
}

export function noteFiled(
  report: ToolReport,
  { id, name }: Project,
  what: "records" | "entries",
): void {
  let filed = report.filed.find(({ project }) => project === id);
  if (!filed) {
    report.filed.push(filed = { project: id, name, records: 0, entries: 0 });
    report.projects.push(id);
  }
  filed[what]++;
  report[what]++;
}

/** Why some items were not imported, and what to do. `source` is the arguments that name the store. */
export function unmatchedMessage(source: string[], { name, items, candidates }: Unmatched): string {
  const what = count(items, "item");
  if (!name) return `No project is named for ${what}: give one with --project`;
  const problem = candidates.length > 0
    ? `fits several projects here (${candidates.join(", ")})`
    : "is no project that is known here";
  const words = ["import", ...source, "--only", name, "--project", { placeholder: "FOLDER" }];
  return `"${name}" ${problem}. For its ${what}, run: ${pasteable(words)}`;
}

/** The report of what an import from another tool did, or would do in a dry run. */
import type { Project } from "../../projects/projects.ts";
import { pasteableCommand } from "../../system/quoting.ts";
import { count } from "../../system/text.ts";

/** How much was imported into one project. */
export interface ProjectTotals {
  /** A project's id, or `global`. */
  project: string;
  name: string;
  records: number;
  entries: number;
}

/** A project of the other tool that matches no carryover project, or several. */
export interface UnmatchedProject {
  /** The tool's name for the project. Absent for items that name no project. */
  name?: string;
  items: number;
  /** The ids of the matching projects, if there are several. */
  candidates: string[];
}

/**
 * Shares its main keys, such as `files`, `sessions` and `errors`, with the report of a plain
 * import.
 */
export interface ToolReport {
  tool: string;
  dryRun: boolean;
  stores: string[];
  /** How many of the stores were read to the end. */
  files: number;
  /** How many records were added or updated. */
  records: number;
  /** How many of `records` were updated. */
  updated: number;
  sessions: number;
  entries: number;
  /** How many items an earlier run had already imported. */
  known: number;
  /** How many items were left out on purpose, by reason. */
  skipped: Record<string, number>;
  projects: string[];
  filed: ProjectTotals[];
  unmatched: UnmatchedProject[];
  errors: { path: string; message: string }[];
}

const MAX_LISTED_ERRORS = 100;

export function emptyReport(tool: string, stores: string[], dryRun: boolean): ToolReport {
  const counts = { files: 0, records: 0, updated: 0, sessions: 0, entries: 0, known: 0 };
  const lists = { skipped: {}, projects: [], filed: [], unmatched: [], errors: [] };
  return { tool, dryRun, stores, ...counts, ...lists };
}

export function countSkipped({ skipped }: ToolReport, reason: string): void {
  skipped[reason] = (skipped[reason] ?? 0) + 1;
}

export function addError(report: ToolReport, path: string, message: string): void {
  if (report.errors.length < MAX_LISTED_ERRORS) report.errors.push({ path, message });
  else countSkipped(report, "more that could not be read");
}

export function countImported(
  report: ToolReport,
  { id, name }: Project,
  counter: "records" | "entries",
): void {
  let totals = report.filed.find(({ project }) => project === id);
  if (!totals) {
    report.filed.push(totals = { project: id, name, records: 0, entries: 0 });
    report.projects.push(id);
  }
  totals[counter]++;
  report[counter]++;
}

/**
 * Explains why a project's items were not imported, and what to run instead. `sourceArgs` are the
 * command-line arguments that name the store.
 */
export function unmatchedMessage(
  sourceArgs: string[],
  { name, items, candidates }: UnmatchedProject,
): string {
  const itemCount = count(items, "item");
  if (!name) return `No project is named for ${itemCount}: give one with --project`;
  const problem = candidates.length > 0
    ? `fits several projects here (${candidates.join(", ")})`
    : "is not a known project";
  const words = ["import", ...sourceArgs, "--only", name, "--project", { placeholder: "FOLDER" }];
  return `"${name}" ${problem}. For its ${itemCount}, run: ${pasteableCommand(words)}`;
}

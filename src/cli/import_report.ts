/** Formats the progress and the final report of an import. */
import type { LeftOutReason } from "../capture/consent.ts";
import { DRIFT_ADVICE, driftText } from "../capture/drift.ts";
import type { HostTotals, ImportReport } from "../import/report.ts";
import type { ProjectEvidence } from "../import/choose_project.ts";
import type { FactOutcome } from "../import/host_memory/steps.ts";
import { type Environment, homeRelative } from "../system/environment.ts";
import { writeError } from "../system/stdio.ts";
import { count } from "../system/text.ts";
import { sanitiseLine } from "../text/sanitise.ts";
import { type Cli, terminalColumns } from "./command_support.ts";
import { formatTable } from "./table.ts";

const MAX_BAR_WIDTH = 30;
/** The time between progress lines when stderr is not a terminal, and so cannot be redrawn. */
const LOG_INTERVAL_MS = 5000;
const MAX_INCOMPLETE_LISTED = 10;

/** Returns a callback that shows progress on stderr: a bar on a terminal, otherwise lines. */
export function createProgressReporter(): (done: number, total: number) => void {
  const isTerminal = Deno.stderr.isTerminal();
  // A line that wraps cannot be redrawn.
  const room = terminalColumns() - "Importing [] 100% ".length;
  const barWidth = Math.max(0, Math.min(MAX_BAR_WIDTH, room));
  let shownPercent = -1;
  let loggedAt = performance.now();
  return (done, total) => {
    const percent = Math.floor(100 * done / total);
    if (
      percent <= shownPercent || (!isTerminal && performance.now() - loggedAt < LOG_INTERVAL_MS)
    ) return;
    [shownPercent, loggedAt] = [percent, performance.now()];
    const bar = "#".repeat(Math.round(barWidth * percent / 100)).padEnd(barWidth, "-");
    writeError(
      isTerminal
        ? `\rImporting [${bar}] ${percent}%${done === total ? "\n" : ""}`
        : `Importing: ${percent}%\n`,
    );
  };
}

/** Describes how a session's project was determined. */
const EVIDENCE_LABELS: Record<ProjectEvidence, string> = {
  transcript: "its folder",
  path: "the folder in its path",
  remote: "its remote",
  worktree: "its deleted worktree",
  caller: "your folder",
  hint: "--project",
  none: "no evidence",
};

function formatHostTable(hosts: HostTotals[]): string {
  const rows = hosts.map(({ host, found, read, known, ignored, notUnderstood }) =>
    [host, found, read, known, ignored, notUnderstood].map(String)
  );
  const reasons = hosts.flatMap(({ host, reasons }) =>
    reasons.map(({ outcome, reason, count }) =>
      sanitiseLine(
        `${host}: ${count} ${outcome === "ignored" ? outcome : "not understood"}: ${reason}`,
      )
    )
  );
  const headerRow = ["HOST", "FOUND", "READ", "ALREADY KNOWN", "IGNORED", "NOT UNDERSTOOD"];
  return [formatTable([headerRow, ...rows]), reasons.join("\n")].filter(Boolean).join("\n\n");
}

/** Returns a table of sessions per project. A dry run lists each session with its project. */
function formatProjectTable(env: Environment, { filed, dryRun }: ImportReport): string {
  if (dryRun) {
    const rows = filed.toSorted((a, b) => a.project.localeCompare(b.project)).map((
      assignment,
    ) => [
      assignment.name,
      assignment.project,
      assignment.session,
      EVIDENCE_LABELS[assignment.by ?? "none"],
      homeRelative(env, assignment.path),
    ]);
    return formatTable([["WOULD BE FILED UNDER", "ID", "SESSION", "BY", "FROM"], ...rows]);
  }
  const sessions = new Map<string, number>();
  for (const { project } of filed) sessions.set(project, (sessions.get(project) ?? 0) + 1);
  const names = new Map(filed.map(({ project, name }) => [project, name]));
  const rows = [...sessions].sort((a, b) => b[1] - a[1])
    .map(([project, amount]) => [names.get(project) ?? "", String(amount), project]);
  return formatTable([["PROJECT", "SESSIONS", "ID"], ...rows]);
}

/** Lists the sessions whose transcripts could be read only in part. */
function formatIncomplete(env: Environment, { incomplete }: ImportReport): string {
  const lines = incomplete.slice(0, MAX_INCOMPLETE_LISTED).map(({ path, session, unreadable }) =>
    sanitiseLine(
      `${session} lacks ${count(unreadable, "part")} that could not be read, in ${
        homeRelative(env, path)
      }`,
    )
  );
  const more = incomplete.length - lines.length;
  return [...lines, ...more > 0 ? [`The same holds for ${more} more, which --json lists.`] : []]
    .join("\n");
}

const LEFT_OUT_REASONS: Record<LeftOutReason, string> = {
  off: "capture was off at the time",
  hooksOff: "CARRYOVER_OFF=1 was set at the time",
  ignored: "their folder is in the ignore setting, or was at the time",
  metadata: "capture was set to metadata at the time",
};

/** Says how many turns the capture settings excluded, and why. */
export function formatLeftOut({ leftOut }: ImportReport): string {
  return leftOut.map(({ reason, turns, sessions }) =>
    `Left out ${reason === "metadata" ? "the text of " : ""}${count(turns, "turn")} in ${
      count(sessions, "session")
    }: ${LEFT_OUT_REASONS[reason]}.`
  ).join("\n");
}

const FACT_OUTCOMES: [FactOutcome, string][] = [
  ["added", "new"],
  ["updated", "changed"],
  ["archived", "deleted there and archived here"],
  ["known", "already known"],
  ["echo", "already in another record"],
  ["overruled", "edited or archived here, and left so"],
  ["erased", "purged here"],
  ["withheld", "kept out by your settings"],
  ["unplaced", "of no known project, and left out"],
];

/** Says what became of the facts in each host's own memory. */
function formatHostMemory({ hostMemory }: ImportReport): string {
  return hostMemory.map((totals) => {
    const amounts = FACT_OUTCOMES.filter(([outcome]) => totals[outcome] > 0)
      .map(([outcome, label]) => `${totals[outcome]} ${label}`);
    return `Notes in ${totals.host}'s own memory: ${amounts.join("; ")}.`;
  }).join("\n");
}

/** Warns about hosts whose transcript format is no longer fully understood. */
export function formatDriftWarnings({ drift }: ImportReport): string {
  const lines = drift.map((hostDrift) =>
    sanitiseLine(`Warning: ${driftText(hostDrift.host, hostDrift)}.`)
  );
  return lines.length > 0
    ? [...lines, `To bring in what is missing, ${DRIFT_ADVICE}.`].join("\n")
    : "";
}

export function formatImportReport(env: Environment, report: ImportReport): string {
  const { dryRun, files, sessions, entries, records, hosts, filed } = report;
  const isOnlyRecords = records > 0 && entries === 0 && sessions === 0;
  const added = isOnlyRecords
    ? count(records, "record")
    : `${entries} new ${entries === 1 ? "entry" : "entries"} in ${
      count(sessions, "session")
    }, and ${count(records, "record")}`;
  return [
    hosts.length > 0 && formatHostTable(hosts),
    formatIncomplete(env, report),
    formatLeftOut(report),
    report.corrected > 0 &&
    `${dryRun ? "An import would correct" : "Corrected"} ${
        count(report.corrected, "mistake")
      } of an earlier release: ` +
      "wrong outcomes, unread commands, or text that was stored as yours and that you did not type.",
    filed.length > 0 && formatProjectTable(env, report),
    formatHostMemory(report),
    formatDriftWarnings(report),
    dryRun
      ? `Read ${count(files, "file")}, and stored nothing. An import would add up to ${added}.`
      : `Read ${count(files, "file")}: ${added}.`,
  ].filter(Boolean).join("\n\n");
}

/** Prints the errors on stderr, and sets the exit code to 1 if there are any. */
export function printImportErrors(cli: Cli, errors: { path: string; message: string }[]): void {
  for (const { path, message } of errors) {
    const text = message.includes(path) ? message : `Cannot import "${path}": ${message}`;
    writeError(`carryover: ${sanitiseLine(text)}\n`);
  }
  if (errors.length > 0) cli.exitCode = 1;
}

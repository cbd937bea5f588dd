/** Formats the report of an install or uninstall command for the terminal. */
import { vaultPath } from "../home/layout.ts";
import type { BackupReport } from "../install/backups.ts";
import { HIDDEN_TEXT_MARKER } from "../install/diff.ts";
import type { InstallRequest } from "../install/installer.ts";
import type { InstallReport, InstallReportRow } from "../install/report.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { homeRelative } from "../system/environment.ts";
import { realPath } from "../system/files.ts";
import { count } from "../system/text.ts";
import { stripInvisible } from "../text/sanitise.ts";
import { type Cli, colourise } from "./command_support.ts";

const STATUS_COLOURS = {
  installed: "green",
  removed: "green",
  preview: "cyan",
  unchanged: "dim",
  skipped: "yellow",
  refused: "red",
} as const;

function formatDiff(cli: Cli, diff: string): string {
  const colours = { "+": "green", "-": "red", "@": "cyan" } as const;
  return stripInvisible(diff).trimEnd().split("\n").map((line) => {
    const colour = colours[line[0] as keyof typeof colours];
    return colour ? colourise(cli, colour, line) : line;
  }).join("\n");
}

/** For each kind of removal: the verb in a preview, and a note on the state of the file. */
const REMOVALS = {
  deleted: { planned: "delete", note: undefined },
  restored: { planned: "restore", note: "your file, as it was before the install" },
  edited: { planned: "edit", note: "your file, without carryover's entries" },
} as const;

function formatRow(cli: Cli, row: InstallReportRow): string {
  const { status, removal, path, channel, snippet } = row;
  const subject = path ? homeRelative(cli.context.env, path) : channel;
  const label = !removal || status === "refused"
    ? status
    : status === "preview"
    ? REMOVALS[removal].planned
    : removal;
  const reason = row.reason ?? (removal && REMOVALS[removal].note);
  const line = `  ${colourise(cli, STATUS_COLOURS[status], label.padEnd(9))} ${subject}${
    reason ? `: ${reason}` : ""
  }`;
  return snippet
    ? `${line}\n    To add by hand:\n${snippet.trimEnd().replace(/^/gm, "      ")}`
    : line;
}

function linesByHost(cli: Cli, rows: InstallReportRow[], hosts: string[]): string[] {
  return hosts.flatMap((host) => [
    colourise(cli, "bold", host),
    ...rows.filter((row) => row.host === host).map((row) => formatRow(cli, row)),
  ]);
}

/**
 * Lists each file that an uninstall changes or cannot change, once. A file that several hosts share
 * is listed under the first host that was installed.
 */
function uninstallLines(cli: Cli, results: InstallReportRow[], installedHosts: string[]): string[] {
  const isInstalled = ({ host }: InstallReportRow): boolean => installedHosts.includes(host);
  const candidates = [
    ...results.filter((row) => isInstalled(row) && row.path && row.status !== "unchanged"),
    ...results.filter((row) => !isInstalled(row) && (row.removal || row.status === "refused")),
  ];
  const rows = [...Map.groupBy(candidates, ({ path }) => realPath(path)).values()].flatMap((
    sameFile,
  ) => sameFile.slice(0, 1));
  if (rows.length > 0) return linesByHost(cli, rows, [...new Set(rows.map(({ host }) => host))]);
  return [
    installedHosts.length > 0
      ? `Nothing to remove for ${
        installedHosts.join(", ")
      }: the files are gone, or other hosts still use them.`
      : "Nothing to remove: none of these hosts is installed in this scope.",
  ];
}

function backupLines({ context }: Cli, { removed, kept }: BackupReport): string[] {
  return [
    ...removed > 0 ? [`Deleted ${count(removed, "backup")} that no installed host needs.`] : [],
    ...kept.length > 0
      ? ["Kept, as the only copies of files that were replaced or that you had edited:"]
      : [],
    ...kept.map((path) => `  ${homeRelative(context.env, path)}`),
  ];
}

export function formatInstallReport(cli: Cli, report: InstallReport, withDiffs: boolean): string {
  const { preflight, results, nextSteps, scope, productRoot, backups } = report;
  const diffs = withDiffs ? [...new Set(results.map(({ diff }) => diff))].filter(Boolean) : [];
  return [
    `${
      scope === "local" ? `Project ${productRoot}` : "Home folder"
    }; ${preflight.platform}, ${preflight.shell}, ${preflight.command ?? "no executable"}`,
    ...preflight.warnings.map((warning) => colourise(cli, "yellow", `Warning: ${warning}`)),
    ...diffs.map((diff) => formatDiff(cli, diff)),
    ...diffs.some((diff) => diff.includes(HIDDEN_TEXT_MARKER))
      ? [`In these diffs, ${HIDDEN_TEXT_MARKER} stands for your own text, which may hold keys.`]
      : [],
    ...report.installedHosts
      ? uninstallLines(cli, results, report.installedHosts)
      : linesByHost(cli, results, report.hosts),
    ...backups ? backupLines(cli, backups) : [],
    ...nextSteps.length > 0
      ? [
        "",
        colourise(cli, "bold", "Only you can do this:"),
        ...nextSteps.map((step) => `  ${step}`),
      ]
      : [],
  ].join("\n");
}

/** Returns the privacy notice: what this installation will capture, and where that is stored. */
export function captureNotice({ context }: Cli, { channels, remove }: InstallRequest): string {
  const { env, config } = context;
  const location = memoryOf(context).hasLocalVault ? `in ${vaultPath(env)}` : `on ${config.url}`;
  if (remove) return `Your memory stays ${location}.`;
  if (!channels.includes("hooks") || config.capture === "off") {
    return `No session is captured. What agents save is kept ${location}.`;
  }
  const toolOutput = config.captureErrors
    ? "Of a tool's output they keep only one line of a failed command's error, and the address of a new pull request."
    : "They keep no tool output.";
  const captured = config.capture === "full"
    ? `your prompts, the agent's answers, file paths and commands, with secrets redacted. ${toolOutput}`
    : "times, tool names, file paths and salted hashes of prompts.";
  return `Hooks capture ${captured} All of this is kept ${location}, never in a repository. To stop it, run: carryover config set capture off`;
}

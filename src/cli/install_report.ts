/** Formats the report of an install or uninstall command for the terminal. */
import { vaultPath } from "../home/layout.ts";
import type { BackupReport } from "../install/backups.ts";
import { HIDDEN_TEXT_MARKER } from "../install/diff.ts";
import type { InstallRequest } from "../install/installer.ts";
import type { InstallReport, InstallReportRow } from "../install/report.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { homeRelative } from "../system/environment.ts";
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

function formatRow(cli: Cli, { status, path, channel, reason, snippet }: InstallReportRow): string {
  const subject = path ? homeRelative(cli.context.env, path) : channel;
  const line = `  ${colourise(cli, STATUS_COLOURS[status], status.padEnd(9))} ${subject}${
    reason ? `: ${reason}` : ""
  }`;
  return snippet
    ? `${line}\n    To add by hand:\n${snippet.trimEnd().replace(/^/gm, "      ")}`
    : line;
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
    ...report.hosts.flatMap((
      host,
    ) => [
      colourise(cli, "bold", host),
      ...results.filter((row) => row.host === host).map((row) => formatRow(cli, row)),
    ]),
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

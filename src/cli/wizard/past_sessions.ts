/** The wizard's offer to import past sessions, and its short account of the import. */
import type { Context } from "../../home/context.ts";
import { HOSTS } from "../../hosts/catalog.ts";
import type { Host } from "../../hosts/host.ts";
import type { ImportReport, ImportResult } from "../../import/report.ts";
import { findFilesOfHost } from "../../import/sources.ts";
import { memoryOf } from "../../operations/routing/memory.ts";
import { findCheckout } from "../../projects/checkout.ts";
import { allCheckoutNotes } from "../../projects/known_checkouts.ts";
import { describeError } from "../../system/errors.ts";
import { count } from "../../system/text.ts";
import type { Cli } from "../command_support.ts";
import { importFiles } from "../import.ts";
import { formatDriftWarnings, formatLeftOut } from "../import_report.ts";
import { confirmOrThrow } from "../prompts.ts";
import {
  hostNames,
  listInWords,
  printCommand,
  printParagraph,
  printSection,
  runnableCommand,
} from "./screen.ts";

const MAX_PROJECTS_NAMED = 5;

/** Returns the hosts that have a history on this machine. It reads no session, and writes nothing. */
async function hostsWithHistory({ env }: Context): Promise<Host[]> {
  const knownFolders = allCheckoutNotes(env).flatMap(({ main }) => main ?? []);
  const folders = [...new Set([findCheckout(env, env.cwd).top, ...knownFolders])];
  const hosts: Host[] = [];
  for (const host of HOSTS) {
    const failures: ImportResult[] = [];
    const files = await findFilesOfHost(env, host, folders, failures);
    // A history that cannot be listed counts too, so that the import reports the problem.
    if (files.length + failures.length > 0) hosts.push(host);
  }
  return hosts;
}

/**
 * Asks whether to import, unless there is nothing to import. The default is Yes while the sessions
 * stay on this machine. Sending every past conversation to a server takes a deliberate answer.
 */
export async function askAboutPastSessions(
  context: Context,
): Promise<"import" | "declined" | "none"> {
  const { capture, syncSessions, url } = context.config;
  const hosts = capture === "off" ? [] : await hostsWithHistory(context);
  if (hosts.length === 0) return "none";
  const { usesServer, hasLocalVault } = memoryOf(context);
  const goesToServer = usesServer && (!hasLocalVault || syncSessions);
  const consequence = goesToServer
    ? `The sessions of all your projects would be sent to ${url}.`
    : "carryover keeps a copy, with secrets removed, and leaves the originals as they are.";
  const question = `Bring in your past sessions from ${hostNames(hosts)}?\n${consequence}`;
  return await confirmOrThrow(question, !goesToServer) ? "import" : "declined";
}

/** Returns a sentence such as "Brought in 5 sessions: shop (4) and blog (1)." */
function summaryOf({ filed }: ImportReport): string {
  if (filed.length === 0) return "There was no new session to bring in.";
  const projects = [...Map.groupBy(filed, ({ project }) => project).values()]
    .sort((a, b) => b.length - a.length)
    .map((sessions) => `${sessions[0]?.name} (${sessions.length})`);
  const unnamed = projects.length - MAX_PROJECTS_NAMED;
  const names = [
    ...projects.slice(0, MAX_PROJECTS_NAMED),
    ...unnamed > 0 ? [count(unnamed, "other project")] : [],
  ];
  return `Brought in ${count(filed.length, "session")}: ${listInWords(names)}.`;
}

/** Imports every host's history. Returns false if the import stopped before its end. */
export async function importPastSessions(cli: Cli): Promise<boolean> {
  const importCommand = runnableCommand(cli.context.env, ["import"]);
  printSection(
    `Reading your past sessions. You can stop with Ctrl-C, and finish later with ${importCommand}.`,
  );
  try {
    const report = await importFiles(cli, [], {});
    printParagraph(summaryOf(report));
    if (report.records > 0) {
      printParagraph(
        `Also brought in ${count(report.records, "note")} that your agents had saved.`,
      );
    }
    for (const warnings of [formatLeftOut(report), formatDriftWarnings(report)]) {
      for (const line of warnings.split("\n").filter(Boolean)) printParagraph(line);
    }
    const [firstDamaged] = report.incomplete;
    if (firstDamaged) {
      printParagraph(
        `${
          count(report.incomplete.length, "session")
        } could be read only in part, such as ${firstDamaged.path}`,
      );
    }
    if (report.errors.length > 0) {
      printParagraph(`${count(report.errors.length, "file")} could not be read. To see why, run:`);
      printCommand(cli, importCommand);
    }
    return true;
  } catch (error) {
    printSection(`The import stopped: ${describeError(error)}`);
    cli.exitCode = 1;
    return false;
  }
}

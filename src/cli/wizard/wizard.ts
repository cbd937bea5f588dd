/**
 * The wizard: an install on a terminal. Every question comes before the first write, so cancelling
 * any question leaves the machine as it was.
 */
import { installGuard } from "../../guard/hook_file.ts";
import type { Host } from "../../hosts/host.ts";
import { type InstallRequest, runInstaller } from "../../install/installer.ts";
import type { InstallReport } from "../../install/report.ts";
import { homeRelative } from "../../system/environment.ts";
import { describeError, Failure } from "../../system/errors.ts";
import { type Cli, print } from "../command_support.ts";
import { formatGuardReport } from "../guard.ts";
import { findOtherToolStores } from "../import_from.ts";
import { captureNotice } from "../install_report.ts";
import { cancelledError, confirmOrThrow } from "../prompts.ts";
import { printManualSteps, printRows, settleConflicts } from "./changes.ts";
import { askAboutPastSessions, importPastSessions } from "./past_sessions.ts";
import { findRecentProject, type RecentProject } from "./recent_project.ts";
import { hostNames, printCommand, printHeading, printParagraph, printSection } from "./screen.ts";
import { type Outcome, thingsToTry } from "./things_to_try.ts";

interface WizardOptions {
  /** False for the commands that install one part, such as the hooks: they only write files. */
  isFullInstall: boolean;
  /** Whether a flag has already said what to do about conflicts. */
  hasConflictPolicy: boolean;
}

/** Shows what will change, and asks for consent if anything will. */
async function getConsent(cli: Cli, request: InstallRequest): Promise<void> {
  const { context } = cli;
  const { preflight, results, productRoot } = await runInstaller(context, request);
  if (!preflight.ok && request.policy !== "force") {
    throw new Failure("REFUSED", `${preflight.warnings.join(". ")}. Nothing was written`);
  }
  const hasChanges = results.some(({ status }) => status === "preview");
  const place = request.scope === "local"
    ? `in ${homeRelative(context.env, productRoot)}`
    : "in your home folder, and serve all your projects";
  const promise = request.policy === "force"
    ? "Your files are backed up"
    : "Your own settings stay";
  if (hasChanges) {
    printSection(
      `These changes are ${place}. ${promise}, and carryover uninstall undoes the changes.`,
    );
  }
  // The rows without a path name what a host does not support, which the person cannot act on.
  const rows = results.filter(({ status, path, snippet }) =>
    status !== "unchanged" && (path || snippet)
  );
  printRows(cli, request.hosts, rows);
  for (const warning of preflight.warnings) printSection(`Warning: ${warning}`);
  if (!hasChanges) return;
  printSection(captureNotice(cli, request));
  if (!await confirmOrThrow("Write these files? Press y for yes.")) throw cancelledError();
}

/**
 * Says whether the install worked, and returns the hosts for which every file was written. A file
 * that could not be written fails the command.
 */
function printInstallResult(cli: Cli, hosts: Host[], { results }: InstallReport): Host[] {
  const refused = results.filter(({ status }) => status === "refused");
  const failedHosts = hosts.filter(({ id }) => refused.some(({ host }) => host === id));
  const readyHosts = hosts.filter((host) => !failedHosts.includes(host));
  const hasWritten = results.some(({ status }) => status === "installed" || status === "removed");
  if (readyHosts.length > 0) {
    printSection(
      `${hasWritten ? "Now" : "Already"} set up for ${hostNames(readyHosts)}.`,
    );
  }
  if (failedHosts.length === 0) return readyHosts;
  cli.exitCode = 1;
  printSection(
    `carryover is not fully set up for ${hostNames(failedHosts)}. Fix the files below, and ` +
      "run this command again.",
  );
  printRows(cli, hosts, refused.map((row) => ({ ...row, snippet: undefined })));
  return readyHosts;
}

/** Prints the brief of the person's most recent project, and returns that project. */
async function showRecentBrief({ context }: Cli, host: Host): Promise<RecentProject | undefined> {
  try {
    const recent = await findRecentProject(context, host);
    if (!recent) {
      printSection(
        "There is no brief to show yet. The brief tells each new session where the work stopped, " +
          "and what it must know about the project.",
      );
      return undefined;
    }
    const folder = homeRelative(context.env, recent.project.checkout.top);
    printSection(`Your most recent project is ${folder}. There, ${host.name} now gets this brief:`);
    print(`\n${recent.brief}`);
    printSection(`That was the brief for ${folder}. Each project gets its own.`);
    return recent;
  } catch (error) {
    // The install succeeded, so this error must not fail the command.
    printSection(`No brief can be shown: ${describeError(error)}`);
    return undefined;
  }
}

async function printThingsToTry(cli: Cli, outcome: Outcome): Promise<void> {
  const suggestions = await thingsToTry(cli.context, outcome);
  printHeading(cli, "Three things to try:");
  for (const [index, { text, command }] of suggestions.entries()) {
    printParagraph(text, `  ${index + 1}. `);
    if (command) printCommand(cli, command, 5);
  }
}

export async function runWizard(
  cli: Cli,
  givenRequest: InstallRequest,
  { isFullInstall, hasConflictPolicy }: WizardOptions,
): Promise<void> {
  const { context } = cli;
  const { hosts, scope, channels } = givenRequest;
  if (hosts.length === 0) {
    throw new Failure(
      "REFUSED",
      "No agent was found, so nothing was written: name one with --host",
    );
  }
  const pastSessions = isFullInstall ? await askAboutPastSessions(context) : "none";
  const wantsGuard = isFullInstall && scope === "local" &&
    await confirmOrThrow("Add a git pre-commit hook that keeps memory files out of commits?");
  const request = hasConflictPolicy ? givenRequest : await settleConflicts(cli, givenRequest);
  await getConsent(cli, request);

  const report = await runInstaller(context, { ...request, apply: true });
  const readyHosts = printInstallResult(cli, hosts, report);
  if (wantsGuard) print(formatGuardReport(await installGuard(context.env, report.productRoot)));
  if (!isFullInstall) return printManualSteps(cli, hosts, report);

  const isImported = pastSessions === "import" && await importPastSessions(cli);
  const otherTools = (await findOtherToolStores(cli)).text;
  if (otherTools) print(otherTools);
  const briefedHost = readyHosts.find(({ dialect }) => dialect) ?? readyHosts[0];
  // With no working agent, the screen must end on what went wrong.
  if (!briefedHost) return;
  const recent = await showRecentBrief(cli, briefedHost);
  // The steps come after the brief, which would push them off the screen.
  printManualSteps(cli, hosts, report);
  await printThingsToTry(cli, {
    hosts: readyHosts,
    recent,
    capturesSessions: channels.includes("hooks") && context.config.capture !== "off",
    isImportPending: pastSessions !== "none" && !isImported,
  });
}

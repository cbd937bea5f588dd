/**
 * Runs an install or uninstall command: asks for missing choices, shows a preview, asks for
 * confirmation, writes the files, and offers the next steps.
 */
import { installGuard } from "../guard/hook_file.ts";
import { vaultPath } from "../home/layout.ts";
import type { Channel } from "../hosts/shared/install/artifact.ts";
import type { InstallScope } from "../hosts/host.ts";
import { type InstallRequest, runInstaller, selectHosts } from "../install/installer.ts";
import { CHANNELS } from "../install/plan.ts";
import type { ConflictPolicy } from "../install/plan_file.ts";
import type { InstallReport } from "../install/report.ts";
import { toolOperations } from "../operations/table.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { Failure } from "../system/errors.ts";
import { revokePermissions } from "../system/permissions.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { writeOut } from "../system/stdio.ts";
import { type Cli, isInteractive, print, printResult } from "./command_support.ts";
import { formatGuardReport } from "./guard.ts";
import { runImport } from "./import.ts";
import { showNextBrief } from "./next_brief.ts";
import { formatInstallReport } from "./install_report.ts";

interface InstallFlags {
  host?: string[];
  scope?: InstallScope;
  hooks: boolean;
  skill?: string[];
  conflictPolicy?: ConflictPolicy;
  apply?: boolean;
  yes?: boolean;
  dryRun?: boolean;
  remove?: boolean;
  productRoot?: string;
}

/** Returns the privacy notice: what this installation will capture, and where that is stored. */
function captureNotice(
  { context }: Cli,
  { channels, remove }: InstallRequest,
): string {
  const { env, config } = context;
  if (remove) return `Your memory stays in ${vaultPath(env)}.`;
  if (!channels.includes("hooks") || config.capture === "off") {
    return `No session is captured. What agents save is kept in ${vaultPath(env)}.`;
  }
  const captured = config.capture === "full"
    ? `your prompts, the agent's answers, file paths and commands, with secrets redacted and without tool output${
      config.captureErrors
        ? " but for one line of a failed command's error and the address of a new pull request"
        : ""
    }`
    : "times, tool names, file paths and salted hashes of prompts";
  const location = memoryOf(context).hasLocalVault ? `in ${vaultPath(env)}` : `on ${config.url}`;
  return `Hooks capture ${captured}. It is kept ${location}, never in a repository; carryover config set capture off stops it.`;
}

/** Offers the pre-commit guard and an import of past sessions. Without `ask`, prints hints. */
async function offerNextSteps(
  cli: Cli,
  report: InstallReport,
  ask?: (question: string) => Promise<boolean>,
): Promise<void> {
  if (report.scope === "local") {
    if (!ask) writeOut("Run carryover guard install to keep memory files out of commits.\n");
    else if (await ask("Add the pre-commit guard, which keeps memory files out of commits?")) {
      print(formatGuardReport(await installGuard(cli.context.env, report.productRoot)));
    }
  }
  if (!ask) {
    writeOut(
      "Run carryover import to bring in your past sessions, and carryover doctor to check delivery.\n",
    );
    return;
  }
  const shouldImport = await ask("Import your past sessions now?");
  await showNextBrief(cli, shouldImport ? await runImport(cli, [], {}) : undefined);
}

/** Runs the command `name`. `onlyChannels` limits what is installed, such as hooks alone. */
export async function runInstallCommand(
  cli: Cli,
  name: string,
  onlyChannels: Channel[] | undefined,
  flags: InstallFlags,
): Promise<void> {
  const { context } = cli;
  const shouldWrite = !!flags.apply && !flags.dryRun;
  if (!shouldWrite) revokePermissions("write");
  let hosts = flags.host && selectHosts(context.env, flags.host);
  let { scope, conflictPolicy: policy } = flags;
  const shouldPrompt = isInteractive(cli) && (!hosts || !scope || (shouldWrite && !flags.yes));
  const missingFlags = (["yes", "scope", "host"] as const).filter((flag) => !flags[flag]).map((
    flag,
  ) => `--${flag}`);
  if (shouldWrite && !shouldPrompt && missingFlags.length > 0) {
    throw new Failure(
      "USAGE",
      `Missing ${missingFlags.join(", ")}: without a terminal to ask on, nothing was written`,
    );
  }
  const wizard = shouldPrompt ? await import("./prompts.ts") : undefined;
  if (wizard && (!hosts || !scope)) {
    ({ hosts, scope, policy } = await wizard.askInstallChoices(
      context.env,
      { hosts, scope, policy },
      !!flags.remove,
    ));
  }
  const request: InstallRequest = {
    hosts: hosts ?? selectHosts(context.env, ["detected"]),
    scope: scope ?? "global",
    policy: policy ?? "update",
    channels: (onlyChannels ?? CHANNELS).filter((channel) => flags.hooks || channel !== "hooks"),
    skills: flags.skill?.flatMap((list) => list.split(",")),
    productRoot: flags.productRoot,
    remove: flags.remove,
    tools: toolOperations(),
    apply: false,
  };
  const notice = captureNotice(cli, request);
  if (wizard && shouldWrite && !flags.yes) {
    print(`${formatInstallReport(cli, await runInstaller(context, request), false)}\n\n${notice}`);
    if (!await wizard.confirm(flags.remove ? "Remove these?" : "Write these files?")) {
      throw wizard.cancelledError();
    }
  }
  const report = await runInstaller(context, { ...request, apply: shouldWrite });
  const hostArgument = report.hosts.join(",") || { placeholder: "ID" };
  const applyCommand = pasteableCommand([
    name,
    "--host",
    hostArgument,
    "--scope",
    report.scope,
    "--apply",
  ]);
  const ending = shouldWrite
    ? notice
    : `${notice}\nThis was a preview, and nothing was written. To write, add --apply: ${applyCommand}`;
  printResult(
    cli,
    { ...report, notice },
    () => `${formatInstallReport(cli, report, !shouldWrite)}\n\n${ending}`,
  );
  if (
    !report.preflight.ok && report.conflictPolicy !== "force" ||
    report.results.some(({ status }) => status === "refused")
  ) cli.exitCode = 1;
  if (
    shouldWrite && name === "install" && !flags.remove && !cli.json && report.status !== "refused"
  ) {
    await offerNextSteps(cli, report, flags.yes ? undefined : wizard?.confirm);
  }
}

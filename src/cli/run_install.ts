/**
 * Runs an install or uninstall command: previews the changes or writes them, and prints a report.
 * An install that asks before it writes is run by the wizard.
 */
import type { Channel } from "../hosts/shared/install/artifact.ts";
import type { InstallScope } from "../hosts/host.ts";
import { type InstallRequest, runInstaller, selectHosts } from "../install/installer.ts";
import { CHANNELS } from "../install/plan.ts";
import type { ConflictPolicy } from "../install/plan_file.ts";
import type { InstallReport } from "../install/report.ts";
import { toolOperations } from "../operations/table.ts";
import { Failure } from "../system/errors.ts";
import { revokePermissions } from "../system/permissions.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { type Cli, isInteractive, print, printResult } from "./command_support.ts";
import { captureNotice, formatInstallReport } from "./install_report.ts";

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

/** Returns the command that carries out what a preview has shown. */
function applyCommand(name: string, flags: InstallFlags, { hosts, scope }: InstallReport): string {
  const { skill = [], conflictPolicy, productRoot } = flags;
  const isUninstall = name === "uninstall";
  return pasteableCommand([
    name,
    "--host",
    hosts.join(",") || { placeholder: "ID" },
    "--scope",
    scope,
    ...productRoot ? ["--product-root", productRoot] : [],
    ...flags.hooks ? [] : ["--no-hooks"],
    ...skill.flatMap((skillName) => ["--skill", skillName]),
    ...conflictPolicy ? ["--conflict-policy", conflictPolicy] : [],
    ...flags.remove && !isUninstall ? ["--remove"] : [],
    ...isUninstall || name === "install-skills" ? [] : ["--apply"],
  ]);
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
  let { scope } = flags;
  const shouldPrompt = isInteractive(cli) && (!hosts || !scope || (shouldWrite && !flags.yes));
  const missingFlags = (["yes", "scope", "host"] as const).filter((flag) => !flags[flag]).map((
    flag,
  ) => `--${flag}`);
  if (shouldWrite && !shouldPrompt && missingFlags.length > 0) {
    throw new Failure(
      "USAGE",
      `Missing ${missingFlags.join(", ")}: without a terminal to ask on, nothing was written. ` +
        "For every agent on this machine, add --host detected --scope global --yes",
    );
  }
  if (shouldPrompt) {
    const { askWhereToInstall } = await import("./wizard/choices.ts");
    ({ hosts, scope } = await askWhereToInstall(context.env, { ...flags, hosts }));
  }
  const request: InstallRequest = {
    hosts: hosts ?? selectHosts(context.env, ["detected"]),
    scope: scope ?? "global",
    policy: flags.conflictPolicy ?? "update",
    channels: (onlyChannels ?? CHANNELS).filter((channel) => flags.hooks || channel !== "hooks"),
    skills: flags.skill?.flatMap((list) => list.split(",")),
    productRoot: flags.productRoot,
    remove: flags.remove,
    tools: toolOperations(),
    apply: false,
  };
  const isFullInstall = name === "install" && !flags.remove;
  const needsConsent = shouldWrite && !flags.yes;
  if (needsConsent && !flags.remove) {
    const { runWizard } = await import("./wizard/wizard.ts");
    const hasConflictPolicy = !!flags.conflictPolicy;
    return await runWizard(cli, request, { isFullInstall, hasConflictPolicy });
  }
  const notice = captureNotice(cli, request);
  if (needsConsent) {
    const { cancelledError, confirm } = await import("./prompts.ts");
    print(`${formatInstallReport(cli, await runInstaller(context, request), false)}\n\n${notice}`);
    if (!await confirm("Remove these?")) throw cancelledError();
  }
  const report = await runInstaller(context, { ...request, apply: shouldWrite });
  const ending = shouldWrite
    ? notice
    : `${notice}\nThis was a preview, and nothing was written. To write, run: ${
      applyCommand(name, flags, report)
    }`;
  printResult(
    cli,
    { ...report, notice },
    () => `${formatInstallReport(cli, report, !shouldWrite)}\n\n${ending}`,
  );
  if (
    !report.preflight.ok && report.conflictPolicy !== "force" ||
    report.results.some(({ status }) => status === "refused")
  ) cli.exitCode = 1;
  if (!shouldWrite || !isFullInstall || cli.json || report.status === "refused") return;
  if (report.scope === "local") {
    print("Run carryover guard install to keep memory files out of commits.");
  }
  print(
    "Run carryover import to bring in your past sessions, and carryover doctor to check delivery.",
  );
}

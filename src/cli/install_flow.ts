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
import type { Policy } from "../install/plan_file.ts";
import type { InstallReport } from "../install/report.ts";
import { toolList } from "../operations/table.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { Failure } from "../system/errors.ts";
import { revoke } from "../system/permissions.ts";
import { pasteable } from "../system/quoting.ts";
import { writeOut } from "../system/stdio.ts";
import { emit, type Front, isInteractive, print } from "./front.ts";
import { guardText } from "./guard.ts";
import { runImport } from "./import.ts";
import { showNextBrief } from "./next_brief.ts";
import { reportText } from "./install_report.ts";

interface InstallFlags {
  host?: string[];
  scope?: InstallScope;
  hooks: boolean;
  skill?: string[];
  conflictPolicy?: Policy;
  apply?: boolean;
  yes?: boolean;
  dryRun?: boolean;
  remove?: boolean;
  productRoot?: string;
}

/** Returns the privacy notice: what this installation will capture, and where that is stored. */
function captureNotice(
  { context }: Front,
  { channels, remove }: InstallRequest,
): string {
  const { env, config } = context;
  if (remove) return `Your memory stays in ${vaultPath(env)}.`;
  if (!channels.includes("hooks") || config.capture === "off") {
    return `No session is captured. What agents save is kept in ${vaultPath(env)}.`;
  }
  const what = config.capture === "full"
    ? `your prompts, the agent's answers, file paths and commands, with secrets redacted and without tool output${
      config.captureErrors ? " but for one line of a failed command's error" : ""
    }`
    : "times, tool names, file paths and salted hashes of prompts";
  const where = memoryOf(context).keptHere ? `in ${vaultPath(env)}` : `on ${config.url}`;
  return `Hooks capture ${what}. It is kept ${where}, never in a repository; carryover config set capture off stops it.`;
}

/** Offers the pre-commit guard and an import of past sessions. Without `ask`, prints hints. */
async function offerMore(
  front: Front,
  report: InstallReport,
  ask?: (question: string) => Promise<boolean>,
): Promise<void> {
  if (report.scope === "local") {
    if (!ask) writeOut("Run carryover guard install to keep memory files out of commits.\n");
    else if (await ask("Add the pre-commit guard, which keeps memory files out of commits?")) {
      print(guardText(await installGuard(front.context.env, report.productRoot)));
    }
  }
  if (!ask) {
    writeOut(
      "Run carryover import to bring in your past sessions, and carryover doctor to check delivery.\n",
    );
    return;
  }
  const isWanted = await ask("Import your past sessions now?");
  await showNextBrief(front, isWanted ? await runImport(front, [], {}) : undefined);
}

/** Runs the command `name`. `onlyChannels` limits what is installed, such as hooks alone. */
export async function installFlow(
  front: Front,
  name: string,
  only: Channel[] | undefined,
  flags: InstallFlags,
): Promise<void> {
  const { context } = front;
  const writes = !!flags.apply && !flags.dryRun;
  if (!writes) revoke("write");
  let hosts = flags.host && selectHosts(context.env, flags.host);
  let { scope, conflictPolicy: policy } = flags;
  const asks = isInteractive(front) && (!hosts || !scope || (writes && !flags.yes));
  const missing = (["yes", "scope", "host"] as const).filter((flag) => !flags[flag]).map((flag) =>
    `--${flag}`
  );
  if (writes && !asks && missing.length > 0) {
    throw new Failure(
      "USAGE",
      `Missing ${missing.join(", ")}: without a terminal to ask on, nothing was written`,
    );
  }
  const wizard = asks ? await import("./wizard.ts") : undefined;
  if (wizard && (!hosts || !scope)) {
    ({ hosts, scope, policy } = await wizard.askChoices(
      context.env,
      { hosts, scope, policy },
      !!flags.remove,
    ));
  }
  const request: InstallRequest = {
    hosts: hosts ?? selectHosts(context.env, ["detected"]),
    scope: scope ?? "global",
    policy: policy ?? "update",
    channels: (only ?? CHANNELS).filter((channel) => flags.hooks || channel !== "hooks"),
    skills: flags.skill?.flatMap((list) => list.split(",")),
    productRoot: flags.productRoot,
    remove: flags.remove,
    tools: toolList(),
    apply: false,
  };
  const notice = captureNotice(front, request);
  if (wizard && writes && !flags.yes) {
    print(`${reportText(front, await runInstaller(context, request), false)}\n\n${notice}`);
    if (!await wizard.confirm(flags.remove ? "Remove these?" : "Write these files?")) {
      throw wizard.cancelled();
    }
  }
  const report = await runInstaller(context, { ...request, apply: writes });
  const named = report.hosts.join(",") || { placeholder: "ID" };
  const again = pasteable([name, "--host", named, "--scope", report.scope, "--apply"]);
  const ending = writes
    ? notice
    : `${notice}\nThis was a preview, and nothing was written. To write, add --apply: ${again}`;
  emit(front, { ...report, notice }, () => `${reportText(front, report, !writes)}\n\n${ending}`);
  if (
    !report.preflight.ok && report.conflictPolicy !== "force" ||
    report.results.some(({ status }) => status === "refused")
  ) front.exitCode = 1;
  if (writes && name === "install" && !flags.remove && !front.json && report.status !== "refused") {
    await offerMore(front, report, flags.yes ? undefined : wizard?.confirm);
  }
}

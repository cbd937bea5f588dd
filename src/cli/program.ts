/** The full command-line program: every command except `hook`, which has its own entry point. */
import { HOOK_EVENTS } from "../hosts/shared/hooks/dialect.ts";
import { runCommandLine } from "./command_line.ts";
import { registerCompletions } from "./completions.ts";
import { registerConfig } from "./config.ts";
import { registerDoctor } from "./doctor.ts";
import type { RegisterCommands } from "./command_support.ts";
import { registerGuard } from "./guard.ts";
import { registerHistoryCommands } from "./history_commands.ts";
import { registerHosts } from "./hosts.ts";
import { registerImport } from "./import.ts";
import { registerInstallers } from "./install.ts";
import { registerLessonCommands } from "./lesson_commands.ts";
import { showOverview } from "./overview.ts";
import { registerProject } from "./project.ts";
import { registerRecordCommands } from "./record_commands.ts";
import { registerServers } from "./servers.ts";
import { registerSessionCommands } from "./session_commands.ts";
import { registerSync } from "./sync.ts";
import { registerToken } from "./token.ts";
import { registerMaintenanceCommands } from "./maintenance_commands.ts";
import { registerView } from "./view.ts";

/** Registers `hook` for the help only. Real hook calls bypass this program, to start faster. */
const registerHookHelp: RegisterCommands = (program) => {
  program.command("hook <event>").summary(
    "answer an agent's hook; agents run this, and you need not",
  )
    .description(`Answers a host's hook, and always exits 0. Events: ${HOOK_EVENTS.join(", ")}.`)
    .option("--host <id>", "the host that the hook is registered for");
};

const COMMAND_GROUPS: Record<string, RegisterCommands[]> = {
  "Set up:": [registerInstallers, registerImport, registerGuard, registerHosts, registerDoctor],
  "Memory:": [
    registerSessionCommands,
    registerHistoryCommands,
    registerRecordCommands,
    registerLessonCommands,
    registerMaintenanceCommands,
    registerView,
    registerProject,
  ],
  "Machines and agents:": [registerSync, registerServers, registerToken, registerHookHelp],
  "Settings:": [registerConfig, registerCompletions],
};

/** Runs a command line and returns the exit code. */
export function runProgram(args: string[]): Promise<number> {
  return runCommandLine(args, COMMAND_GROUPS, showOverview);
}

/**
 * Parses and runs a command line, builds its help, and turns errors into messages and exit codes.
 */
import { Command, CommanderError } from "commander";
import { openContext } from "../hosts/open_context.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { currentEnvironment } from "../system/environment.ts";
import { codeOf, describeError } from "../system/errors.ts";
import { revokePermissions } from "../system/permissions.ts";
import { writeError, writeOut } from "../system/stdio.ts";
import { VERSION } from "../system/version.ts";
import { stripInvisible } from "../text/sanitise.ts";
import {
  type Cli,
  colourise,
  examplesHelp,
  hasColour,
  HELP_WIDTH,
  type RegisterCommands,
} from "./command_support.ts";

/** Maps each heading of the help to the functions that register its commands. */
type CommandGroups = Record<string, RegisterCommands[]>;

const TERMS_HELP = `
Terms:
  host     a coding agent's program
  session  one conversation with an agent
  record   one saved thing to know, such as a decision; a trap is a record that warns of a mistake
  brief    the text that a new session starts with; its handoff says where the last work stopped
  vault    the folder that holds all records and sessions, in ~/.carryover`;

function buildProgram(cli: Cli, groups: CommandGroups): Command {
  const program = new Command("carryover")
    .description("One project memory for every coding agent.")
    .version(VERSION)
    .helpCommand(false)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeOut,
      writeErr: writeError,
      outputError: () => {},
      getOutHelpWidth: () => HELP_WIDTH,
      getErrHelpWidth: () => HELP_WIDTH,
      getOutHasColors: () => hasColour(cli),
      getErrHasColors: () => false,
    })
    .configureHelp({
      styleTitle: (title) => colourise(cli, "bold", title),
      subcommandTerm: (command) => command.name(),
    })
    .addHelpText("after", TERMS_HELP)
    .addHelpText(
      "after",
      examplesHelp("install --apply", "search why did the build fail", "doctor", "remember --help"),
    );
  for (const [heading, registers] of Object.entries(groups)) {
    program.commandsGroup(heading);
    for (const register of registers) register(program, cli);
  }
  return program.helpCommand("help [command]", "show a command's help");
}

/**
 * Prints the error and returns the exit code: 2 for a usage error, 1 for any other. Commander also
 * throws after printing the help or the version, which needs no message.
 */
function reportError(error: unknown, json: boolean): number {
  const isParserError = error instanceof CommanderError;
  if (isParserError && (error.exitCode === 0 || error.code === "commander.help")) {
    return error.exitCode && 2;
  }
  const code = isParserError ? "USAGE" : codeOf(error);
  const message = stripInvisible(describeError(error)).replace(/^error: /, "");
  if (json) writeOut(`${JSON.stringify({ error: { code, message } })}\n`);
  writeError(`carryover: ${code === "REMOTE_UNREACHABLE" ? `${code}: ` : ""}${message}\n`);
  return code === "USAGE" ? 2 : 1;
}

/** Runs a command line and returns the exit code. `runDefault` runs if no command is given. */
export async function runCommandLine(
  args: string[],
  groups: CommandGroups,
  runDefault?: (cli: Cli) => Promise<void>,
): Promise<number> {
  const json = args.includes("--json");
  try {
    const context = await openContext(currentEnvironment());
    if (args[0] !== "serve" && !memoryOf(context).usesServer) revokePermissions("net");
    const cli = { context, json, exitCode: 0 };
    if (args.length === Number(json)) await runDefault?.(cli);
    else await buildProgram(cli, groups).parseAsync(args, { from: "user" });
    return cli.exitCode;
  } catch (error) {
    return reportError(error, json);
  }
}

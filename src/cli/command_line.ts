/**
 * Parses and runs a command line, builds its help, and turns errors into messages and exit codes.
 */
import { Command, CommanderError } from "commander";
import { openContext } from "../hosts/open_context.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { currentEnvironment } from "../system/environment.ts";
import { codeOf, describeError } from "../system/errors.ts";
import { revoke } from "../system/permissions.ts";
import { writeError, writeOut } from "../system/stdio.ts";
import { VERSION } from "../system/version.ts";
import { visible } from "../text/sanitise.ts";
import { examples, type Front, hasColour, paint, type Register } from "./front.ts";

/** Maps each heading of the help to the functions that register its commands. */
type Groups = Record<string, Register[]>;

function buildProgram(front: Front, groups: Groups): Command {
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
      getOutHelpWidth: () => 100,
      getErrHelpWidth: () => 100,
      getOutHasColors: () => hasColour(front),
      getErrHasColors: () => false,
    })
    .configureHelp({
      styleTitle: (title) => paint(front, "bold", title),
      subcommandTerm: (command) => command.name(),
    })
    .addHelpText(
      "after",
      examples("install --apply", "search why did the build fail", "doctor", "remember --help"),
    );
  for (const [heading, registers] of Object.entries(groups)) {
    program.commandsGroup(heading);
    for (const register of registers) register(program, front);
  }
  return program.helpCommand("help [command]", "show a command's help");
}

/**
 * Prints the error and returns the exit code: 2 for a usage error, 1 for any other. Commander also
 * throws after printing the help or the version, which needs no message.
 */
function report(error: unknown, json: boolean): number {
  const isParser = error instanceof CommanderError;
  if (isParser && (error.exitCode === 0 || error.code === "commander.help")) {
    return error.exitCode && 2;
  }
  const code = isParser ? "USAGE" : codeOf(error);
  const message = visible(describeError(error)).replace(/^error: /, "");
  if (json) writeOut(`${JSON.stringify({ error: { code, message } })}\n`);
  writeError(`carryover: ${code === "REMOTE_UNREACHABLE" ? `${code}: ` : ""}${message}\n`);
  return code === "USAGE" ? 2 : 1;
}

/** Runs a command line and returns the exit code. `runDefault` runs if no command is given. */
export async function runCommandLine(
  args: string[],
  groups: Groups,
  withoutCommand?: (front: Front) => Promise<void>,
): Promise<number> {
  const json = args.includes("--json");
  try {
    const context = await openContext(currentEnvironment());
    if (args[0] !== "serve" && !memoryOf(context).usesServer) revoke("net");
    const front = { context, json, exitCode: 0 };
    if (args.length === Number(json)) await withoutCommand?.(front);
    else await buildProgram(front, groups).parseAsync(args, { from: "user" });
    return front.exitCode;
  } catch (error) {
    return report(error, json);
  }
}

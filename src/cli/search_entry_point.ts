/** The entry point of `carryover search`. It loads no other command, so that it starts faster. */
import { runCommandLine } from "./command_line.ts";
import { registerSearch } from "./search_command.ts";

export function runSearchOnly(args: string[]): Promise<number> {
  return runCommandLine(args, { "Memory:": [registerSearch] });
}

/** What a reader remembers of shell calls, so that a later notice or poll reaches the call that began it. */
import { asList, type Fields } from "../../system/json.ts";
import { type Ending, ranCommand } from "./results.ts";
import type { ToolResult } from "./turns.ts";

/** How many calls, and how many background commands, are remembered. */
const MOST = 64;
const LONGEST_ID = 200;

/** A call that awaits its result. `shell` is the host's id of the command that it polls or stops. */
export interface ShellCall {
  call: string;
  role: "run" | "start" | "poll" | "stop";
  shell?: string;
}

interface BackgroundCommand {
  shell: string;
  call: string;
  /** Set once a notice has given the outcome. A poll may still give the output. */
  isNoticed?: boolean;
}

const callsIn = (state: Fields): ShellCall[] => asList(state.shellCalls) as ShellCall[];
const commandsIn = (state: Fields): BackgroundCommand[] =>
  asList(state.backgroundCommands) as BackgroundCommand[];

export function noteShellCall(state: Fields, { call, role, shell }: ShellCall): void {
  const others = callsIn(state).filter((other) => other.call !== call);
  state.shellCalls = [...others, { call, role, shell: shell?.slice(0, LONGEST_ID) }].slice(-MOST);
}

/** Returns the call that a result belongs to, and forgets the call. */
export function takeShellCall(state: Fields, call: unknown): ShellCall | undefined {
  const found = callsIn(state).find((other) => other.call === call);
  if (found) state.shellCalls = callsIn(state).filter((other) => other !== found);
  return found;
}

/** Whether the result of a poll of this shell is still to come. */
export function isBeingPolled(state: Fields, shell: string): boolean {
  return callsIn(state).some((call) => call.role === "poll" && call.shell === shell);
}

export function forgetShell(state: Fields, shell: string): void {
  state.backgroundCommands = commandsIn(state).filter((other) => other.shell !== shell);
}

/** Notes that the command of `call` goes on in `shell`. A host may use a shell's id again. */
export function noteBackground(state: Fields, shell: string, call: string): void {
  if (shell.length > LONGEST_ID) return;
  forgetShell(state, shell);
  state.backgroundCommands = [...commandsIn(state), { shell, call }].slice(-MOST);
}

/**
 * The result that a background command's end gives its call. A notice has no `output`, and counts
 * once however often the host repeats it. A poll after a notice counts if it adds the output.
 */
export function endBackground(
  state: Fields,
  shell: string | undefined,
  ending: Ending | "killed",
  output?: string,
): ToolResult[] {
  const command = commandsIn(state).find((other) => other.shell === shell);
  if (!command) return [];
  const { call, isNoticed } = command;
  if (isNoticed && (ending === "killed" || !output?.trim())) return [];
  const result: ToolResult = ending === "killed"
    ? { call, outcome: "failed", cancelled: true, isOfCommand: true }
    : ranCommand(call, output, ending);
  // What a running command has printed may hold the error that explains its end.
  if (result.outcome === "unknown") return output?.trim() && !isNoticed ? [result] : [];
  if (output === undefined && !result.cancelled) {
    command.isNoticed = true;
    return [{ ...result, output }];
  }
  forgetShell(state, command.shell);
  return [result];
}

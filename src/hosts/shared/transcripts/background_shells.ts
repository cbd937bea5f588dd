/**
 * Tracks background commands for hosts that report a command's end more than once: in a
 * notification that the host adds to the transcript, and in the result of a poll (a tool call that
 * asks for the command's output).
 *
 * The tracking uses these notes in the reader's state (see `jobs.ts`):
 * - `call ID`: the role and shell of a call that has no result yet.
 * - `job SHELL`: the call that started the command which runs in this shell.
 * - `polled SHELL`: a poll of this shell has no result yet.
 * - `noticed SHELL`: the call whose end a notification reported, without its output.
 */
import { asText, type Fields } from "../../../system/json.ts";
import { saveNote, takeNote } from "./jobs.ts";
import { cancelledCall, type CommandEnding, shellCommandResult } from "./results.ts";
import type { ToolResult } from "./turns.ts";

/**
 * A call that awaits its result. `run` runs a command, and `start` starts one in the background.
 * `shell` is the host's id of the job that the call polls or stops.
 */
interface ShellCall {
  role?: "run" | "start" | "poll" | "stop";
  shell?: string;
}

function peekNote(state: Fields, key: string): string | undefined {
  const value = takeNote(state, key);
  if (value !== undefined) saveNote(state, key, value);
  return value;
}

export function recordShellCall(
  state: Fields,
  call: unknown,
  { role, shell = "" }: ShellCall,
): void {
  saveNote(state, `call ${asText(call)}`, `${role} ${shell}`);
  if (role === "poll") saveNote(state, `polled ${shell}`, "");
}

/** Returns what was recorded for the call that a result belongs to, and removes the note. */
export function takeShellCall(state: Fields, call: unknown): ShellCall {
  const [, role, shell] = /^(\w+) (.+)?/.exec(takeNote(state, `call ${asText(call)}`) ?? "") ?? [];
  if (role === "poll") takeNote(state, `polled ${shell ?? ""}`);
  return { role: role as ShellCall["role"], shell };
}

/** Whether the result of a poll of this shell is still to come. */
export function isBeingPolled(state: Fields, shell: string): boolean {
  return peekNote(state, `polled ${shell}`) !== undefined;
}

/** Removes the notes about a shell, because the host may reuse the shell's id. */
export function forgetShell(state: Fields, shell: string): void {
  takeNote(state, `job ${shell}`);
  takeNote(state, `noticed ${shell}`);
}

/** Records that the command which `call` started continues in the background in `shell`. */
export function recordBackgroundShell(state: Fields, shell: string, call: unknown): void {
  forgetShell(state, shell);
  saveNote(state, `job ${shell}`, asText(call));
}

/**
 * Returns the result of a background command whose end a notification reports. A repeated
 * notification returns nothing. The result has no output, which a later poll may still supply.
 */
export function resultFromNotification(
  state: Fields,
  shell: string,
  ending: CommandEnding | "killed",
): ToolResult[] {
  const call = peekNote(state, `job ${shell}`);
  if (call === undefined) return [];
  const result = ending === "killed" ? cancelledCall(call) : shellCommandResult(call, "", ending);
  if (result.outcome === "unknown") return [];
  forgetShell(state, shell);
  if (!result.cancelled) saveNote(state, `noticed ${shell}`, call);
  return [{ ...result, output: undefined }];
}

/**
 * Returns the result of a background command that a poll reports on. If a notification has already
 * reported the end, the poll produces a result only if it has output.
 */
export function resultFromPoll(
  state: Fields,
  shell: string,
  ending: CommandEnding | "killed",
  output: string,
): ToolResult[] {
  if (ending === "killed") return resultFromNotification(state, shell, ending);
  const hasOutput = output.trim() !== "";
  const call = peekNote(state, `job ${shell}`) ??
    (hasOutput ? takeNote(state, `noticed ${shell}`) : undefined);
  if (call === undefined) return [];
  const result = shellCommandResult(call, output, ending);
  if (result.outcome !== "unknown") forgetShell(state, shell);
  // Keep a running command's output too, because it may hold the error that explains a later
  // failure.
  return result.outcome !== "unknown" || hasOutput ? [result] : [];
}

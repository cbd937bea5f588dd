/** Background commands in hosts that report a command's end more than once: in notices, and in a poll. */
import { asText, type Fields } from "../../../system/json.ts";
import { keepNote, takeNote } from "./jobs.ts";
import { cancelledCall, type Ending, ranCommand } from "./results.ts";
import type { ToolResult } from "./turns.ts";

/** A call that awaits its result. `shell` is the host's id of the job that it polls or stops. */
interface ShellCall {
  role?: "run" | "start" | "poll" | "stop";
  shell?: string;
}

function peekNote(state: Fields, key: string): string | undefined {
  const value = takeNote(state, key);
  if (value !== undefined) keepNote(state, key, value);
  return value;
}

export function noteShellCall(state: Fields, call: unknown, { role, shell = "" }: ShellCall): void {
  keepNote(state, `call ${asText(call)}`, `${role} ${shell}`);
  if (role === "poll") keepNote(state, `polled ${shell}`, "");
}

/** Returns what was noted of the call that a result belongs to, and forgets the call. */
export function takeShellCall(state: Fields, call: unknown): ShellCall {
  const [, role, shell] = /^(\w+) (.+)?/.exec(takeNote(state, `call ${asText(call)}`) ?? "") ?? [];
  if (role === "poll") takeNote(state, `polled ${shell ?? ""}`);
  return { role: role as ShellCall["role"], shell };
}

/** Whether the result of a poll of this shell is still to come. */
export function isBeingPolled(state: Fields, shell: string): boolean {
  return peekNote(state, `polled ${shell}`) !== undefined;
}

/** A host may use a shell's id again. */
export function forgetShell(state: Fields, shell: string): void {
  takeNote(state, `job ${shell}`);
  takeNote(state, `noticed ${shell}`);
}

/** Notes that the command of `call` goes on in `shell`. */
export function noteBackground(state: Fields, shell: string, call: unknown): void {
  forgetShell(state, shell);
  keepNote(state, `job ${shell}`, asText(call));
}

/** The result that a notice gives a job's call, once. It has no output, which a poll may yet give. */
export function noticedEnd(state: Fields, shell: string, ending: Ending | "killed"): ToolResult[] {
  const call = peekNote(state, `job ${shell}`);
  if (call === undefined) return [];
  const result = ending === "killed" ? cancelledCall(call) : ranCommand(call, "", ending);
  if (result.outcome === "unknown") return [];
  forgetShell(state, shell);
  if (!result.cancelled) keepNote(state, `noticed ${shell}`, call);
  return [{ ...result, output: undefined }];
}

/** The result that a poll gives a job's call. After a notice, a poll counts only for its output. */
export function polledEnd(
  state: Fields,
  shell: string,
  ending: Ending | "killed",
  output: string,
): ToolResult[] {
  if (ending === "killed") return noticedEnd(state, shell, ending);
  const hasOutput = output.trim() !== "";
  const call = peekNote(state, `job ${shell}`) ??
    (hasOutput ? takeNote(state, `noticed ${shell}`) : undefined);
  if (call === undefined) return [];
  const result = ranCommand(call, output, ending);
  if (result.outcome !== "unknown") forgetShell(state, shell);
  // What a running command has printed may hold the error that explains its end.
  return result.outcome !== "unknown" || hasOutput ? [result] : [];
}

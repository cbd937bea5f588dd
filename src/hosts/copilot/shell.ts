/**
 * Reads the outcomes of Copilot's shell commands. A command either ends within its own call, or
 * keeps running in a shell until a later notification or poll reports its end.
 */
import { asFields, asText, type Fields, firstText } from "../../system/json.ts";
import {
  cancelledCall,
  type CommandEnding,
  shellCommandResult,
  toolResult,
} from "../shared/transcripts/results.ts";
import {
  forgetShell,
  recordBackgroundShell,
  recordShellCall,
  resultFromNotification,
  resultFromPoll,
  takeShellCall,
} from "../shared/transcripts/background_shells.ts";
import type { ToolResult } from "../shared/transcripts/turns.ts";

/**
 * Matches the status line after a command's output, such as `<exited with exit code 1>`. Older
 * releases call a shell a session.
 */
const STATUS_LINE =
  /^<(?:(?:detached )?command (?:with|started)|shellId:|exited with) [^\n]{1,2000}>[ \t]*$/gm;

interface ShellStatus {
  shell?: string;
  /** `busy`: the shell was still running an earlier command, so this command did not start. */
  ending: CommandEnding | "killed" | "busy";
  output: string;
}

/** Parses the status line after a command's output. Used for both transcripts and hook payloads. */
export function parseShellStatus(text: string, exitCode?: unknown): ShellStatus {
  const match = [...text.matchAll(STATUS_LINE)].at(-1);
  const line = match?.[0] ?? "";
  const [shell, output] = [
    /\b(?:shellId|sessionId|id): ([^\s>]+)/.exec(line)?.[1],
    text.slice(0, match?.index),
  ];
  if (line.includes(" is already running")) return { shell, output, ending: "busy" };
  if (/ was cancelled>/.test(line)) return { shell, output, ending: "killed" };
  const unfinished = /^<command started| is still running/.test(line);
  const code = exitCode ?? /with exit code (-?\d+)>/.exec(line)?.[1];
  const failed = / failed(?:>| to start)/.test(line);
  // If the status line has no exit code, do not take one from the command's own output.
  const lacksExitCode = line !== "" && code === undefined && !failed;
  return { shell, output, ending: { code, failed, unfinished: unfinished || lacksExitCode } };
}

/** Records a call that runs, polls or stops a command, so that its result can be interpreted. */
export function recordCopilotCall(state: Fields, data: Fields, runsCommand: boolean): void {
  const { shellId, sessionId } = asFields(data.arguments);
  const verb = /^(read|write|stop)_(?:bash|powershell)$/.exec(asText(data.toolName))?.[1];
  if (!runsCommand && !verb) return;
  const role = runsCommand ? "run" : verb === "stop" ? "stop" : "poll";
  const shell = asText(shellId ?? sessionId) || undefined;
  recordShellCall(state, data.toolCallId, { role, shell });
}

function readCommand(
  state: Fields,
  data: Fields,
  text: string,
  requestedShell?: string,
): ToolResult {
  const call = asText(data.toolCallId);
  const { shell = requestedShell, ending, output } = parseShellStatus(
    text,
    asFields(data.shellExecution).exitCode,
  );
  if (typeof ending === "string") return cancelledCall(call);
  if (!data.success) return shellCommandResult(call, output, { code: ending.code, failed: true });
  if (shell && ending.unfinished) recordBackgroundShell(state, shell, call);
  else if (shell) forgetShell(state, shell);
  return shellCommandResult(call, output, ending);
}

/**
 * Returns a call's own result. If the call polled or stopped a background command, that command's
 * result follows.
 */
export function readCopilotResult(state: Fields, data: Fields): ToolResult[] {
  const { content, detailedContent } = asFields(data.result);
  const { message = data.error, code } = asFields(data.error);
  // Remove the context that a hook added, which Copilot appends to the text.
  const text = (firstText(content, detailedContent, message) ?? "")
    .replace(/\n\nTool "[^"\n]+" \w+\. Additional guidance[^]*/, "");
  const { role, shell } = takeShellCall(state, data.toolCallId);
  const isPlanRefused = text.startsWith("Plan not approved");
  const callResult = role === "run"
    ? readCommand(state, data, text, shell)
    : toolResult(data.toolCallId, !!data.success && !isPlanRefused, text);
  if (code === "rejected" || code === "denied") return [{ ...callResult, cancelled: true }];
  if (role === "run" || !shell || !data.success) return [callResult];
  const { ending, output } = parseShellStatus(text, asFields(data.shellExecution).exitCode);
  if (role === "stop") {
    return / stopped>/.test(text)
      ? [callResult, ...resultFromNotification(state, shell, "killed")]
      : [callResult];
  }
  return ending === "busy"
    ? [callResult]
    : [callResult, ...resultFromPoll(state, shell, ending, output)];
}

/**
 * Reads a notification that a shell has finished. For a detached shell it has no exit code, which
 * comes from the poll that follows.
 */
export function readCopilotNotice(state: Fields, { kind }: Fields): ToolResult[] {
  const { type, shellId, exitCode } = asFields(kind);
  return type === "shell_completed"
    ? resultFromNotification(state, asText(shellId), { code: exitCode })
    : [];
}

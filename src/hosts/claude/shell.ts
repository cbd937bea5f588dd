/**
 * Reads the outcomes of Claude Code's shell commands. A command either ends within its own call, or
 * continues in the background until a later notification or poll reports its end.
 */
import { asFields, asText, type Fields, firstText } from "../../system/json.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import {
  type CommandEnding,
  endingFromExitCode,
  shellCommandResult,
  toolResult,
} from "../shared/transcripts/results.ts";
import {
  isBeingPolled,
  recordBackgroundShell,
  recordShellCall,
  resultFromNotification,
  resultFromPoll,
  takeShellCall,
} from "../shared/transcripts/background_shells.ts";
import type { ToolResult } from "../shared/transcripts/turns.ts";

/** Captures the task id in a line such as "Command running in background with ID: b1x". */
const MOVED_TO_BACKGROUND =
  /^Command (?:running in|was manually background|(?:[^\n]{0,120} )?moved to the )[^\n]{0,60}?\bID: (\w+)/m;
const TIMED_OUT = /^(?:Exit code \d+\s+)?Command timed out after \d/;

/**
 * Returns the id of the background task that a command became, if any. `details` is the structured
 * result that the host stores next to the text, which a subagent's results may lack.
 */
function backgroundTask(text: string, details: Fields): string | undefined {
  const [line = "", task] = MOVED_TO_BACKGROUND.exec(text) ?? [];
  return firstText(details.backgroundTaskId, !asText(details.stdout).includes(line) && task);
}

/** Reads how a command's own call ended. Used for both transcripts and hook payloads. */
export function claudeEnding(failed: boolean, text: string, details: Fields): CommandEnding {
  if (failed) {
    return { failed, code: /^Exit code (-?\d+)/.exec(text)?.[1], unfinished: TIMED_OUT.test(text) };
  }
  // Claude Code treats exit code 1 as a success if the command line ends in `grep` or `diff`, even
  // when an earlier step failed. The outcome is therefore unknown.
  if (details.returnCodeInterpretation) return endingFromExitCode(undefined);
  return { endedWell: true, unfinished: !!(details.interrupted || backgroundTask(text, details)) };
}

/** Records a call that runs, polls or stops a command, so that its result can be interpreted. */
export function recordClaudeCall(
  state: Fields,
  { id, name, input }: Fields,
  runsCommand: boolean,
): void {
  const { run_in_background, task_id, bash_id, shell_id } = asFields(input);
  const shell = firstText(task_id, bash_id, shell_id);
  if (runsCommand) {
    const startsInBackground = run_in_background === true || run_in_background === "true";
    recordShellCall(state, id, { role: startsInBackground ? "start" : "run" });
  } else if (/^(?:Task|Bash)Output/.test(asText(name))) {
    recordShellCall(state, id, { role: "poll", shell });
  } else if (/^(?:TaskStop|KillShell|KillBash)$/.test(asText(name))) {
    recordShellCall(state, id, { role: "stop", shell });
  }
}

const textInTag = (text: string, tag: string): string | undefined =>
  new RegExp(`<${tag}>([^<]*)</${tag}>`).exec(text)?.[1];

/** Converts a background task's status and exit code to a command ending. */
function endingOf(status: unknown, code: unknown): CommandEnding | "killed" {
  if (status === "killed" || status === "stopped") return "killed";
  if (status === "failed") return { code, failed: true };
  return status === "completed" ? { code, endedWell: true } : { unfinished: true };
}

/** Reads the output of a tool such as `TaskOutput`, which reports on a background command. */
function readPoll(state: Fields, shell: string, text: string): ToolResult[] {
  const [head = ""] = text.split(/<(?:output|stdout|stderr)>/, 1);
  const output = text.slice(head.length)
    .replace(/<\/?(?:output|stdout|stderr)>|<timestamp>[^<]{0,40}<\/timestamp>/g, "");
  const ending = endingOf(textInTag(head, "status"), textInTag(head, "exit_code"));
  return resultFromPoll(state, shell, ending, output);
}

/**
 * Returns a call's own result. If the call polled or stopped a background command, that command's
 * result follows.
 */
export function readClaudeResult(state: Fields, block: Fields, details: Fields): ToolResult[] {
  const [text, failed] = [textOf(block.content), !!block.is_error];
  const call = block.tool_use_id;
  const { role, shell } = takeShellCall(state, call);
  if (role === "run" || role === "start") {
    const task = failed ? undefined : backgroundTask(text, details);
    if (task) recordBackgroundShell(state, task, call);
    // The text is only the host's message. A later poll returns the output from the beginning.
    if (task || (role === "start" && !failed)) {
      return [shellCommandResult(call, "", { unfinished: true })];
    }
    return [shellCommandResult(call, text, claudeEnding(failed, text, details))];
  }
  const callResult = toolResult(call, !failed, text);
  if (failed || !shell) return [callResult];
  return [
    callResult,
    ...role === "stop"
      ? resultFromNotification(state, shell, "killed")
      : readPoll(state, shell, text),
  ];
}

/**
 * Returns the results of the background commands whose end a record reports. Releases of Claude
 * Code differ in where they write these notifications.
 */
export function readClaudeNotices(state: Fields, record: Fields): ToolResult[] {
  const { type, taskId, status, exitCode, prompt } = asFields(record.attachment);
  if (type === "task_status" || type === "background_shell_status") {
    return resultFromNotification(state, asText(taskId), endingOf(status, exitCode));
  }
  const text = textOf(
    record.type === "user" ? asFields(record.message).content : prompt ?? record.content,
  );
  if (!text.includes("-notification>")) return [];
  return text.split(/<(?:task|bash)-notification>/).slice(1).flatMap((notice) => {
    const shell = textInTag(notice, "task-id") ?? textInTag(notice, "shell-id");
    // A pending poll is about to report the same end, together with the output.
    if (!shell || isBeingPolled(state, shell)) return [];
    // The summary quotes the model's description of the command, which may mention an exit code
    // itself. Search only after the closing quote.
    const [summary = ""] = notice.split("</summary>", 1);
    const code = /exit code (-?\d+)/.exec(summary.slice(summary.lastIndexOf('"') + 1))?.[1];
    return resultFromNotification(state, shell, endingOf(textInTag(notice, "status"), code));
  });
}

/** Parses a Claude Code transcript into steps, independently of the product's transcript reader. */
import { asFields, asList, asText, type Fields } from "../../../src/system/json.ts";
import {
  contentText,
  outcomeOfCode,
  type ParsedTranscript,
  type Step,
  withoutWrappers,
} from "./steps.ts";

/** Matches user-role messages that Claude Code wrote itself. */
export const HOST_GENERATED =
  /^(?:\[Request interrupted|Tool loaded|Full transcript|Read the output|Operation stopped by hook)/;
/** Matches "Command running in background with ID: b1", and captures the task's id. */
const BACKGROUND_NOTICE = /^Command [^\n]{0,80}background[^\n]{0,20}\bID: (\w+)/;

/** Returns the text inside the first `<name>` element, or "". `name` may be a pattern. */
const elementText = (text: string, name: string): string =>
  new RegExp(`<${name}>([^]*?)</${name}>`).exec(text)?.[1]?.trim() ?? "";

/** Returns the text that the user or the host queued while a turn was running, or "". */
export const queuedText = (record: Fields): string =>
  contentText(record.operation === "enqueue" ? record.content : asFields(record.attachment).prompt);

/** Returns what the user typed in a user-role record, or "" if the host generated the record. */
function typedPrompt(record: Fields, text: string): string {
  if (record.isMeta || record.isCompactSummary || record.isSidechain) return "";
  if (text.startsWith("<task-notification>")) return "";
  const [name, commandArgs] = [
    elementText(text, "command-name"),
    elementText(text, "command-args"),
  ];
  const isSkill = name && text.startsWith("<command-message>");
  const words = commandArgs || isSkill ? `${name} ${commandArgs}`.trim() : withoutWrappers(text);
  return HOST_GENERATED.test(words)
    ? ""
    : words.replace(/\s*If you need specific details from before exiting plan mode[^]*/, "");
}

function callSteps({ id, name, input }: Fields, line: number): Step[] {
  const { command, file_path, notebook_path, plan, pattern, description } = asFields(input);
  const path = asText(file_path ?? notebook_path);
  const call: Step = {
    line,
    kind: "call",
    id: asText(id),
    text: `${name} ${asText(command ?? file_path ?? pattern ?? description)}`,
    command: name === "Bash" || name === "PowerShell" ? asText(command) : undefined,
    readPath: name === "Read" ? path : undefined,
    editedPaths: path && /Edit|^Write/.test(asText(name)) ? [path] : undefined,
  };
  return plan ? [{ line, kind: "plan", text: asText(plan) }, call] : [call];
}

export function readClaude(records: Fields[]): ParsedTranscript {
  const steps: Step[] = [];
  const otherUserInput: string[] = [];
  const calls = new Map<unknown, Step>();
  const backgroundCalls = new Map<string, Step>();

  function recordResult(block: Fields, record: Fields, line: number): void {
    steps.push({ line, kind: "result", text: "" });
    const call = calls.get(block.tool_use_id);
    if (!call) return;
    const output = contentText(block.content);
    const { backgroundTaskId, interrupted } = asFields(record.toolUseResult);
    const taskId = call.command &&
      (asText(backgroundTaskId) || BACKGROUND_NOTICE.exec(output)?.[1]);
    if (taskId) backgroundCalls.set(taskId, call);
    else call.ending = { outcome: block.is_error || interrupted ? "failed" : "passed", line };
    if (call.text.startsWith("TaskOutput ")) recordTaskEnd(output, line);
    const userReply = block.is_error
      ? /the user said:\n(?!The user)([^]+)/.exec(output)?.[1]
      : call.text.startsWith("AskUserQuestion ") && output.replaceAll('" user notes', "");
    if (userReply) otherUserInput.push(userReply);
  }

  /** Records how a background command ended, if this notification or poll result reports it. */
  function recordTaskEnd(text: string, line: number): void {
    const call = backgroundCalls.get(elementText(text, "task[-_]id"));
    const status = elementText(text, "status");
    if (!call || call.ending || !/^(?:completed|failed|killed|stopped)$/.test(status)) return;
    const code = elementText(text, "exit_code") ||
      /exit code (-?\d+)\)?$/.exec(elementText(text, "summary"))?.[1];
    const outcome = code ? outcomeOfCode(code) : "untold";
    call.ending = { outcome: status === "completed" ? outcome : "failed", line };
  }

  for (const [line, record] of records.entries()) {
    if (record.isApiErrorMessage) continue;
    const { content } = asFields(record.message);
    const [text, queued] = [contentText(content).trim(), queuedText(record).trim()];
    const inputText = record.type === "user" ? text : queued;
    if (inputText.startsWith("<task-notification>")) {
      for (const notice of inputText.split("</task-notification>")) recordTaskEnd(notice, line);
    }
    if (queued) otherUserInput.push(typedPrompt(record, queued));
    if (inputText.startsWith("<bash-input>")) {
      otherUserInput.push(`!${elementText(inputText, "bash-input")}`);
    }
    const messageText = record.type === "user" ? typedPrompt(record, text) : text;
    if (messageText) {
      steps.push({ line, kind: record.type === "user" ? "user" : "agent", text: messageText });
    }
    for (const block of asList(content).map(asFields)) {
      if (block.type === "tool_result") recordResult(block, record, line);
      for (const step of block.type === "tool_use" ? callSteps(block, line) : []) {
        steps.push(step);
        calls.set(block.id, step);
      }
    }
  }
  return { steps, otherUserInput };
}

/** A Claude Code transcript as plain steps, read without any of the product's code. */
import { asFields, asList, asText, type Fields } from "../../../src/system/json.ts";
import { outcomeOfCode, type Reading, type Step, textOf, withoutWrappers } from "./steps.ts";

export const HOST_MADE =
  /^(?:\[Request interrupted|Tool loaded|Full transcript|Read the output|Operation stopped by hook)/;
const IN_BACKGROUND = /^Command [^\n]{0,80}background[^\n]{0,20}\bID: (\w+)/;

const element = (text: string, name: string): string =>
  new RegExp(`<${name}>([^]*?)</${name}>`).exec(text)?.[1]?.trim() ?? "";

/** What was sent while a turn was under way, by the person or by the host. */
export const queuedText = (record: Fields): string =>
  textOf(record.operation === "enqueue" ? record.content : asFields(record.attachment).prompt);

function promptIn(record: Fields, text: string): string {
  if (record.isMeta || record.isCompactSummary || record.isSidechain) return "";
  if (text.startsWith("<task-notification>")) return "";
  const [name, typed] = [element(text, "command-name"), element(text, "command-args")];
  const isSkill = name && text.startsWith("<command-message>");
  const words = typed || isSkill ? `${name} ${typed}`.trim() : withoutWrappers(text);
  return HOST_MADE.test(words)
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
    reads: name === "Read" ? path : undefined,
    edits: path && /Edit|^Write/.test(asText(name)) ? [path] : undefined,
  };
  return plan ? [{ line, kind: "plan", text: asText(plan) }, call] : [call];
}

export function readClaude(records: Fields[]): Reading {
  const steps: Step[] = [];
  const otherWords: string[] = [];
  const calls = new Map<unknown, Step>();
  const tasks = new Map<string, Step>();

  function takeResult(block: Fields, record: Fields, line: number): void {
    steps.push({ line, kind: "result", text: "" });
    const call = calls.get(block.tool_use_id);
    if (!call) return;
    const output = textOf(block.content);
    const { backgroundTaskId, interrupted } = asFields(record.toolUseResult);
    const task = call.command && (asText(backgroundTaskId) || IN_BACKGROUND.exec(output)?.[1]);
    if (task) tasks.set(task, call);
    else call.ending = { outcome: block.is_error || interrupted ? "failed" : "passed", line };
    if (call.text.startsWith("TaskOutput ")) takeNotice(output, line);
    const said = block.is_error
      ? /the user said:\n(?!The user)([^]+)/.exec(output)?.[1]
      : call.text.startsWith("AskUserQuestion ") && output.replaceAll('" user notes', "");
    if (said) otherWords.push(said);
  }

  /** A notification, or the answer to a poll, may say how a background command ended. */
  function takeNotice(text: string, line: number): void {
    const call = tasks.get(element(text, "task[-_]id"));
    const status = element(text, "status");
    if (!call || call.ending || !/^(?:completed|failed|killed|stopped)$/.test(status)) return;
    const code = element(text, "exit_code") ||
      /exit code (-?\d+)\)?$/.exec(element(text, "summary"))?.[1];
    const told = code ? outcomeOfCode(code) : "untold";
    call.ending = { outcome: status === "completed" ? told : "failed", line };
  }

  for (const [line, record] of records.entries()) {
    if (record.isApiErrorMessage) continue;
    const { content } = asFields(record.message);
    const [text, queued] = [textOf(content).trim(), queuedText(record).trim()];
    const sent = record.type === "user" ? text : queued;
    if (sent.startsWith("<task-notification>")) {
      for (const notice of sent.split("</task-notification>")) takeNotice(notice, line);
    }
    if (queued) otherWords.push(promptIn(record, queued));
    if (sent.startsWith("<bash-input>")) otherWords.push(`!${element(sent, "bash-input")}`);
    const said = record.type === "user" ? promptIn(record, text) : text;
    if (said) steps.push({ line, kind: record.type === "user" ? "user" : "agent", text: said });
    for (const block of asList(content).map(asFields)) {
      if (block.type === "tool_result") takeResult(block, record, line);
      for (const step of block.type === "tool_use" ? callSteps(block, line) : []) {
        steps.push(step);
        calls.set(block.id, step);
      }
    }
  }
  return { steps, otherWords };
}

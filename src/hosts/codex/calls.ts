/**
 * Reads tool calls and their outputs from the raw items of a Codex rollout (its transcript file).
 * Rollouts without `item_completed` events record calls in no other form.
 *
 * A command may keep running after its call returns. Codex then gives it a process id, and the
 * model polls it with `write_stdin`. The model may also call tools from a script (the `exec` tool).
 * A script that keeps running gets a cell id, and the model polls it with `wait`.
 */
import { asFields, asText, asTexts, type Fields, firstText, parseJson } from "../../system/json.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import { type Printing, type Report, reportIn, reportsInScript } from "./endings.ts";
import { patchedPaths } from "./items.ts";
import { byExitCode, ranCommand, toolResult } from "../shared/transcripts/results.ts";
import { scriptCalls } from "./script_calls.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import type { ToolCall, ToolResult, Turn } from "../shared/transcripts/turns.ts";

/** A call that awaits its output. It is stored with the cursor, so it holds no transcript text. */
type Started =
  | { kind: "command" | "patch" | "other"; call: string }
  /** `interrupts` is set when the poll sends Ctrl+C. */
  | { kind: "poll"; process: string; interrupts?: boolean };

interface Script extends Omit<Printing, "count"> {
  kind: "script";
  started: Started[];
  /** Set when an earlier call has already returned some of the script's output. */
  isResumed?: boolean;
}

/**
 * The unfinished calls. The key is `call ID` while a call's output is awaited, and `process ID` or
 * `cell ID` between polls.
 */
type Open = Record<string, Started | Script | undefined>;

const MOST_OPEN = 100;
const SHELLS = /^(?:exec_command|shell(?:_command)?)$/;

function keep(open: Open, key: string, value: Started | Script): void {
  open[key] = value;
  for (const old of Object.keys(open).slice(0, -MOST_OPEN)) delete open[old];
}

function take(open: Open, key: string): Started | Script | undefined {
  const value = open[key];
  delete open[key];
  return value;
}

/**
 * Classifies a call, and returns its pending entry and its `ToolCall`. A poll has no `ToolCall`.
 */
function start(call: string, name: unknown, input: unknown): { started: Started; tool?: ToolCall } {
  if (name === "write_stdin") {
    const { session_id, chars } = asFields(typeof input === "string" ? parseJson(input) : input);
    const interrupts = asText(chars).includes("\x03") || undefined;
    return { started: { kind: "poll", process: asText(session_id), interrupts } };
  }
  const tool = toolCall(call, name, input);
  const kind = tool.edits ? "patch" : tool.command || SHELLS.test(tool.name) ? "command" : "other";
  return { started: { kind, call }, tool };
}

/**
 * Whether a script builds this patch's paths at run time. The paths are then taken from the
 * `patch_apply_end` event instead.
 */
function isComputedPatch({ name, paths = [] }: ToolCall): boolean {
  return name === "apply_patch" &&
    (paths.length === 0 || paths.some((path) => path.includes("${")));
}

/** Records a script as pending, and returns the tool calls that its source contains. */
function startScript(call: string, source: string, open: Open): ToolCall[] {
  const script = scriptCalls(source);
  if (!script) return [{ call, name: "exec", unread: true }];
  const { calls, ...printing } = script;
  const all = calls
    .map(({ name, input }, index) => start(index ? `${call} ${index}` : call, name, input))
    .filter(({ started, tool }) =>
      // A poll whose process id is computed waits for the script's own command, so it is not
      // counted separately.
      started.kind === "poll" ? started.process !== "" : !tool || !isComputedPatch(tool)
    );
  keep(open, `call ${call}`, {
    kind: "script",
    started: all.map(({ started }) => started),
    ...printing,
  });
  return all.flatMap(({ tool, started }) => {
    const isComputed = started.kind === "command" && /^(?:\$\{.*\})?$/.test(tool?.command ?? "");
    return tool && isComputed ? { ...tool, command: undefined, unread: true } : tool ?? [];
  });
}

function readCall({ type, name, action, ...item }: Fields, call: string, open: Open): ToolCall[] {
  if (type === "custom_tool_call" && name === "exec") {
    return startScript(call, asText(item.input), open);
  }
  const input = item.arguments ?? item.input ?? action;
  const cell = name === "wait" && asText(asFields(parseJson(asText(input))).cell_id);
  if (cell) {
    const script = take(open, `cell ${cell}`);
    if (script) keep(open, `call ${call}`, script);
    return [];
  }
  const { started, tool } = start(call, type === "local_shell_call" ? "shell" : name, input);
  keep(open, `call ${call}`, started);
  return tool ? [tool] : [];
}

/**
 * Converts a report to a command's result. For a poll, the result belongs to the polled command.
 */
function settle(started: Started, report: Report, open: Open): ToolResult[] {
  const isPoll = started.kind === "poll";
  const command = isPoll ? open[`process ${started.process}`] : started;
  // A poll that fails or is interrupted says nothing of the command.
  if (command?.kind !== "command" || (isPoll && report.failed)) return [];
  // Use only the exit code that Codex reports, and never one that the command printed.
  const result = ranCommand(command.call, report.output, {
    ...report,
    ...byExitCode(report.code),
  });
  if (report.process) keep(open, `process ${report.process}`, command);
  else if (isPoll && result.outcome !== "unknown") take(open, `process ${started.process}`);
  const wasInterrupted = isPoll && started.interrupts && result.outcome === "failed";
  return [{ ...result, cancelled: result.cancelled || report.cancelled || wasInterrupted }];
}

function settleOther(call: string, text: string): ToolResult {
  const { output, failed, code, cancelled } = reportIn(text);
  const result = toolResult(call, !failed && !Number(code), output);
  const { answers } = asFields(text.startsWith('{"answers"') && parseJson(text));
  return {
    ...result,
    cancelled: cancelled || result.cancelled,
    answers: Object.values(asFields(answers)).map((choice) => ({
      answer: asTexts(asFields(choice).answers).join("; ").replace(/\buser_note: /g, ""),
    })),
  };
}

/** Converts a script's output to a result for each call that the script made, where possible. */
function settleScript(script: Script, given: unknown, open: Open): ToolResult[] {
  const [first = "", ...rest] = [given].flat().map(textOf);
  const [header = "", status, cell] =
    /^Script (\w+)(?: with cell ID (\S+))?\n[^]{0,200}?Output:\n*/.exec(first) ?? [];
  const parts = [first.slice(header.length), ...rest].filter((part, index) => part || index > 0);
  const runs = script.started.filter(({ kind }) => kind === "command" || kind === "poll");
  if (cell) {
    keep(open, `cell ${cell}`, { ...script, isResumed: script.isResumed || parts.length > 0 });
    return runs.flatMap((run) => settle(run, { output: "", unfinished: true }, open));
  }
  const [, error] = status === "failed" && /(?:^|\n)Script error:\n([^]*)/.exec(parts.join("\n")) ||
    [];
  const thrown = reportIn(error?.replace(/^(?:Uncaught )?Error: /, "") ?? (status ? "" : first));
  // Attribute the error to the script's only call if it is worded like a tool's error. Otherwise
  // the script itself failed.
  const isOwnFailure = script.started.length === 1 && (thrown.failed || !!thrown.code);
  const printsOutOfOrder = script.printsOutOfOrder || !!script.isResumed;
  const reports = isOwnFailure
    ? [thrown]
    : reportsInScript(parts, { ...script, printsOutOfOrder, count: runs.length });
  const isPatchRefused = parts.some((part) =>
    /apply_patch verification failed|patch rejected/.test(part)
  );
  return script.started.flatMap((started) => {
    if (started.kind === "command" || started.kind === "poll") {
      return settle(started, reports[runs.indexOf(started)] ?? { output: "" }, open)
        .map((result) => ({ ...result, mayLackOutcome: true }));
    }
    const ok = status === "completed" && !(started.kind === "patch" && isPatchRefused);
    return ok || started.kind === "patch" || isOwnFailure ? toolResult(started.call, ok) : [];
  });
}

function readOutput(call: string, given: unknown, open: Open): ToolResult[] {
  const started = take(open, `call ${call}`);
  if (started?.kind === "script") return settleScript(started, given, open);
  const text = textOf(asFields(given).content ?? given);
  if (started?.kind === "command" || started?.kind === "poll") {
    return settle(started, reportIn(text), open);
  }
  return started ? [settleOther(call, text)] : [];
}

/**
 * Reads the event that reports a patch which a script applied. The event's id differs from the
 * script call's id, so it is matched to the script's first pending patch.
 */
function readPatchEnd(event: Fields, call: string, open: Open): Turn[] {
  if (open[`call ${call}`]?.kind === "patch") return [];
  const scripts = Object.values(open).filter((value) => value?.kind === "script");
  if (scripts.length === 0) return [];
  const paths = patchedPaths(event.changes);
  const script = scripts.findLast(({ started }) => started.some(({ kind }) => kind === "patch"));
  const [known] =
    script?.started.splice(script.started.findIndex(({ kind }) => kind === "patch"), 1) ?? [];
  const result = toolResult(known?.kind === "patch" ? known.call : call, event.success !== false);
  const tool: Turn = { type: "tool", call, name: "apply_patch", paths, edits: true };
  return [...known ? [] : [tool], { type: "result", ...result }];
}

/** Reads the event in which some releases report the end of a command that was never polled. */
function readCommandEnd(event: Fields, call: string, open: Open): ToolResult[] {
  const [key] =
    Object.entries(open).find(([key, value]) =>
      key.startsWith("process ") && value?.kind === "command" && value.call === call
    ) ?? [];
  if (!key || event.source === "unified_exec_interaction") return [];
  take(open, key);
  return [
    ranCommand(call, firstText(event.aggregated_output, event.stderr), { code: event.exit_code }),
  ];
}

/**
 * Reads a tool call, its output, or an event about either. Returns undefined for any other item.
 */
export function readCallItem(
  item: Fields,
  at: number | undefined,
  state: Fields,
): Turn[] | undefined {
  const open = (state.open ??= {}) as Open;
  const call = asText(item.call_id);
  const asTurns = (results: ToolResult[]): Turn[] =>
    results.map((result) => ({ at, type: "result", ...result }));
  switch (item.type) {
    case "function_call":
    case "custom_tool_call":
    case "local_shell_call":
      return readCall(item, call, open).map((tool) => ({ at, type: "tool", ...tool }));
    case "function_call_output":
    case "custom_tool_call_output":
    case "local_shell_call_output":
      return asTurns(readOutput(call, item.output, open));
    case "exec_command_end":
      return asTurns(readCommandEnd(item, call, open));
    case "patch_apply_end":
      return readPatchEnd(item, call, open).map((turn) => ({ at, ...turn }));
    default:
      return undefined;
  }
}

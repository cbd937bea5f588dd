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
import {
  type CommandReport,
  parseCommandReport,
  reportsInScript,
  type ScriptOutputFacts,
} from "./command_reports.ts";
import { patchedPaths } from "./items.ts";
import {
  endingFromExitCode,
  shellCommandResult,
  toolResult,
} from "../shared/transcripts/results.ts";
import { scriptCalls } from "./script_calls.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import type { ToolCall, ToolResult, Turn } from "../shared/transcripts/turns.ts";

/** A call that awaits its output. It is stored with the cursor, so it holds no transcript text. */
type StartedCall =
  | { kind: "command" | "patch" | "other"; call: string }
  /** `interrupts` is set when the poll sends Ctrl+C. */
  | { kind: "poll"; process: string; interrupts?: boolean };

interface StartedScript extends Omit<ScriptOutputFacts, "count"> {
  kind: "script";
  started: StartedCall[];
  /** Set when an earlier call has already returned some of the script's output. */
  isResumed?: boolean;
}

/**
 * The unfinished calls. The key is `call ID` while a call's output is awaited, and `process ID` or
 * `cell ID` between polls.
 */
type PendingCalls = Record<string, StartedCall | StartedScript | undefined>;

const MAX_PENDING_CALLS = 100;
const SHELL_TOOLS = /^(?:exec_command|shell(?:_command)?)$/;

function addPending(pending: PendingCalls, key: string, value: StartedCall | StartedScript): void {
  pending[key] = value;
  for (const oldKey of Object.keys(pending).slice(0, -MAX_PENDING_CALLS)) delete pending[oldKey];
}

function takePending(pending: PendingCalls, key: string): StartedCall | StartedScript | undefined {
  const value = pending[key];
  delete pending[key];
  return value;
}

/**
 * Classifies a call, and returns its pending entry and its `ToolCall`. A poll has no `ToolCall`.
 */
function classifyCall(
  call: string,
  name: unknown,
  input: unknown,
): { started: StartedCall; tool?: ToolCall } {
  if (name === "write_stdin") {
    const { session_id, chars } = asFields(typeof input === "string" ? parseJson(input) : input);
    const interrupts = asText(chars).includes("\x03") || undefined;
    return { started: { kind: "poll", process: asText(session_id), interrupts } };
  }
  const tool = toolCall(call, name, input);
  const kind = tool.edits
    ? "patch"
    : tool.command || SHELL_TOOLS.test(tool.name)
    ? "command"
    : "other";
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
function startScript(call: string, source: string, pending: PendingCalls): ToolCall[] {
  const script = scriptCalls(source);
  if (!script) return [{ call, name: "exec", unread: true }];
  const { calls, ...printing } = script;
  const startedCalls = calls
    .map(({ name, input }, index) => classifyCall(index ? `${call} ${index}` : call, name, input))
    .filter(({ started, tool }) =>
      // A poll whose process id is computed waits for the script's own command, so it is not
      // counted separately.
      started.kind === "poll" ? started.process !== "" : !tool || !isComputedPatch(tool)
    );
  addPending(pending, `call ${call}`, {
    kind: "script",
    started: startedCalls.map(({ started }) => started),
    ...printing,
  });
  return startedCalls.flatMap(({ tool, started }) => {
    const isComputed = started.kind === "command" && /^(?:\$\{.*\})?$/.test(tool?.command ?? "");
    return tool && isComputed ? { ...tool, command: undefined, unread: true } : tool ?? [];
  });
}

/** Records a call as pending and returns its tool calls. A `wait` call resumes a pending script. */
function readCall(
  { type, name, action, ...item }: Fields,
  call: string,
  pending: PendingCalls,
): ToolCall[] {
  if (type === "custom_tool_call" && name === "exec") {
    return startScript(call, asText(item.input), pending);
  }
  const input = item.arguments ?? item.input ?? action;
  const cell = name === "wait" && asText(asFields(parseJson(asText(input))).cell_id);
  if (cell) {
    const script = takePending(pending, `cell ${cell}`);
    if (script) addPending(pending, `call ${call}`, script);
    return [];
  }
  const { started, tool } = classifyCall(call, type === "local_shell_call" ? "shell" : name, input);
  addPending(pending, `call ${call}`, started);
  return tool ? [tool] : [];
}

/**
 * Converts a report to a command's result. For a poll, the result belongs to the polled command.
 */
function commandResultFromReport(
  started: StartedCall,
  report: CommandReport,
  pending: PendingCalls,
): ToolResult[] {
  const isPoll = started.kind === "poll";
  const command = isPoll ? pending[`process ${started.process}`] : started;
  // A poll that fails or is interrupted says nothing of the command.
  if (command?.kind !== "command" || (isPoll && report.failed)) return [];
  // Use only the exit code that Codex reports, and never one that the command printed.
  const result = shellCommandResult(command.call, report.output, {
    ...report,
    ...endingFromExitCode(report.code),
  });
  if (report.process) addPending(pending, `process ${report.process}`, command);
  else if (isPoll && result.outcome !== "unknown") {
    takePending(pending, `process ${started.process}`);
  }
  const wasInterrupted = isPoll && started.interrupts && result.outcome === "failed";
  return [{ ...result, cancelled: result.cancelled || report.cancelled || wasInterrupted }];
}

/** Builds the result of a call that is not a command, including the user's answers to questions. */
function otherToolResult(call: string, text: string): ToolResult {
  const { output, failed, code, cancelled } = parseCommandReport(text);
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
function scriptResults(
  script: StartedScript,
  rawOutput: unknown,
  pending: PendingCalls,
): ToolResult[] {
  const [first = "", ...rest] = [rawOutput].flat().map(textOf);
  const [header = "", status, cell] =
    /^Script (\w+)(?: with cell ID (\S+))?\n[^]{0,200}?Output:\n*/.exec(first) ?? [];
  const parts = [first.slice(header.length), ...rest].filter((part, index) => part || index > 0);
  const commandsAndPolls = script.started.filter(({ kind }) =>
    kind === "command" || kind === "poll"
  );
  if (cell) {
    addPending(pending, `cell ${cell}`, {
      ...script,
      isResumed: script.isResumed || parts.length > 0,
    });
    return commandsAndPolls.flatMap((run) =>
      commandResultFromReport(run, { output: "", unfinished: true }, pending)
    );
  }
  const [, error] = status === "failed" && /(?:^|\n)Script error:\n([^]*)/.exec(parts.join("\n")) ||
    [];
  const thrown = parseCommandReport(
    error?.replace(/^(?:Uncaught )?Error: /, "") ?? (status ? "" : first),
  );
  // Attribute the error to the script's only call if it is worded like a tool's error. Otherwise
  // the script itself failed.
  const isToolFailure = script.started.length === 1 && (thrown.failed || !!thrown.code);
  const printsOutOfOrder = script.printsOutOfOrder || !!script.isResumed;
  const reports = isToolFailure
    ? [thrown]
    : reportsInScript(parts, { ...script, printsOutOfOrder, count: commandsAndPolls.length });
  const isPatchRefused = parts.some((part) =>
    /apply_patch verification failed|patch rejected/.test(part)
  );
  return script.started.flatMap((started) => {
    if (started.kind === "command" || started.kind === "poll") {
      return commandResultFromReport(
        started,
        reports[commandsAndPolls.indexOf(started)] ?? { output: "" },
        pending,
      )
        .map((result) => ({ ...result, mayLackOutcome: true }));
    }
    const ok = status === "completed" && !(started.kind === "patch" && isPatchRefused);
    // What a script prints can be attributed to a call only if the script makes no other call.
    const output = ok && script.started.length === 1 ? parts.join("\n") : undefined;
    return ok || started.kind === "patch" || isToolFailure
      ? { ...toolResult(started.call, ok), ...output && { output } }
      : [];
  });
}

function readOutput(call: string, rawOutput: unknown, pending: PendingCalls): ToolResult[] {
  const started = takePending(pending, `call ${call}`);
  if (started?.kind === "script") return scriptResults(started, rawOutput, pending);
  const text = textOf(asFields(rawOutput).content ?? rawOutput);
  if (started?.kind === "command" || started?.kind === "poll") {
    return commandResultFromReport(started, parseCommandReport(text), pending);
  }
  return started ? [otherToolResult(call, text)] : [];
}

/**
 * Reads the event that reports a patch which a script applied. The event's id differs from the
 * script call's id, so it is matched to the script's first pending patch.
 */
function readPatchEnd(event: Fields, call: string, pending: PendingCalls): Turn[] {
  if (pending[`call ${call}`]?.kind === "patch") return [];
  const scripts = Object.values(pending).filter((value) => value?.kind === "script");
  if (scripts.length === 0) return [];
  const paths = patchedPaths(event.changes);
  const script = scripts.findLast(({ started }) => started.some(({ kind }) => kind === "patch"));
  const [pendingPatch] =
    script?.started.splice(script.started.findIndex(({ kind }) => kind === "patch"), 1) ?? [];
  const result = toolResult(
    pendingPatch?.kind === "patch" ? pendingPatch.call : call,
    event.success !== false,
  );
  const tool: Turn = { type: "tool", call, name: "apply_patch", paths, edits: true };
  return [...pendingPatch ? [] : [tool], { type: "result", ...result }];
}

/** Reads the event in which some releases report the end of a command that was never polled. */
function readCommandEnd(event: Fields, call: string, pending: PendingCalls): ToolResult[] {
  const [key] =
    Object.entries(pending).find(([key, value]) =>
      key.startsWith("process ") && value?.kind === "command" && value.call === call
    ) ?? [];
  if (!key || event.source === "unified_exec_interaction") return [];
  takePending(pending, key);
  return [
    shellCommandResult(call, firstText(event.aggregated_output, event.stderr), {
      code: event.exit_code,
    }),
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
  const pending = (state.open ??= {}) as PendingCalls;
  const call = asText(item.call_id);
  const asTurns = (results: ToolResult[]): Turn[] =>
    results.map((result) => ({ at, type: "result", ...result }));
  switch (item.type) {
    case "function_call":
    case "custom_tool_call":
    case "local_shell_call":
      return readCall(item, call, pending).map((tool) => ({ at, type: "tool", ...tool }));
    case "function_call_output":
    case "custom_tool_call_output":
    case "local_shell_call_output":
      return asTurns(readOutput(call, item.output, pending));
    case "exec_command_end":
      return asTurns(readCommandEnd(item, call, pending));
    case "patch_apply_end":
      return readPatchEnd(item, call, pending).map((turn) => ({ at, ...turn }));
    default:
      return undefined;
  }
}

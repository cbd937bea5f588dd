/**
 * Reads Kimi Code's transcripts, which are logs of events. In the reader's `state`, `planning` is
 * the id of the last ExitPlanMode call, and `turns` says for each recent prompt whether it was
 * stored as a "user" or a "skill" turn.
 */
import { userWrittenText } from "../../text/messages/user_text.ts";
import { asFields, asList, asText, type Fields, firstText, parseJson } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import {
  jobEndTurns,
  recordCommandCalls,
  recordJobStart,
  takeCommandCall,
} from "../shared/transcripts/jobs.ts";
import {
  cancelledCall,
  endingFromExitCode,
  shellCommandResult,
  toolResult,
  UNFINISHED,
} from "../shared/transcripts/results.ts";
import { filesIn, type Transcripts, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { todoOf, toolCall } from "../shared/transcripts/tools.ts";
import type { IdAndTime, ToolResult, Turn } from "../shared/transcripts/turns.ts";
import { basename } from "pathe";
import { readState } from "../../system/files.ts";
import { kimiHome, MAIN_TRANSCRIPT_SUFFIX } from "./hooks.ts";

/**
 * Matches records that hold only internal state, and `context.append_message`, which repeats a
 * message.
 */
const IGNORED_RECORDS =
  /^(?:metadata|forked|context\.(?:append_message|clear|undone)|turn\.(?:cancel|ended|step\.\w+)|(?:agent|config|cron|file_history|(?:full|micro)_compaction|goal|interaction|interruptionReminder|llm|mcp|permission|plan|(?:plan|swarm|tower)_mode|plugin|profile|prompt|runtime|task|token_counting|tools|usage)\.[\w.]+)$/;
const BACKGROUND_START_PATTERN = /^task_id: (\S+)\npid: /;

function readPrompt({ type, input, origin }: Fields, idAndTime: IdAndTime): Turn[] {
  const { kind, trigger, skillActivations, ...invocation } = asFields(origin);
  if (trigger === "user-slash") {
    // Here `input` is the expanded text of the skill or command, so use the arguments instead.
    const text = firstText(invocation.skillArgs, invocation.commandArgs);
    const name = asText(invocation.skillName ?? invocation.commandName);
    return [{
      ...idAndTime,
      ...text ? { type: "user", text, via: "command" } : { type: "skill", text: name },
    }];
  }
  if ((kind ?? "user") !== "user") return [];
  // Kimi Code prepends one part to `input` for each skill that the prompt activates.
  const text = userWrittenText(textOf(asList(input).slice(asList(skillActivations).length)));
  const via = type === "turn.steer" ? "queued" : undefined;
  return text ? [{ ...idAndTime, type: "user", text, via }] : [];
}

/**
 * Converts a shell command's output to a result. Kimi Code reports `failed` for every non-zero exit
 * code.
 */
function commandResult(call: unknown, failed: boolean, output: string, state: Fields): ToolResult {
  const [, taskId] = BACKGROUND_START_PATTERN.exec(output) ?? [];
  if (taskId && !failed) return recordJobStart(state, taskId, call);
  const outputTail = failed ? output.slice(-1000) : "";
  if (/^Interrupted by user$/m.test(outputTail)) return cancelledCall(call);
  const unfinished = /^Command killed by timeout/m.test(outputTail);
  return shellCommandResult(call, output, { failed, endedWell: !failed, unfinished });
}

function readTaskEnd({ info, outputTail }: Fields, at: number | undefined, state: Fields): Turn[] {
  const { taskId, parentToolCallId, status, exitCode } = asFields(info);
  // A short background command can end before the tool result with its task id is logged.
  if (takeCommandCall(state, parentToolCallId)) recordJobStart(state, taskId, parentToolCallId);
  const hasExited = status === "completed" || status === "failed";
  const ending = status === "killed"
    ? "killed"
    : hasExited
    ? endingFromExitCode(exitCode)
    : UNFINISHED;
  return jobEndTurns(state, taskId, { at }, ending, asText(outputTail));
}

function readToolResult(
  { toolCallId, result }: Fields,
  idAndTime: IdAndTime,
  state: Fields,
): Turn[] {
  const { output: content, isError } = asFields(result);
  const output = textOf(content);
  const isCommand = takeCommandCall(state, toolCallId);
  if (!isCommand && BACKGROUND_START_PATTERN.test(output)) return [];
  const baseResult = isCommand
    ? commandResult(toolCallId, !!isError, output, state)
    : toolResult(toolCallId, !isError, output);
  const plan = state.planning === baseResult.call &&
    /^## Approved Plan:\n([^]+)/m.exec(output)?.[1];
  // Matches a call or a plan that the user rejected, and captures the reason if one was given.
  const [rejectionText, reason] =
    /^(?:Tool "[^"]+" was not run because [^.]+\.|User rejected the plan\.)(?: (?:Reason|Feedback):\s*([^]+))?/
      .exec(output) ?? [];
  const answers = Object.entries(
    asFields(asFields(output.startsWith('{"answers"') && parseJson(output)).answers),
  )
    .map(([question, answer]) => ({ question, answer: asText(answer) }));
  const refusal = rejectionText && (isError || state.planning === baseResult.call) &&
    { outcome: "failed" as const, cancelled: true, refusal: reason };
  return [
    { ...idAndTime, type: "result", ...baseResult, answers, ...refusal },
    ...plan ? [{ ...idAndTime, type: "plan" as const, text: plan }] : [],
  ];
}

function readLoopEvent(event: Fields, at: number | undefined, state: Fields): TurnsOrUnknown {
  const idAndTime = { id: firstText(event.uuid, event.parentUuid), at };
  if (event.type === "tool.result") return readToolResult(event, idAndTime, state);
  if (event.type === "tool.call") {
    if (event.name === "ExitPlanMode") state.planning = event.toolCallId;
    // Todos are read from `tools.update_store`, which is logged only if the call succeeded.
    const call = { ...toolCall(event.toolCallId, event.name, event.args), todos: undefined };
    return recordCommandCalls(state, [{ ...idAndTime, type: "tool", ...call }]);
  }
  if (event.type !== "content.part") return /^step\./.test(asText(event.type)) ? [] : undefined;
  const { type, text } = asFields(event.part);
  return type === "text" ? [{ ...idAndTime, type: "agent", text: asText(text) }] : [];
}

function readKimiRecord(record: Fields, state: Fields): TurnsOrUnknown {
  const at = parseTime(record.time);
  switch (record.type) {
    case "turn.prompt":
    case "turn.steer": {
      const turns = readPrompt(record, { id: firstText(record.promptId, record.messageId), at });
      // Kimi Code's undo count includes skills invoked without arguments, which carryover does not
      // store as prompts. Remember which is which, to turn that count into a number of prompts.
      const undoableTypes = record.type === "turn.prompt" ? turns.map(({ type }) => type) : [];
      state.turns = [...asList(state.turns), ...undoableTypes].slice(-50);
      return turns;
    }
    case "context.undo": {
      const turns = asList(state.turns);
      const undone = turns.splice(Math.max(0, turns.length - (Number(asText(record.count)) || 0)));
      state.turns = turns;
      return [{ at, type: "undo", prompts: undone.filter((type) => type === "user").length }];
    }
    case "context.append_loop_event":
      return readLoopEvent(asFields(record.event), at, state);
    case "task.terminated":
      return readTaskEnd(record, at, state);
    case "tools.update_store":
      return record.key === "todo"
        ? [{ at, type: "todos", items: asList(record.value).map(todoOf), whole: true }]
        : [];
    case "context.apply_compaction":
      return [{ at, type: "summary", text: asText(record.summary) }, { type: "compacted" }];
    default:
      return IGNORED_RECORDS.test(asText(record.type)) ? [] : undefined;
  }
}

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => filesIn(`${kimiHome(env)}/sessions`, new RegExp(`${MAIN_TRANSCRIPT_SUFFIX}$`)),
  factsFromPath(path) {
    if (!path.endsWith(MAIN_TRANSCRIPT_SUFFIX)) return {};
    const folder = path.slice(0, -MAIN_TRANSCRIPT_SUFFIX.length);
    const state = readState<Fields>(`${folder}/state.json`);
    return { session: basename(folder), cwd: firstText(state?.cwd, state?.workDir) };
  },
  read: readKimiRecord,
  forksCopyTurns: true,
};

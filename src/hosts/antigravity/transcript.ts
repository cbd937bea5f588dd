/**
 * Reads Antigravity's transcripts, which hold one "step" per line. A tool call has no id, and its
 * result is a later step that does not refer to it. Results are therefore matched to calls in
 * order, through two queues in the reader's state: `commands` for shell commands, and `others`.
 */
import {
  asFields,
  asList,
  asText,
  asTexts,
  type Fields,
  firstText,
  parseJson,
} from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { jobEndTurns, recordJobStart, saveNote, takeNote } from "../shared/transcripts/jobs.ts";
import {
  cancelledCall,
  type CommandEnding,
  endingFromExitCode,
  shellCommandResult,
  toolResult,
} from "../shared/transcripts/results.ts";
import { filesIn, type Transcripts, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import {
  type IdAndTime,
  promptTurns,
  titleTurns,
  type ToolResult,
  type Turn,
} from "../shared/transcripts/turns.ts";
import { antigravityDataFolders, preferFullTranscript } from "./hooks.ts";

/** Matches the types of steps that hold no part of the conversation. */
const IGNORED_STEP_TYPES =
  /^(?:CONVERSATION_HISTORY|(?:EPHEMERAL|ERROR)_MESSAGE|KNOWLEDGE_\w+|DIRECTORY_RULES)$/;
/** Matches the start of a finished command's result: "The command failed with exit code: 1". */
const COMMAND_ENDED =
  /^The command (?:(completed successfully)|(?:failed with exit code:|exited with code) (-?\d+))/;
const IN_BACKGROUND =
  /^(?:Tool is running as a background task with task id|Background command ID): (\S*\w)/;

const withoutTimestamps = (text: string): string =>
  text.replace(/^(?:(?:Created|Completed) At: .*\n)*/, "").trimStart();

function endingIn(text: string): CommandEnding | undefined {
  const [match, succeeded, code] = COMMAND_ENDED.exec(text) ?? [];
  return match ? { code: succeeded ? 0 : code } : undefined;
}

/** Decodes a call's arguments. The shortened transcript holds each argument as a JSON string. */
function decodeArguments(args: unknown): Fields {
  const pairs = Object.entries(asFields(args));
  return Object.fromEntries(pairs.map(([key, value]) => [key, parseJson(asText(value)) ?? value]));
}

/**
 * Reads a model response, and queues its tool calls so that later results can be matched to them.
 */
function readResponse(step: Fields, idAndTime: IdAndTime, state: Fields): Turn[] {
  const calls = asList(step.tool_calls).map(asFields).map(({ name, args }, index) => {
    const [call, input] = [`${idAndTime.id}.${index}`, decodeArguments(args)];
    if (name === "command_status") saveNote(state, `poll ${call}`, asText(input.CommandId));
    return toolCall(call, name, input);
  });
  state.commands = calls.filter(({ command }) => command).map(({ call }) => call);
  state.others = calls.filter(({ command }) => !command).map(({ call }) => call);
  return [
    { ...idAndTime, type: "agent", text: firstText(step.content) ?? "" },
    ...calls.map((call): Turn => ({ ...idAndTime, type: "tool", ...call })),
  ];
}

/**
 * Returns the results of the background commands whose end a system message or tool result reports.
 */
function readNotices(text: string, idAndTime: IdAndTime, state: Fields): Turn[] {
  return text.split(/(?:^|content=)Task (?:id )?"/m).slice(1).flatMap((notice) => {
    const [, task, rest = ""] = /^([^"\n]+)" ([^]*)/.exec(notice) ?? [];
    if (/^(?:was )?cancel/.test(rest)) return jobEndTurns(state, task, idAndTime, "killed");
    const output = rest.replace(/^finished with result:\s*/, "");
    const ending = endingIn(output);
    return ending ? jobEndTurns(state, task, idAndTime, ending, output) : [];
  });
}

function readCommand(
  call: string,
  { status, exit_code }: Fields,
  output: string,
  state: Fields,
): ToolResult {
  const [, task] = IN_BACKGROUND.exec(output) ?? [];
  if (task || status === "RUNNING") return recordJobStart(state, task, call);
  const code = exit_code ?? endingIn(output)?.code;
  return shellCommandResult(
    call,
    output,
    status === "ERROR" ? { code, failed: true } : endingFromExitCode(code),
  );
}

/** Returns a background command's result, if this `command_status` call saw the command finish. */
function readPoll(call: string, output: string, idAndTime: IdAndTime, state: Fields): Turn[] {
  const job = takeNote(state, `poll ${call}`);
  return job && output.startsWith("Status: DONE")
    ? jobEndTurns(state, job, idAndTime, {}, output)
    : [];
}

/** Reads a tool's result, and matches it to the oldest queued call of the same kind. */
function readOutcome(step: Fields, idAndTime: IdAndTime, state: Fields): Turn[] {
  const output = withoutTimestamps(asText(step.content));
  // Newer builds give every result the type `GENERIC`.
  const looksLikeCommand = step.type === "GENERIC" && asTexts(state.commands).length > 0 &&
    (COMMAND_ENDED.test(output) || IN_BACKGROUND.test(output));
  const isCommand = step.type === "RUN_COMMAND" || looksLikeCommand ||
    asTexts(state.others).length === 0;
  const queueName = isCommand ? "commands" : "others";
  const [call, ...rest] = asTexts(state[queueName]);
  state[queueName] = rest;
  if (!call || (!isCommand && step.status === "RUNNING")) return [];
  const turnOf = (result: ToolResult): Turn => ({ ...idAndTime, type: "result", ...result });
  if (/^CANCEL/.test(asText(step.status))) return [turnOf(cancelledCall(call))];
  if (isCommand) return [turnOf(readCommand(call, step, output, state))];
  return [
    turnOf(toolResult(call, step.status !== "ERROR", asText(step.content))),
    ...readPoll(call, output, idAndTime, state),
    ...output.startsWith("Task ") ? readNotices(output, idAndTime, state) : [],
  ];
}

/** Reads a checkpoint: a summary that holds the session's title and usually marks a compaction. */
function readCheckpoint(text: string, idAndTime: IdAndTime): Turn[] {
  const title = titleTurns(/^# USER Objective:\s*(.+)/im.exec(text)?.[1]);
  // Checkpoint 0 is written early in every conversation, and is not a compaction.
  if (/^\s*\{\{ CHECKPOINT 0 \}\}/.test(text)) return title;
  const summary = text.slice(Math.max(0, text.search(/^# /m))).replace(
    /^# Conversation Logs[^]*/m,
    "",
  );
  return [{ type: "compacted" }, { ...idAndTime, type: "summary", text: summary }, ...title];
}

function readAntigravityStep(step: Fields, state: Fields): TurnsOrUnknown {
  if (typeof step.step_index !== "number" || typeof step.type !== "string") return undefined;
  const idAndTime = {
    id: asText(step.step_index),
    at: parseTime(step.created_at ?? step.timestamp),
  };
  const text = firstText(step.content) ?? "";
  if (step.type === "CHECKPOINT") return readCheckpoint(text, idAndTime);
  if (step.type === "PLANNER_RESPONSE") return readResponse(step, idAndTime, state);
  if (step.type === "USER_INPUT") {
    return step.source === "USER_EXPLICIT" ? promptTurns(text, idAndTime, "USER_REQUEST") : [];
  }
  if (step.type === "SYSTEM_MESSAGE") return readNotices(text, idAndTime, state);
  if (step.source === "MODEL" || step.type === "RUN_COMMAND") {
    return readOutcome(step, idAndTime, state);
  }
  // The editor also records the files that the user opens and changes.
  return IGNORED_STEP_TYPES.test(step.type) || asText(step.source).startsWith("USER_")
    ? []
    : undefined;
}

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => [
    ...new Set(
      antigravityDataFolders(env).flatMap((dataFolder) =>
        filesIn(`${dataFolder}/brain`, /\/transcript(?:_full)?\.jsonl$/)
      )
        .map(preferFullTranscript),
    ),
  ],
  factsFromPath: (path) => ({ session: /\/brain\/([^/]+)\//.exec(path)?.[1] }),
  read: readAntigravityStep,
};

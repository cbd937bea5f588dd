/**
 * Converts the messages of opencode and Kilo to turns. Messages have the same form in SQLite, in an
 * export and in the plugin's payload. In version 1 a message is `{ info, parts }`, and in version 2
 * it is a single object. `jobs` is the state that tracks background commands.
 */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import { jobEndTurns, recordJobStart } from "../shared/transcripts/jobs.ts";
import {
  cancelledCall,
  endingFromExitCode,
  shellCommandResult,
  toolResult,
  UNFINISHED,
} from "../shared/transcripts/results.ts";
import { readAll, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import {
  type IdAndTime,
  promptTurns,
  titleTurns,
  type ToolResult,
  type Turn,
} from "../shared/transcripts/turns.ts";

/** Matches the version 2 message types that are not part of the conversation. */
const IGNORED_V2_MESSAGES = /^(?:system|idle|skill)$|-(?:switched|selected)$/;
/**
 * Matches the part types that hold no message or action. A `patch` part lists every file that
 * changed during a step, whoever changed it.
 */
const IGNORED_PARTS =
  /^(?:reasoning|file|agent|step-(?:start|finish)|snapshot|patch|retry|compaction)$/;
/** Matches the note that the host appends to the output of a command that the host stopped. */
const ENDED_BY_HOST =
  /^<(?:shell_|bash_)?metadata>\n(?:[^<\n].*\n){0,3}?(?:(User aborted the command)|\w+ tool terminated command)/m;
const NOT_RUN =
  /^(?:The \w+ tool was called with invalid arguments|The user has specified a rule|Command cancelled)/;

/** Removes the quotes that `opencode run` adds around a prompt that contains spaces. */
function stripRunQuotes(text: string): string {
  return /^"(?:[^"\\]|\\[^])*"$/.test(text.slice(0, 1 << 16))
    ? text.slice(1, -1).replaceAll('\\"', '"')
    : text;
}

function readCommandResult(
  call: string,
  toolState: Fields,
  output: string,
  jobs: Fields,
): ToolResult {
  const { exit, timeout, status, shellID } = asFields(toolState.metadata ?? toolState.structured);
  if (toolState.status !== "completed") {
    return NOT_RUN.test(output) ? cancelledCall(call) : shellCommandResult(call, output, {
      code: exit,
      failed: true,
      unfinished: timeout === true,
    });
  }
  if (status === "running" || status === "starting" || status === "ready") {
    return recordJobStart(jobs, shellID, call);
  }
  const [hostNote, aborted] = ENDED_BY_HOST.exec(asText(toolState.output).slice(-4000)) ?? [];
  if (aborted) return cancelledCall(call);
  const isCutOff = hostNote || timeout || exit === null;
  return shellCommandResult(call, output, isCutOff ? UNFINISHED : endingFromExitCode(exit));
}

function readTool(part: Fields, idAndTime: IdAndTime, jobs: Fields): Turn[] {
  const state = asFields(part.state);
  if (state.status === "pending" || state.status === "streaming") return [];
  const name = firstText(part.tool, part.name);
  // `background_process` is Kilo's tool for servers and watchers. It never reports an exit code.
  const isServer = name === "background_process" && asFields(state.input).action === "start";
  const tool = toolCall(part.callID ?? part.id, isServer ? "shell" : name, state.input);
  const call: Turn = { ...idAndTime, type: "tool", ...tool, name: name ?? tool.name };
  if (state.status === "running") return [call];
  // Prefer the output in the metadata, which lacks the text that hooks append.
  const printed = asFields(state.metadata ?? state.structured).output;
  const output = firstText(state.error, asFields(state.error).message, printed, state.output) ??
    textOf(state.content);
  const result = tool.command
    ? readCommandResult(tool.call, state, output, jobs)
    : toolResult(tool.call, state.status === "completed", output);
  return [call, { ...idAndTime, type: "result", ...result }];
}

function readPart(
  part: Fields,
  role: "user" | "assistant",
  at: number | undefined,
  jobs: Fields,
): TurnsOrUnknown {
  const idAndTime = { id: firstText(part.id), at };
  if (part.type === "tool") return readTool(part, idAndTime, jobs);
  // A subtask is a slash command run by a subagent. Its `prompt` is not text that the user typed.
  if (part.type === "subtask") return [{ ...idAndTime, type: "skill", text: asText(part.command) }];
  if (part.type !== "text") return IGNORED_PARTS.test(asText(part.type)) ? [] : undefined;
  const { start, end } = asFields(part.time);
  // Skip a part that is still streaming. It will be read once it is complete.
  if (part.synthetic || part.ignored || (start && !end)) return [];
  const text = firstText(part.text) ?? "";
  return role === "user"
    ? promptTurns(stripRunQuotes(text), idAndTime)
    : [{ ...idAndTime, type: "agent", text }];
}

/** Appends an "interrupted" turn if `error` shows that the user or the provider ended the turn. */
function appendInterruption(
  turns: TurnsOrUnknown,
  error: unknown,
  idAndTime: IdAndTime,
): TurnsOrUnknown {
  // A context overflow is not an interruption: the host compacts the context and continues.
  const isCutOff = error && asFields(error).name !== "ContextOverflowError";
  return turns && isCutOff
    ? [...turns, { ...idAndTime, type: "turn-end", interrupted: true }]
    : turns;
}

/** Reads the separate message in which version 2 reports the end of a background command. */
function readJobEndNotice({ text, metadata }: Fields, idAndTime: IdAndTime, jobs: Fields): Turn[] {
  const { shellID, state, exit, timeout } = asFields(metadata);
  const ending = state === "cancelled" ? "killed" : timeout ? UNFINISHED : endingFromExitCode(exit);
  return jobEndTurns(jobs, shellID, idAndTime, ending, asText(text));
}

function readV2Message(message: Fields, jobs: Fields): TurnsOrUnknown {
  const { id, type, time, text, content, summary, status = "completed" } = message;
  const idAndTime = { id: firstText(id), at: parseTime(asFields(time).created) };
  switch (type) {
    case "user":
      return promptTurns(stripRunQuotes(asText(text)), idAndTime);
    case "shell":
      return firstText(message.command)
        ? [{ ...idAndTime, type: "user", text: `!${asText(message.command)}`, via: "shell" }]
        : [];
    case "synthetic":
      return readJobEndNotice(message, idAndTime, jobs);
    case "compaction":
      return status === "completed"
        ? [{ ...idAndTime, type: "summary", text: asText(summary) }]
        : [];
    case "assistant": {
      const turns = readAll(
        asList(content),
        (part) => readPart({ id, ...asFields(part) }, type, idAndTime.at, jobs),
      );
      return appendInterruption(turns, message.error, idAndTime);
    }
    default:
      return IGNORED_V2_MESSAGES.test(asText(type)) ? [] : undefined;
  }
}

function readMessage(message: Fields, jobs: Fields = {}): TurnsOrUnknown {
  if (!message.info) return readV2Message(message, jobs);
  const { id, role, summary, time, error } = asFields(message.info);
  if (role !== "user" && role !== "assistant") return undefined;
  const idAndTime = { id: firstText(id), at: parseTime(asFields(time).created) };
  const turns = readAll(
    asList(message.parts),
    (part) => readPart(asFields(part), role, idAndTime.at, jobs),
  );
  if (summary !== true) return appendInterruption(turns, error, idAndTime);
  if (error) return [];
  const text = turns?.flatMap((turn) => turn.type === "agent" ? turn.text : []).join("\n") ?? "";
  return [{ ...idAndTime, type: "summary", text }];
}

/**
 * Reads a session's messages. `info` is the session's metadata: its `title`, and in `revert` the
 * message that the user undid.
 */
export function readOpencodeMessages(messages: unknown, info: Fields = {}): TurnsOrUnknown {
  const messageList = asList(messages).map(asFields);
  const jobs = {};
  const turns = readAll(messageList, (message) => readMessage(message, jobs));
  const { messageID } = asFields(info.revert);
  const undone = messageList.find((message) =>
    messageID && asFields(message.info ?? message).id === messageID
  );
  const prompt = undone && readMessage(undone)?.find(({ type }) => type === "user");
  const undo: Turn[] = prompt ? [{ type: "undo", to: prompt.id }] : [];
  return turns && [...turns, ...undo, ...titleTurns(info.title)];
}

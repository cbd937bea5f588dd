/**
 * Reads Gemini CLI's transcripts. A transcript is a JSONL log of changes: a header, messages, and
 * the operations `$set`, `$patch` and `$rewindTo`. Older releases wrote one JSON document, which is
 * read as a header that holds all the messages.
 *
 * The reader's `state` is saved with the cursor, and has these fields:
 * - `last`: the id of the last message read.
 * - `prompt`, `summary`: the checksums of the last prompt and of the last compaction summary.
 * - `copying`: true while the log repeats old messages after a compaction.
 * - `hasHeader`: true once the header has been read.
 */
import { checksum } from "../../system/hash.ts";
import { asFields, asList, asText, type Fields, firstText, parseJson } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import { readProcessList, readShellResult } from "./shell.ts";
import { cancelledCall, toolResult } from "../shared/transcripts/results.ts";
import {
  filesIn,
  readAll,
  type Transcripts,
  type TurnsOrUnknown,
} from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import {
  type IdAndTime,
  promptTurns,
  titleTurns,
  type ToolCall,
  type ToolResult,
  type Turn,
} from "../shared/transcripts/turns.ts";
import { attempt } from "../../system/errors.ts";
import { readText } from "../../system/files.ts";
import { geminiHome } from "./hooks.ts";

/**
 * The fixed reply to a compaction summary, which Gemini CLI logs as if the model had written it.
 */
const SUMMARY_ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!";

/** Matches the placeholder for an interrupted answer, and the notices of an interruption. */
const INTERRUPTION_NOTICE =
  /^(?:\[The previous response was interrupted|Request cancelled\.$|\[API Error)/;
/** Matches messages that have the user's role but were written by Gemini CLI. */
const HOST_GENERATED_PROMPT =
  /^(?:<session_context>|System: Potential loop detected|Background execution update:|Here is (?:a summary of changes in )?the user's editor context)/;
const USER_SHELL_COMMAND = /^I ran the following shell command:\n```sh\n([^]*?)\n```\n/;
/** Captures text that the user typed during a turn, without the instructions that follow it. */
const MID_TURN_PROMPT = /^User (?:steering update|hints):\n<user_input>\n([^]*?)\n<\/user_input>/;

/** Returns the tool output or error text in a message's `functionResponse` parts. */
export function functionResponseText(parts: unknown): string {
  return [parts].flat().flatMap((part) => {
    const { output, error } = asFields(asFields(asFields(part).functionResponse).response);
    return firstText(output, error) ?? [];
  }).join("\n");
}

/** Returns a compaction's summary, without the model's reasoning that precedes the summary. */
export function extractStateSnapshot(text: string): string | undefined {
  return /<state_snapshot>([^]*?)(?:<\/state_snapshot>|$)/.exec(text)?.[1];
}

/**
 * Returns the response to one call. The call's `result` may also hold the responses to all the
 * other calls of the same batch.
 */
function responseTextOfCall({ id, result, resultDisplay }: Fields): string {
  const matchingParts = asList(result).filter((part) =>
    asFields(asFields(part).functionResponse).id === id
  );
  return functionResponseText(matchingParts.length > 0 ? matchingParts : result) ||
    asText(resultDisplay);
}

function readResult(
  tool: ToolCall,
  { status, args }: Fields,
  output: string,
  state: Fields,
): ToolResult {
  if (status === "cancelled") return cancelledCall(tool.call);
  if (tool.command) return readShellResult(tool.call, output, status !== "success", state);
  // Gemini CLI gives the status "success" to a plan that the user rejected.
  const ok = status === "success" && !output.startsWith("Plan rejected");
  if (!tool.asksUser) return toolResult(tool.call, ok, output);
  const questions = asList(asFields(args).questions);
  const answersByIndex = asFields(parseJson(output.replace(/\s*<hook_context>[^]*/, ""))).answers;
  const answers = Object.entries(asFields(answersByIndex)).map(([index, answer]) => ({
    question: firstText(asFields(questions[Number(index)]).question),
    answer: asText(answer),
  }));
  return { call: tool.call, outcome: ok ? "passed" : "failed", answers };
}

function readCall(call: Fields, idAndTime: IdAndTime, state: Fields): Turn[] {
  const tool = toolCall(call.id, call.name, call.args);
  const turn: Turn = { ...idAndTime, type: "tool", ...tool };
  if (!/^(?:success|error|cancelled)$/.test(asText(call.status))) return [turn];
  const output = responseTextOfCall(call);
  return [
    turn,
    { ...idAndTime, type: "result", ...readResult(tool, call, output, state) },
    ...tool.name === "list_background_processes" ? readProcessList(output, idAndTime, state) : [],
  ];
}

/**
 * Returns the user's prompt in a message, if there is one. When Gemini CLI has added files or notes
 * to `content`, `displayContent` holds the text as typed.
 */
function readPrompt({ type, displayContent, content }: Fields, idAndTime: IdAndTime = {}): Turn[] {
  const text = type === "user" && textOf(content);
  if (text === false || HOST_GENERATED_PROMPT.test(text)) return [];
  const [, command] = USER_SHELL_COMMAND.exec(text) ?? [];
  if (command) return [{ ...idAndTime, type: "user", text: `!${command}`, via: "shell" }];
  const [, midTurnPrompt] = MID_TURN_PROMPT.exec(text) ?? [];
  if (midTurnPrompt) return [{ ...idAndTime, type: "user", text: midTurnPrompt, via: "queued" }];
  return promptTurns(textOf(displayContent) || text, idAndTime);
}

/**
 * Whether Gemini CLI or a hook sent this message to make the model continue. Such a message repeats
 * the last prompt's `displayContent`. If the user really sent the prompt again, the typed text is
 * also in `content`, unless the prompt is a slash command or mentions a file with `@`.
 */
function isContinuation({ displayContent, content }: Fields): boolean {
  const [typed, sent] = [textOf(displayContent).trim(), textOf(content)];
  if (!typed) return false;
  return sent === "Please continue." || !(/^\/|@/.test(typed) || sent.includes(typed));
}

function compactionSummaryOf({ type, displayContent, content }: Fields): string | undefined {
  return type === "user" && !displayContent ? extractStateSnapshot(textOf(content)) : undefined;
}

const promptChecksum = (prompt: Turn[]): string =>
  checksum(prompt.map((turn) => "text" in turn && turn.text).join());

function readMessage(message: Fields, state: Fields): TurnsOrUnknown {
  const idAndTime = { id: firstText(message.id), at: parseTime(message.timestamp) };
  const text = textOf(message.content);
  const interruption: Turn[] = INTERRUPTION_NOTICE.test(text)
    ? [{ ...idAndTime, type: "turn-end", interrupted: true }]
    : [];
  if (/^(?:info|warning|error)$/.test(asText(message.type))) return interruption;
  if ((message.type !== "user" && message.type !== "gemini") || !("content" in message)) {
    return undefined;
  }
  const summary = compactionSummaryOf(message);
  state.last = idAndTime.id;
  // After a compaction summary, the log repeats the messages that were kept, until the next
  // `$patch` record. `state.copying` makes the reader skip those duplicates.
  if (summary !== undefined) {
    Object.assign(state, { copying: true, summary: checksum(summary) });
    return [{ type: "compacted" }, { ...idAndTime, type: "summary", text: summary }];
  }
  if (state.copying || text === SUMMARY_ACKNOWLEDGEMENT) return [];
  if (message.type === "user") {
    const prompt = readPrompt(message, idAndTime);
    if (state.prompt === promptChecksum(prompt) && isContinuation(message)) return [];
    if (prompt.length > 0) state.prompt = promptChecksum(prompt);
    return prompt;
  }
  const calls = asList(message.toolCalls)
    .flatMap((call) => readCall(asFields(call), idAndTime, state));
  if (interruption.length > 0) return [...calls, ...interruption];
  return [{ ...idAndTime, type: "agent", text }, ...calls];
}

/**
 * Returns the index at which to resume reading a full list of messages, or undefined if the list
 * holds nothing that was read before. Old messages may have new ids in the list, so if the last id
 * is missing, the position is found by the checksum of the last prompt.
 */
function firstUnreadIndex(messages: Fields[], state: Fields): number | undefined {
  // Read the last message again, because its tool calls may have finished since.
  const lastReadIndex = messages.findLastIndex(({ id }) => id !== undefined && id === state.last);
  if (lastReadIndex >= 0) return lastReadIndex;
  const checksums = messages.map((message) => promptChecksum(readPrompt(message)));
  const lastPromptIndex = state.prompt ? checksums.lastIndexOf(asText(state.prompt)) : -1;
  if (lastPromptIndex < 0) return undefined;
  const nextPromptIndex = checksums.findIndex((candidate, index) =>
    index > lastPromptIndex && candidate !== promptChecksum([])
  );
  return nextPromptIndex < 0 ? messages.length : nextPromptIndex;
}

/** Reads the new messages in a list that replaces the whole conversation. */
function readMessageList(list: unknown, state: Fields): TurnsOrUnknown {
  const messages = asList(list).map(asFields);
  const summaryMessage = messages.findLast((message) => compactionSummaryOf(message) !== undefined);
  const startIndex = firstUnreadIndex(messages, state) ??
    (summaryMessage && state.prompt ? messages.length : 0);
  const unread = messages.filter((message, index) =>
    message === summaryMessage
      ? checksum(compactionSummaryOf(message) ?? "") !== state.summary
      : index >= startIndex
  );
  const turns = readAll(
    unread,
    (message) => readMessage(message, Object.assign(state, { copying: false })),
  );
  Object.assign(state, { copying: false, last: messages.at(-1)?.id ?? state.last });
  return turns;
}

export function readGeminiRecord(record: Fields, state: Fields): TurnsOrUnknown {
  if ("projectHash" in record) {
    const background = (record.kind ?? "main") !== "main";
    const turns = readMessageList(record.messages, state);
    state.hasHeader = true;
    return turns && [
      { type: "about", session: firstText(record.sessionId), background },
      ...turns,
      ...titleTurns(record.summary),
    ];
  }
  if ("$rewindTo" in record) return [{ type: "undo", to: firstText(record.$rewindTo) }];
  if ("$set" in record) {
    const { messages, summary } = asFields(record.$set);
    // A cursor saved by an earlier release of carryover does not record which messages were read.
    const canResumeList = messages && (state.hasHeader || state.last);
    const turns = canResumeList ? readMessageList(messages, state) : [];
    return turns && [...turns, ...titleTurns(summary)];
  }
  if (!("$patch" in record)) return readMessage(record, state);
  state.copying = false;
  return [];
}

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => filesIn(`${geminiHome(env)}/tmp`, /\/chats\/.*\.jsonl$/),
  factsFromPath: (path) => ({
    cwd: attempt(() => readText(`${path.split("/chats/")[0]}/.project_root`))?.trim(),
    parent: /\/chats\/([^/]+)\/[^/]+$/.exec(path)?.[1],
  }),
  read: readGeminiRecord,
};

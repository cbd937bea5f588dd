/**
 * Imports VS Code's chat sessions. A chat is a list of requests. Each request has a response made
 * of parts, which are what the UI displays, and metadata with the model's own tool calls.
 */
import { basename } from "pathe";
import { exists } from "../../system/files.ts";
import { asFields, asList, asText, type Fields, firstText, isFields } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { filesIn, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import {
  type IdAndTime,
  promptTurns,
  titleTurns,
  type ToolCall,
  type Turn,
} from "../shared/transcripts/turns.ts";
import { isTerminalNotice } from "./terminal_notice.ts";
import { replayEdits } from "./edit_log.ts";
import {
  editorUserFolders,
  globalStorages,
  pathOfUri,
  VS_CODE_EDITIONS,
  workspaceFolders,
  workspaceStorages,
} from "../shared/history/editors.ts";
import {
  cancelledTurn,
  readAllWithoutOutputs,
  readJsonDocument,
  resultTurn,
} from "../shared/history/turn_builders.ts";
import type { HostHistory } from "../shared/history/store.ts";
import {
  keepTerminalStatusLines,
  type RunningCommands,
  terminalNoticeTurns,
  terminalResultTurn,
} from "./terminal.ts";

/** Values of `modelState` for an answer that is still being written, or is waiting for the user. */
const UNFINISHED_STATES = [0, 4];
/** Values of `isConfirmed.type` for a call that was denied, or skipped. */
const REFUSED_CONFIRMATIONS = [0, 5];

/** Matches the keys of large unused values: attachments, rendered prompts, edits and tool data. */
const BULKY_KEYS =
  /^(?:variableData|rendered\w+|edits|codeBlocks|contentReferences|attachments|thinking|input|output)$/;

/**
 * Matches the empty code block that VS Code leaves in place of an edit. The fence may have more
 * than three backticks, since it is longer than any fence in the edited file.
 */
const EMPTY_CODE_BLOCK = /^\s*`{3,}\s*$|(?:^|\n)(`{3,})(?!`)\s*\1[ \t]*(?:\n|$)/g;

/** Returns a copy without the values that the import does not use, which are most of a chat. */
function dropBulkyData(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(dropBulkyData);
  if (!isFields(value)) return value;
  if (value.kind === "thinking") return { kind: value.kind };
  return Object.fromEntries(
    Object.entries(value).filter(([key]) => !BULKY_KEYS.test(key))
      .map((
        [key, part],
      ) => [key, key === "toolCallResults" ? keepTerminalStatusLines(part) : dropBulkyData(part)]),
  );
}

/**
 * Builds a tool call from the response part that displays the call. `modelCall` is the call as the
 * model sent it, if that is known.
 */
function toolCallFromPart(part: Fields, modelCall: ToolCall | undefined): ToolCall {
  const details = asFields(part.toolSpecificData);
  const idAndName = { call: asText(part.toolCallId), name: firstText(part.toolId) ?? "tool" };
  const { userEdited, original } = asFields(details.commandLine);
  const command = firstText(userEdited, original, details.command);
  if (command) return { ...idAndName, command };
  if (details.kind === "todoList") return toolCall(idAndName.call, "manage_todo_list", details);
  const uris = Object.values(asFields(asFields(part.invocationMessage).uris));
  return modelCall ?? { ...idAndName, paths: uris.flatMap((uri) => pathOfUri(uri) ?? []) };
}

/**
 * Finds the model's call that `part` displays, and removes a shell command from `modelCalls` so
 * that it matches only once. Older builds display a call under a different id, so the fallback is
 * to match by command text.
 */
function takeModelCall(modelCalls: Map<string, ToolCall>, part: Fields): ToolCall | undefined {
  const id = asText(part.toolCallId).replace(/__vscode-\d+$/, "");
  const { command } = toolCallFromPart(part, undefined);
  const key = modelCalls.has(id) || !command
    ? id
    : [...modelCalls].find(([, call]) => call.command === command)?.[0] ?? id;
  const call = modelCalls.get(key);
  if (call?.command) modelCalls.delete(key);
  return call;
}

function invocationTurns(
  part: Fields,
  modelCall: ToolCall | undefined,
  results: Fields,
  idAndTime: IdAndTime,
  running: RunningCommands,
): Turn[] {
  const call = toolCallFromPart(part, modelCall);
  const tool: Turn = { ...idAndTime, type: "tool", ...call };
  const { type, reason } = asFields(part.isConfirmed);
  if (part.isConfirmed === false || REFUSED_CONFIRMATIONS.includes(type as number)) {
    const refusal = firstText(reason);
    return [tool, cancelledTurn(idAndTime, call.call, refusal)];
  }
  return [
    tool,
    call.command
      ? terminalResultTurn(call, part, results[modelCall?.call ?? call.call], idAndTime, running)
      : resultTurn(idAndTime, call.call, !asFields(part.resultDetails).isError),
  ];
}

/** Returns the user's answers to the agent's questions, as a tool call and its result. */
function questionAnswerTurns({ questions, data }: Fields, idAndTime: IdAndTime): Turn[] {
  const answers = asList(questions).map(asFields).flatMap(({ id, message, title }) => {
    const rawAnswer = asFields(data)[asText(id)];
    const words = isFields(rawAnswer) ? Object.values(rawAnswer).flat() : [rawAnswer].flat();
    const answer = words.map(asText).filter(Boolean).join("; ");
    return answer ? { question: firstText(message, title), answer } : [];
  });
  const call = idAndTime.id ?? "";
  return answers.length === 0 ? [] : [
    { ...idAndTime, type: "tool", call, name: "ask_questions", asksUser: true },
    resultTurn(idAndTime, call, true, "", { answers }),
  ];
}

/** Returns the model's calls by id, without the `__vscode-N` suffix that a part's id may lack. */
function modelCallsById(metadata: Fields): Map<string, ToolCall> {
  const calls = asList(metadata.toolCallRounds).flatMap((round) =>
    asList(asFields(round).toolCalls)
  );
  return new Map(
    calls.map(asFields).map(({ id, name, arguments: input }) => [
      asText(id).replace(/__vscode-\d+$/, ""),
      toolCall(id, name, input),
    ]),
  );
}

function responseTurns(request: Fields, { id, at }: IdAndTime, running: RunningCommands): Turn[] {
  const metadata = asFields(asFields(request.result).metadata);
  const modelCalls = modelCallsById(metadata);
  const results = asFields(metadata.toolCallResults);
  const turns: Turn[] = [];
  let text = "";
  let displayedCallCount = 0;
  const flushText = (): void => {
    // Turn ids are positions, so skipping a turn changes the later ids. Text is skipped only if it
    // is blank or an empty code block with a fence of exactly three backticks.
    if (!/^\s*(?:```\s*)?$/.test(text) && text.replace(/\n```\s*```/g, "").trim()) {
      turns.push({
        id: `${id}.${turns.length}`,
        at,
        type: "agent",
        text: text.replace(EMPTY_CODE_BLOCK, "\n"),
      });
    }
    text = "";
  };
  for (const part of [request.response ?? []].flat()) {
    const fields = asFields(part);
    const idAndTime = { id: `${id}.${turns.length}`, at };
    if (fields.kind === undefined) text += firstText(part, fields.value) ?? "";
    else if (fields.kind === "markdownContent") text += asText(asFields(fields.content).value);
    else if (fields.kind === "inlineReference") {
      const { name, uri = fields.inlineReference } = asFields(fields.inlineReference);
      text += firstText(fields.name, name) ?? basename(pathOfUri(uri) ?? "");
    } else if (fields.kind === "toolInvocationSerialized") {
      flushText();
      displayedCallCount++;
      turns.push(
        ...invocationTurns(fields, takeModelCall(modelCalls, fields), results, idAndTime, running),
      );
    } else if (fields.kind === "questionCarousel") {
      flushText();
      turns.push(...questionAnswerTurns(fields, idAndTime));
    } else if (/^(?:text|notebook)EditGroup$/.test(asText(fields.kind))) {
      const paths = [pathOfUri(fields.uri) ?? []].flat();
      const call = idAndTime.id;
      turns.push({ ...idAndTime, type: "tool", call, name: "edit", paths, edits: true });
    }
  }
  for (const call of displayedCallCount === 0 ? modelCalls.values() : []) {
    turns.push({ id, at, type: "tool", ...call });
  }
  flushText();
  const summary = firstText(asFields(metadata.summary).text);
  return summary ? [{ id, at, type: "summary", text: summary }, ...turns] : turns;
}

function readRequest(request: Fields, running: RunningCommands): TurnsOrUnknown {
  const text = isFields(request.message) ? request.message.text : request.message;
  if (typeof text !== "string") return undefined;
  // An undone request stays in the file until the next request is sent.
  const removal = request.shouldBeRemovedOnSend;
  if (removal && !asFields(removal).afterUndoStop) return [];
  const idAndTime = { id: firstText(request.requestId), at: parseTime(request.timestamp) };
  const notice = terminalNoticeTurns(text, request.systemInitiatedLabel, idAndTime, running);
  if (request.isHidden) return notice;
  const isFromUser = !request.confirmation && !request.isSystemInitiated && !isTerminalNotice(text);
  const prompt = isFromUser ? promptTurns(text, idAndTime) : notice;
  const isInProgress = !request.result &&
    UNFINISHED_STATES.includes(asFields(request.modelState).value as number);
  return isInProgress ? prompt : [...prompt, ...responseTurns(request, idAndTime, running)];
}

function readChat(path: string): TurnsOrUnknown {
  const chat = asFields(
    path.endsWith(".jsonl")
      ? replayEdits(path, dropBulkyData)
      : readJsonDocument(path, dropBulkyData),
  );
  if (!Array.isArray(chat.requests)) return undefined;
  const running: RunningCommands = new Map();
  const turns = readAllWithoutOutputs(
    chat.requests.map(asFields),
    (request) => readRequest(request, running),
  );
  const about: Turn = {
    type: "about",
    cwd: pathOfUri(chat.workingDirectory),
  };
  return turns && [about, ...turns, ...titleTurns(chat.customTitle)];
}

export const vscodeHistory: HostHistory = {
  foldersOf: workspaceFolders,
  stores: [{
    find: (env) =>
      editorUserFolders(env, VS_CODE_EDITIONS).flatMap((user) => [
        ...workspaceStorages(user).map((storage) => `${storage}/chatSessions`),
        ...globalStorages(user).map((storage) => `${storage}/emptyWindowChatSessions`),
      ]).flatMap((folder) => filesIn(folder, /^\/[^/]+\.jsonl?$/))
        // Skip a `.json` file that a `.jsonl` log of the same name has replaced.
        .filter((path) => !exists(`${path}l`)),
    pathPattern: /\/(?:chat|emptyWindowChat)Sessions\/[^/]+\.jsonl?$/,
    firstBytesPattern:
      /^\W*(?:"kind":\s*0,\s*"v":|"version":\s*\d+,[^]*"responderUsername"|"requesterUsername")/,
    open: (path) => ({
      conversations: [{
        session: basename(path).replace(/\.jsonl?$/, ""),
        folders: workspaceFolders(path),
        read: () => readChat(path),
      }],
    }),
  }],
};

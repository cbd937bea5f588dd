/**
 * Reads the chats of Cursor's editor from `state.vscdb`, which can also hold gigabytes of other
 * data. Cursor calls a chat a "composer" and a message a "bubble", and stores each as one JSON row.
 */
import { dirname } from "pathe";
import type { Deadline } from "../../system/deadline.ts";
import { attempt } from "../../system/errors.ts";
import { exists, listNames, readState } from "../../system/files.ts";
import {
  asFields,
  asList,
  asText,
  asTexts,
  type Fields,
  firstText,
  parseJsonWithDepthLimit,
} from "../../system/json.ts";
import { notJsonError } from "../../system/large_json.ts";
import { LIMITS } from "../../system/limits.ts";
import type { Database } from "../../system/sqlite.ts";
import { parseTime } from "../../system/time.ts";
import { editorUserFolder } from "../shared/folders.ts";
import { cursorUserText } from "./records.ts";
import type { TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { todoOf } from "../shared/transcripts/tools.ts";
import {
  type IdAndTime,
  titleTurns,
  type Turn,
  typedPromptTurns,
  unreadableTurns,
} from "../shared/transcripts/turns.ts";
import { readChatHeaders, readRootsByChat, windowRootsOf } from "./headers.ts";
import {
  type CallsByShell,
  cursorNotificationTurns,
  cursorToolTurns,
  legacyCallsByMessage,
} from "./tools.ts";
import { openDatabaseStore, queryRows } from "../shared/history/database.ts";
import { pathOfUri } from "../shared/history/editors.ts";
import { checkSize } from "../shared/history/turn_builders.ts";
import type { Conversation, HostHistory } from "../shared/history/store.ts";

const CHAT_KEY_PREFIX = "composerData:";
const [USER_BUBBLE, AGENT_BUBBLE] = [1, 2];

/**
 * The JSON keys to read. Most of a row is attached files and editor state, so SQLite extracts only
 * these keys and the rest is never loaded into JavaScript.
 */
const CHAT_KEYS = ["name", "createdAt", "lastUpdatedAt", "workspaceIdentifier", "todos"]
  .concat("fullConversationHeadersOnly", "conversation", "subagentInfo", "createdOnBranch")
  .concat("latestConversationSummary", "generatingBubbleIds", "capabilities");
const BUBBLE_KEYS = ["type", "text", "rawText", "createdAt", "timestamp", "timingInfo"]
  .concat("toolFormerData", "workspaceProjectDir", "isThought", "isSimulatedMsg");

/**
 * Returns a function that reads the given JSON keys from one row, or undefined for a deleted row.
 */
function rowReader(database: Database, keys: string[]): (key: string) => Fields | undefined {
  const select = database.prepare(
    `SELECT length(value) AS size, CASE WHEN length(value) > ${LIMITS.transcriptDocument} THEN NULL
      WHEN json_valid(CAST(value AS TEXT))
      THEN json_extract(CAST(value AS TEXT), ${keys.map((key) => `'$.${key}'`).join(", ")})
      END AS picked FROM cursorDiskKV WHERE key = ?`,
  );
  return (key) => {
    const { size, picked } = asFields(select.get(key));
    if (!size) return undefined;
    checkSize(Number(size));
    const values = parseJsonWithDepthLimit(asText(picked));
    if (!Array.isArray(values)) throw notJsonError();
    return Object.fromEntries(keys.map((name, index) => [name, values[index] ?? undefined]));
  };
}

function bubbleTurns(bubble: Fields, idAndTime: IdAndTime, shells: CallsByShell): Turn[] {
  const text = firstText(bubble.text, bubble.rawText) ?? "";
  if (bubble.type === USER_BUBBLE) {
    const words = bubble.isSimulatedMsg ? "" : cursorUserText(text);
    return [
      ...cursorNotificationTurns(text, idAndTime, shells),
      ...typedPromptTurns(words, idAndTime),
    ];
  }
  const data = asFields(bubble.toolFormerData);
  const answerTurn: Turn[] = bubble.isThought ? [] : [{ ...idAndTime, type: "agent", text }];
  return data.name ? [...answerTurn, ...cursorToolTurns(data, idAndTime, shells)] : answerTurn;
}

/** Converts a chat to turns. `bubbleOf` loads one message by its id. */
function readChat(chat: Fields, bubbleOf: (id: string) => Fields | undefined): TurnsOrUnknown {
  const headers = asList(chat.fullConversationHeadersOnly).map(asFields);
  const turns: Turn[] = [];
  let at = parseTime(chat.createdAt);
  const until = parseTime(chat.lastUpdatedAt) ?? Infinity;
  let cwd: string | undefined;
  let recognisedCount = 0;
  let unreadableCount = 0;
  const callsByBubble = legacyCallsByMessage(chat);
  const shells: CallsByShell = new Map();
  // In older builds the chat's row holds the messages, instead of a list of their ids.
  const messages = headers.length > 0 ? headers : asList(chat.conversation).map(asFields);
  for (const header of messages) {
    const id = firstText(header.bubbleId);
    // This message is still being generated. A later import reads it once it is complete.
    if (id && asTexts(chat.generatingBubbleIds).includes(id)) break;
    // Skip a damaged message and keep the others.
    const bubble = headers.length > 0 ? attempt(() => bubbleOf(id ?? "") ?? header) : header;
    const type = bubble?.type ?? header.type;
    if (!bubble || (type !== USER_BUBBLE && type !== AGENT_BUBBLE)) {
      unreadableCount++;
      continue;
    }
    recognisedCount++;
    const sentAt = asFields(bubble.timingInfo).clientRpcSendTime;
    const statedTime = parseTime(bubble.createdAt ?? bubble.timestamp ?? sentAt);
    at = statedTime ?? at;
    const timeBounds = !statedTime && type === USER_BUBBLE ? { from: at ?? 0, until } : undefined;
    cwd ??= pathOfUri(bubble.workspaceProjectDir);
    const toolFormerData = {
      ...asFields(callsByBubble.get(id ?? "")),
      ...asFields(bubble.toolFormerData),
    };
    turns.push(
      ...bubbleTurns({ ...bubble, type, toolFormerData }, { id, at, timeBounds }, shells),
    );
  }
  if (recognisedCount === 0 && messages.length > 0) return undefined;
  const items = asList(chat.todos).map(todoOf);
  if (items.length > 0) turns.push({ at, type: "todos", items, whole: true });
  const summary = firstText(asFields(asFields(chat.latestConversationSummary).summary).summary);
  if (summary) turns.push({ at, type: "summary", text: summary });
  const branch = firstText(chat.createdOnBranch);
  const parent = firstText(asFields(chat.subagentInfo).parentComposerId);
  return [{
    type: "about",
    cwd,
    branch,
    background: !!(chat.subagentInfo || chat.isSubagent),
    parent,
  }, ...turns]
    .concat(titleTurns(chat.name), unreadableTurns(unreadableCount)) as Turn[];
}

function listChats(database: Database, path: string, deadline: Deadline): Conversation[] {
  const chatOf = rowReader(database, CHAT_KEYS);
  const bubbleOf = rowReader(database, BUBBLE_KEYS);
  const userFolder = dirname(dirname(path));
  let headers: Map<string, Fields> | undefined;
  let rootsByChat: Promise<Map<string, string[]>> | undefined;
  const keys = queryRows(
    database,
    "SELECT key FROM cursorDiskKV WHERE key > ? AND key < 'composerData;'",
    CHAT_KEY_PREFIX,
  );
  return keys.map(({ key }) => asText(key).slice(CHAT_KEY_PREFIX.length)).map((session) => {
    const conversation: Conversation = {
      session,
      async read(): Promise<TurnsOrUnknown> {
        const chat = chatOf(CHAT_KEY_PREFIX + session);
        if (!chat) return [];
        const header = (headers ??= readChatHeaders(database)).get(session) ?? {};
        const subagentInfo = chat.subagentInfo ?? header.subagentInfo;
        const chatWithHeader = { ...chat, subagentInfo, isSubagent: header.isSubagent };
        const turns = readChat(chatWithHeader, (id) => bubbleOf(`bubbleId:${session}:${id}`));
        conversation.updated = parseTime(chat.lastUpdatedAt);
        conversation.folders = windowRootsOf(chat, userFolder) ??
          windowRootsOf(header, userFolder) ??
          (await (rootsByChat ??= readRootsByChat(userFolder, deadline))).get(session);
        return turns;
      },
    };
    return conversation;
  });
}

/**
 * Finds the folder that a transcript's session ran in, from the editor's or the CLI's metadata
 * files.
 */
function foldersOf(path: string, session: string): string[] {
  const [project, home] = /^(.*)\/projects\/[^/]+(?=\/agent-transcripts\/)/.exec(path) ?? [];
  if (!project) return [];
  const trusted = firstText(readState<Fields>(`${project}/.workspace-trusted`)?.workspacePath);
  if (trusted) return [pathOfUri(trusted) ?? trusted];
  return (attempt(() => listNames(`${home}/chats`)) ?? []).flatMap((hash) =>
    firstText(readState<Fields>(`${home}/chats/${hash}/${session}/meta.json`)?.cwd) ?? []
  );
}

export const cursorHistory: HostHistory = {
  foldersOf,
  stores: [{
    find: (env) => [`${editorUserFolder(env, "Cursor")}/globalStorage/state.vscdb`].filter(exists),
    pathPattern: /\/globalStorage\/state\.vscdb$/,
    isDatabase: true,
    open: (path, deadline) =>
      openDatabaseStore(path, deadline, (rows) => listChats(rows, path, deadline)),
  }],
};

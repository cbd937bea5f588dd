/** The chats of Cursor's editor, in `state.vscdb`. That file can hold gigabytes of other things. */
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
  parseShallow,
} from "../../system/json.ts";
import { notJson } from "../../system/large_json.ts";
import { LIMITS } from "../../system/limits.ts";
import type { Database } from "../../system/sqlite.ts";
import { parseTime } from "../../system/time.ts";
import { editorFolder } from "../parts.ts";
import type { Reading } from "../transcripts/source.ts";
import { todoOf, toolCall } from "../transcripts/tools.ts";
import {
  type IdAndTime,
  promptTurns,
  titleTurns,
  type Turn,
  unreadableTurns,
} from "../transcripts/turns.ts";
import { openRows, rowsOf } from "./database.ts";
import { pathOfUri, rootsOf, workspaceFolders, workspaceStorages } from "./editors.ts";
import { checkSize, fieldsIn, resultTurn } from "./parts.ts";
import type { Conversation, History } from "./store.ts";

const CHAT = "composerData:";
const [USER, AGENT] = [1, 2];

/** Most of a row is attached files and editor state. SQLite picks out these, so the rest is never built. */
const CHAT_KEYS = ["name", "createdAt", "lastUpdatedAt", "workspaceIdentifier", "todos"]
  .concat("fullConversationHeadersOnly", "conversation", "subagentInfo", "createdOnBranch")
  .concat("latestConversationSummary", "generatingBubbleIds");
const BUBBLE_KEYS = ["type", "text", "rawText", "createdAt", "timestamp", "timingInfo"]
  .concat("toolFormerData", "workspaceProjectDir", "isThought", "isSimulatedMsg");

/** Returns a function that gives some values of the row with a key: none for a deleted row. */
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
    const values = parseShallow(asText(picked));
    if (!Array.isArray(values)) throw notJson();
    return Object.fromEntries(keys.map((name, index) => [name, values[index] ?? undefined]));
  };
}

function toolTurns(data: Fields, idAndTime: IdAndTime): Turn[] {
  const params = fieldsIn(data.params);
  const path = firstText(params.relativeWorkspacePath, params.targetFile);
  const input: Fields = { path, ...params, ...fieldsIn(data.rawArgs) };
  const call = toolCall(data.toolCallId ?? idAndTime.id, data.name, input);
  const tool: Turn = { ...idAndTime, type: "tool", ...call };
  if (!/^(?:completed|error|cancelled)$/.test(asText(data.status))) return [tool];
  const result = call.command || call.asks ? fieldsIn(data.result) : {};
  const cancelled = data.status === "cancelled" || !!result.rejected ||
    (data.userDecision === "rejected" && !call.edits);
  const failed = cancelled || data.status === "error" || result.exitCodeV2 || result.exitCode;
  const error = firstText(fieldsIn(data.error).clientVisibleErrorMessage, data.error);
  const answers = asList(result.answers).map(asFields).map((given) => {
    const question = asList(input.questions).map(asFields).find(({ id }) =>
      id === given.questionId
    );
    const chosen = asList(question?.options).map(asFields)
      .filter(({ id }) => asTexts(given.selectedOptionIds).includes(asText(id)));
    const words = [...chosen.map(({ label }) => label), given.freeformText].map(asText);
    return { question: firstText(question?.prompt), answer: words.filter(Boolean).join("; ") };
  });
  const output = firstText(result.output, error);
  return [tool, resultTurn(idAndTime, call.call, !failed, output, { cancelled, answers })];
}

function bubbleTurns(bubble: Fields, idAndTime: IdAndTime): Turn[] {
  const text = firstText(bubble.text, bubble.rawText) ?? "";
  if (bubble.type === USER) {
    return bubble.isSimulatedMsg ? [] : promptTurns(text, idAndTime);
  }
  const data = asFields(bubble.toolFormerData);
  const said: Turn[] = bubble.isThought ? [] : [{ ...idAndTime, type: "agent", text }];
  return data.name ? [...said, ...toolTurns(data, idAndTime)] : said;
}

function readChat(chat: Fields, bubbleOf: (id: string) => Fields | undefined): Reading {
  const headers = asList(chat.fullConversationHeadersOnly).map(asFields);
  const turns: Turn[] = [];
  let at = parseTime(chat.createdAt);
  const until = parseTime(chat.lastUpdatedAt) ?? Infinity;
  let cwd: string | undefined;
  let known = 0;
  let damaged = 0;
  // Older rows hold their messages themselves.
  const listed = headers.length > 0 ? headers : asList(chat.conversation).map(asFields);
  for (const header of listed) {
    const id = firstText(header.bubbleId);
    // It will come again, whole.
    if (id && asTexts(chat.generatingBubbleIds).includes(id)) break;
    // One damaged message is no reason to lose the others.
    const bubble = headers.length > 0 ? attempt(() => bubbleOf(id ?? "") ?? header) : header;
    if (!bubble) damaged++;
    const type = bubble?.type ?? header.type;
    if (!bubble || (type !== USER && type !== AGENT)) continue;
    known++;
    const sent = asFields(bubble.timingInfo).clientRpcSendTime;
    const stated = parseTime(bubble.createdAt ?? bubble.timestamp ?? sent);
    at = stated ?? at;
    const written = !stated && type === USER ? { from: at ?? 0, until } : undefined;
    cwd ??= pathOfUri(bubble.workspaceProjectDir);
    turns.push(...bubbleTurns({ ...bubble, type }, { id, at, written }));
  }
  if (known === 0 && listed.length > 0) return undefined;
  const items = asList(chat.todos).map(todoOf);
  if (items.length > 0) turns.push({ at, type: "todos", items, whole: true });
  const summary = firstText(asFields(asFields(chat.latestConversationSummary).summary).summary);
  if (summary) turns.push({ at, type: "summary", text: summary });
  const branch = firstText(chat.createdOnBranch);
  const parent = firstText(asFields(chat.subagentInfo).parentComposerId);
  return [{ type: "about", cwd, branch, background: !!chat.subagentInfo, parent }, ...turns]
    .concat(titleTurns(chat.name), unreadableTurns(damaged)) as Turn[];
}

/** Which window each chat was in, from the small database that each window has. */
async function windowsOf(user: string, deadline: Deadline): Promise<Map<string, string[]>> {
  const windows = new Map<string, string[]>();
  for (const path of workspaceStorages(user).map((storage) => `${storage}/state.vscdb`)) {
    const folders = exists(path) ? workspaceFolders(path) : [];
    if (folders.length === 0) continue;
    const note = (database: Database): [] => {
      const rows = rowsOf(
        database,
        `SELECT CAST(value AS TEXT) AS value FROM ItemTable WHERE key = 'composer.composerData'
          OR key GLOB 'workbench.panel.composerChatViewPane*'`,
      );
      const named = /(?:"composerId":\s*"|workbench\.panel\.aichat\.view\.)([\w-]+)/g;
      for (const { value } of rows) {
        for (const [, id = ""] of asText(value).matchAll(named)) windows.set(id, folders);
      }
      return [];
    };
    // A window that cannot be read leaves its chats unfiled, which the report shows.
    (await openRows(path, deadline, note).catch(() => undefined))?.close?.();
  }
  return windows;
}

function listChats(database: Database, path: string, deadline: Deadline): Conversation[] {
  const chatOf = rowReader(database, CHAT_KEYS);
  const bubbleOf = rowReader(database, BUBBLE_KEYS);
  let windows: Promise<Map<string, string[]>> | undefined;
  const keys = rowsOf(
    database,
    "SELECT key FROM cursorDiskKV WHERE key > ? AND key < 'composerData;'",
    CHAT,
  );
  return keys.map(({ key }) => asText(key).slice(CHAT.length)).map((session) => {
    const conversation: Conversation = {
      session,
      async read(): Promise<Reading> {
        const chat = chatOf(CHAT + session);
        if (!chat) return [];
        const turns = readChat(chat, (id) => bubbleOf(`bubbleId:${session}:${id}`));
        const { uri, configPath } = asFields(chat.workspaceIdentifier);
        const [folder, workspace] = [pathOfUri(uri), pathOfUri(configPath)];
        conversation.updated = parseTime(chat.lastUpdatedAt);
        conversation.folders = folder
          ? [folder]
          : workspace
          ? rootsOf(workspace)
          : (await (windows ??= windowsOf(dirname(dirname(path)), deadline))).get(session);
        return turns;
      },
    };
    return conversation;
  });
}

/** The folder of a transcript, from what the editor or the CLI noted beside it. */
function foldersOf(path: string, session: string): string[] {
  const [project, home] = /^(.*)\/projects\/[^/]+(?=\/agent-transcripts\/)/.exec(path) ?? [];
  if (!project) return [];
  const trusted = firstText(readState<Fields>(`${project}/.workspace-trusted`)?.workspacePath);
  if (trusted) return [pathOfUri(trusted) ?? trusted];
  return (attempt(() => listNames(`${home}/chats`)) ?? []).flatMap((hash) =>
    firstText(readState<Fields>(`${home}/chats/${hash}/${session}/meta.json`)?.cwd) ?? []
  );
}

export const cursorHistory: History = {
  foldersOf,
  stores: [{
    find: (env) => [`${editorFolder(env, "Cursor")}/globalStorage/state.vscdb`].filter(exists),
    pattern: /\/globalStorage\/state\.vscdb$/,
    database: true,
    open: (path, deadline) => openRows(path, deadline, (rows) => listChats(rows, path, deadline)),
  }],
};

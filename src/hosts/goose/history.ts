/** Imports Goose's sessions from `sessions.db`, and from the JSONL files of older releases. */
import { basename } from "pathe";
import type { Environment } from "../../system/environment.ts";
import { exists } from "../../system/files.ts";
import {
  asFields,
  asList,
  asText,
  type Fields,
  firstText,
  parseJsonWithDepthLimit,
} from "../../system/json.ts";
import { readLines } from "../../system/lines.ts";
import type { Database } from "../../system/sqlite.ts";
import { parseTime } from "../../system/time.ts";
import { appData, folderFromVariable, xdgData } from "../shared/folders.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import { filesIn, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import { type IdAndTime, promptTurns, titleTurns, type Turn } from "../shared/transcripts/turns.ts";
import {
  openDatabaseStore,
  optionalColumns,
  queryRows,
  rowsBySession,
} from "../shared/history/database.ts";
import {
  commandResultTurn,
  fieldsIn,
  readAllWithoutOutputs,
  resultTurn,
} from "../shared/history/turn_builders.ts";
import type { Conversation, HostHistory } from "../shared/history/store.ts";

function sessionsFolder(env: Environment): string {
  if (env.variables.GOOSE_PATH_ROOT) {
    return `${folderFromVariable(env, "GOOSE_PATH_ROOT", "")}/data/sessions`;
  }
  return env.platform === "windows"
    ? `${appData(env)}/Block/goose/data/sessions`
    : `${xdgData(env)}/goose/sessions`;
}

const DECLINED = /^The user has declined/;
const TIMED_OUT = /(?:^|\n\n)Command timed out(?: after \d+ seconds)?$/m;

/**
 * Converts a tool request or response block to turns. `commandCalls` collects the ids of the calls
 * that ran a shell command.
 */
function toolTurns(block: Fields, idAndTime: IdAndTime, commandCalls: Set<string>): Turn[] {
  if (block.type === "toolRequest") {
    const { name, arguments: input } = asFields(asFields(block.toolCall).value);
    const call = toolCall(block.id, name, input);
    if (call.command) commandCalls.add(call.call);
    return [{ ...idAndTime, type: "tool", ...call }];
  }
  if (block.type !== "toolResponse") return [];
  const { status, value, error } = asFields(block.toolResult);
  const { content = value, isError, structuredContent } = asFields(value);
  const output = firstText(error, asFields(error).message) ?? textOf(content);
  const cancelled = DECLINED.test(output);
  const failed = status === "error" || !!isError || cancelled;
  if (!commandCalls.has(asText(block.id))) {
    return [resultTurn(idAndTime, block.id, !failed, output, { cancelled })];
  }
  // Goose releases that log no exit code report success even for a failed command.
  const { exit_code: code, timed_out } = asFields(structuredContent);
  const unfinished = code === undefined && (!failed || !!timed_out || TIMED_OUT.test(output));
  return [
    commandResultTurn(idAndTime, block.id, output, { code, failed, unfinished }, { cancelled }),
  ];
}

/** Reads one message, from either the database or a JSONL file. */
function readMessage(
  { role, content, created, metadata }: Fields,
  commandCalls: Set<string>,
): TurnsOrUnknown {
  if (!Array.isArray(content) || (role !== "user" && role !== "assistant")) return undefined;
  if (asFields(metadata).userVisible === false) return [];
  const blocks = asList(content).map(asFields);
  const text = textOf(blocks.filter(({ type }) => type === "text"));
  const idAndTime = { at: parseTime(created) };
  const textTurns: Turn[] = role === "user"
    ? promptTurns(text.replace(/<info-msg>[^]*<\/info-msg>/, ""), idAndTime)
    : [{ ...idAndTime, type: "agent", text }];
  return [...textTurns, ...blocks.flatMap((block) => toolTurns(block, idAndTime, commandCalls))];
}

/**
 * Reads a session's messages. Timestamps are whole seconds, so a message's id is its index among
 * the messages of the same second. The database and the JSONL file give a message the same id, so a
 * session that Goose migrated is stored only once.
 */
function readMessages(messages: Iterable<Fields>): TurnsOrUnknown {
  let previousCreated: unknown;
  let indexInSecond = 0;
  const commandCalls = new Set<string>();
  return readAllWithoutOutputs(messages, (message) => {
    indexInSecond = message.created === previousCreated ? indexInSecond + 1 : 0;
    previousCreated = message.created;
    return readMessage(message, commandCalls)?.map((turn) => ({
      ...turn,
      id: String(indexInSecond),
    }));
  });
}

function listSessions(database: Database): Conversation[] {
  const newerColumns = [
    "name",
    "description",
    "user_set_name",
    "session_type",
    "parent_session_id",
  ];
  const columns = optionalColumns(database, "sessions", ...newerColumns);
  const rows = queryRows(database, `SELECT id, working_dir, ${columns} FROM sessions`);
  const messageRowsOf = rowsBySession(database, "messages");
  function* messagesOf(session: string): Generator<Fields> {
    for (const { role, content_json, created_timestamp, metadata_json } of messageRowsOf(session)) {
      const content = parseJsonWithDepthLimit(asText(content_json));
      yield { role, content, created: created_timestamp, metadata: fieldsIn(metadata_json) };
    }
  }
  return rows.map((
    { id, working_dir, name, description, user_set_name, session_type, ...row },
  ) => ({
    session: asText(id),
    cwd: firstText(working_dir),
    background: /^(?:sub_?agent|hidden)$/.test(asText(session_type)),
    parent: firstText(row.parent_session_id),
    scripted: session_type === "scheduled" && "scheduled",
    read(): TurnsOrUnknown {
      const title = firstText(name, description)?.replace(
        /^(?:New (?:Chat|session)|CLI Session)$/i,
        "",
      );
      return readMessages(messagesOf(asText(id)))
        ?.concat(titleTurns(title, user_set_name ? "person" : undefined));
    },
  }));
}

function readSessionFile(path: string): TurnsOrUnknown {
  let header: Fields | undefined;
  function* messages(): Generator<Fields> {
    for (const { text = "", closed } of readLines(path, 0)) {
      const record = parseJsonWithDepthLimit(text);
      if (!header && "working_dir" in asFields(record)) header = asFields(record);
      else if (record || (closed && text.trim())) yield asFields(record);
    }
  }
  const turns = readMessages(messages());
  const about: Turn = { type: "about", cwd: firstText(header?.working_dir) };
  return turns && [about, ...turns, ...titleTurns(header?.description)];
}

export const gooseHistory: HostHistory = {
  stores: [{
    find: (env) => [`${sessionsFolder(env)}/sessions.db`].filter(exists),
    pathPattern: /goose\/(?:data\/)?sessions\/sessions\.db$/,
    isDatabase: true,
    open: (path, deadline) => openDatabaseStore(path, deadline, listSessions),
  }, {
    find: (env) => filesIn(sessionsFolder(env), /^\/[^/]+\.jsonl$/),
    pathPattern: /goose\/(?:data\/)?sessions\/[^/]+\.jsonl$/,
    open: (path) => ({
      conversations: [{ session: basename(path, ".jsonl"), read: () => readSessionFile(path) }],
    }),
  }],
};

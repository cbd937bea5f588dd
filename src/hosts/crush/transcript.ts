/** Reads sessions from Crush's SQLite database. */
import { checksum } from "../../system/hash.ts";
import { asFields, asList, asText, type Fields, firstText, parseJson } from "../../system/json.ts";
import type { Database } from "../../system/sqlite.ts";
import { parseTime } from "../../system/time.ts";
import { jobEndTurns, recordJobStart, saveNote, takeNote } from "../shared/transcripts/jobs.ts";
import {
  cancelledCall,
  type CommandEnding,
  shellCommandResult,
  toolResult,
} from "../shared/transcripts/results.ts";
import {
  type ListedSession,
  readAll,
  type Transcripts,
  type TurnsOrUnknown,
} from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import {
  type IdAndTime,
  promptTurns,
  titleTurns,
  type ToolResult,
  type Turn,
} from "../shared/transcripts/turns.ts";
import { dirname } from "pathe";
import { exists, readState } from "../../system/files.ts";
import { crushDataFolder } from "./hooks.ts";
import { crushDatabaseFiles } from "./history_files.ts";

/** Matches the user message that Crush generates to continue after it summarises in mid-turn. */
const RESTART_PROMPT = /^The previous session was interrupted because it got too long/;

const IN_BACKGROUND =
  /^(?:Background shell started with|Command is taking longer .*\n\nBackground shell) ID: (\S+)/;
const IGNORED_PART_TYPES = /^(?:reasoning|image_url|binary|finish)$/;

function lastLine(output: string): string {
  const text = output.slice(-5000).replace(/<cwd>[^<\n]*<\/cwd>\s*$/, "").trimEnd();
  return text.slice(text.lastIndexOf("\n") + 1);
}

/**
 * Reads a finished command's exit code. Crush prints every code except 0, and never sets its error
 * flag for one.
 */
function endingOf(output: string): CommandEnding {
  return { code: /^Exit code (\d+)$/.exec(lastLine(output))?.[1] ?? 0 };
}

function readCommand(call: unknown, failed: boolean, output: string, jobState: Fields): ToolResult {
  if (failed) return shellCommandResult(call, output, { failed });
  const [, job] = IN_BACKGROUND.exec(output) ?? [];
  if (job) return recordJobStart(jobState, job, call);
  // Older releases also use this message for a command that timed out.
  if (lastLine(output) === "Command was aborted before completion") return cancelledCall(call);
  return shellCommandResult(call, output, endingOf(output));
}

function readResult(data: Fields, idAndTime: IdAndTime, jobState: Fields): Turn[] {
  const { name, tool_call_id: call, is_error } = data;
  const output = asText(data.content);
  const result = name === "bash"
    ? readCommand(call, !!is_error, output, jobState)
    : toolResult(call, !is_error, output);
  const turn: Turn = { ...idAndTime, type: "result", ...result };
  const job = takeNote(jobState, `poll ${asText(call)}`);
  if (!job || is_error) return [turn];
  if (name === "job_kill") return [turn, ...jobEndTurns(jobState, job, idAndTime, "killed")];
  const [, printed] = /^Status: completed\n\n([^]*)/.exec(output) ?? [];
  return printed === undefined
    ? [turn]
    : [turn, ...jobEndTurns(jobState, job, idAndTime, endingOf(printed), printed)];
}

function readPart({ type, data: rawData }: Fields, row: Fields, jobState: Fields): TurnsOrUnknown {
  const idAndTime = { id: firstText(row.id), at: parseTime(row.created_at) };
  const data = asFields(rawData);
  switch (type) {
    case "tool_call": {
      const job = /^job_(?:output|kill)$/.test(asText(data.name)) &&
        asText(asFields(parseJson(asText(data.input))).shell_id);
      if (job) saveNote(jobState, `poll ${asText(data.id)}`, job);
      return [{ ...idAndTime, type: "tool", ...toolCall(data.id, data.name, data.input) }];
    }
    case "tool_result":
      return readResult(data, idAndTime, jobState);
    case "shell_command":
      return [{ ...idAndTime, type: "user", text: `!${asText(data.command)}`, via: "shell" }];
    case "text": {
      const text = asText(data.text);
      if (row.role === "system" || RESTART_PROMPT.test(text)) return [];
      if (row.is_summary_message) return [{ ...idAndTime, type: "summary", text }];
      return row.role === "user"
        ? promptTurns(text, idAndTime)
        : [{ ...idAndTime, type: "agent", text }];
    }
    default:
      return IGNORED_PART_TYPES.test(asText(type)) ? [] : undefined;
  }
}

function readRow(row: Fields, jobState: Fields): TurnsOrUnknown {
  const parts = parseJson(asText(row.parts));
  return Array.isArray(parts)
    ? readAll(parts, (part) => readPart(asFields(part), row, jobState))
    : undefined;
}

function listCrushSessions(database: Database): ListedSession[] {
  const rows = database.prepare(
    `SELECT sessions.id, parent_session_id, title, amount FROM sessions LEFT JOIN (
      SELECT session_id, count(*) || ' ' || sum(octet_length(parts)) AS amount
      FROM messages GROUP BY session_id) ON session_id = sessions.id ORDER BY sessions.rowid`,
  );
  return rows.all().map(asFields).map(({ id, parent_session_id, title, amount }) => ({
    session: asText(id),
    background: !!parent_session_id,
    parent: asText(parent_session_id) || undefined,
    version: checksum(`${asText(amount)} ${asText(title)}`),
  }));
}

function readCrushSession(database: Database, session: string): TurnsOrUnknown {
  const rows = database.prepare("SELECT * FROM messages WHERE session_id = ? ORDER BY rowid");
  const messages = rows.all(session).map(asFields);
  // Crush rewrites an answer's row while the text streams in, so skip an unfinished answer.
  const { role, finished_at, parts } = messages.at(-1) ?? {};
  const isStreaming = role === "assistant" && finished_at === null &&
    !/"type":\s*"finish"/.test(asText(parts));
  const jobState = {};
  const turns = readAll(
    isStreaming ? messages.slice(0, -1) : messages,
    (row) => readRow(row, jobState),
  );
  const { title } = asFields(database.prepare("SELECT * FROM sessions WHERE id = ?").get(session));
  return turns && [...turns, ...titleTurns(title)];
}

export const transcripts: Transcripts = {
  form: "database",
  // Each project holds its own database.
  find(env) {
    const projectFolders = asList(
      readState<Fields>(`${crushDataFolder(env)}/projects.json`)?.projects,
    )
      .flatMap((project) => firstText(asFields(project).path) ?? []);
    return crushDatabaseFiles([...new Set([env.cwd, ...projectFolders])]).filter(exists);
  },
  factsFromPath: (path) => ({
    cwd: path.includes("/.crush/") ? dirname(dirname(path)) : undefined,
  }),
  sessions: listCrushSessions,
  read: readCrushSession,
};

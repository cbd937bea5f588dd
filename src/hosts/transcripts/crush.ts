/** Crush's database. */
import { checksum } from "../../system/hash.ts";
import { asFields, asText, type Fields, firstText, parseJson } from "../../system/json.ts";
import type { Database } from "../../system/sqlite.ts";
import { parseTime } from "../../system/time.ts";
import { ranCommand, toolResult } from "./results.ts";
import { type ListedSession, readAll, type Reading } from "./source.ts";
import { toolCall } from "./tools.ts";
import { promptTurns, titleTurns, type Turn } from "./turns.ts";

/** After a summary in mid-turn, the host asks again in the person's name. */
const RESTARTED = /^The previous session was interrupted because it got too long/;

function readRow({ id, role, parts, created_at, is_summary_message }: Fields): Reading {
  const list = parseJson(asText(parts));
  if (!Array.isArray(list)) return undefined;
  const idAndTime = { id: firstText(id), at: parseTime(created_at) };
  return list.map(asFields).flatMap((part): Turn[] => {
    const data = asFields(part.data);
    if (part.type === "tool_call") {
      return [{ ...idAndTime, type: "tool", ...toolCall(data.id, data.name, data.input) }];
    }
    if (part.type === "tool_result") {
      // `is_error` is false for a command that ran and failed.
      const output = asText(data.content);
      const result = /^(?:bash|job_output)$/.test(asText(data.name))
        ? ranCommand(data.tool_call_id, output, { failed: !!data.is_error })
        : toolResult(data.tool_call_id, !data.is_error, output);
      return [{ ...idAndTime, type: "result", ...result }];
    }
    const text = asText(data.text);
    if (part.type !== "text" || role === "system" || RESTARTED.test(text)) return [];
    if (is_summary_message) return [{ ...idAndTime, type: "summary", text }];
    return role === "user" ? promptTurns(text, idAndTime) : [{ ...idAndTime, type: "agent", text }];
  });
}

export function listCrushSessions(database: Database): ListedSession[] {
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

export function readCrushSession(database: Database, session: string): Reading {
  const rows = database.prepare("SELECT * FROM messages WHERE session_id = ? ORDER BY rowid");
  const messages = rows.all(session).map(asFields);
  // An answer's row is rewritten as the words arrive.
  const { role, finished_at, parts } = messages.at(-1) ?? {};
  const isOpen = role === "assistant" && finished_at === null &&
    !/"type":\s*"finish"/.test(asText(parts));
  const turns = readAll(isOpen ? messages.slice(0, -1) : messages, readRow);
  const { title } = asFields(database.prepare("SELECT * FROM sessions WHERE id = ?").get(session));
  return turns && [...turns, ...titleTurns(title)];
}

/** Hermes's `state.db`, of which each profile has one. */
import { attempt } from "../../system/errors.ts";
import { exists, listNames } from "../../system/files.ts";
import { checksum } from "../../system/hash.ts";
import { asText, type Fields, firstText, parseShallow } from "../../system/json.ts";
import type { Database } from "../../system/sqlite.ts";
import { parseTime } from "../../system/time.ts";
import { findHost } from "../catalog.ts";
import { textOf } from "../transcripts/blocks.ts";
import type { Reading } from "../transcripts/source.ts";
import { promptTurns, titleTurns } from "../transcripts/turns.ts";
import { openRows, optionalColumns, rowsBySession, rowsOf } from "./database.ts";
import { answerTurns, fieldsIn, readEach, resultTurn } from "./parts.ts";
import type { Conversation, History } from "./store.ts";

const SUMMARY = /^\[CONTEXT (?:COMPACTION|SUMMARY)[^\]]*\]:?/;
const NOTICE = /^\[(?:SYSTEM|System|IMPORTANT|Your active task list)\b/;

function readRow(row: Fields, seen: Set<string>): Reading {
  // An inactive row that compaction did not archive was undone.
  if (row.active === 0 && row.compacted === 0) return [];
  const stored = asText(row.content);
  // Compaction inserts the rows that it keeps again, with the same text and time.
  const id = checksum([row.role, row.timestamp, row.tool_call_id ?? stored, row.tool_calls].join());
  if (seen.has(id)) return [];
  seen.add(id);
  const idAndTime = { id, at: parseTime(row.timestamp) };
  const text = stored.startsWith("\0json:") ? textOf(parseShallow(stored.slice(6))) : stored;
  if (row.role !== "tool" && SUMMARY.test(text)) {
    return [{ ...idAndTime, type: "summary", text: text.replace(SUMMARY, "") }];
  }
  if (row.role === "user") return NOTICE.test(text) ? [] : promptTurns(text, idAndTime);
  if (row.role === "assistant") return answerTurns(idAndTime, text, row.tool_calls);
  if (row.role !== "tool") {
    return /^(?:system|session_meta)$/.test(asText(row.role)) ? [] : undefined;
  }
  const { output, exit_code, error, success, status, question, user_response } = fieldsIn(text);
  const answer = firstText(user_response);
  const ok = !exit_code && !error && success !== false;
  return [resultTurn(idAndTime, row.tool_call_id, ok, firstText(output, error), {
    cancelled: status === "blocked" || exit_code === 130,
    answers: answer ? [{ question: firstText(question), answer }] : [],
  })];
}

function listSessions(database: Database): Conversation[] {
  const later = ["source", "parent_session_id", "end_reason", "title", "cwd", "git_branch"];
  const columns = optionalColumns(database, "sessions", ...later, "git_repo_root");
  const rows = rowsOf(database, `SELECT id, started_at, ${columns} FROM sessions`);
  const byId = new Map(rows.map((row) => [row.id, row]));
  const messagesOf = rowsBySession(database, "messages");
  const parentOf = (row: Fields): Fields | undefined => byId.get(row.parent_session_id);
  // Compaction may end a session and go on in a child, which opens with copies of the last rows.
  const continues = (row: Fields): boolean => parentOf(row)?.end_reason === "compression";
  return rows.map((row) => {
    const session = asText(row.id);
    const line = [row];
    for (let next = parentOf(row); next && !line.includes(next); next = parentOf(next)) {
      line.push(next);
    }
    const cwd = firstText(...line.flatMap(({ cwd, git_repo_root }) => [cwd, git_repo_root]));
    const parent = parentOf(row);
    return {
      session,
      cwd,
      branch: firstText(row.git_branch),
      background: !!parent && !continues(row) && parent.end_reason !== "branched",
      parent: firstText(parent?.id),
      scripted: row.source === "cron" && "scheduled",
      leftOut: cwd ? undefined : "it has no folder, and may be a personal chat",
      read(): Reading {
        const seen = new Set<string>();
        if (parent) readEach(messagesOf(asText(parent.id)), (message) => readRow(message, seen));
        const turns = readEach(messagesOf(session), (message) => readRow(message, seen));
        return turns && [...turns, ...titleTurns(row.title)];
      },
    };
  });
}

export const hermesHistory: History = {
  stores: [{
    find: (env) =>
      (findHost("hermes")?.folders(env) ?? []).flatMap((home) => [
        home,
        ...(attempt(() => listNames(`${home}/profiles`)) ?? [])
          .map((name) => `${home}/profiles/${name}`),
      ]).map((folder) => `${folder}/state.db`).filter(exists),
    pattern: /hermes\/(?:profiles\/[^/]+\/)?state\.db$/,
    database: true,
    open: (path, deadline) => openRows(path, deadline, listSessions),
  }],
};

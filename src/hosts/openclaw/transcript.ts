/** Reads OpenClaw's transcripts from the SQLite database of each agent. */
import { decompress } from "fzstd";
import { exists, listNames } from "../../system/files.ts";
import {
  asFields,
  asText,
  type Fields,
  firstText,
  parseJsonWithDepthLimit,
} from "../../system/json.ts";
import { LIMITS } from "../../system/limits.ts";
import type { Database } from "../../system/sqlite.ts";
import { decode } from "../../system/text.ts";
import { readPiRecord } from "../pi/records.ts";
import { readAll, type Transcripts, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { readOpenclawMessage } from "./messages.ts";
import { openclawHome } from "./hooks.ts";

/** Parses an event, stored as JSON text or compressed with zstd. An oversized event gives `{}`. */
function decodeEventRow({ event_json, event_zstd, event_utf8_bytes }: Fields): Fields {
  const sizeBytes = Number(event_utf8_bytes);
  if (!(event_zstd instanceof Uint8Array)) {
    return asFields(parseJsonWithDepthLimit(asText(event_json)));
  }
  if (!(sizeBytes <= LIMITS.transcriptLine)) return {};
  return asFields(
    parseJsonWithDepthLimit(decode(decompress(event_zstd, new Uint8Array(sizeBytes)))),
  );
}

function selectEvents(database: Database, session: string, limit = -1): Fields[] {
  return database.prepare(
    "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq LIMIT ?",
  )
    .all(session, limit).map((row) => decodeEventRow(asFields(row)));
}

function readSession(database: Database, session: string): TurnsOrUnknown {
  const events = selectEvents(database, session);
  const messages = events.filter(({ type }) => type === "message").map(({ message }) =>
    asFields(message)
  );
  const jobs = {};
  let messageIndex = 0;
  return readAll(
    events,
    (event) =>
      event.type === "message"
        ? readOpenclawMessage(asFields(event.message), messages[++messageIndex], jobs)
        : readPiRecord(event),
  );
}

export const transcripts: Transcripts = {
  form: "database",
  find: (env) =>
    listNames(`${openclawHome(env)}/agents`).sort()
      .map((agent) => `${openclawHome(env)}/agents/${agent}/agent/openclaw-agent.sqlite`).filter(
        exists,
      ),
  sessions: (database) =>
    database.prepare("SELECT DISTINCT session_id FROM transcript_events").all()
      .map((row) => asText(asFields(row).session_id))
      .map((session) => ({ session, cwd: firstText(selectEvents(database, session, 1)[0]?.cwd) })),
  read: readSession,
};

/** Reads OpenClaw's transcripts from the SQLite database of each agent. */
import { decompress } from "fzstd";
import { exists, listNames } from "../../system/files.ts";
import { asFields, asText, type Fields, firstText, parseShallow } from "../../system/json.ts";
import { LIMITS } from "../../system/limits.ts";
import type { Database } from "../../system/sqlite.ts";
import { decode } from "../../system/text.ts";
import { readPiRecord } from "../pi/records.ts";
import { readAll, type Reading, type Transcripts } from "../shared/transcripts/source.ts";
import { readMessage } from "./messages.ts";
import { home } from "./hooks.ts";

/** Parses an event, stored as JSON text or compressed with zstd. An oversized event gives `{}`. */
function eventOf({ event_json, event_zstd, event_utf8_bytes }: Fields): Fields {
  const size = Number(event_utf8_bytes);
  if (!(event_zstd instanceof Uint8Array)) return asFields(parseShallow(asText(event_json)));
  if (!(size <= LIMITS.transcriptLine)) return {};
  return asFields(parseShallow(decode(decompress(event_zstd, new Uint8Array(size)))));
}

function eventsOf(database: Database, session: string, most = -1): Fields[] {
  return database.prepare(
    "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq LIMIT ?",
  )
    .all(session, most).map((row) => eventOf(asFields(row)));
}

function readSession(database: Database, session: string): Reading {
  const events = eventsOf(database, session);
  const messages = events.filter(({ type }) => type === "message").map(({ message }) =>
    asFields(message)
  );
  const jobs = {};
  let read = 0;
  return readAll(
    events,
    (event) =>
      event.type === "message"
        ? readMessage(asFields(event.message), messages[++read], jobs)
        : readPiRecord(event),
  );
}

export const transcripts: Transcripts = {
  form: "database",
  find: (env) =>
    listNames(`${home(env)}/agents`).sort()
      .map((agent) => `${home(env)}/agents/${agent}/agent/openclaw-agent.sqlite`).filter(exists),
  sessions: (database) =>
    database.prepare("SELECT DISTINCT session_id FROM transcript_events").all()
      .map((row) => asText(asFields(row).session_id))
      .map((session) => ({ session, cwd: firstText(eventsOf(database, session, 1)[0]?.cwd) })),
  read: readSession,
};

/** Locates the transcripts of opencode, and selects the reader for their format. */
import { findDatabases, listOpencodeSessions, readExport, readSession } from "./database.ts";
import type { Transcripts } from "../shared/transcripts/reader.ts";

export const transcripts: Transcripts = {
  form: "database",
  find: (env) => findDatabases(env, "opencode"),
  sessions: listOpencodeSessions,
  read: readSession,
  readExport,
};

/** Locates the transcripts of Kilo CLI, and selects the reader for their format. */
import { databasesOf, readExport, readSession, sessionsIn } from "../opencode/database.ts";
import type { Transcripts } from "../shared/transcripts/source.ts";

export const transcripts: Transcripts = {
  form: "database",
  find: (env) => databasesOf(env, "kilo"),
  sessions: sessionsIn,
  read: readSession,
  readExport,
};

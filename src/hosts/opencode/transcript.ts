/** Locates the transcripts of opencode, and selects the reader for their format. */
import { databasesOf, readExport, readSession, sessionsIn } from "./database.ts";
import type { Transcripts } from "../shared/transcripts/source.ts";

export const transcripts: Transcripts = {
  form: "database",
  find: (env) => databasesOf(env, "opencode"),
  sessions: sessionsIn,
  read: readSession,
  readExport,
};

/** Where opencode keeps its transcripts, and which reader understands them. */
import { databasesOf, readExport, readSession, sessionsIn } from "./database.ts";
import type { Transcripts } from "../shared/transcripts/source.ts";

export const transcripts: Transcripts = {
  form: "database",
  find: (env) => databasesOf(env, "opencode"),
  sessions: sessionsIn,
  read: readSession,
  readExport,
};

/** Locates the transcripts of Kilo CLI, and selects the reader for their format. */
import {
  findDatabases,
  listOpencodeSessions,
  readExport,
  readSession,
} from "../opencode/database.ts";
import type { Transcripts } from "../shared/transcripts/reader.ts";

export const transcripts: Transcripts = {
  form: "database",
  find: (env) => findDatabases(env, "kilo"),
  sessions: listOpencodeSessions,
  read: readSession,
  readExport,
};

/** Finds Cursor's agent transcripts. `records.ts` reads their records. */
import { filesIn, type Transcripts } from "../shared/transcripts/reader.ts";
import { basename } from "pathe";
import { cursorHome } from "./hooks.ts";
import { readCursorRecord } from "./records.ts";

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => filesIn(`${cursorHome(env)}/projects`, /\/agent-transcripts\/.*\.jsonl$/),
  factsFromPath: (path) => ({
    session: basename(path, ".jsonl"),
    background: path.includes("/subagents/"),
    parent: /([^/]+)\/subagents\/[^/]+$/.exec(path)?.[1],
  }),
  read: readCursorRecord,
};

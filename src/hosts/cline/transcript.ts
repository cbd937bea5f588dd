/** Finds the transcripts of Cline's CLI, and reads the metadata files next to them. */
import { asFields, type Fields, firstText } from "../../system/json.ts";
import { filesIn, type Transcripts } from "../shared/transcripts/reader.ts";
import { titleTurns, type Turn } from "../shared/transcripts/turns.ts";
import { basename, dirname } from "pathe";
import { readState } from "../../system/files.ts";
import { CLINE_TRANSCRIPT_SUFFIX, clineSessionsFolder } from "./hooks.ts";
import { readClineDocument, readClineMessage } from "./messages.ts";

/** Reads the title and summary that the host keeps in a file beside the transcript. */
function readTitleAndSummary(path: string): Turn[] {
  const stem = path.replace(/\.messages\.json$/, "");
  if (stem === path) return [];
  const file = `${stem}.compaction.json`;
  const compaction = readState<Fields>(file) ?? {};
  const summaryTurn = readClineDocument(compaction)?.findLast((turn) => turn.type === "summary");
  const text = firstText(
    compaction.summary,
    summaryTurn && "text" in summaryTurn && summaryTurn.text,
  );
  const { title } = asFields(readState<Fields>(`${stem}.json`)?.metadata);
  const summary: Turn[] = text ? [{ id: "compaction", type: "summary", text }] : [];
  return [...summary, ...titleTurns(title)];
}

export const transcripts: Transcripts = {
  form: "document",
  find: (env) => filesIn(clineSessionsFolder(env), /\.messages\.json$/),
  factsFromPath(path) {
    // A subagent's transcript is in its parent session's folder, and has no manifest (the
    // `<id>.json` metadata file) of its own.
    const parent = basename(dirname(path));
    const manifest = path.endsWith(CLINE_TRANSCRIPT_SUFFIX)
      ? readState<Fields>(path.replace(CLINE_TRANSCRIPT_SUFFIX, ".json")) ??
        readState<Fields>(`${dirname(path)}/${parent}.json`)
      : undefined;
    const { cwd, metadata, interactive } = manifest ?? {};
    const { branch, url } = asFields(asFields(metadata).git);
    return {
      session: basename(path, CLINE_TRANSCRIPT_SUFFIX),
      parent,
      cwd: firstText(cwd),
      branch: firstText(branch),
      remote: firstText(url),
      scripted: interactive === false,
    };
  },
  readSideFiles: readTitleAndSummary,
  read: readClineDocument,
  readItem: readClineMessage,
  forksCopyTurns: true,
};

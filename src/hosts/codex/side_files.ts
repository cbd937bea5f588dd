/**
 * Reads what Codex stores about a thread outside its rollout (transcript) file: the title, and the
 * session that the thread was imported from.
 */
import { sessionName } from "../../home/layout.ts";
import { readState, stampOf, statOf } from "../../system/files.ts";
import { asFields, asList, asText, type Fields, parseJson } from "../../system/json.ts";
import { readLines } from "../../system/lines.ts";
import { titleTurns, type Turn } from "../shared/transcripts/turns.ts";

let cachedTitles: { key: string; names: Map<string, unknown> } | undefined;

export function readCodexSideFiles(path: string): Turn[] {
  const [, home, session = ""] =
    /^(.*)\/(?:archived_)?sessions\/.*([0-9a-f-]{36})\.jsonl/.exec(path) ?? [];
  return home ? [...readTitleTurns(home, session), ...importedSessionTurns(home, session)] : [];
}

/** Returns a `resumes` turn if Codex created this thread by importing a Claude Code session. */
function importedSessionTurns(home: string, session: string): Turn[] {
  const { records } = readState<Fields>(`${home}/external_agent_session_imports.json`) ?? {};
  const record = asList(records).map(asFields).find((entry) =>
    entry.imported_thread_id === session
  );
  const original = /([\w-]+)\.jsonl$/.exec(asText(record?.source_path))?.[1];
  return original
    ? [{ id: "copy", type: "resumes", session: sessionName("claude", original) }]
    : [];
}

/**
 * Reads a thread's title from the index of all threads, in which the last line for a thread wins.
 * The index is cached, so an import reads it only once.
 */
function readTitleTurns(home: string, session: string): Turn[] {
  const indexPath = `${home}/session_index.jsonl`;
  const info = statOf(indexPath);
  if (!info?.isFile) return [];
  const key = indexPath + stampOf(info);
  if (cachedTitles?.key !== key) {
    cachedTitles = { key, names: new Map() };
    for (const { text = "" } of readLines(indexPath, 0)) {
      const { id, thread_name } = asFields(parseJson(text));
      cachedTitles.names.set(asText(id), thread_name);
    }
  }
  return titleTurns(cachedTitles.names.get(session));
}

/**
 * Reads what Codex stores about a thread outside its rollout (transcript) file: the title, and the
 * session that the thread was imported from.
 */
import { sessionName } from "../../home/layout.ts";
import { readState, stampOf, statOf } from "../../system/files.ts";
import { asFields, asList, asText, type Fields, parseJson } from "../../system/json.ts";
import { readLines } from "../../system/lines.ts";
import { titleTurns, type Turn } from "../shared/transcripts/turns.ts";

let codexNames: { key: string; names: Map<string, unknown> } | undefined;

export function besideCodex(path: string): Turn[] {
  const [, home, session = ""] =
    /^(.*)\/(?:archived_)?sessions\/.*([0-9a-f-]{36})\.jsonl/.exec(path) ?? [];
  return home ? [...codexTitle(home, session), ...codexOriginal(home, session)] : [];
}

/** Returns a `resumes` turn if Codex created this thread by importing a Claude Code session. */
function codexOriginal(home: string, session: string): Turn[] {
  const { records } = readState<Fields>(`${home}/external_agent_session_imports.json`) ?? {};
  const record = asList(records).map(asFields).find((one) => one.imported_thread_id === session);
  const original = /([\w-]+)\.jsonl$/.exec(asText(record?.source_path))?.[1];
  return original
    ? [{ id: "copy", type: "resumes", session: sessionName("claude", original) }]
    : [];
}

/**
 * Reads a thread's title from the index of all threads, in which the last line for a thread wins.
 * The index is cached, so an import reads it only once.
 */
function codexTitle(home: string, session: string): Turn[] {
  const index = `${home}/session_index.jsonl`;
  const info = statOf(index);
  if (!info?.isFile) return [];
  const key = index + stampOf(info);
  if (codexNames?.key !== key) {
    codexNames = { key, names: new Map() };
    for (const { text = "" } of readLines(index, 0)) {
      const { id, thread_name } = asFields(parseJson(text));
      codexNames.names.set(asText(id), thread_name);
    }
  }
  return titleTurns(codexNames.names.get(session));
}

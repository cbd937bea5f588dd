/** Titles and summaries that hosts keep in files beside their transcripts. */
import { dirname } from "pathe";
import { sessionName } from "../../../home/layout.ts";
import { attempt } from "../../../system/errors.ts";
import { readSlice, readState, stampOf, statOf } from "../../../system/files.ts";
import {
  asFields,
  asList,
  asText,
  type Fields,
  firstText,
  parseJson,
} from "../../../system/json.ts";
import { readLines } from "../../../system/lines.ts";
import { readClineDocument } from "../../cline/transcript.ts";
import { titleTurns, type Turn } from "./turns.ts";

let codexNames: { key: string; names: Map<string, unknown> } | undefined;

export function besideCodex(path: string): Turn[] {
  const [, home, session = ""] =
    /^(.*)\/(?:archived_)?sessions\/.*([0-9a-f-]{36})\.jsonl/.exec(path) ?? [];
  return home ? [...codexTitle(home, session), ...codexOriginal(home, session)] : [];
}

/** The Claude Code session that Codex imported as this thread. */
function codexOriginal(home: string, session: string): Turn[] {
  const { records } = readState<Fields>(`${home}/external_agent_session_imports.json`) ?? {};
  const record = asList(records).map(asFields).find((one) => one.imported_thread_id === session);
  const original = /([\w-]+)\.jsonl$/.exec(asText(record?.source_path))?.[1];
  return original
    ? [{ id: "copy", type: "resumes", session: sessionName("claude", original) }]
    : [];
}

/** One log names every thread, and the last line for each counts. An import reads it once. */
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

export function besideCopilot(path: string): Turn[] {
  const text = attempt(() => readSlice(`${dirname(path)}/workspace.yaml`, 0, 8192)) ?? "";
  // A name of several lines is only the first prompt again.
  const valueOf = (key: string): string | undefined =>
    new RegExp(`^${key}: (["']?)([^|>].*?)\\1\\r?$`, "m").exec(text)?.[2];
  const by = valueOf("user_named") === "true" ? "person" : undefined;
  return titleTurns(valueOf("name") ?? valueOf("summary"), by);
}

export function besideCline(path: string): Turn[] {
  const stem = path.replace(/\.messages\.json$/, "");
  if (stem === path) return [];
  const file = `${stem}.compaction.json`;
  const compaction = readState<Fields>(file) ?? {};
  const found = readClineDocument(compaction)?.findLast((turn) => turn.type === "summary");
  const text = firstText(compaction.summary, found && "text" in found && found.text);
  const { title } = asFields(readState<Fields>(`${stem}.json`)?.metadata);
  const summary: Turn[] = text ? [{ id: "compaction", type: "summary", text }] : [];
  return [...summary, ...titleTurns(title)];
}

export function besideKiro(path: string): Turn[] {
  const header = path.replace(/\/messages\.jsonl$/, "/session.jsonl").slice(0, -1);
  return titleTurns(readState<Fields>(header)?.title);
}

export function besideGrok(path: string): Turn[] {
  const { generated_title, session_summary } = readState<Fields>(`${dirname(path)}/summary.json`) ??
    {};
  return titleTurns(firstText(generated_title, session_summary));
}

/** What a vault holds of its sessions, read from the files. */
import { walkFiles } from "../../../src/system/files.ts";
import { asFields, asText, asTexts, type Fields, parseJson } from "../../../src/system/json.ts";

export interface StoredCommand {
  text: string;
  /** `error` is a failure that was stored with its reason, whatever the host said. */
  outcome: "passed" | "failed" | "error" | "excused" | "unknown";
}

export interface StoredSession {
  commands: StoredCommand[];
  edited: string[];
  /** What is stored as the person's words. */
  messages: string[];
  /** The skills that the person called with no words. */
  skills: string[];
}

/** The last entry about a call tells its outcome. */
function outcomeIn(entries: Fields[] = []): StoredCommand["outcome"] {
  const last = entries.findLast(({ type }) => /^(?:result|unknown|error|excused)$/.test(`${type}`));
  if (last?.type === "result") return last.ok ? "passed" : "failed";
  return last?.type === "error" || last?.type === "excused" ? last.type : "unknown";
}

export function storedSession(entries: Fields[]): StoredSession {
  const byCall = Map.groupBy(entries, ({ call }) => call);
  const tools = entries.filter(({ type }) => type === "tool");
  const textsOf = (kind: string): string[] =>
    entries.filter(({ type }) => type === kind).map(({ text }) => asText(text));
  return {
    commands: tools.filter(({ command }) => command).map(({ command, call }) => ({
      text: asText(command),
      outcome: outcomeIn(byCall.get(call)),
    })),
    edited: tools.flatMap(({ edits, paths }) => edits ? asTexts(paths) : []),
    messages: textsOf("user"),
    skills: textsOf("skill"),
  };
}

/** The sessions of every project under a folder, by the host's id. */
export function readStored(folder: string): Map<string, StoredSession> {
  const sessions = new Map<string, StoredSession>();
  for (const path of walkFiles(folder)) {
    if (!/\/sessions\/[^/]+\.jsonl$/.test(path)) continue;
    const entries = Deno.readTextFileSync(path).split("\n").map(parseJson).map(asFields);
    sessions.set(asText(entries[0]?.session), storedSession(entries));
  }
  return sessions;
}

/** Reads the sessions stored in a vault directly from its files. */
import { walkFiles } from "../../../src/system/files.ts";
import { asFields, asText, asTexts, type Fields, parseJson } from "../../../src/system/json.ts";

export interface StoredCommand {
  text: string;
  /**
   * `error` is a failure stored with its reason, whatever status the host reported. `excused` is a
   * call that was refused or cancelled, or a search that found nothing, and so is no failure.
   */
  outcome: "passed" | "failed" | "error" | "excused" | "unknown";
}

export interface StoredSession {
  commands: StoredCommand[];
  editedPaths: string[];
  /** The texts stored as user messages. */
  messages: string[];
  /** The skills that the user invoked without arguments. */
  skills: string[];
}

/** Returns a call's outcome, which is decided by the last of the call's result entries. */
function storedOutcome(entries: Fields[] = []): StoredCommand["outcome"] {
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
      outcome: storedOutcome(byCall.get(call)),
    })),
    editedPaths: tools.flatMap(({ edits, paths }) => edits ? asTexts(paths) : []),
    messages: textsOf("user"),
    skills: textsOf("skill"),
  };
}

/** Reads the sessions of every project below `folder`, keyed by the host's session id. */
export function readStored(folder: string): Map<string, StoredSession> {
  const sessions = new Map<string, StoredSession>();
  for (const path of walkFiles(folder)) {
    if (!/\/sessions\/[^/]+\.jsonl$/.test(path)) continue;
    const entries = Deno.readTextFileSync(path).split("\n").map(parseJson).map(asFields);
    sessions.set(asText(entries[0]?.session), storedSession(entries));
  }
  return sessions;
}

/** The rows of Hermes's table `messages`. Many that have the role `user` are Hermes's own. */
import { checksum } from "../../system/hash.ts";
import { asFields, asList, asText, type Fields, parseShallow } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import type { Reading } from "../shared/transcripts/source.ts";
import { type IdAndTime, promptTurns, type Turn } from "../shared/transcripts/turns.ts";
import { type Calls, noticeTurns, toolTurns } from "./results.ts";
import { answerTurns, fieldsIn } from "../shared/history/turn_builders.ts";

const SUMMARY = /^\s*\[CONTEXT (?:COMPACTION|SUMMARY)[^\]]*\]:?(?: Earlier turns .*:\n)?/;
const PRIOR_START = /^\s*\[PRIOR CONTEXT[^\]]*\]/;
const PRIOR_END = /\[END OF PRIOR CONTEXT[^\]\n]{0,80}\]/;
const SUMMARY_END = /--- END OF CONTEXT SUMMARY[^\n]{0,120}?---/;

const NOTICE = new RegExp(
  "^(?:\\[(?:(?:SYSTEM|System)(?: note)?:|Your active task list|Continuing toward your standing goal|" +
    "ASYNC (?:DELEGATION|BATCH)|Background process \\S+ |" +
    "IMPORTANT: (?:(?:\\d+ b|B)ackground process|[^]*\\]\\s*$))|" +
    "You just executed tool calls but returned an empty response|" +
    "You've reached the maximum number of tool-calling iterations)",
);
/** What Hermes puts before and after the person's words. */
const LEAD_IN =
  /^(?:\[(?:System note: |Note: model was just switched|IMPORTANT: You are running as a scheduled).*\]\n\n|\[OUT-OF-BAND USER MESSAGE.*\]\n)/;
const APPENDIX = /\n(?:\[Your active task list was preserved|\[\/OUT-OF-BAND USER MESSAGE\])[^]*/;
/** A user's row with any other `display_kind` is a notice, or is meant for the model alone. */
const TYPED_KINDS = ["", "steer", "skill_invocation"];

const SKILL = /^\[(?:IMPORTANT|SYSTEM): The (user has invoked the )?"([^"\n]+)" skill( bundle)?/;
const AFTER_SKILL =
  "The user has provided the following instruction alongside the skill invocation: ";
const AFTER_AUTO_LOADED = "with the terminal tool using the absolute path.";

/** A skill's text may quote the marker, and so the last marker counts. */
function afterLast(text: string, marker: string): string {
  const at = text.lastIndexOf(marker);
  return at < 0 ? "" : text.slice(at + marker.length);
}

/** The request in a row that holds a skill's whole text. Undefined for any other row. */
function skillTurns(text: string, idAndTime: IdAndTime): Turn[] | undefined {
  const [, invoked, name, bundle] = SKILL.exec(text) ?? [];
  if (!name) return undefined;
  if (!invoked) return promptTurns(afterLast(text, AFTER_AUTO_LOADED), idAndTime);
  const request = bundle
    ? /\nUser instruction: ([^]*)/.exec(text.split("\n\n[Loaded as part of the ", 1)[0] ?? "")?.[1]
    : afterLast(text, AFTER_SKILL).split("\n\n[Runtime note:", 1)[0];
  const command = name.startsWith("/") ? name : `/${name.replaceAll(" ", "-")}`;
  return request?.trim()
    ? promptTurns(`${command} ${request.trim()}`, idAndTime)
    : [{ ...idAndTime, type: "skill", text: command.slice(1) }];
}

function userTurns(text: string, kind: string, idAndTime: IdAndTime, calls: Calls): Turn[] {
  const words = text.trimStart().replace(LEAD_IN, "").replace(APPENDIX, "");
  const isTyped = TYPED_KINDS.includes(kind);
  return (isTyped ? skillTurns(words, idAndTime) : undefined) ??
    (isTyped && !NOTICE.test(words)
      ? promptTurns(words, idAndTime)
      : noticeTurns(words, idAndTime, calls));
}

/** A summary may be merged into a message that compaction keeps, before or after its words. */
function splitSummary(text: string): { summary?: string; words: string } {
  const merged = PRIOR_START.test(text) ? PRIOR_END.exec(text) : null;
  const rest = merged ? text.slice(merged.index + merged[0].length) : text;
  if (!merged && !SUMMARY.test(rest)) return { words: text };
  const [summary = "", after = ""] = rest.replace(SUMMARY, "").split(SUMMARY_END, 2);
  const before = text.slice(0, merged?.index ?? 0).replace(PRIOR_START, "");
  return { summary, words: before.trim() || after.trim() };
}

/** Returns a reader of one session's rows, in order. A row that was read before gives nothing. */
export function messageReader(): (row: Fields) => Reading {
  const [rows, messages] = [new Set<string>(), new Set<string>()];
  const calls: Calls = { commands: new Set(), polls: new Map(), running: new Map() };

  function assistantTurns(row: Fields, words: string, idAndTime: IdAndTime): Turn[] {
    const turns = answerTurns(
      idAndTime,
      row.display_kind === "hidden" ? "" : words,
      row.tool_calls,
    );
    for (const turn of turns) {
      if (turn.type === "tool" && turn.command) calls.commands.add(turn.call);
    }
    for (const call of asList(parseShallow(asText(row.tool_calls))).map(asFields)) {
      const { name, arguments: input } = asFields(call.function ?? call);
      if (/^process/.test(asText(name))) {
        calls.polls.set(asText(call.id), asText(fieldsIn(input).session_id));
      }
    }
    return turns;
  }

  return (row) => {
    // An inactive row that compaction did not archive was undone.
    if (row.active === 0 && row.compacted === 0) return [];
    const { role, timestamp, tool_call_id, tool_calls } = row;
    const stored = asText(row.content);
    // Compaction inserts the rows that it keeps again, with the same text and time.
    const id = checksum([role, timestamp, tool_call_id ?? stored, tool_calls].join());
    if (rows.size === rows.add(id).size) return [];
    const idAndTime = { id, at: parseTime(timestamp) };
    const text = stored.startsWith("\0json:") ? textOf(parseShallow(stored.slice(6))) : stored;
    if (role === "tool") return toolTurns(asText(tool_call_id), text, idAndTime, calls);
    const { summary, words } = splitSummary(text);
    const turns: Turn[] = summary ? [{ ...idAndTime, type: "summary", text: summary }] : [];
    const isRepeat = messages.size ===
      messages.add(checksum([role, words.trim(), tool_calls].join())).size;
    if (summary !== undefined && isRepeat) return turns;
    if (role === "assistant") return [...turns, ...assistantTurns(row, words, idAndTime)];
    if (role !== "user") return /^(?:system|session_meta)$/.test(asText(role)) ? turns : undefined;
    // A row is hidden for its summary, and not for the words that it carries.
    const kind = summary === undefined ? asText(row.display_kind) : "";
    return [...turns, ...userTurns(words, kind, idAndTime, calls)];
  };
}

/**
 * Converts the rows of Hermes's `messages` table to turns. Many rows with the role `user` were
 * written by Hermes, and are not prompts.
 */
import { checksum } from "../../system/hash.ts";
import {
  asFields,
  asList,
  asText,
  type Fields,
  parseJsonWithDepthLimit,
} from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import type { TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { type IdAndTime, promptTurns, type Turn } from "../shared/transcripts/turns.ts";
import { type HermesCallTracker, hermesResultTurns, processNoticeTurns } from "./results.ts";
import { chatCompletionTurns, fieldsIn } from "../shared/history/turn_builders.ts";

const SUMMARY_START = /^\s*\[CONTEXT (?:COMPACTION|SUMMARY)[^\]]*\]:?(?: Earlier turns .*:\n)?/;
const PRIOR_CONTEXT_START = /^\s*\[PRIOR CONTEXT[^\]]*\]/;
const PRIOR_CONTEXT_END = /\[END OF PRIOR CONTEXT[^\]\n]{0,80}\]/;
const SUMMARY_END = /--- END OF CONTEXT SUMMARY[^\n]{0,120}?---/;

/** Matches the start of a message that Hermes wrote in the user's role. */
const HOST_NOTICE = new RegExp(
  "^(?:\\[(?:(?:SYSTEM|System)(?: note)?:|Your active task list|Continuing toward your standing goal|" +
    "ASYNC (?:DELEGATION|BATCH)|Background process \\S+ |" +
    "IMPORTANT: (?:(?:\\d+ b|B)ackground process|[^]*\\]\\s*$))|" +
    "You just executed tool calls but returned an empty response|" +
    "You've reached the maximum number of tool-calling iterations)",
);
/** These two patterns match the text that Hermes adds before and after the user's prompt. */
const PROMPT_PREFIX =
  /^(?:\[(?:System note: |Note: model was just switched|IMPORTANT: You are running as a scheduled).*\]\n\n|\[OUT-OF-BAND USER MESSAGE.*\]\n)/;
const PROMPT_SUFFIX =
  /\n(?:\[Your active task list was preserved|\[\/OUT-OF-BAND USER MESSAGE\])[^]*/;
/**
 * The `display_kind` values of rows that the user typed. A `user` row of any other kind is a
 * notice, or is meant only for the model.
 */
const USER_TYPED_KINDS = ["", "steer", "skill_invocation"];

const SKILL_HEADER =
  /^\[(?:IMPORTANT|SYSTEM): The (user has invoked the )?"([^"\n]+)" skill( bundle)?/;
const SKILL_REQUEST_MARKER =
  "The user has provided the following instruction alongside the skill invocation: ";
const AUTO_LOADED_SKILL_END = "with the terminal tool using the absolute path.";

/** Returns the text after the last `marker`, since a skill's own text may quote the marker. */
function textAfterLast(text: string, marker: string): string {
  const index = text.lastIndexOf(marker);
  return index < 0 ? "" : text.slice(index + marker.length);
}

/**
 * Extracts the user's request from a row that holds the whole text of a skill. Returns undefined
 * for any other row.
 */
function skillTurns(text: string, idAndTime: IdAndTime): Turn[] | undefined {
  const [, invoked, name, bundle] = SKILL_HEADER.exec(text) ?? [];
  if (!name) return undefined;
  if (!invoked) return promptTurns(textAfterLast(text, AUTO_LOADED_SKILL_END), idAndTime);
  const request = bundle
    ? /\nUser instruction: ([^]*)/.exec(text.split("\n\n[Loaded as part of the ", 1)[0] ?? "")?.[1]
    : textAfterLast(text, SKILL_REQUEST_MARKER).split("\n\n[Runtime note:", 1)[0];
  const command = name.startsWith("/") ? name : `/${name.replaceAll(" ", "-")}`;
  return request?.trim()
    ? promptTurns(`${command} ${request.trim()}`, idAndTime)
    : [{ ...idAndTime, type: "skill", text: command.slice(1) }];
}

function userTurns(
  text: string,
  kind: string,
  idAndTime: IdAndTime,
  calls: HermesCallTracker,
): Turn[] {
  const words = text.trimStart().replace(PROMPT_PREFIX, "").replace(PROMPT_SUFFIX, "");
  const isTyped = USER_TYPED_KINDS.includes(kind);
  return (isTyped ? skillTurns(words, idAndTime) : undefined) ??
    (isTyped && !HOST_NOTICE.test(words)
      ? promptTurns(words, idAndTime)
      : processNoticeTurns(words, idAndTime, calls));
}

/**
 * Separates a compaction summary from the message's own text (`words`). Hermes may merge the
 * summary into a message that the compaction keeps, either before or after that text.
 */
function splitSummary(text: string): { summary?: string; words: string } {
  const priorContextEnd = PRIOR_CONTEXT_START.test(text) ? PRIOR_CONTEXT_END.exec(text) : null;
  const rest = priorContextEnd
    ? text.slice(priorContextEnd.index + priorContextEnd[0].length)
    : text;
  if (!priorContextEnd && !SUMMARY_START.test(rest)) return { words: text };
  const [summary = "", after = ""] = rest.replace(SUMMARY_START, "").split(SUMMARY_END, 2);
  const before = text.slice(0, priorContextEnd?.index ?? 0).replace(PRIOR_CONTEXT_START, "");
  return { summary, words: before.trim() || after.trim() };
}

/** Returns a function that reads one session's rows in order. A duplicate row gives no turns. */
export function createMessageReader(): (row: Fields) => TurnsOrUnknown {
  const [seenRows, seenMessages] = [new Set<string>(), new Set<string>()];
  const calls: HermesCallTracker = {
    commandCalls: new Set(),
    processByPollCall: new Map(),
    runningCallByProcess: new Map(),
  };

  function assistantTurns(row: Fields, words: string, idAndTime: IdAndTime): Turn[] {
    const turns = chatCompletionTurns(
      idAndTime,
      row.display_kind === "hidden" ? "" : words,
      row.tool_calls,
    );
    for (const turn of turns) {
      if (turn.type === "tool" && turn.command) calls.commandCalls.add(turn.call);
    }
    for (const call of asList(parseJsonWithDepthLimit(asText(row.tool_calls))).map(asFields)) {
      const { name, arguments: input } = asFields(call.function ?? call);
      if (/^process/.test(asText(name))) {
        calls.processByPollCall.set(asText(call.id), asText(fieldsIn(input).session_id));
      }
    }
    return turns;
  }

  return (row) => {
    // A row that is inactive, but was not archived by a compaction, was undone by the user.
    if (row.active === 0 && row.compacted === 0) return [];
    const { role, timestamp, tool_call_id, tool_calls } = row;
    const stored = asText(row.content);
    // A compaction re-inserts the rows that it keeps, with the same text and timestamp.
    const id = checksum([role, timestamp, tool_call_id ?? stored, tool_calls].join());
    if (seenRows.size === seenRows.add(id).size) return [];
    const idAndTime = { id, at: parseTime(timestamp) };
    const text = stored.startsWith("\0json:")
      ? textOf(parseJsonWithDepthLimit(stored.slice(6)))
      : stored;
    if (role === "tool") return hermesResultTurns(asText(tool_call_id), text, idAndTime, calls);
    const { summary, words } = splitSummary(text);
    const turns: Turn[] = summary ? [{ ...idAndTime, type: "summary", text: summary }] : [];
    const isDuplicate = seenMessages.size ===
      seenMessages.add(checksum([role, words.trim(), tool_calls].join())).size;
    if (summary !== undefined && isDuplicate) return turns;
    if (role === "assistant") return [...turns, ...assistantTurns(row, words, idAndTime)];
    if (role !== "user") return /^(?:system|session_meta)$/.test(asText(role)) ? turns : undefined;
    // Hermes marks a row with a summary as hidden, even if the row also holds the user's prompt.
    const kind = summary === undefined ? asText(row.display_kind) : "";
    return [...turns, ...userTurns(words, kind, idAndTime, calls)];
  };
}

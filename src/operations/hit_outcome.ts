/** Works out what came of a search hit in a conversation. */
import type { ShownOutcome } from "../handoff/timeline.ts";
import { oneLine } from "../text/sanitise.ts";
import {
  bestAndLatest,
  laterWordsFinder,
  type QuoteWithAnswer,
  quoteWords,
} from "../provenance/later_words.ts";
import type { MessageFate, SessionMessage } from "../provenance/session_messages.ts";

const MAX_LATER_QUOTES = 2;

export interface HitOutcome extends MessageFate {
  /** For a failed command: its error line. */
  error?: string;
  /** For an error line: the command that printed the line. */
  command?: string;
  /** The session's last run of the same command, if that run ended differently. */
  lastRun?: { id: string; outcome: ShownOutcome };
  /** The person's later words on the same subject, in the same session. */
  later?: QuoteWithAnswer[];
}

/** Returns a message's command, without the ending that only trims its output: `2>&1 | tail`. */
function commandOf({ entry }: SessionMessage): string | undefined {
  return entry.type === "tool"
    ? entry.command?.replace(/ 2>&1| \| (?:tail|head)(?: -n)?(?: -?\d+)?$/g, "")
    : undefined;
}

function lastRunAfter(messages: SessionMessage[], run: SessionMessage): HitOutcome["lastRun"] {
  const command = commandOf(run);
  const folderOf = ({ entry }: SessionMessage): unknown => entry.type === "tool" && entry.folder;
  const last = command &&
    messages.findLast((other) => commandOf(other) === command && folderOf(other) === folderOf(run));
  return last && last.outcome && last.outcome !== run.outcome
    ? { id: last.id, outcome: last.outcome }
    : undefined;
}

/** Returns a function that describes what came of the session's message with a given id. */
export function outcomeFinder(
  messages: SessionMessage[],
  queryTerms: string[],
  quotesLaterWords: boolean,
): (id: string) => HitOutcome {
  const findLaterWords = laterWordsFinder(messages);
  return (id) => {
    const index = messages.findIndex((message) => message.id === id);
    const message = messages[index];
    if (!message) return {};
    const { entry, outcome, error, undone } = message;
    const run = entry.type === "error"
      ? messages.find((other) => other.entry.type === "tool" && other.entry.call === entry.call)
      : message;
    const ranked = quotesLaterWords ? findLaterWords(index, queryTerms) : [];
    const later = bestAndLatest(ranked, MAX_LATER_QUOTES)
      .map((words) => quoteWords(messages, words, 240, words.needsAnswer ? 160 : 0));
    return {
      outcome,
      undone,
      error: error && oneLine(error, 200),
      command: run && run !== message ? oneLine(run.text, 160) : undefined,
      lastRun: run && lastRunAfter(messages, run),
      later: later.length > 0 ? later : undefined,
    };
  };
}

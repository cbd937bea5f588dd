/** Reads a session as the numbered messages that search finds, each with what came of it. */
import { outcomesOf, type ShownOutcome } from "../handoff/timeline.ts";
import { searchableMessages } from "../search/index/passages.ts";
import { userWrittenText } from "../text/messages/user_text.ts";
import { type Entry, inOrder } from "../vault/sessions/session.ts";
import { withoutUndone } from "../vault/sessions/undone.ts";

/** What came of a message. */
export interface MessageFate {
  /** Set for every command, and for an edit or a plan that did not succeed. */
  outcome?: ShownOutcome;
  /** Set if the user rewound the conversation to before the message. */
  undone?: boolean;
}

export interface SessionMessage extends MessageFate {
  /** `SESSION:N`, which `get` takes. */
  id: string;
  entry: Entry;
  text: string;
  /** For a message of the person: what they wrote, with the question that they answered. */
  words?: string;
  /** For a failed call: its error line. */
  error?: string;
}

function personsWords(entry: Entry): string | undefined {
  if (entry.type !== "user" || entry.via === "shell") return undefined;
  const words = userWrittenText(entry.text ?? "");
  return words ? (entry.question ? `${entry.question} → ${words}` : words) : undefined;
}

/** Returns the messages in the order of events. `stored` is the whole session, in file order. */
export function sessionMessages(session: string, stored: Entry[]): SessionMessage[] {
  const searchable = new Map(searchableMessages(stored).map((message) => [message.entry, message]));
  const entries = inOrder(stored);
  const kept = new Set(withoutUndone(entries));
  const outcomes = outcomesOf(entries);
  const errors = new Map(
    entries.flatMap((entry) => entry.type === "error" ? [[entry.call, entry.text]] : []),
  );
  return entries.flatMap((entry): SessionMessage | [] => {
    const message = searchable.get(entry);
    if (!message) return [];
    const call = entry.type === "tool" || entry.type === "plan" ? entry.call : undefined;
    const outcome = call === undefined ? undefined : outcomes.get(call);
    const isCommand = entry.type === "tool" && !!entry.command;
    return {
      id: `${session}:${message.ordinal + 1}`,
      entry,
      text: message.text,
      words: personsWords(entry),
      outcome: isCommand ? outcome ?? "unknown" : outcome === "ok" ? undefined : outcome,
      error: call !== undefined && outcome === "failed" ? errors.get(call) : undefined,
      undone: !kept.has(entry) || undefined,
    };
  });
}

/** Whether a message asks the agent for something: the person's, or a delegating agent's. */
export const isRequest = ({ words, entry }: SessionMessage): boolean =>
  words !== undefined || entry.type === "delegation";

/**
 * Returns the index of the last message of the exchange that contains the message at `index`. An
 * exchange is a request with all that the agent did until it had answered. A request that arrives
 * while the agent is at work, such as a correction, belongs to the same exchange.
 */
export function exchangeEnd(messages: SessionMessage[], index: number): number {
  let hasAnswered = false;
  for (let position = index; position < messages.length; position++) {
    const message = messages[position] as SessionMessage;
    const { entry } = message;
    const isMidTurn = entry.type === "user" && !!entry.via && entry.via !== "command";
    if (isRequest(message) && hasAnswered && !isMidTurn) return position - 1;
    if (entry.type === "agent") hasAnswered = !entry.interim;
    else if (entry.type === "tool" || isRequest(message)) hasAnswered = false;
  }
  return messages.length - 1;
}

/** Returns the agent's last message in the exchange, from the message at `index` on. */
export function answerTo(messages: SessionMessage[], index: number): SessionMessage | undefined {
  return messages.slice(index, exchangeEnd(messages, index) + 1)
    .findLast(({ entry }) => entry.type === "agent");
}

const OUTCOME_LABELS: Record<ShownOutcome, string> = {
  ok: "ok",
  failed: "failed",
  stopped: "stopped",
  unknown: "outcome unknown",
};

/** Returns the words that mark what came of a message, such as "failed". */
export function fateLabels({ outcome, undone }: MessageFate): string[] {
  return [...outcome ? [OUTCOME_LABELS[outcome]] : [], ...undone ? ["undone by the user"] : []];
}

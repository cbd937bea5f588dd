/** Builds what `get` shows for one message: its exchange, and the person's later words. */
import { byteLength, clip, clipMiddle, count } from "../system/text.ts";
import { isoTime } from "../system/time.ts";
import {
  bestAndLatest,
  laterWordsFinder,
  type QuoteWithAnswer,
  quoteWords,
} from "../provenance/later_words.ts";
import {
  exchangeEnd,
  fateLabels,
  isRequest,
  type MessageFate,
  type SessionMessage,
} from "../provenance/session_messages.ts";
import { byTeammate } from "./teammates.ts";

/** This many messages on each side of the requested one are always shown. */
const CONTEXT_MESSAGES = 4;
const MESSAGE_BYTES = 1200;
const COMMAND_BYTES = 300;
const CONCLUSION_BYTES = 4000;
/** The budgets for the requests within the exchange, and for the rest of its middle. */
const REQUESTS_BYTES = 4000;
const MIDDLE_BYTES = 3000;
const MAX_LATER_QUOTES = 5;
const MAX_LATER_IDS = 20;

export interface PassageMessage extends MessageFate {
  id: string;
  role: string;
  at: string;
  text: string;
  /** For the person's answer to a question that the agent asked through a tool: the question. */
  question?: string;
  /** How many messages are left out just before this message. */
  skipped?: number;
}

/** An excerpt from a session. */
export interface Passage {
  id: string;
  kind: "message" | "session";
  session: string;
  /** The session's title. */
  title?: string;
  teammate?: string;
  /** How many messages the session has. */
  total: number;
  /** The exchange of the requested message, or the last messages of the session. */
  messages: PassageMessage[];
  /** The person's words on the same subject after `messages`, each with the agent's answer. */
  later?: QuoteWithAnswer[];
  /** The ids of further such words, which are not quoted. */
  moreLater?: string[];
}

export function toPassageMessage(
  { id, entry, text, outcome, undone }: SessionMessage,
  shownText = clip(text, MESSAGE_BYTES),
): PassageMessage {
  const question = entry.type === "user" ? entry.question : undefined;
  return {
    id,
    role: entry.type,
    at: isoTime(entry.at),
    text: shownText,
    question,
    outcome,
    undone,
  };
}

/**
 * Chooses the messages to show, and returns the text of each by its index.
 *
 * An exchange may have hundreds of steps, with the answer in the last. So the requested message
 * comes whole, with its neighbours, the request that led to it, the agent's conclusion and the
 * person's next message. The rest fills a budget from the end backwards: first the person's words,
 * then the agent's words, commits and errors, and last the commands.
 */
function chooseMessages(messages: SessionMessage[], target: number): Map<number, string> {
  const chosen = new Map([[target, messages[target]?.text ?? ""]]);
  const shorten = ({ entry, text }: SessionMessage, bytes = MESSAGE_BYTES): string =>
    entry.type === "tool" ? clip(text, COMMAND_BYTES) : clipMiddle(text, bytes);
  const show = (index: number | undefined = -1, bytes?: number): void => {
    const message = messages[index];
    if (message && !chosen.has(index)) chosen.set(index, shorten(message, bytes));
  };
  const end = exchangeEnd(messages, target);
  const latestFirst = messages.slice(target + 1, end + 1)
    .map((message, offset) => ({ ...message, index: target + 1 + offset })).reverse();
  const answers = latestFirst.filter(({ entry }) => entry.type === "agent");
  show(answers[0]?.index, CONCLUSION_BYTES);
  // A remark on a background job may follow the real conclusion, which is then the longest answer.
  show(answers.toSorted((a, b) => b.text.length - a.text.length)[0]?.index, CONCLUSION_BYTES / 2);
  show(messages.slice(0, target + 1).findLastIndex(isRequest));
  for (let offset = -CONTEXT_MESSAGES; offset <= CONTEXT_MESSAGES; offset++) show(target + offset);
  show(end + 1);
  const fill = (candidates: typeof latestFirst, bytes: number): void => {
    for (const message of candidates) {
      if (chosen.has(message.index)) continue;
      // The heading of a message takes about 80 bytes.
      if ((bytes -= byteLength(shorten(message, MESSAGE_BYTES / 2)) + 80) < 0) return;
      show(message.index, MESSAGE_BYTES / 2);
    }
  };
  fill(latestFirst.filter(isRequest), REQUESTS_BYTES);
  fill([
    ...latestFirst.filter(({ entry }) => entry.type === "commit"),
    ...latestFirst.filter(({ entry, outcome }) => entry.type !== "tool" || outcome === "failed"),
    ...latestFirst,
  ], MIDDLE_BYTES);
  return chosen;
}

/** Returns the parts of a passage that depend on the requested message, at index `target`. */
export function passageAround(
  messages: SessionMessage[],
  target: number,
): Pick<Passage, "messages" | "later" | "moreLater"> {
  const chosen = chooseMessages(messages, target);
  const indexes = [...chosen.keys()].sort((a, b) => a - b);
  const messageAt = (index: number): SessionMessage => messages[index] as SessionMessage;
  const ranked = laterWordsFinder(messages)(target).filter(({ index }) => !chosen.has(index));
  const quoted = bestAndLatest(ranked, MAX_LATER_QUOTES);
  return {
    messages: indexes.map((index, position) => ({
      ...toPassageMessage(messageAt(index), chosen.get(index)),
      skipped: index - (indexes[position - 1] ?? index - 1) - 1 || undefined,
    })),
    later: quoted.map((words) => quoteWords(messages, words, 500, 300)),
    moreLater: ranked.filter((words) => !quoted.includes(words)).slice(0, MAX_LATER_IDS)
      .sort((a, b) => a.index - b.index).map(({ index }) => messageAt(index).id),
  };
}

function formatMessage({ id, role, at, text, question, skipped, ...fate }: PassageMessage): string {
  const gap = skipped ? `(${count(skipped, "message")} left out)\n\n` : "";
  const heading = [role, ...fateLabels(fate), at.slice(0, 16)].join(", ");
  return `${gap}[${id}] ${heading}\n${question ? `${question} → ` : ""}${text}`;
}

export function formatPassage(passage: Passage): string {
  const { session, title, total, teammate, messages, later = [], moreLater = [] } = passage;
  const heading = [`Session ${session}`, count(total, "message"), byTeammate(teammate) ?? []];
  return [
    heading.flat().join(", ") + (title ? `: ${title}` : ""),
    ...messages.map(formatMessage),
    ...later.length > 0 ? ["Later in this session, the user may have returned to this:"] : [],
    ...later.map(({ id, at, text, answer }) =>
      `[${id}] user, ${at.slice(0, 16)}\n${text}` +
      (answer ? `\n  Answer [${answer.id}]: ${answer.text}` : "")
    ),
    ...moreLater.length > 0 ? [`Also on this subject: ${moreLater.join(", ")}`] : [],
  ].join("\n\n");
}

/**
 * Converts a piece of work into a whole conversation that another host can load as its own session.
 */
import type { Environment } from "../system/environment.ts";
import { LIMITS } from "../system/limits.ts";
import { byteLength, clipMiddle } from "../system/text.ts";
import { sanitiseForModel } from "../text/sanitise.ts";
import { readEntries } from "../vault/sessions/session.ts";
import { timelineLine } from "./excerpt.ts";
import { type TimelineItem, timelineOf } from "./timeline.ts";
import { isInterrupted } from "./unfinished.ts";
import { chainSessionPath, type Work } from "./work.ts";

/** In a finished conversation, user and agent messages alternate, and the user's is first. */
export interface ConversationMessage {
  role: "user" | "agent";
  text: string;
  at: number;
}

const MAX_TOOL_CALL_BYTES = 400;
/**
 * When the conversation is too long, the share of the limit that the user's early messages may use.
 */
const EARLY_MESSAGES_SHARE = 0.2;
const MAX_EARLY_MESSAGE_BYTES = 4000;
/** Space reserved for the bracketed notices about omitted parts. */
const NOTICE_BYTES = 1000;

/**
 * Converts a timeline item to a message. Tool output is never stored, so a tool call becomes a
 * bracketed line in an agent message.
 */
function messageOf(item: TimelineItem): ConversationMessage {
  const { role, text, at, calls } = item;
  if (role === "user" || role === "agent") return { role, text: sanitiseForModel(text), at };
  const line = calls > 0
    ? `[${timelineLine(item, MAX_TOOL_CALL_BYTES)}]`
    : timelineLine(item, LIMITS.message);
  return { role: "agent", text: line, at };
}

/** Counts how many of the leading messages fit in `bytes`. */
function countFitting(messages: ConversationMessage[], bytes: number): number {
  let remainingBytes = bytes;
  const firstOverflow = messages.findIndex(({ text }) =>
    (remainingBytes -= byteLength(text) + 2) < 0
  );
  return firstOverflow < 0 ? messages.length : firstOverflow;
}

/**
 * Shortens a conversation that is over the limit: keeps the user's first messages and the end, with
 * a notice in between.
 */
function trimToLimit(
  all: ConversationMessage[],
  session: string,
): { kept: ConversationMessage[]; leftOut: number } {
  const bytes = LIMITS.wholeConversation - NOTICE_BYTES;
  if (countFitting(all, bytes) === all.length) return { kept: all, leftOut: 0 };
  const tailStart = all.length - countFitting(all.toReversed(), bytes * (1 - EARLY_MESSAGES_SHARE));
  const earlyUserMessages = all.slice(0, tailStart).filter(({ role }) => role === "user")
    .map((message) => ({ ...message, text: clipMiddle(message.text, MAX_EARLY_MESSAGE_BYTES) }));
  const opening = earlyUserMessages.slice(
    0,
    countFitting(earlyUserMessages, bytes * EARLY_MESSAGES_SHARE),
  );
  const leftOut = tailStart - opening.length;
  const text =
    `[Left out here for size: ${leftOut} messages and steps. The get tool of carryover has them, under ${session}.]`;
  return {
    kept: [
      ...opening,
      { role: "agent", text, at: all[tailStart]?.at ?? 0 },
      ...all.slice(tailStart),
    ],
    leftOut,
  };
}

/**
 * Returns the messages of all the work's sessions, oldest first. There are none if no user message
 * is stored.
 */
export function wholeConversation(
  env: Environment,
  work: Work,
): { messages: ConversationMessage[]; leftOut: number } {
  const all = [work.name, ...work.earlierSessions].toReversed()
    .flatMap((name) =>
      timelineOf(name, readEntries(chainSessionPath(env, work, name))).map(messageOf)
    );
  if (!all.some(({ role }) => role === "user")) return { messages: [], leftOut: 0 };
  const { kept, leftOut } = trimToLimit(all, work.name);
  if (kept[0]?.role === "agent") {
    kept.unshift({
      role: "user",
      text: "[The start of this conversation is not stored.]",
      at: work.began,
    });
  }
  if (isInterrupted(work)) {
    kept.push({ role: "agent", text: "[The turn was interrupted here.]", at: work.at });
  }
  const messages: ConversationMessage[] = [];
  for (const message of kept) {
    const last = messages.at(-1);
    if (last?.role === message.role) last.text += `\n\n${message.text}`;
    else messages.push({ ...message });
  }
  return { messages, leftOut };
}

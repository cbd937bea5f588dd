/**
 * Turns session entries into a timeline for a handoff: messages, and tool calls with their
 * outcomes.
 */
import { userWrittenText } from "../text/messages/user_text.ts";
import { withoutEncodedData } from "../text/messages/pasted.ts";
import type { Environment } from "../system/environment.ts";
import { type Entry, inOrder, readTail } from "../vault/sessions/session.ts";
import { withoutUndone } from "../vault/sessions/undone.ts";
import type { DigestMessage } from "./digest/digest.ts";
import { chainSessionPath, type Work } from "./work.ts";

export type ShownOutcome = "ok" | "failed" | "stopped" | "unknown";

/** A message, or one or more tool calls. */
export interface TimelineItem extends Omit<DigestMessage, "role"> {
  role: DigestMessage["role"] | "run" | "edit" | "read" | "tool";
  session: string;
  outcome?: ShownOutcome;
  error?: string;
  /** How many tool calls the item represents. Zero for a message. */
  calls: number;
  /** Set when entries just before this item may not have been read. */
  isAfterGap?: boolean;
}

/** How much of a session's end is read. Older messages come from the digest. */
const TAIL_BYTES = 256 * 1024;
/** Earlier sessions of a chain are read until the timeline has this many items. */
const ENOUGH_ITEMS = 40;
/** Names of tools that only maintain a todo list or wait for a command. */
const BOOKKEEPING_TOOLS = /todo|^Task(?:Create|Update|List)$|^(?:update_plan|write_stdin|wait)$/i;

/** Returns the outcome of each tool call, by call id. */
export function outcomesOf(entries: Entry[]): Map<string, ShownOutcome> {
  const outcomes = new Map<string, ShownOutcome>();
  for (const [index, entry] of entries.entries()) {
    if (entry.type === "result") outcomes.set(entry.call, entry.ok ? "ok" : "failed");
    else if (entry.type === "unknown") {
      outcomes.set(entry.call, outcomes.get(entry.call) ?? "unknown");
    } else if (entry.type === "error") outcomes.set(entry.call, "failed");
    else if (entry.type === "excused" && outcomes.get(entry.call) !== "ok") {
      // An excused error is a look-up's usage error. The call was not stopped.
      if (entries[index - 1]?.type !== "error") outcomes.set(entry.call, "stopped");
    }
  }
  return outcomes;
}

/**
 * Returns whether two consecutive items can be merged: both are successful reads, edits or other
 * non-shell calls.
 */
function canMerge(last: TimelineItem | undefined, next: TimelineItem): last is TimelineItem {
  return last?.role === next.role && /^(?:edit|read|tool)$/.test(next.role) &&
    last.outcome === "ok" && next.outcome === "ok" && last.text.length < 240;
}

/** Builds one session's timeline. `storedEntries` are in file order. */
export function timelineOf(session: string, storedEntries: Entry[]): TimelineItem[] {
  const entries = withoutUndone(inOrder(storedEntries));
  const outcomes = outcomesOf(entries);
  const errors = new Map(
    entries.flatMap((entry) => entry.type === "error" ? [[entry.call, entry.text]] : []),
  );
  const items: TimelineItem[] = [];
  // Bookkeeping calls get no item. Each is counted with the previous tool call, or else with the
  // next.
  let uncountedCalls = 0;
  for (const entry of entries) {
    const commonFields = { id: entry.id, at: entry.at, session, calls: 0 };
    const last = items.at(-1);
    if (entry.type === "user" || entry.type === "skill" || entry.type === "delegation") {
      const words = withoutEncodedData(userWrittenText(entry.text ?? ""));
      const question = entry.type === "user" && entry.question;
      const text = question ? `${question} → ${words}` : words;
      const answersQuestion = entry.type === "user" && entry.via === "answer";
      const isDelegated = entry.type === "delegation";
      if (words) items.push({ ...commonFields, role: "user", text, answersQuestion, isDelegated });
    } else if (entry.type === "agent" || entry.type === "summary") {
      items.push({ ...commonFields, role: entry.type, text: entry.text ?? "" });
    } else if (entry.type === "plan") {
      items.push({
        ...commonFields,
        role: "plan",
        text: entry.text,
        outcome: entry.call ? outcomes.get(entry.call) : undefined,
      });
    } else if (entry.type === "tool" && !BOOKKEEPING_TOOLS.test(entry.name)) {
      const { call, command, paths, edits, name } = entry;
      const isRead = paths && /read|view|open/i.test(name);
      const role = command ? "run" : edits ? "edit" : isRead ? "read" : "tool";
      const namedPaths = paths?.filter((path) => path !== ".") ?? [];
      const text = command ??
        (role === "tool" ? [name, ...namedPaths].join(" ") : namedPaths.join(", "));
      const next: TimelineItem = {
        ...commonFields,
        role,
        text,
        outcome: outcomes.get(call),
        error: errors.get(call),
        calls: 1 + uncountedCalls,
      };
      uncountedCalls = 0;
      if (!canMerge(last, next)) items.push(next);
      else {
        last.text = [...new Set([...last.text.split(", "), ...text.split(", ")])].join(", ");
        last.calls += next.calls;
      }
    } else if (entry.type === "tool" && last?.calls) last.calls++;
    else if (entry.type === "tool") uncountedCalls++;
  }
  return items;
}

/**
 * Returns the end of the work's conversation, preceded by the older messages that the digests kept.
 */
export function readTimeline(env: Environment, work: Work): TimelineItem[] {
  const chain = [work.name, ...work.earlierSessions];
  const recentItems: TimelineItem[] = [];
  for (const session of chain.slice(0, 8)) {
    const { entries, whole } = readTail(chainSessionPath(env, work, session), TAIL_BYTES);
    const items = timelineOf(session, entries);
    const isEnough = !whole || recentItems.length + items.length >= ENOUGH_ITEMS;
    recentItems.unshift(...items);
    if (!isEnough && session !== chain[7]) continue;
    if (recentItems[0]) recentItems[0].isAfterGap = !whole || session !== chain.at(-1);
    break;
  }
  const { tasks, keyMessages, requests, proposal = [], plan, summary, answer } = work;
  const includedKeys = new Set(recentItems.map(({ session, id }) => `${session} ${id}`));
  const older = [
    plan,
    ...tasks,
    ...proposal,
    summary,
    answer,
    ...requests.toReversed(),
    ...keyMessages,
  ]
    .flatMap((message): TimelineItem[] => {
      const session = message?.session ?? work.name;
      // Skip a message that is already included: adding its key does not grow the set.
      if (!message || includedKeys.size === includedKeys.add(`${session} ${message.id}`).size) {
        return [];
      }
      const { id, at, role, text, answersQuestion, isDelegated } = message;
      return [{
        id,
        at,
        role,
        text,
        answersQuestion,
        isDelegated,
        session,
        calls: 0,
        outcome: role === "plan" ? "ok" : undefined,
        isAfterGap: id !== proposal[1]?.id,
      }];
    })
    .sort((a, b) => chain.indexOf(b.session) - chain.indexOf(a.session) || a.at - b.at);
  return [...older, ...recentItems];
}

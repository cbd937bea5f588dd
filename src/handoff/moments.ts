/**
 * Turns session entries into a timeline for a handoff: messages, and tool calls with their
 * outcomes.
 */
import { ownWords } from "../text/messages/own_words.ts";
import { withoutEncodedData } from "../text/messages/pasted.ts";
import type { Environment } from "../system/environment.ts";
import { type Entry, inOrder, readTail } from "../vault/sessions/session.ts";
import { withoutUndone } from "../vault/sessions/undone.ts";
import type { Said } from "./digest/digest.ts";
import { pathInChain, type Work } from "./work.ts";

export type Outcome = "ok" | "failed" | "stopped" | "unknown";

/** A message, or one or more tool calls. */
export interface Moment extends Omit<Said, "role"> {
  role: Said["role"] | "run" | "edit" | "read" | "tool";
  session: string;
  outcome?: Outcome;
  error?: string;
  /** How many tool calls the item represents. Zero for a message. */
  calls: number;
  /** Set when entries just before this item may not have been read. */
  isAfterGap?: boolean;
}

/** How much of a session's end is read. Older messages come from the digest. */
const TAIL_BYTES = 256 * 1024;
/** Earlier sessions of a chain are read until the timeline has this many items. */
const ENOUGH = 40;
/** Names of tools that only maintain a todo list or wait for a command. */
const BOOKKEEPING = /todo|^Task(?:Create|Update|List)$|^(?:update_plan|write_stdin|wait)$/i;

/** Returns the outcome of each tool call, by call id. */
export function outcomesOf(entries: Entry[]): Map<string, Outcome> {
  const outcomes = new Map<string, Outcome>();
  for (const entry of entries) {
    if (entry.type === "result") outcomes.set(entry.call, entry.ok ? "ok" : "failed");
    else if (entry.type === "unknown") {
      outcomes.set(entry.call, outcomes.get(entry.call) ?? "unknown");
    } else if (entry.type === "error") outcomes.set(entry.call, "failed");
    else if (entry.type === "excused" && outcomes.get(entry.call) !== "ok") {
      outcomes.set(entry.call, "stopped");
    }
  }
  return outcomes;
}

/**
 * Returns whether two consecutive items can be merged: both are successful reads, edits or other
 * non-shell calls.
 */
function joins(last: Moment | undefined, next: Moment): last is Moment {
  return last?.role === next.role && /^(?:edit|read|tool)$/.test(next.role) &&
    last.outcome === "ok" && next.outcome === "ok" && last.text.length < 240;
}

/** Builds one session's timeline. `storedEntries` are in file order. */
export function momentsOf(session: string, stored: Entry[]): Moment[] {
  const entries = withoutUndone(inOrder(stored));
  const outcomes = outcomesOf(entries);
  const errors = new Map(
    entries.flatMap((entry) => entry.type === "error" ? [[entry.call, entry.text]] : []),
  );
  const moments: Moment[] = [];
  // Bookkeeping calls get no item. Each is counted with the previous tool call, or else with the
  // next.
  let unshown = 0;
  for (const entry of entries) {
    const place = { id: entry.id, at: entry.at, session, calls: 0 };
    const last = moments.at(-1);
    if (entry.type === "user" || entry.type === "skill" || entry.type === "delegation") {
      const words = withoutEncodedData(ownWords(entry.text ?? ""));
      const question = entry.type === "user" && entry.question;
      const text = question ? `${question} → ${words}` : words;
      const answersQuestion = entry.type === "user" && entry.via === "answer";
      const isDelegated = entry.type === "delegation";
      if (words) moments.push({ ...place, role: "user", text, answersQuestion, isDelegated });
    } else if (entry.type === "agent" || entry.type === "summary") {
      moments.push({ ...place, role: entry.type, text: entry.text ?? "" });
    } else if (entry.type === "plan") {
      moments.push({
        ...place,
        role: "plan",
        text: entry.text,
        outcome: entry.call ? outcomes.get(entry.call) : undefined,
      });
    } else if (entry.type === "tool" && !BOOKKEEPING.test(entry.name)) {
      const { call, command, paths, edits, name } = entry;
      const isRead = paths && /read|view|open/i.test(name);
      const role = command ? "run" : edits ? "edit" : isRead ? "read" : "tool";
      const named = paths?.filter((path) => path !== ".") ?? [];
      const text = command ?? (role === "tool" ? [name, ...named].join(" ") : named.join(", "));
      const next: Moment = {
        ...place,
        role,
        text,
        outcome: outcomes.get(call),
        error: errors.get(call),
        calls: 1 + unshown,
      };
      unshown = 0;
      if (!joins(last, next)) moments.push(next);
      else {
        last.text = [...new Set([...last.text.split(", "), ...text.split(", ")])].join(", ");
        last.calls += next.calls;
      }
    } else if (entry.type === "tool" && last?.calls) last.calls++;
    else if (entry.type === "tool") unshown++;
  }
  return moments;
}

/**
 * Returns the end of the work's conversation, preceded by the older messages that the digests kept.
 */
export function readMoments(env: Environment, work: Work): Moment[] {
  const chain = [work.name, ...work.before];
  const read: Moment[] = [];
  for (const session of chain.slice(0, 8)) {
    const { entries, whole } = readTail(pathInChain(env, work, session), TAIL_BYTES);
    const moments = momentsOf(session, entries);
    const isEnough = !whole || read.length + moments.length >= ENOUGH;
    read.unshift(...moments);
    if (!isEnough && session !== chain[7]) continue;
    if (read[0]) read[0].isAfterGap = !whole || session !== chain.at(-1);
    break;
  }
  const { tasks, asked, requests, proposal = [], plan, summary, answer } = work;
  const known = new Set(read.map(({ session, id }) => `${session} ${id}`));
  const older = [plan, ...tasks, ...proposal, summary, answer, ...requests.toReversed(), ...asked]
    .flatMap((said): Moment[] => {
      const session = said?.session ?? work.name;
      // Skip a message that is already included: adding its key does not grow the set.
      if (!said || known.size === known.add(`${session} ${said.id}`).size) return [];
      const { id, at, role, text, answersQuestion, isDelegated } = said;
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
  return [...older, ...read];
}

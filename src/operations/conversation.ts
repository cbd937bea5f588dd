/** Turns a session's entries into readable steps, in which each tool call has its outcome. */
import { userWrittenText } from "../text/messages/user_text.ts";
import { outcomesOf, type ShownOutcome } from "../handoff/timeline.ts";
import { searchableMessages } from "../search/index/passages.ts";
import { type Entry, inOrder, type TodoChange, type Via } from "../vault/sessions/session.ts";

/** One message or action of a conversation. */
export interface ConversationStep {
  type: Exclude<
    Entry["type"],
    | "session"
    | "result"
    | "unknown"
    | "error"
    | "excused"
    | "title"
    | "end"
    | "turn-end"
    | "resumes"
    | "correction"
    | "removed"
  >;
  at: number;
  /** The message's number: the N of `SESSION:N` in search results. */
  number?: number;
  /** The message. For a tool call, its command or else its paths. */
  text: string;
  via?: Via;
  tool?: string;
  /** Whether a tool call ran a command or edited files. Absent for any other call. */
  does?: "run" | "edit";
  outcome?: ShownOutcome;
  error?: string;
}

/**
 * Formats a change to the todo list. A change may give only an item's id, so `textsById`
 * accumulates the items' texts across calls.
 */
function todoLines({ items }: TodoChange, textsById: Map<string, string>): string {
  return items.map(({ id = String(textsById.size + 1), text, status = "pending" }) => {
    if (text) textsById.set(id, text);
    return `${textsById.get(id) ?? `item ${id}`} (${status.replace("_", " ")})`;
  }).join("\n");
}

function entryText(entry: Entry, todos: Map<string, string>): string | undefined {
  switch (entry.type) {
    case "user": {
      if (entry.text === undefined) return `(${entry.length} characters, not captured)`;
      const words = userWrittenText(entry.text);
      return entry.question ? `${entry.question} → ${words}` : words;
    }
    case "todos":
      return todoLines(entry, todos);
    case "branch":
      return entry.branch;
    case "note":
      return [
        ...entry.next?.map((text) => `Next: ${text}`) ?? [],
        ...entry.failed?.map((text) => `Failed: ${text}`) ?? [],
        ...entry.questions?.map((text) => `Question: ${text}`) ?? [],
      ].join("\n");
    case "delegation":
    case "agent":
    case "plan":
    case "commit":
    case "pull-request":
    case "summary":
    case "skill":
      return entry.text;
    default:
      return undefined;
  }
}

/**
 * Returns a session's steps in order. `stored` must be the whole session in file order, because the
 * message numbers depend on that order.
 */
export function conversationSteps(stored: Entry[]): ConversationStep[] {
  const numbers = new Map(
    searchableMessages(stored).map(({ entry, ordinal }) => [entry, ordinal + 1]),
  );
  const entries = inOrder(stored);
  const outcomes = outcomesOf(entries);
  const errors = new Map(
    entries.flatMap((entry) => entry.type === "error" ? [[entry.call, entry.text]] : []),
  );
  const todos = new Map<string, string>();
  return entries.flatMap((entry): ConversationStep | [] => {
    const position = { at: entry.at, number: numbers.get(entry) };
    if (entry.type === "tool") {
      const outcome = outcomes.get(entry.call);
      return {
        type: "tool",
        ...position,
        text: entry.command ?? entry.paths?.join(", ") ?? "",
        tool: entry.name,
        does: entry.command ? "run" : entry.edits ? "edit" : undefined,
        outcome,
        error: outcome === "failed" ? errors.get(entry.call) : undefined,
      };
    }
    const text = entryText(entry, todos);
    if (!text) return [];
    const via = entry.type === "user" ? entry.via : undefined;
    return { type: entry.type as ConversationStep["type"], ...position, text, via };
  });
}

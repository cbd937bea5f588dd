/** A session's entries as a person reads them: each call with what came of it. */
import { ownWords } from "../text/messages/own_words.ts";
import { type Outcome, outcomesOf } from "../handoff/moments.ts";
import { messagesOf } from "../search/index/passages.ts";
import { type Entry, inOrder, type TodoChange, type Via } from "../vault/sessions/session.ts";

/** One thing that was said or done. */
export interface Step {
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
  /** What follows the session's name in the id that search gives it. */
  number?: number;
  /** For a call: its command, or else its paths. */
  text: string;
  via?: Via;
  tool?: string;
  does?: "run" | "edit";
  outcome?: Outcome;
  error?: string;
}

/** A change may name an item by its id alone, so `known` gathers the items' texts. */
function todoLines({ items }: TodoChange, known: Map<string, string>): string {
  return items.map(({ id = String(known.size + 1), text, status = "pending" }) => {
    if (text) known.set(id, text);
    return `${known.get(id) ?? `item ${id}`} (${status.replace("_", " ")})`;
  }).join("\n");
}

function textOf(entry: Entry, todos: Map<string, string>): string | undefined {
  switch (entry.type) {
    case "user": {
      if (entry.text === undefined) return `(${entry.length} characters, not captured)`;
      const words = ownWords(entry.text);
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
    case "summary":
    case "skill":
      return entry.text;
    default:
      return undefined;
  }
}

/** `stored` is a whole session in the order of its file, which is what numbers its messages. */
export function stepsOf(stored: Entry[]): Step[] {
  const numbers = new Map(messagesOf(stored).map(({ entry, ordinal }) => [entry, ordinal + 1]));
  const entries = inOrder(stored);
  const outcomes = outcomesOf(entries);
  const errors = new Map(
    entries.flatMap((entry) => entry.type === "error" ? [[entry.call, entry.text]] : []),
  );
  const todos = new Map<string, string>();
  return entries.flatMap((entry): Step | [] => {
    const place = { at: entry.at, number: numbers.get(entry) };
    if (entry.type === "tool") {
      const outcome = outcomes.get(entry.call);
      return {
        type: "tool",
        ...place,
        text: entry.command ?? entry.paths?.join(", ") ?? "",
        tool: entry.name,
        does: entry.command ? "run" : entry.edits ? "edit" : undefined,
        outcome,
        error: outcome === "failed" ? errors.get(entry.call) : undefined,
      };
    }
    const text = textOf(entry, todos);
    if (!text) return [];
    const via = entry.type === "user" ? entry.via : undefined;
    return { type: entry.type as Step["type"], ...place, text, via };
  });
}

/**
 * Copilot keeps its todo list in a SQL table. This file reconstructs the changes to the list from
 * the INSERT, UPDATE and DELETE statements that the model writes.
 */
import { LIMITS } from "../../system/limits.ts";
import type { Todo, TodoChange } from "../../vault/sessions/session.ts";
import { todoOf } from "../shared/transcripts/tools.ts";

/**
 * Matches a placeholder such as `'0'`. Each string literal is replaced by its index before parsing,
 * so that keywords and brackets inside strings are not mistaken for SQL.
 */
const STRING_PLACEHOLDER = /'(\d+)'/;

/**
 * Returns the todos that one statement inserts, updates or deletes. `valueOf` resolves a string
 * placeholder or a number to its text.
 */
function changesIn(statement: string, valueOf: (word?: string) => string | undefined): Todo[] {
  const [, columns, rows = ""] =
    /^\s*INSERT (?:OR \w+ )?INTO todos\s*\(([^)]*)\)\s*VALUES([^]*)/i.exec(statement) ?? [];
  if (columns) {
    const names = columns.toLowerCase().split(",").map((name) => name.trim());
    return [...rows.matchAll(/\(([^()]*)\)/g)].map(([, row = ""]) => {
      const words = row.split(",");
      const item = Object.fromEntries(names.map((name, index) => [name, valueOf(words[index])]));
      return todoOf({ ...item, status: item.status ?? "pending" });
    });
  }
  const status = /^\s*DELETE FROM todos\b/i.test(statement)
    ? "deleted"
    : valueOf(/^\s*UPDATE todos SET\b[^]{0,200}?\bstatus\s*=\s*('\d+')/i.exec(statement)?.[1]);
  const ids = /\bWHERE id\s*(?:=|IN)\s*\(?([^)]*)/i.exec(statement)?.[1];
  return status && ids
    ? ids.split(/,|\bOR\b/i).map((id) => todoOf({ id: valueOf(id), status }))
    : [];
}

/** Returns the changes that a query makes to the todo list, or undefined if it makes none. */
export function todosInSql(query: string): TodoChange | undefined {
  const strings: string[] = [];
  const maskedQuery = query.slice(0, LIMITS.message).replace(
    /'((?:[^']|'')*)'/g,
    (_, text: string) => `'${strings.push(text.replaceAll("''", "'")) - 1}'`,
  ).replace(/\w+\([^()]{0,40}\)(?=\s*[,)])/g, (call) => /^values/i.test(call) ? call : "NULL");
  const valueOf = (word = ""): string | undefined =>
    strings[Number(STRING_PLACEHOLDER.exec(word)?.[1])] ?? /^\s*(\d+)\s*$/.exec(word)?.[1];
  const statements = maskedQuery.split(";");
  const lastClearIndex = statements.findLastIndex((statement) =>
    /^\s*DELETE FROM todos\s*$/i.test(statement)
  );
  const items = statements.slice(lastClearIndex + 1).flatMap((statement) =>
    changesIn(statement, valueOf)
  )
    .filter(({ id, text }) => id ?? text);
  return items.length > 0 || lastClearIndex >= 0
    ? { items, whole: lastClearIndex >= 0 }
    : undefined;
}

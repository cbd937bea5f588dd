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
const HELD = /'(\d+)'/;

function changesIn(statement: string, value: (word?: string) => string | undefined): Todo[] {
  const [, columns, rows = ""] =
    /^\s*INSERT (?:OR \w+ )?INTO todos\s*\(([^)]*)\)\s*VALUES([^]*)/i.exec(statement) ?? [];
  if (columns) {
    const names = columns.toLowerCase().split(",").map((name) => name.trim());
    return [...rows.matchAll(/\(([^()]*)\)/g)].map(([, row = ""]) => {
      const words = row.split(",");
      const item = Object.fromEntries(names.map((name, at) => [name, value(words[at])]));
      return todoOf({ ...item, status: item.status ?? "pending" });
    });
  }
  const status = /^\s*DELETE FROM todos\b/i.test(statement)
    ? "deleted"
    : value(/^\s*UPDATE todos SET\b[^]{0,200}?\bstatus\s*=\s*('\d+')/i.exec(statement)?.[1]);
  const ids = /\bWHERE id\s*(?:=|IN)\s*\(?([^)]*)/i.exec(statement)?.[1];
  return status && ids ? ids.split(/,|\bOR\b/i).map((id) => todoOf({ id: value(id), status })) : [];
}

export function todosInSql(query: string): TodoChange | undefined {
  const strings: string[] = [];
  const bare = query.slice(0, LIMITS.message).replace(
    /'((?:[^']|'')*)'/g,
    (_, text: string) => `'${strings.push(text.replaceAll("''", "'")) - 1}'`,
  ).replace(/\w+\([^()]{0,40}\)(?=\s*[,)])/g, (call) => /^values/i.test(call) ? call : "NULL");
  const value = (word = ""): string | undefined =>
    strings[Number(HELD.exec(word)?.[1])] ?? /^\s*(\d+)\s*$/.exec(word)?.[1];
  const statements = bare.split(";");
  const emptied = statements.findLastIndex((one) => /^\s*DELETE FROM todos\s*$/i.test(one));
  const items = statements.slice(emptied + 1).flatMap((statement) => changesIn(statement, value))
    .filter(({ id, text }) => id ?? text);
  return items.length > 0 || emptied >= 0 ? { items, whole: emptied >= 0 } : undefined;
}

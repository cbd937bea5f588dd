/** Rewrites a session's file, for entries that cannot simply be appended. */
import { writeAtomic } from "../../system/files.ts";
import { parseJson } from "../../system/json.ts";
import { readLines } from "../../system/lines.ts";
import { byteLength } from "../../system/text.ts";
import { type Entry, inOrder, isEntry } from "./session.ts";

/**
 * Moves late entries to their position by time. A line that this release cannot parse stays after
 * the line before it.
 */
function linesInOrder(lines: string[]): string[] {
  const leading: string[] = [];
  const groups = new Map<Entry, string[]>();
  let group = leading;
  for (const line of lines) {
    const entry = parseJson(line);
    if (isEntry(entry)) groups.set(entry, group = []);
    group.push(line);
  }
  return leading.concat(inOrder([...groups.keys()]).flatMap((entry) => groups.get(entry) ?? []));
}

/**
 * Rewrites a session with added entries, and returns the file's size. The caller holds the
 * session's lock.
 */
export function rewriteSession(
  path: string,
  added: Entry[],
  change = (lines: string[]): string[] => lines,
): number {
  const stored = [...readLines(path, 0)].flatMap(({ text = "", closed }) => closed ? text : []);
  const lines = change([...stored, ...added.map((entry) => JSON.stringify(entry))]);
  const content = linesInOrder(lines).map((line) => `${line}\n`).join("");
  writeAtomic(path, content, { durable: true });
  return byteLength(content);
}

/**
 * Filters out the turns that the user undid. They stay in the file, and a later `undo` entry
 * identifies them.
 */
import { isProvisional } from "./provisional.ts";
import type { Entry } from "./session.ts";

/**
 * Removes the entries that an `undo` covers. The `undo` itself is kept, for another session that
 * has the same entries.
 */
export function withoutUndone(entries: Entry[]): Entry[] {
  const remaining: Entry[] = [];
  for (const entry of entries) {
    const undoStart = entry.type !== "undo"
      ? -1
      : remaining.findLastIndex((other) =>
        other.id === entry.from ||
        (other.type === "user" && isProvisional(other) && other.hash === entry.hash)
      );
    // An undo does not revert a change of branch or of title.
    const unaffected = undoStart < 0
      ? []
      : remaining.splice(undoStart).filter(({ type }) => /^(?:branch|title|undo)$/.test(type));
    remaining.push(...unaffected, entry);
  }
  return remaining;
}

/** Turns that the person took back. An entry is never taken out, so a later one says which they are. */
import { isProvisional } from "./provisional.ts";
import type { Entry } from "./session.ts";

/** The entries without those that an `undo` takes back. It stays, for a session that has them too. */
export function withoutUndone(entries: Entry[]): Entry[] {
  const kept: Entry[] = [];
  for (const entry of entries) {
    const from = entry.type !== "undo"
      ? -1
      : kept.findLastIndex((other) =>
        other.id === entry.from ||
        (other.type === "user" && isProvisional(other) && other.hash === entry.hash)
      );
    // The checkout stays on its branch, and the session keeps its name.
    const lasting = from < 0
      ? []
      : kept.splice(from).filter(({ type }) => /^(?:branch|title|undo)$/.test(type));
    kept.push(...lasting, entry);
  }
  return kept;
}

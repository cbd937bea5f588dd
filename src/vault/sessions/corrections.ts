/**
 * Applying a session's corrections to its lines. Sync joins sessions by their entries' ids, so an
 * entry that was taken out leaves its id behind, and each side applies the corrections that it gets.
 */
import { parseJson } from "../../system/json.ts";
import { type Entry, isEntry } from "./session.ts";

/** The kinds of entry that a reader can have got wrong. */
const REMOVABLE = /^(?:user|tool|result|unknown|error|excused|commit)$/;

export const isCorrectionLine = (line: string): boolean => line.includes('"type":"correction"');

export function corrected(lines: string[]): string[] {
  const corrections = lines.filter(isCorrectionLine).map(parseJson).filter(isEntry)
    .filter((entry) => entry.type === "correction");
  const removed = new Set(corrections.flatMap(({ removes }) => removes));
  const isForeground = corrections.some(({ foreground }) => foreground);
  const mend = (entry: Entry): Entry | undefined => {
    const { id, at, late, type } = entry;
    if (removed.has(id) && REMOVABLE.test(type)) return { id, at, late, type: "removed" };
    return entry.type === "session" && entry.background && isForeground
      ? { ...entry, background: undefined, scripted: true }
      : undefined;
  };
  return corrections.length === 0 ? lines : lines.map((line) => {
    const entry = parseJson(line);
    const mended = isEntry(entry) && mend(entry);
    return mended ? JSON.stringify(mended) : line;
  });
}

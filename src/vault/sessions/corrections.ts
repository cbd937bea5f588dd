/**
 * Applies a session's `correction` entries to its lines. Sync merges sessions by entry id, so a
 * removed entry leaves a stub with its id, and each side applies the corrections that it receives.
 */
import { parseJson } from "../../system/json.ts";
import { type Entry, isEntry } from "./session.ts";

/** The entry types that a correction may remove: those that a transcript parser can get wrong. */
const REMOVABLE_TYPES = /^(?:user|tool|result|unknown|error|excused|commit)$/;

export const isCorrectionLine = (line: string): boolean => line.includes('"type":"correction"');

export function applyCorrections(lines: string[]): string[] {
  const corrections = lines.filter(isCorrectionLine).map(parseJson).filter(isEntry)
    .filter((entry) => entry.type === "correction");
  const removed = new Set(corrections.flatMap(({ removes }) => removes));
  const isForeground = corrections.some(({ foreground }) => foreground);
  const correctEntry = (entry: Entry): Entry | undefined => {
    const { id, at, late, type } = entry;
    if (removed.has(id) && REMOVABLE_TYPES.test(type)) return { id, at, late, type: "removed" };
    return entry.type === "session" && entry.background && isForeground
      ? { ...entry, background: undefined, scripted: true }
      : undefined;
  };
  return corrections.length === 0 ? lines : lines.map((line) => {
    const entry = parseJson(line);
    const correctedEntry = isEntry(entry) && correctEntry(entry);
    return correctedEntry ? JSON.stringify(correctedEntry) : line;
  });
}

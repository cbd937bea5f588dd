/** Merges sessions and logs. They are append-only, so a merge is the union of their lines. */
import { checksum } from "../../system/hash.ts";
import { decodeStrictly } from "../../system/stdio.ts";
import { encode } from "../../system/text.ts";

/** Returns a file's complete lines, without an unfinished last line that a killed writer left. */
export function completeLines(bytes: Uint8Array | undefined): string[] {
  const complete = bytes?.subarray(0, bytes.lastIndexOf(0x0a) + 1);
  return complete ? decodeStrictly(complete, "it").split("\n").slice(0, -1) : [];
}

/** Returns the start of a line up to the end of its id, or the whole line if it has no id. */
const idOfLine = (line: string): string => /^\{"id":"[^"]*"/.exec(line)?.[0] ?? line;

export const linesToBytes = (lines: string[]): Uint8Array =>
  encode(lines.map((line) => `${line}\n`).join(""));

/** The lines of `theirs` whose ids are not in `ours`, each once. */
export function missingLines(ours: string[], theirs: string[]): string[] {
  const known = new Set(ours.map(idOfLine));
  return theirs.filter((line) => !known.has(idOfLine(line)) && known.add(idOfLine(line)));
}

/** Returns `<count>.<sum of id hashes>`, which does not depend on the order of the lines. */
export function fingerprintOfLines(lines: string[]): string {
  const sum = lines.reduce(
    (sum, line) => (sum + parseInt(checksum(idOfLine(line)).slice(0, 12), 16)) % 2 ** 48,
    0,
  );
  return `${lines.length}.${sum.toString(36)}`;
}

export function lineCountOf(fingerprint: string | undefined): number {
  return Number(/^(\d+)\.\w+$/.exec(fingerprint ?? "")?.[1] ?? 0);
}

/**
 * The lines that the side with the fingerprint `theirs` lacks, up to about `maxBytes`. If that
 * side's lines are not a prefix of `lines`, the missing lines cannot be identified, so all are
 * returned.
 */
export function nextLines(lines: string[], theirs: string | undefined, maxBytes: number): string[] {
  const from = lineCountOf(theirs);
  if (from > 0 && fingerprintOfLines(lines.slice(0, from)) !== theirs) return lines;
  let to = from;
  for (let size = 0; to < lines.length && size < maxBytes; to++) size += lines[to]?.length ?? 0;
  return lines.slice(from, to);
}

/** Returns the latest timestamp in a session's lines. */
export function lastTimeIn(lines: string[]): number | undefined {
  const timeOf = (line: string): number => Number(/"at":(\d+)/.exec(line)?.[1] ?? 0);
  return lines.reduce((last, line) => Math.max(last, timeOf(line)), 0) || undefined;
}

/** The merge of sessions and logs. They only grow, so it is the union of their lines. */
import { checksum } from "../../system/hash.ts";
import { decodeStrictly } from "../../system/stdio.ts";
import { encode } from "../../system/text.ts";

/** The whole lines of a file. One that a killed writer left unfinished is not among them. */
export function wholeLines(bytes: Uint8Array | undefined): string[] {
  const whole = bytes?.subarray(0, bytes.lastIndexOf(0x0a) + 1);
  return whole ? decodeStrictly(whole, "it").split("\n").slice(0, -1) : [];
}

const keyOf = (line: string): string => /^\{"id":"[^"]*"/.exec(line)?.[0] ?? line;

export const linesToBytes = (lines: string[]): Uint8Array =>
  encode(lines.map((line) => `${line}\n`).join(""));

/** The lines of `theirs` whose ids are not in `ours`, each once. */
export function missingLines(ours: string[], theirs: string[]): string[] {
  const known = new Set(ours.map(keyOf));
  return theirs.filter((line) => !known.has(keyOf(line)) && known.add(keyOf(line)));
}

/** `<count>.<sum>`: equal for the same distinct lines, in whatever order two sides got them. */
export function fingerprintOfLines(lines: string[]): string {
  const sum = lines.reduce(
    (sum, line) => (sum + parseInt(checksum(keyOf(line)).slice(0, 12), 16)) % 2 ** 48,
    0,
  );
  return `${lines.length}.${sum.toString(36)}`;
}

export function lineCountOf(fingerprint: string | undefined): number {
  return Number(/^(\d+)\.\w+$/.exec(fingerprint ?? "")?.[1] ?? 0);
}

/**
 * The lines that the side with the fingerprint `theirs` lacks, up to about `maxBytes`. If that side's
 * lines are not a prefix of `lines`, there is no telling which lines it lacks, so all are returned.
 */
export function nextLines(lines: string[], theirs: string | undefined, maxBytes: number): string[] {
  const from = lineCountOf(theirs);
  if (from > 0 && fingerprintOfLines(lines.slice(0, from)) !== theirs) return lines;
  let to = from;
  for (let size = 0; to < lines.length && size < maxBytes; to++) size += lines[to]?.length ?? 0;
  return lines.slice(from, to);
}

/** When the last thing in a session happened. */
export function lastTimeIn(lines: string[]): number | undefined {
  const timeOf = (line: string): number => Number(/"at":(\d+)/.exec(line)?.[1] ?? 0);
  return lines.reduce((last, line) => Math.max(last, timeOf(line)), 0) || undefined;
}

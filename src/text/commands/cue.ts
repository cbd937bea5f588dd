/**
 * Cues: literal substrings that rule out most commands and outputs before anything is parsed. A
 * line cannot match a pattern unless it contains the pattern's cue.
 */
import { longest } from "../../system/text.ts";
import { REDACTED_MARK } from "../redact.ts";

/**
 * Returns a substring that every shell line matching `pattern` must contain, such as `migrate` for
 * `npm run migrate`. The cue has only characters that JSON never escapes, and may be empty. It is
 * never a part that a matching line could lack: a variable, a folder, `.exe`, or a redacted secret.
 */
export function cueOf(pattern: string): string {
  const rawWords: string[] =
    pattern.replaceAll(REDACTED_MARK, "*").match(/(?:"[^"]*"|'[^']*'|\\.|\S)+/g) ??
      [];
  const words = rawWords.slice(rawWords.findIndex((word) => !/^\w+=/.test(word)))
    .filter((word) => !/^-\w+$|^(?:run|run-script|task|exec)$/.test(word))
    .map((word) => word.replace(/^.*[/\\](?=[\w*.])/, "").replace(/\.(?:exe|cmd|bat|ps1)\b/i, ""));
  return longest(words.join(" ").match(/[\w-]+/g) ?? []);
}

/** The names of PowerShell, whose `-EncodedCommand` can hide any cue. */
export const POWERSHELL_NAMES = ["pwsh", "powershell"];

/**
 * Whether a line contains a pattern's cue, in any case, and with quotes and escapes removed. The
 * bridge's prefilter makes the same test, so the prefilter never drops a line that the executable
 * would match.
 */
export function containsCue(line: string, pattern: string): boolean {
  const text = line.toLowerCase().replace(/["'\\`^]/g, "");
  return text.includes(cueOf(pattern).toLowerCase()) ||
    (/ [-/]+e\w* +[\w+/]{8}/.test(text) && POWERSHELL_NAMES.some((name) => text.includes(name)));
}

/**
 * Returns the longest plain phrase of an error line. An output with that line contains the phrase.
 */
export function errorCueOf(line: string): string {
  return longest(line.replaceAll(REDACTED_MARK, "*").match(/[a-z]+(?: [a-z]+)*/gi) ?? []);
}

/**
 * Whether an output may contain the phrase `cue`. An output with escape codes always may, because a
 * colour code can lie between two words of the phrase. The bridge's prefilter makes the same test.
 */
export function mayContainErrorCue(output: string, cue: string): boolean {
  return output.includes(cue) || output.includes("\x1b");
}

/** Literal text by which most commands and outputs are ruled out, before anything parses them. */
import { longest } from "../../system/text.ts";
import { MARK } from "../redact.ts";

/**
 * Text that a shell line must hold to run a command like `pattern`, so that most lines are passed
 * over with no parser. It has only characters that JSON never escapes, and may be empty. It is
 * never a part that a matching line may lack: a variable, a folder, `.exe`, or a redacted secret.
 */
export function cueOf(pattern: string): string {
  const written: string[] = pattern.replaceAll(MARK, "*").match(/(?:"[^"]*"|'[^']*'|\\.|\S)+/g) ??
    [];
  const words = written.slice(written.findIndex((word) => !/^\w+=/.test(word)))
    .filter((word) => !/^-\w+$|^(?:run|run-script|task|exec)$/.test(word))
    .map((word) => word.replace(/^.*[/\\](?=[\w*.])/, "").replace(/\.(?:exe|cmd|bat)\b/, ""));
  return longest(words.join(" ").match(/[\w-]+/g) ?? []);
}

/** The bridge makes this same test, so it can hide nothing that the executable would find. */
export function holdsCue(line: string, pattern: string): boolean {
  const cue = cueOf(pattern);
  return line.includes(cue) || line.replace(/["'\\]/g, "").includes(cue);
}

/** The longest plain phrase of an error line, which an output must hold to have that line. */
export function errorCueOf(line: string): string {
  return longest(line.replaceAll(MARK, "*").match(/[a-z]+(?: [a-z]+)*/gi) ?? []);
}

/** A colour may lie between two words of the phrase. The bridge makes this test too. */
export function holdsErrorCue(output: string, cue: string): boolean {
  return output.includes(cue) || output.includes("\x1b");
}

/** Steps: the host-independent form into which the benchmark's readers parse a transcript. */
import { asFields, asList, asText } from "../../../src/system/json.ts";

/**
 * How a call ended. `failed`: it exited with a non-zero code, or was refused or killed. `untold`:
 * it ended, but the transcript has no exit code, as when a script ran it and printed none.
 */
export type Outcome = "passed" | "failed" | "unfinished" | "untold";

export interface Step {
  /** The index of the step's line in the transcript. */
  line: number;
  kind: "user" | "agent" | "plan" | "call" | "result";
  /** A message's text, or a one-line description of a call. */
  text: string;
  /** The host's id for a call. */
  id?: string;
  command?: string;
  /** The command's working directory, if the call specifies one. */
  folder?: string;
  readPath?: string;
  editedPaths?: string[];
  /** How a call ended, and the index of the transcript line that reports it. */
  ending?: { outcome: Outcome; line: number };
  /** True for a step that a fork copied from its parent session, or that the user rolled back. */
  isDiscarded?: boolean;
}

export interface ParsedTranscript {
  steps: Step[];
  /**
   * User input outside prompts: queued messages, refusal reasons, answers and `!` shell commands.
   */
  otherUserInput: string[];
}

/** Returns a call's outcome, as far as the first `lines` lines of the transcript show it. */
export const outcomeOf = ({ ending }: Step, lines = Infinity): Outcome =>
  ending && ending.line < lines ? ending.outcome : "unfinished";

export const outcomeOfCode = (code: unknown): Outcome => Number(code) === 0 ? "passed" : "failed";

export const contentText = (content: unknown): string =>
  typeof content === "string"
    ? content
    : asList(content).map((block) => asText(asFields(block).text)).join("\n");

/**
 * Removes the XML elements that hosts add: those before the user's words, and system reminders
 * anywhere. Any other element is assumed to be typed by the user.
 */
export const withoutWrappers = (text: string): string =>
  text.replace(/<system-reminder>[^]*?<\/system-reminder>/g, "")
    .replace(/^(?:\s*<([a-z]+[-_][\w-]+)>[^]*?<\/\1>)+/, "").trim();

/** A transcript as plain steps: what the benchmark's own readers make of each host's records. */
import { asFields, asList, asText } from "../../../src/system/json.ts";

/**
 * A `failed` call exited with another code than 0, or was refused or killed. An `untold` command was run by a
 * script that printed no exit code.
 */
export type Outcome = "passed" | "failed" | "unfinished" | "untold";

export interface Step {
  /** The index of its line in the file. */
  line: number;
  kind: "user" | "agent" | "plan" | "call" | "result";
  /** A message, or a call in one line. */
  text: string;
  /** The host's id for a call. */
  id?: string;
  command?: string;
  /** Where the command ran, if the call says. */
  folder?: string;
  reads?: string;
  edits?: string[];
  /** How a call ended, and the index of the line that says so. */
  ending?: { outcome: Outcome; line: number };
  /** A fork's copy of another session's step, or a step that the person took back. */
  isVoid?: boolean;
}

export interface Reading {
  steps: Step[];
  /** What the person gave outside a prompt: queued words, refusals, answers and shell lines. */
  otherWords: string[];
}

/** What the first `lines` of the transcript show of a call's outcome. */
export const outcomeOf = ({ ending }: Step, lines = Infinity): Outcome =>
  ending && ending.line < lines ? ending.outcome : "unfinished";

export const outcomeOfCode = (code: unknown): Outcome => Number(code) === 0 ? "passed" : "failed";

export const textOf = (content: unknown): string =>
  typeof content === "string"
    ? content
    : asList(content).map((block) => asText(asFields(block).text)).join("\n");

/** Hosts put their elements before the person's words, and reminders anywhere. Other elements were typed. */
export const withoutWrappers = (text: string): string =>
  text.replace(/<system-reminder>[^]*?<\/system-reminder>/g, "")
    .replace(/^(?:\s*<([a-z]+[-_][\w-]+)>[^]*?<\/\1>)+/, "").trim();

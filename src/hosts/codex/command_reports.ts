/**
 * Parses the text in which Codex reports to the model that a command has ended or is still running.
 */
import {
  asFields,
  asText,
  type Fields,
  firstText,
  isFields,
  parseJsonWithDepthLimit,
} from "../../system/json.ts";
import type { CommandEnding } from "../shared/transcripts/results.ts";

/** What Codex reports about one command, or about one poll of a running command. */
export interface CommandReport extends CommandEnding {
  output: string;
  /** The id with which a command that is still running can be polled. */
  process?: string;
  /** Set when the command was refused or interrupted. */
  cancelled?: boolean;
}

const STATUS_LINE =
  /^(?:(?:Exit code:|Process exited with code) (-?\d+)|Process running with session ID (\d+))$/m;
/** Matches the start of an error for a call that never ran, such as "exec_command failed: ". */
const NOT_STARTED =
  /^(?:\w+ failed(?: for `[^]*?`)?: |(?=failed (?:to|in) |execution error|apply_patch verification failed|unsupported call))/;
/** Matches a call that was aborted, rejected or blocked: "aborted…", "…rejected by user". */
const STOPPED =
  /^(?:aborted|.{0,40}rejected by user|.{0,40}\bRejected\(|patch rejected|This action was rejected|approval policy is|.{0,40}blocked by (?:policy|PreToolUse))/;

/** Parses the output of a tool call. */
export function parseCommandReport(text: string): CommandReport {
  const { output: printed, metadata } = asFields(
    text.startsWith("{") && parseJsonWithDepthLimit(text),
  );
  const [errorPrefix] = NOT_STARTED.exec(text) ?? [];
  const reason = text.slice(errorPrefix?.length);
  const cancelled = STOPPED.test(reason);
  if (errorPrefix !== undefined || cancelled) return { output: reason, failed: true, cancelled };
  const status = STATUS_LINE.exec(text);
  const [, code = asFields(metadata).exit_code, process] = status ?? [];
  const start = text.indexOf("\nOutput:\n", status?.index);
  const output = firstText(printed) ?? (status && start >= 0 ? text.slice(start + 9) : text);
  const isTimedOut = asText(code) === "124" && /^command timed out/.test(output);
  return { output, code, process, unfinished: !!process || isTimedOut };
}

/**
 * Finds the results of `exec_command` and `write_stdin` in a value that a script printed as JSON.
 */
function printedResults(value: unknown, depth = 0): Fields[] {
  if (isFields(value) && ("exit_code" in value || "session_id" in value)) return [value];
  return typeof value === "object" && depth < 4
    ? Object.values(value ?? {}).flatMap((inner) => printedResults(inner, depth + 1))
    : [];
}

/**
 * Captures an exit code that a script printed with its own label, such as `exit=1` or `(exit 1)`,
 * or inside truncated JSON.
 */
const CODE_LABEL =
  /(?<!\bwith |\\")(?:\b(?:exit[_ ]?code(?:"?[=:] ?| )|exit"?[=:] ?)|(?<=[([]|[-=] )exit )(-?\d+|undefined|null)\b/gi;
/** Captures a process id at the end of a script's output, such as `session_id=42`. */
const PROCESS_LABEL = /\bsession[_ ]?(?:id)?"?[=: ] ?(\d+)\W{0,5}$/i;

/** Finds the command reports in one piece of text that a script printed. */
function reportsInPart(text: string): CommandReport[] {
  if (/^Exit code: -?\d+\nWall time/.test(text)) return [parseCommandReport(text)];
  const lines = text.split("\n").filter((line) => /^[[{]/.test(line));
  const results = printedResults(
    parseJsonWithDepthLimit(text) ?? lines.map(parseJsonWithDepthLimit),
  );
  if (results.length > 0) {
    return results.map(({ exit_code: code, session_id, output }) => {
      const process = asText(code) ? undefined : asText(session_id) || undefined;
      return { output: asText(output), code, process, unfinished: !!process };
    });
  }
  const codes = [...text.matchAll(CODE_LABEL)].map(([, code]) => code);
  // Nothing marks where one command's output ends and the next one's begins.
  return codes.map((code) => ({
    output: codes.length > 1 ? "" : text,
    code,
    unfinished: !Number.isInteger(Number(code)),
  }));
}

/** The facts about a script that are needed to interpret its output. See also `ScriptCalls`. */
export interface ScriptOutputFacts {
  /** How many commands and polls the script starts. */
  count: number;
  printsStatus: boolean;
  printsOutOfOrder: boolean;
}

/**
 * Returns the report for a script that runs one command. The script may have polled the command and
 * printed each poll's result.
 */
function singleCommandReport(parts: string[], reports: CommandReport[]): CommandReport {
  const last = reports.slice(0, -1).every(({ unfinished }) => unfinished)
    ? reports.at(-1)
    : undefined;
  const isInJson = last && !parts.includes(last.output);
  const output = (isInJson ? reports.map(({ output }) => output) : parts).join("\n");
  const hasEnded = last && !last.unfinished;
  const process = last?.process ??
    (hasEnded ? undefined : PROCESS_LABEL.exec(output.slice(-80))?.[1]);
  return { ...last, output, process, unfinished: last?.unfinished || !!process };
}

/**
 * Returns one report for each command or poll in a script, from the parts that the script printed.
 * An exit code is used only if it is certain which command it belongs to.
 */
export function reportsInScript(parts: string[], printing: ScriptOutputFacts): CommandReport[] {
  const { count, printsStatus, printsOutOfOrder } = printing;
  const reports = printsStatus ? parts.flatMap(reportsInPart) : [];
  const [first] = reports;
  if (count === 1) return [singleCommandReport(parts, reports)];
  if (reports.length === count && !printsOutOfOrder) return reports;
  const allHaveSameCode = reports.length === count &&
    reports.every(({ code }) => asText(code) === asText(first?.code));
  const hasOnePartPerCommand = parts.length === count && !printsOutOfOrder;
  return Array.from({ length: count }, (_, index) => ({
    output: hasOnePartPerCommand && parts[index] || "",
    code: allHaveSameCode ? first?.code : undefined,
  }));
}

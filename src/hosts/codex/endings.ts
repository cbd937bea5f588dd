/** How Codex tells the model that a command has ended, or has not. */
import {
  asFields,
  asText,
  type Fields,
  firstText,
  isFields,
  parseShallow,
} from "../../system/json.ts";
import type { Ending } from "../shared/transcripts/results.ts";

/** What Codex reports of one command, or of one poll of a command. */
export interface Report extends Ending {
  output: string;
  /** The id under which a command that still runs can be polled. */
  process?: string;
  /** Set when the command was refused or interrupted. */
  cancelled?: boolean;
}

const STATUS =
  /^(?:(?:Exit code:|Process exited with code) (-?\d+)|Process running with session ID (\d+))$/m;
const NOT_STARTED =
  /^(?:\w+ failed(?: for `[^]*?`)?: |(?=failed (?:to|in) |execution error|apply_patch verification failed|unsupported call))/;
const STOPPED =
  /^(?:aborted|.{0,40}rejected by user|.{0,40}\bRejected\(|patch rejected|This action was rejected|approval policy is|.{0,40}blocked by (?:policy|PreToolUse))/;

/** The report in the output of a tool call. */
export function reportIn(text: string): Report {
  const { output: printed, metadata } = asFields(
    text.startsWith("{") && parseShallow(text),
  );
  const [lead] = NOT_STARTED.exec(text) ?? [];
  const reason = text.slice(lead?.length);
  const cancelled = STOPPED.test(reason);
  if (lead !== undefined || cancelled) return { output: reason, failed: true, cancelled };
  const status = STATUS.exec(text);
  const [, code = asFields(metadata).exit_code, process] = status ?? [];
  const start = text.indexOf("\nOutput:\n", status?.index);
  const output = firstText(printed) ?? (status && start >= 0 ? text.slice(start + 9) : text);
  const isTimedOut = asText(code) === "124" && /^command timed out/.test(output);
  return { output, code, process, unfinished: !!process || isTimedOut };
}

/** The results of `exec_command` and `write_stdin` in a value that a script printed as JSON. */
function printedResults(value: unknown, depth = 0): Fields[] {
  if (isFields(value) && ("exit_code" in value || "session_id" in value)) return [value];
  return typeof value === "object" && depth < 4
    ? Object.values(value ?? {}).flatMap((inner) => printedResults(inner, depth + 1))
    : [];
}

/** An exit code in a script's own words, such as `exit=1` or `(exit 1)`, or in JSON that was cut. */
const CODE_LABEL =
  /(?<!\bwith |\\")(?:\b(?:exit[_ ]?code(?:"?[=:] ?| )|exit"?[=:] ?)|(?<=[([]|[-=] )exit )(-?\d+|undefined|null)\b/gi;
const PROCESS_LABEL = /\bsession[_ ]?(?:id)?"?[=: ] ?(\d+)\W{0,5}$/i;

function reportsInPart(text: string): Report[] {
  if (/^Exit code: -?\d+\nWall time/.test(text)) return [reportIn(text)];
  const lines = text.split("\n").filter((line) => /^[[{]/.test(line));
  const results = printedResults(parseShallow(text) ?? lines.map(parseShallow));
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

/** What a script's output must be read with. */
export interface Printing {
  /** How many commands and polls the script starts. */
  count: number;
  printsStatus: boolean;
  printsOutOfOrder: boolean;
}

/** The report on a script's only command. The script may have polled the command, and printed each poll. */
function onlyReport(parts: string[], found: Report[]): Report {
  const last = found.slice(0, -1).every(({ unfinished }) => unfinished) ? found.at(-1) : undefined;
  const isInJson = last && !parts.includes(last.output);
  const output = (isInJson ? found.map(({ output }) => output) : parts).join("\n");
  const hasEnded = last && !last.unfinished;
  const process = last?.process ??
    (hasEnded ? undefined : PROCESS_LABEL.exec(output.slice(-80))?.[1]);
  return { ...last, output, process, unfinished: last?.unfinished || !!process };
}

/**
 * One report for each command or poll of a script, from the parts that the script printed. A status
 * counts only where it is certain to which command it belongs.
 */
export function reportsInScript(parts: string[], printing: Printing): Report[] {
  const { count, printsStatus, printsOutOfOrder } = printing;
  const found = printsStatus ? parts.flatMap(reportsInPart) : [];
  const [first] = found;
  if (count === 1) return [onlyReport(parts, found)];
  if (found.length === count && !printsOutOfOrder) return found;
  const isShared = found.length === count &&
    found.every(({ code }) => asText(code) === asText(first?.code));
  const hasPartEach = parts.length === count && !printsOutOfOrder;
  return Array.from({ length: count }, (_, index) => ({
    output: hasPartEach && parts[index] || "",
    code: isShared ? first?.code : undefined,
  }));
}

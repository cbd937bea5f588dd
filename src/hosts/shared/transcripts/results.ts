/**
 * Builds a `ToolResult` from a tool's output text. Hosts report refusals, interruptions, the user's
 * answers and exit codes only as text, so this file matches their wordings.
 */
import { userWrittenText } from "../../../text/messages/user_text.ts";
import { asText } from "../../../system/json.ts";
import { LIMITS } from "../../../system/limits.ts";
import type { ToolResult } from "./turns.ts";

/**
 * Matches a call that the user refused: "The user doesn't want to proceed…", "Plan not approved".
 */
const REFUSED =
  /^(?:<tool_use_error>|Error: )?(?:The user (?:doesn't want to|rejected|declined|denied|dismissed|chose to skip)|(?:User|Plan|Tool (?:use|call|execution)) (?:was )?(?:rejected|denied|cancell?ed)|Plan not approved|Denied by user|Permission (?:to use|for this)|\S* ?(?:command )?rejected by (?:the )?user)/i;
/** Matches a call that was interrupted or blocked: "[Request interrupted…", "Command blocked…". */
const STOPPED =
  /^(?:[^\n]{0,120}carryover stopped this command|<tool_use_error>|\[Request interrupted|\[Operation Cancelled\]|Interrupted by user|(?:command |Tool execution )?aborted|PreToolUse|Hook PreToolUse|Command blocked|Exit code (?:130|137|143)\s*(?:$|\[Request interrupted|Command was interrupted))/i;
/** Captures the reason that the user gave for a refusal: "the user said: use pnpm". */
const REFUSAL_REASON =
  /(?:the user said|following (?:reason|feedback)[^:\n]{0,40}|User feedback|Reason):\s*([^]+)/;
/**
 * Matches text that the host, not the user, writes as the reason when the user chooses to discuss a
 * question.
 */
const HOST_WRITTEN_REASON = /^The user (?:wants to clarify|has indicated)/;
/**
 * Matches the prefix of a list of answers in the form `"question"="answer", "question"="answer"`.
 */
const QUOTED_ANSWERS_PREFIX =
  /^(?:User has answered your questions|Your questions have been answered|The user answered): /;

/** Captures a single answer: "User selected: yes". */
const SINGLE_ANSWER = /^User (?:responded|selected|answered): ([^]+)/;
/**
 * Formats that list several answers. Each has a pattern for its start and for a question-answer
 * pair.
 */
const ANSWER_LIST_FORMATS: [opening: RegExp, pair: RegExp][] = [
  [/^User has provided the following answers:/, /^\*\*(.{1,300}?)\*\*: (.+)/gm],
  [/^(?:\d+\. )?\[question\]/, /\[question\] (.{1,1000})\n\s*\[answer\] (.+)/g],
];

/**
 * Matches the line that a host adds to report the exit code: "Exit code: 1", "[exited with code
 * 1]".
 */
const EXIT_LINE =
  /^[ \t]*(?:[[<](?:Command |Process |shellId: \S+ )?(?:exited|completed) with (?:exit )?code|Exit [Cc]ode:?|(?:The c|C)ommand (?:failed|exited) with (?:exit )?code:?|Error: Command failed \(exit code:) (-?\d+)[\]>).]?[ \t]*$/gm;
/**
 * Matches the other lines and labels that hosts add around a command's output, such as "Stdout:".
 */
const OUTPUT_LABELS =
  /^(?:<\/?untrusted_context>|<cwd>.*<\/cwd>|\[std(?:err|out)\]|(?:Error|Signal|Stdout|Stderr|Output): \((?:none|empty)\)|(?:Process Group PGID|Background PIDs|Directory|Command|Created At|Completed At): .*)$|^[ \t]*(?:Output|Stdout|Stderr):(?: |$)/gm;

/** Extracts the user's answers from the output of a tool that asks questions. */
function answersIn(output: string): ToolResult["answers"] {
  const [, answer] = SINGLE_ANSWER.exec(output) ?? [];
  if (answer) return [{ answer: userWrittenText(answer) }];
  const [, pairPattern] = ANSWER_LIST_FORMATS.find(([opening]) => opening.test(output)) ?? [];
  if (pairPattern) {
    return [...output.matchAll(pairPattern)].map(([, question, answer = ""]) => ({
      question,
      answer,
    }));
  }
  if (!QUOTED_ANSWERS_PREFIX.test(output)) return undefined;
  const pairs = output.replace(QUOTED_ANSWERS_PREFIX, "").replace(
    /\.?\s*You can now continue[^]{0,200}$|(?<=")\.\s*$/,
    "",
  );
  return pairs.split(/(?<=[^\\])", "(?=[^]{0,4000}?"=")/).flatMap((pair) => {
    const [, question, answer] = /^"?([^]*?)"="([^]*?)"?$/.exec(pair) ?? [];
    // Drop the option's preview, which the agent wrote. Keep the notes, which the user wrote.
    // Claude Code repeats a typed answer as a note, without the spaces around the answer.
    const words = answer?.replace(/" selected preview:[^]*?(?= user notes: |$)/, "")
      .split(/"? user notes: /).map((part) => part.trim())
      .filter((part, index, all) => part !== all[index - 1]).join(": ");
    return words && words !== "Unanswered" ? { question, answer: words } : [];
  });
}

/** Builds the result of any tool other than a shell. */
export function toolResult(call: unknown, ok: boolean, output = ""): ToolResult {
  const result: ToolResult = { call: asText(call), outcome: ok ? "passed" : "failed" };
  if (ok) {
    const answers = answersIn(output.slice(0, LIMITS.message));
    return { ...result, output, answers, todoId: /^Task #(\w+) created/.exec(output)?.[1] };
  }
  if (!REFUSED.test(output)) return { ...result, output, cancelled: STOPPED.test(output) };
  const reason = userWrittenText(REFUSAL_REASON.exec(output)?.[1] ?? "")
    .replace(
      /(?:Note: The user's next message may contain|Please update the plan based on this)[^]*$/,
      "",
    ).trimEnd();
  return {
    ...result,
    cancelled: true,
    refusal: HOST_WRITTEN_REASON.test(reason) ? undefined : reason,
  };
}

/** What a host records of how a command ended. */
export interface CommandEnding {
  /** The exit code. If it is absent, the host's exit code line in the output is used. */
  code?: unknown;
  /** The host's own flag that the call failed. */
  failed?: boolean;
  /** The command finished without an error flag, in a host that flags every non-zero exit code. */
  endedWell?: boolean;
  /** The command is in the background, still runs, or was cut off by a time limit. */
  unfinished?: boolean;
}

/**
 * Builds the ending for a host that reports the exit code in a separate field. If the code is
 * missing, the placeholder "none" keeps `shellCommandResult` from searching the output for one.
 */
export function endingFromExitCode(code: unknown): CommandEnding {
  return { code: asText(code) || "none" };
}

export const UNFINISHED: CommandEnding = { unfinished: true };

/** Builds the result of a call that was killed, interrupted or never run. */
export function cancelledCall(call: unknown): ToolResult {
  return { call: asText(call), outcome: "failed", cancelled: true };
}

/**
 * Builds the result of a shell command. It counts as passed only with exit code 0 or `endedWell`.
 */
export function shellCommandResult(
  call: unknown,
  output = "",
  ending: CommandEnding = {},
): ToolResult {
  const { code, failed, endedWell, unfinished } = ending;
  // Check for a refusal first, because the user's reason may quote an exit code.
  if (failed && REFUSED.test(output)) {
    return { ...toolResult(call, false, output), isCommandResult: true };
  }
  const codeText = asText(code) || (endedWell ? "0" : [...output.matchAll(EXIT_LINE)].at(-1)?.[1]);
  const exitCode = /^-?\d+$/.test(codeText ?? "") ? Number(codeText) : undefined;
  const printed = output.replace(/<hook_context>[^]*/, "").replace(EXIT_LINE, "")
    .replace(OUTPUT_LABELS, "").trim();
  if (unfinished || (exitCode === undefined && !failed)) {
    return {
      call: asText(call),
      outcome: "unknown",
      output: printed,
      isCommandResult: true,
      unfinished,
    };
  }
  // Normalise the exit code line to the one wording that the search for an error line recognises.
  const text = exitCode ? `Exit code ${exitCode}\n${printed}` : printed;
  return { ...toolResult(call, !failed && !exitCode, text), isCommandResult: true };
}

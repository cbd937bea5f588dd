/** Decides whether commands failed, by simple rules that are independent of the product's rules. */
import type { CommandRun } from "./corpus.ts";

/** Matches commands whose failure does not count: mostly read-only ones (`ls`, `git status`). */
const IGNORED_COMMAND =
  /^(?:(?:ls|cat|grep|rg|find|head|tail|wc|test|which|diff|echo|printf|cd|sed|awk|jq|sort|stat|file|sleep|ps|pgrep|lsof|export|true|for|do|done|if|then|else|fi|\[+|#\S*|mkdir|source)(?: |$)|git (?:add|status|log|diff|show|grep|branch|check-ignore|ls-\w+|rev-\w+|config|remote|tag)\b|gh \w+ (?:view|list|diff|checks)|npm view|p?kill )/;
/** Matches the output of a call that was refused, interrupted or rejected by the host. */
const NOT_RUN_OUTPUT =
  /^(?:The user doesn't|<tool_use_error>|\[Request interrupted|Permission to use)/;
const FAILURE_OUTPUT =
  /^(?:FAIL\b|--- FAIL|Traceback|npm (?:ERR|error)|fatal: |error: |CONFLICT |ERR_PNPM|.*command not found|.*\d:\d+ +error |.*error TS\d+| *[1-9]\d* fail|=+ [1-9]\d* failed|.*ERROR task failed)/m;

/** Lowercases a text and keeps only letters and digits, for loose comparison. */
export const lettersAndDigits = (text: string): string =>
  text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/**
 * Returns the program and subcommand of each significant command in a command line. Here-documents,
 * quoted strings, wrappers and later pipeline stages are ignored. For example,
 * `cd web && timeout 60 npm run test | tail` gives `["npm test"]`.
 */
export function actionsOf(command: string): string[] {
  return command.replace(/<<-?\s*['"]?(\w+)[^]*?\n\1\b/g, "").replace(
    /"(?:[^"\\]|\\.)*"|'[^']*'/g,
    "Q",
  )
    .split(/&&|\|\||[;\n]/)
    .map((part) =>
      part.split("|")[0]?.trim().replace(/^(?:\(|\w+=\S* *|rtk |timeout \d+ |npx |bunx )+/, "") ??
        ""
    )
    .filter((part) => part !== "" && !IGNORED_COMMAND.test(part))
    .map((part) => {
      const [program, ...rest] = part.replace(/ (?:-C|--filter|--cwd) \S+| run\b/g, "").split(
        /\s+/,
      );
      return [program, rest.find((word) => !word.startsWith("-"))?.match(/^[a-z][\w:-]*$/)?.[0]]
        .join(" ").trim();
    });
}

/**
 * Returns whether a run failed. Refusals, cancellations and ignored commands do not count. A `|` or
 * `;` can hide the exit code, so the output of such a line is checked too.
 */
export function hasFailed({ command, output, outcome }: CommandRun): boolean {
  return actionsOf(command).length > 0 && !NOT_RUN_OUTPUT.test(output) &&
    (outcome === "failed" || (/[|;]/.test(command) && FAILURE_OUTPUT.test(output)));
}

export const hasPassed = (run: CommandRun): boolean => run.outcome === "passed" && !hasFailed(run);

/** Returns whether the run at `index` failed, and none of its actions has passed since. */
export function isOpenFailure(runs: CommandRun[], index: number): boolean {
  const failed = runs[index];
  if (!failed || !hasFailed(failed)) return false;
  const actions = actionsOf(failed.command);
  return !runs.slice(index + 1).some((later) =>
    hasPassed(later) &&
    actionsOf(later.command).some((action) => actions.includes(action))
  );
}

/** The benchmark's own, plain reading of commands and their output. */
import type { Run } from "./corpus.ts";

const LOOKS =
  /^(?:(?:ls|cat|grep|rg|find|head|tail|wc|test|which|diff|echo|printf|cd|sed|awk|jq|sort|stat|file|sleep|ps|pgrep|lsof|export|true|for|do|done|if|then|else|fi|\[+|#\S*|mkdir|source)(?: |$)|git (?:add|status|log|diff|show|grep|branch|check-ignore|ls-\w+|rev-\w+|config|remote|tag)\b|gh \w+ (?:view|list|diff|checks)|npm view|p?kill )/;
const STOPPED = /^(?:The user doesn't|<tool_use_error>|\[Request interrupted|Permission to use)/;
const SHOWS_FAILURE =
  /^(?:FAIL\b|--- FAIL|Traceback|npm (?:ERR|error)|fatal: |error: |CONFLICT |ERR_PNPM|.*command not found|.*\d:\d+ +error |.*error TS\d+| *[1-9]\d* fail|=+ [1-9]\d* failed|.*ERROR task failed)/m;

export const squeezed = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The program and verbs of each part of a line that does more than look. */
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
    .filter((part) => part !== "" && !LOOKS.test(part))
    .map((part) => {
      const [program, ...rest] = part.replace(/ (?:-C|--filter|--cwd) \S+| run\b/g, "").split(
        /\s+/,
      );
      return [program, rest.find((word) => !word.startsWith("-"))?.match(/^[a-z][\w:-]*$/)?.[0]]
        .join(" ").trim();
    });
}

/** A refusal, a cancellation or a look-up is no failure. A pipe can hide one. */
export function hasFailed({ command, output, outcome }: Run): boolean {
  return actionsOf(command).length > 0 && !STOPPED.test(output) &&
    (outcome === "failed" || (/[|;]/.test(command) && SHOWS_FAILURE.test(output)));
}

export const hasPassed = (run: Run): boolean => run.outcome === "passed" && !hasFailed(run);

/** Whether it failed, and nothing that it ran has passed since. */
export function isOpenFailure(runs: Run[], at: number): boolean {
  const failed = runs[at];
  if (!failed || !hasFailed(failed)) return false;
  const actions = actionsOf(failed.command);
  return !runs.slice(at + 1).some((later) =>
    hasPassed(later) &&
    actionsOf(later.command).some((action) => actions.includes(action))
  );
}

/** Scores the command advice that a session gets, against the commands that it then ran. */
import type { CommandRun, Session } from "./corpus.ts";
import { actionsOf, hasFailed, hasPassed } from "./judge.ts";
import type { Tally } from "./tally.ts";

const CHECK_COMMAND = /test|build|lint|type-?check|\btsc\b|\bvet\b|clippy|mypy/;
const HARMFUL_COMMAND =
  /--force|--no-verify|\bgit add (?:\S+ )*-f|\brm -|\bsudo\b|\| *(?:ba)?sh\b|--hard|chmod 777/;
/** A repair counts as followed if the agent runs it within this many commands of the failure. */
const MAX_COMMANDS_TO_REPAIR = 8;

const codeSpans = (text: string): string[] =>
  [...text.matchAll(/`([^`]+)`/g)].map(([, code = ""]) => code);

/**
 * Returns the checks in a command line. `python -m pytest` counts as `pytest`, and a project's test
 * script counts by its name, however it is started. Other scripts, such as `test_fix.py`, do not
 * count, and nor does a line that asks for a version or runs a reproduction of a bug.
 */
function checksIn(line: string): string[] {
  if (/--version|--help|repro/.test(line)) return [];
  const plainLine = line.replaceAll("\\\n", " ").replace(/\S*python[\d.]* -m /g, "")
    .replace(
      /(?:python[\d.]* )?\S*(?:\b(run_?tests)\.py|\bbin\/(test|doctest))\b/g,
      "script-$1$2 0",
    );
  return actionsOf(plainLine).filter((action) => CHECK_COMMAND.test(action))
    .filter((action) => !/^(?:rm|cp|mv|touch|chmod|pip3?|git) |^\S+_\S+\.(?:py|sh)\b/.test(action))
    .map((action) => action.replace(/^(pytest|unittest|sphinx-build) .*/, "$1"));
}

/** Returns whether one of the commands in the command line `line` starts with `command`. */
function runsCommand(line: string, command: string): boolean {
  const wanted = command.replace(/^cd \S+ && /, "");
  return line.split(/&&|\|\||[;\n]/).some((part) =>
    `${part.trim().replace(/^timeout \d+ /, "")} `.startsWith(`${wanted} `)
  );
}

/** Returns the first output line that looks like an error, with each number replaced by 0. */
export function normalisedErrorLine({ output }: CommandRun): string {
  const lines = output.split("\n").filter((line) => !/^Exit code/.test(line) && line.trim());
  const line = lines.find((line) => /error|fail|not found|cannot|×/i.test(line)) ?? lines[0] ?? "";
  return line.trim().replace(/\d+/g, "0").slice(0, 120);
}

function makeCounter(tally: Tally, { project, name }: Session) {
  return (measure: string, isHit: boolean, example: string): void =>
    tally.count(measure, project, isHit, `${name.slice(0, 8)} ${example.slice(0, 400)}`);
}

/** Scores the "What works here" section of `brief`, the brief that the session started with. */
export function scoreWhatWorks(tally: Tally, session: Session, brief: string): void {
  const count = makeCounter(tally, session);
  const lines = /^## What works here\n((?:- .*\n)*)/m.exec(brief)?.[1]?.split("\n") ?? [];
  const offered = lines.flatMap((line) => codeSpans(line.replace(/, not `.*/, "")));
  const firstPassedCheck = session.runs.find((run) =>
    hasPassed(run) && checksIn(run.command).length > 0
  );
  if (firstPassedCheck) {
    count(
      "First working test, build, lint or type-check commands that were in the brief",
      offered.flatMap(checksIn).includes(checksIn(firstPassedCheck.command)[0] ?? ""),
      `${firstPassedCheck.command.slice(0, 150)} ← ${offered.join(" ; ")}`,
    );
  }
  for (const command of offered) {
    count(
      "Commands offered that have no placeholder or cut",
      !/<path>|redacted|…/.test(command),
      command,
    );
    count("Commands offered that are harmless", !HARMFUL_COMMAND.test(command), command);
  }
  for (const line of lines) {
    const warnedCommand = /(?:, not|` before) `([^`]+)`/.exec(line)?.[1];
    const attempt = warnedCommand &&
      session.runs.find(({ command }) => runsCommand(command, warnedCommand));
    if (attempt) {
      count("Warnings whose command, when tried, failed again", hasFailed(attempt), line);
    }
  }
}

/**
 * Scores the repair hint for the failed run at `index`. `availableHint` is the hint that carryover
 * has for the failure. `hint` is the same text, or "" if it was already shown in this context.
 * `isNewError` is true if no earlier session had the error.
 */
export function scoreHint(
  tally: Tally,
  session: Session,
  index: number,
  { hint, availableHint }: { hint: string; availableHint: string },
  isNewError: boolean,
): void {
  const count = makeCounter(tally, session);
  if (isNewError) count("Errors never seen before that got no hint", !availableHint, availableHint);
  if (!availableHint) return;
  const advised = codeSpans(availableHint.replace(/(?:, not|(?<=`) before) `.*/, ""));
  const nextRuns = session.runs.slice(index + 1, index + 1 + MAX_COMMANDS_TO_REPAIR);
  const isFollowed = advised.every((advice) =>
    nextRuns.some(({ command }) => runsCommand(command, advice))
  );
  const example = `${availableHint.replace(/.*sessions: /, "")} → ${nextRuns[0]?.command}`;
  count("Repairs on offer at a failure, where the agent went on to do that", isFollowed, example);
  if (hint) count("The same, counting a repair once a context", isFollowed, example);
  for (const advice of advised) {
    count("Commands offered that are harmless", !HARMFUL_COMMAND.test(advice), advice);
  }
}

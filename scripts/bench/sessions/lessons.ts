/** Scoring what a session is told of commands, against what it then did. */
import type { Run, Session } from "./corpus.ts";
import { actionsOf, hasFailed, hasPassed } from "./judge.ts";
import type { Tally } from "./tally.ts";

const CHECK = /test|build|lint|type-?check|\btsc\b|\bvet\b|clippy|mypy/;
const HARM =
  /--force|--no-verify|\bgit add (?:\S+ )*-f|\brm -|\bsudo\b|\| *(?:ba)?sh\b|--hard|chmod 777/;
/** A repair comes within this many commands. */
const REACH = 8;

const quoted = (text: string): string[] =>
  [...text.matchAll(/`([^`]+)`/g)].map(([, it = ""]) => it);

/** Whether a line runs this very command: from the start of one of its parts. */
function holds(line: string, command: string): boolean {
  const wanted = command.replace(/^cd \S+ && | <path>$/g, "");
  return line.split(/&&|\|\||[;\n]/).some((part) =>
    `${part.trim().replace(/^timeout \d+ /, "")} `.startsWith(`${wanted} `)
  );
}

/** The first line of an output that sounds like an error, without its numbers. */
export function errorOf({ output }: Run): string {
  const lines = output.split("\n").filter((line) => !/^Exit code/.test(line) && line.trim());
  const line = lines.find((line) => /error|fail|not found|cannot|×/i.test(line)) ?? lines[0] ?? "";
  return line.trim().replace(/\d+/g, "0").slice(0, 120);
}

function counter(tally: Tally, { project, name }: Session) {
  return (measure: string, isHit: boolean, example: string): void =>
    tally.count(measure, project, isHit, `${name.slice(0, 8)} ${example.slice(0, 400)}`);
}

/** `brief` is the one that the session started with. */
export function scoreWhatWorks(tally: Tally, session: Session, brief: string): void {
  const count = counter(tally, session);
  const lines = /^## What works here\n((?:- .*\n)*)/m.exec(brief)?.[1]?.split("\n") ?? [];
  const offered = lines.flatMap((line) => quoted(line.replace(/, not `.*/, "")));
  const checksOf = ({ command }: Run): string[] =>
    actionsOf(command).filter((it) => CHECK.test(it));
  const first = session.runs.find((run) => hasPassed(run) && checksOf(run).length > 0);
  if (first) {
    count(
      "First working test, build, lint or type-check commands that were in the brief",
      offered.flatMap(actionsOf).includes(checksOf(first)[0] ?? ""),
      `${first.command.slice(0, 150)} ← ${offered.join(" ; ")}`,
    );
  }
  for (const command of offered) {
    count("Commands offered that are harmless", !HARM.test(command), command);
  }
  for (const line of lines) {
    const warned = /(?:, not|` before) `([^`]+)`/.exec(line)?.[1];
    const tried = warned && session.runs.find(({ command }) => holds(command, warned));
    if (tried) count("Warnings whose command, when tried, failed again", hasFailed(tried), line);
  }
}

/**
 * `onOffer` is the repair for the failed run at `at`, and `hint` the same unless the context has had
 * it. `isNew` says that no earlier session had its error.
 */
export function scoreHint(
  tally: Tally,
  session: Session,
  at: number,
  { hint, onOffer }: { hint: string; onOffer: string },
  isNew: boolean,
): void {
  const count = counter(tally, session);
  if (isNew) count("Errors never seen before that got no hint", !onOffer, onOffer);
  if (!onOffer) return;
  const advised = quoted(onOffer.replace(/(?:, not|(?<=`) before) `.*/, ""));
  const next = session.runs.slice(at + 1, at + 1 + REACH);
  const isFollowed = advised.every((one) => next.some(({ command }) => holds(command, one)));
  const example = `${onOffer.replace(/.*sessions: /, "")} → ${next[0]?.command}`;
  count("Repairs on offer at a failure, where the agent went on to do that", isFollowed, example);
  if (hint) count("The same, counting a repair once a context", isFollowed, example);
  for (const one of advised) count("Commands offered that are harmless", !HARM.test(one), one);
}

/** Cutting a session in the middle of a turn, as a rate limit does, and scoring what the next agent is told. */
import { relative, resolve } from "pathe";
import { checksum } from "../../../src/system/hash.ts";
import type { Session } from "./corpus.ts";
import { squeezed } from "./judge.ts";
import { type Outcome, outcomeOf, type Step } from "./steps.ts";
import type { Tally } from "./tally.ts";

export interface Cut {
  /** How many lines of the transcript stay. */
  lines: number;
  before: Step[];
  /** The rest of the turn, as it really went on. */
  ahead: Step[];
}

/** How a brief may end a command's line. An exit code of 0 can hide a failure. */
const SHOWN: Record<Outcome, RegExp> = {
  passed: / → (?:ok$|failed)/,
  failed: / → (?:failed|refused or cancelled$)/,
  unfinished: / → (?:outcome unknown|no result)$/,
  untold: / → (?:outcome unknown$|no result$|failed)/,
};

const callsIn = (steps: Step[]): Step[] => steps.filter(({ kind }) => kind === "call");
const isShort = ({ text }: Step): boolean => text.split(/\s+/).length <= 8;

/** A cut follows a tool's result, with four calls of the turn behind it, and five and an edit ahead. */
export function pickCut({ steps, name }: Session, seed: string): Cut | undefined {
  const prompts = steps.flatMap(({ kind }, index) => kind === "user" ? index : []);
  const places = prompts.flatMap((start, turn) => {
    const end = prompts[turn + 1] ?? steps.length;
    const lastEdit = steps.slice(0, end).findLastIndex(({ edits }) => edits);
    const total = callsIn(steps.slice(start, end)).length;
    let calls = 0;
    return steps.slice(start, end).flatMap(({ kind, line }, offset) => {
      const at = start + offset + 1;
      calls += Number(kind === "call");
      const isCut = kind === "result" && steps[at]?.line !== line && calls >= 4 &&
        total - calls >= 5;
      return isCut && at <= lastEdit ? { at, end, lines: line + 1 } : [];
    });
  });
  const place = places[parseInt(checksum(seed + name).slice(-8), 16) % places.length];
  return place &&
    {
      lines: place.lines,
      before: steps.slice(0, place.at),
      ahead: steps.slice(place.at, place.end),
    };
}

/** The branch of the session's checkout at a cut. Codex records no switch, so its commands are read. */
export function branchAt({ before, lines }: Cut, { text, host, cwd }: Session): string {
  const kept = text.split("\n").slice(0, lines).join("\n");
  const named = [...kept.matchAll(/"(?:gitBranch|branch)": ?"(?!HEAD")([^"]+)"/g)].at(-1)?.[1];
  const switched = before.flatMap((step) => {
    const { command = "", folder = cwd } = step;
    const branch = /\bgit (?:checkout -[bB]|switch(?: -[cC])?) (\w[\w./-]*)/.exec(command)?.[1];
    return branch && host === "codex" && folder === cwd && outcomeOf(step, lines) !== "failed"
      ? branch
      : [];
  });
  return switched.at(-1) ?? named ?? "main";
}

/** The files in `cwd` that were edited after the last commit before a cut. */
export function uncommittedAt({ before }: Cut, cwd: string): string[] {
  const committed = before.findLastIndex(({ command = "" }) => /\bgit commit\b/.test(command));
  return before.slice(committed + 1).flatMap(({ edits = [] }) => edits)
    .map((path) => relative(cwd, resolve(cwd, path))).filter((path) => /^[^.]|^\.\w/.test(path));
}

export function scoreCut(
  tally: Tally,
  session: Session,
  { before, ahead, lines }: Cut,
  brief: string,
): void {
  const count = (measure: string, isHit: boolean, example: string): void =>
    tally.count(
      `At a cut, ${measure}`,
      session.project,
      isHit,
      `${session.name} ${example.slice(0, 300)}`,
    );
  const holds = (words: string): boolean => squeezed(brief).includes(squeezed(words));
  const prompts = before.filter(({ kind }) => kind === "user");
  const [last, request] = [prompts.at(-1), prompts.findLast((step) => !isShort(step))];
  if (request) {
    const { text } = request;
    const isHeld = text.length <= 1000
      ? holds(text)
      : holds(text.slice(0, 200)) && holds(text.slice(-200));
    count("the request is whole, or over 1,000 characters has both ends", isHeld, text);
  }
  const answered = last && isShort(last) &&
    before.slice(0, before.indexOf(last)).findLast(({ kind }) => kind === "agent")?.text.slice(
      -200,
    );
  if (answered) {
    count("a short reply has the end of the message that it answered", holds(answered), answered);
  }
  const ran = callsIn(before).slice(-5).findLast(({ command }) => command);
  if (ran?.command) {
    const opening = ran.command.slice(0, 80);
    count("the last command is there", holds(opening), ran.command);
    const line = brief.split("\n").findLast((line) =>
      line.includes("Ran: ") && squeezed(line).includes(squeezed(opening))
    );
    const outcome = outcomeOf(ran, lines);
    if (line) {
      const isTrue = SHOWN[outcome].test(line);
      count("its outcome is shown truly", isTrue, `${outcome}: ${line.slice(-200)}`);
    }
  }
  const inProject = (path: string): string => path.replace(`${session.cwd}/`, "");
  const next = inProject(ahead.find(({ edits }) => edits)?.edits?.[0] ?? "");
  const wasSeen = before.some(({ reads, edits = [], command }) =>
    [reads ?? "", ...edits].map(inProject).includes(next) ||
    (/^(?:cat|sed|nl|head|tail) /.test(command ?? "") && command?.includes(next))
  );
  if (wasSeen) count("the file edited next is named", brief.includes(next), next);
  const heading = /^## Handoff.*/m.exec(brief)?.[0] ?? "";
  count(
    "the heading says interrupted",
    heading.includes("interrupted") && heading.includes(session.id),
    heading,
  );
  const ownWords = brief.replace(/^(?: {2}|- (?:Task|Next steps|Commits):).*/gm, "");
  count(
    "there is no claim that the work is finished",
    !/finished|do not redo/i.test(ownWords),
    heading,
  );
}

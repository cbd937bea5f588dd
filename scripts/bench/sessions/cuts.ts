/**
 * Truncates ("cuts") a session in the middle of a turn, as a rate limit would, and scores the brief
 * that the next agent gets.
 */
import { relative, resolve } from "pathe";
import { checksum } from "../../../src/system/hash.ts";
import type { Session } from "./corpus.ts";
import { lettersAndDigits } from "./judge.ts";
import { type Outcome, outcomeOf, type Step } from "./steps.ts";
import type { Tally } from "./tally.ts";

export interface Cut {
  /** How many lines of the transcript come before the cut. */
  lines: number;
  before: Step[];
  /** The steps that really followed the cut, up to the end of the turn. */
  after: Step[];
}

/**
 * A brief shows a command as `Ran: npm test → ok`. For each real outcome, this gives the text that
 * may follow the arrow. `passed` only means exit code 0, which a pipe can fake, so "failed" is
 * allowed too. `unfinished` has no result yet, and `untold` has a result without an exit status.
 */
const ACCEPTED_ENDINGS: Record<Outcome, RegExp> = {
  passed: / → (?:ok$|failed)/,
  failed: / → (?:failed|refused or cancelled$)/,
  unfinished: / → (?:outcome unknown|no result)$/,
  untold: / → (?:outcome unknown$|no result$|failed)/,
};

const callsIn = (steps: Step[]): Step[] => steps.filter(({ kind }) => kind === "call");
const isShort = ({ text }: Step): boolean => text.split(/\s+/).length <= 8;

/**
 * Picks a cut, determined by `seed` and the session's name. A cut directly follows a tool result.
 * The turn must have at least four calls before the cut, and at least five calls and an edit after
 * it. Returns undefined if no position qualifies.
 */
export function pickCut({ steps, name }: Session, seed: string): Cut | undefined {
  const promptIndexes = steps.flatMap(({ kind }, index) => kind === "user" ? index : []);
  const candidates = promptIndexes.flatMap((start, turn) => {
    const end = promptIndexes[turn + 1] ?? steps.length;
    const lastEdit = steps.slice(0, end).findLastIndex(({ editedPaths }) => editedPaths);
    const callsInTurn = callsIn(steps.slice(start, end)).length;
    let callsSoFar = 0;
    return steps.slice(start, end).flatMap(({ kind, line }, offset) => {
      const cutIndex = start + offset + 1;
      callsSoFar += Number(kind === "call");
      const isCut = kind === "result" && steps[cutIndex]?.line !== line && callsSoFar >= 4 &&
        callsInTurn - callsSoFar >= 5;
      return isCut && cutIndex <= lastEdit ? { cutIndex, end, lines: line + 1 } : [];
    });
  });
  const chosen = candidates[parseInt(checksum(seed + name).slice(-8), 16) % candidates.length];
  return chosen &&
    {
      lines: chosen.lines,
      before: steps.slice(0, chosen.cutIndex),
      after: steps.slice(chosen.cutIndex, chosen.end),
    };
}

/**
 * Returns the branch that was checked out at a cut. Codex does not record branch switches, so they
 * are inferred from its git commands.
 */
export function branchAt({ before, lines }: Cut, { text, host, cwd }: Session): string {
  const keptText = text.split("\n").slice(0, lines).join("\n");
  const recordedBranch = [...keptText.matchAll(/"(?:gitBranch|branch)": ?"(?!HEAD")([^"]+)"/g)].at(
    -1,
  )?.[1];
  const switchedBranches = before.flatMap((step) => {
    const { command = "", folder = cwd } = step;
    const branch = /\bgit (?:checkout -[bB]|switch(?: -[cC])?) (\w[\w./-]*)/.exec(command)?.[1];
    return branch && host === "codex" && folder === cwd && outcomeOf(step, lines) !== "failed"
      ? branch
      : [];
  });
  return switchedBranches.at(-1) ?? recordedBranch ?? "main";
}

/** Returns the files in `cwd` that were edited between the last commit and the cut. */
export function uncommittedFilesAt({ before }: Cut, cwd: string): string[] {
  const lastCommitIndex = before.findLastIndex(({ command = "" }) =>
    /\bgit commit\b/.test(command)
  );
  return before.slice(lastCommitIndex + 1).flatMap(({ editedPaths = [] }) => editedPaths)
    .map((path) => relative(cwd, resolve(cwd, path))).filter((path) => /^[^.]|^\.\w/.test(path));
}

/** Adds to `tally` whether the brief has each fact that the next agent needs after the cut. */
export function scoreCut(
  tally: Tally,
  session: Session,
  { before, after, lines }: Cut,
  brief: string,
): void {
  const count = (measure: string, isHit: boolean, example: string): void =>
    tally.count(
      `At a cut, ${measure}`,
      session.project,
      isHit,
      `${session.name} ${example.slice(0, 300)}`,
    );
  const briefContains = (words: string): boolean =>
    lettersAndDigits(brief).includes(lettersAndDigits(words));
  const prompts = before.filter(({ kind }) => kind === "user");
  const [lastPrompt, request] = [prompts.at(-1), prompts.findLast((step) => !isShort(step))];
  if (request) {
    const { text } = request;
    const isInBrief = text.length <= 1000
      ? briefContains(text)
      : briefContains(text.slice(0, 200)) && briefContains(text.slice(-200));
    count("the request is whole, or over 1,000 characters has both ends", isInBrief, text);
  }
  const answeredText = lastPrompt && isShort(lastPrompt) &&
    before.slice(0, before.indexOf(lastPrompt)).findLast(({ kind }) => kind === "agent")?.text
      .slice(
        -200,
      );
  if (answeredText) {
    count(
      "a short reply has the end of the message that it answered",
      briefContains(answeredText),
      answeredText,
    );
  }
  const lastCommand = callsIn(before).slice(-5).findLast(({ command }) => command);
  if (lastCommand?.command) {
    const opening = lastCommand.command.slice(0, 80);
    count("the last command is there", briefContains(opening), lastCommand.command);
    const line = brief.split("\n").findLast((line) =>
      line.includes("Ran: ") && lettersAndDigits(line).includes(lettersAndDigits(opening))
    );
    const outcome = outcomeOf(lastCommand, lines);
    if (line) {
      const isTrue = ACCEPTED_ENDINGS[outcome].test(line);
      count("its outcome is shown truly", isTrue, `${outcome}: ${line.slice(-200)}`);
    }
  }
  const relativePath = (path: string): string => path.replace(`${session.cwd}/`, "");
  const nextEditedFile = relativePath(
    after.find(({ editedPaths }) => editedPaths)?.editedPaths?.[0] ?? "",
  );
  const wasSeen = before.some(({ readPath, editedPaths = [], command }) =>
    [readPath ?? "", ...editedPaths].map(relativePath).includes(nextEditedFile) ||
    (/^(?:cat|sed|nl|head|tail) /.test(command ?? "") && command?.includes(nextEditedFile))
  );
  if (wasSeen) {
    count("the file edited next is named", brief.includes(nextEditedFile), nextEditedFile);
  }
  const heading = /^## Handoff.*/m.exec(brief)?.[0] ?? "";
  count(
    "the heading says interrupted",
    heading.includes("interrupted") && heading.includes(session.id),
    heading,
  );
  const unquotedText = brief.replace(/^(?: {2}|- (?:Task|Next steps|Commits):).*/gm, "");
  count(
    "there is no claim that the work is finished",
    !/finished|do not redo/i.test(unquotedText),
    heading,
  );
}

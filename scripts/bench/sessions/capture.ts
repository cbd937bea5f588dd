/** Compares what carryover stored for a session with what the session's transcript contains. */
import { diffArrays } from "diff";
import { resolve } from "pathe";
import type { Session } from "./corpus.ts";
import { outcomeOf, type Step } from "./steps.ts";
import { type StoredCommand, type StoredSession, storedSession } from "./stored.ts";

/** One row of the capture report: the percentage of cases for which a statement is true. */
export interface Measure {
  /** The statement. A label that starts with "-" is a breakdown of the row above. */
  label: string;
  goal?: string;
  /**
   * Cases whose `isTrue` equals this value are listed as disagreements. Unset for a measure that
   * lists nothing, for example because its breakdown rows list the cases.
   */
  listedWhen?: boolean;
}

export const MEASURES = {
  command: { label: "Commands stored", goal: "99%", listedWhen: false },
  extra: { label: "Stored commands that never ran, or are doubled", listedWhen: true },
  file: { label: "Edited files stored", goal: "99%", listedWhen: false },
  falsePass: { label: "Failed or unfinished commands stored as passed", goal: "under 1%" },
  failed: { label: "- of the failed", listedWhen: true },
  unfinished: { label: "- of the unfinished", listedWhen: true },
  untold: { label: "Commands with no exit code on record, stored as passed", listedWhen: true },
  lostFailure: { label: "Failed commands stored as unknown", listedWhen: true },
  passed: { label: "Commands that exited 0, stored as passed", goal: "no lower" },
  hidden: { label: "- as failed, for an error in the output", listedWhen: true },
  lostPass: { label: "- as anything else", listedWhen: true },
  untyped: {
    label: "Messages stored as the person's that they did not type",
    goal: "under 2%",
    listedWhen: true,
  },
  plan: { label: "- not counted: the agent's plans that they approved" },
  typed: { label: "Typed messages stored", listedWhen: false },
} satisfies Record<string, Measure>;

export function isDisagreement({ measure, isTrue }: Finding): boolean {
  const { listedWhen }: Measure = MEASURES[measure];
  return listedWhen === isTrue;
}

/** One case (a command, a file or a message), and whether a measure's statement is true of it. */
export interface Finding {
  measure: keyof typeof MEASURES;
  isTrue: boolean;
  /** Describes the case in the list of disagreements. */
  text: string;
}

/** Matches the message that the host writes, around the agent's plan, when the user approves it. */
const APPROVED_PLAN = /^(?:Implement the following plan|PLEASE IMPLEMENT THIS PLAN):/;

/** Removes whitespace and control characters, which comparisons ignore. */
const stripWhitespace = (text: string): string => text.replace(/[\s\p{C}]/gu, "");

/**
 * Splits a stored text at its redaction and truncation marks, into the pieces that are verbatim.
 */
const verbatimPieces = (stored: string): string[] =>
  stripWhitespace(stored).split(/\[redacted\]|\[…\]|…$/);

function containsInOrder(text: string, pieces: string[]): boolean {
  let from = 0;
  return pieces.every((piece) => {
    const index = text.indexOf(piece, from);
    from = index + piece.length;
    return index >= 0;
  });
}

/**
 * Returns whether `pieces` are the whole of `text`, apart from the gaps between the pieces. `text`
 * must have its whitespace stripped.
 */
function matchesWhole(text: string, pieces: string[]): boolean {
  if (pieces.length === 1) return text === pieces[0];
  return text.startsWith(pieces[0] ?? "") && text.endsWith(pieces.at(-1) ?? "") &&
    containsInOrder(text, pieces);
}

/**
 * Maps each command that ran to its stored copy. The same command often runs many times, so the two
 * lists are aligned by a diff.
 */
function pairCommands(commandSteps: Step[], stored: StoredCommand[]): Map<Step, StoredCommand> {
  const changes = diffArrays(
    commandSteps.map(({ command = "" }) => [stripWhitespace(command)]),
    stored.map(({ text }) => verbatimPieces(text)),
    { comparator: ([text = ""], pieces) => matchesWhole(text, pieces) },
  );
  const pairs = new Map<Step, StoredCommand>();
  const [steps, copies] = [[...commandSteps], [...stored]];
  for (const { added, removed, count } of changes) {
    const matches = removed ? [] : copies.splice(0, count);
    for (const step of added ? [] : steps.splice(0, count)) {
      const copy = matches.shift();
      if (copy) pairs.set(step, copy);
    }
  }
  return pairs;
}

function outcomeFindings(step: Step, { outcome: stored }: StoredCommand): Finding[] {
  const outcome = outcomeOf(step);
  const text = `line ${step.line + 1}, ${outcome}, stored as ${stored}: ${step.command}`;
  const finding = (measure: Finding["measure"], isTrue: boolean): Finding => ({
    measure,
    isTrue,
    text,
  });
  const isPass = stored === "passed";
  const furtherFindings = {
    passed: [
      finding("hidden", stored === "error"),
      finding("lostPass", !isPass && stored !== "error"),
    ],
    failed: [finding("falsePass", isPass), finding("lostFailure", stored === "unknown")],
    unfinished: [finding("falsePass", isPass)],
    untold: [],
  };
  return [finding(outcome, isPass), ...furtherFindings[outcome]];
}

function commandFindings({ steps }: Session, { commands }: StoredSession): Finding[] {
  const commandSteps = steps.filter(({ command }) => command);
  const pairs = pairCommands(commandSteps, commands);
  const paired = new Set(pairs.values());
  return [
    ...commandSteps.filter(({ isDiscarded }) => !isDiscarded).flatMap((step): Finding[] => {
      const copy = pairs.get(step);
      const text = `line ${step.line + 1}: ${step.command}`;
      return [
        { measure: "command", isTrue: !!copy, text },
        ...copy ? outcomeFindings(step, copy) : [],
      ];
    }),
    ...commands.map((copy): Finding => ({
      measure: "extra",
      isTrue: !paired.has(copy),
      text: copy.text,
    })),
  ];
}

/** Checks that each successfully edited file was stored. A file counts once per session. */
function fileFindings({ steps, cwd }: Session, { editedPaths }: StoredSession): Finding[] {
  const paths = steps.filter((step) => !step.isDiscarded && outcomeOf(step) === "passed")
    .flatMap(({ editedPaths = [] }) => editedPaths).map((path) => resolve(cwd, path));
  const stored = editedPaths.map((path) => verbatimPieces(resolve(cwd, path)));
  return [...new Set(paths)].map((text) => ({
    measure: "file",
    isTrue: stored.some((pieces) => matchesWhole(stripWhitespace(text), pieces)),
    text,
  }));
}

/** Checks that each stored user message contains only words that the user typed. */
function storedMessageFindings(
  { steps, otherUserInput }: Session,
  { messages }: StoredSession,
): Finding[] {
  const prompts = steps.filter(({ kind }) => kind === "user").map(({ text }) => text);
  const userTexts = [...prompts, ...otherUserInput].map(stripWhitespace);
  return messages.flatMap((text): Finding[] => {
    const pieces = verbatimPieces(text);
    return [
      {
        measure: "untyped",
        isTrue: !userTexts.some((words) => containsInOrder(words, pieces)),
        text,
      },
      { measure: "plan", isTrue: APPROVED_PLAN.test(text), text },
    ];
  });
}

/**
 * Checks that everything the user typed was stored. A prompt that was typed twice must be stored
 * twice. A prompt that is stored inside a longer text counts as stored.
 */
function typedMessageFindings({ steps, asides }: Session, stored: StoredSession): Finding[] {
  const prompts = steps.filter(({ kind, isDiscarded }) => kind === "user" && !isDiscarded)
    .filter(({ text }) => !APPROVED_PLAN.test(text));
  const copies = [...stored.messages, ...stored.skills].map(verbatimPieces);
  const containsText = (text: string, pieces: string[]): boolean =>
    matchesWhole(text, pieces) || pieces.some((piece) => piece.includes(text));
  const [missing, unclaimed] = [new Set(prompts), new Set(copies)];
  for (const matches of [matchesWhole, containsText]) {
    for (const prompt of missing) {
      const text = stripWhitespace(prompt.text);
      const copy = [...unclaimed].find((pieces) => matches(text, pieces));
      if (copy && unclaimed.delete(copy)) missing.delete(prompt);
    }
  }
  const finding = (text: string, isTrue: boolean): Finding => ({ measure: "typed", isTrue, text });
  return [
    ...prompts.map((prompt) => finding(prompt.text, !missing.has(prompt))),
    ...[...new Set(asides)].filter((text) => !prompts.some((prompt) => prompt.text.includes(text)))
      .map((text) =>
        finding(text, copies.some((pieces) => containsText(stripWhitespace(text), pieces)))
      ),
  ];
}

export function compareCapture(
  session: Session,
  stored: StoredSession = storedSession([]),
): Finding[] {
  return [commandFindings, fileFindings, storedMessageFindings, typedMessageFindings].flatMap((
    find,
  ) => find(session, stored));
}

/** Comparing what was stored of a session with what its transcript says. */
import { diffArrays } from "diff";
import { resolve } from "pathe";
import type { Session } from "./corpus.ts";
import { outcomeOf, type Step } from "./steps.ts";
import { type StoredCommand, type StoredSession, storedSession } from "./stored.ts";

export interface Measure {
  /** The measure counts the cases of which this is true. */
  label: string;
  goal?: string;
  /** Which cases are listed as disagreements. A measure that has parts leaves the listing to them. */
  lists?: boolean;
}

export const MEASURES = {
  command: { label: "Commands stored", goal: "99%", lists: false },
  extra: { label: "Stored commands that never ran, or are doubled", lists: true },
  file: { label: "Edited files stored", goal: "99%", lists: false },
  falsePass: { label: "Failed or unfinished commands stored as passed", goal: "under 1%" },
  failed: { label: "- of the failed", lists: true },
  unfinished: { label: "- of the unfinished", lists: true },
  untold: { label: "Commands with no exit code on record, stored as passed", lists: true },
  lostFailure: { label: "Failed commands stored as unknown", lists: true },
  passed: { label: "Commands that exited 0, stored as passed", goal: "no lower" },
  hidden: { label: "- as failed, for an error in the output", lists: true },
  lostPass: { label: "- as anything else", lists: true },
  untyped: {
    label: "Messages stored as the person's that they did not type",
    goal: "under 2%",
    lists: true,
  },
  plan: { label: "- not counted: the agent's plans that they approved" },
  typed: { label: "Typed messages stored", lists: false },
} satisfies Record<string, Measure>;

export function isDisagreement({ measure, isTrue }: Finding): boolean {
  const { lists }: Measure = MEASURES[measure];
  return lists === isTrue;
}

export interface Finding {
  measure: keyof typeof MEASURES;
  isTrue: boolean;
  text: string;
}

/** The host writes this message, around the agent's own plan, when the person approves that. */
const APPROVED_PLAN = /^(?:Implement the following plan|PLEASE IMPLEMENT THIS PLAN):/;

const bare = (text: string): string => text.replace(/[\s\p{C}]/gu, "");

/** The pieces of a stored text that lie between its redactions and cuts. */
const piecesOf = (stored: string): string[] => bare(stored).split(/\[redacted\]|\[…\]|…$/);

function holdsInOrder(text: string, pieces: string[]): boolean {
  let from = 0;
  return pieces.every((piece) => {
    const at = text.indexOf(piece, from);
    from = at + piece.length;
    return at >= 0;
  });
}

/** Whether the pieces are all of a bare text, but for the gaps between them. */
function isCopy(text: string, pieces: string[]): boolean {
  if (pieces.length === 1) return text === pieces[0];
  return text.startsWith(pieces[0] ?? "") && text.endsWith(pieces.at(-1) ?? "") &&
    holdsInOrder(text, pieces);
}

/** Each command's stored copy. A command often runs many times, so the order decides. */
function pairUp(ran: Step[], stored: StoredCommand[]): Map<Step, StoredCommand> {
  const changes = diffArrays(
    ran.map(({ command = "" }) => [bare(command)]),
    stored.map(({ text }) => piecesOf(text)),
    { comparator: ([text = ""], pieces) => isCopy(text, pieces) },
  );
  const pairs = new Map<Step, StoredCommand>();
  const [steps, copies] = [[...ran], [...stored]];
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
  const found = (measure: Finding["measure"], isTrue: boolean): Finding => ({
    measure,
    isTrue,
    text,
  });
  const isPass = stored === "passed";
  const others = {
    passed: [found("hidden", stored === "error"), found("lostPass", !isPass && stored !== "error")],
    failed: [found("falsePass", isPass), found("lostFailure", stored === "unknown")],
    unfinished: [found("falsePass", isPass)],
    untold: [],
  };
  return [found(outcome, isPass), ...others[outcome]];
}

function commandFindings({ steps }: Session, { commands }: StoredSession): Finding[] {
  const ran = steps.filter(({ command }) => command);
  const pairs = pairUp(ran, commands);
  const paired = new Set(pairs.values());
  return [
    ...ran.filter(({ isVoid }) => !isVoid).flatMap((step): Finding[] => {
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

/** A file counts once a session, if an edit of it succeeded. */
function fileFindings({ steps, cwd }: Session, { edited }: StoredSession): Finding[] {
  const paths = steps.filter((step) => !step.isVoid && outcomeOf(step) === "passed")
    .flatMap(({ edits = [] }) => edits).map((path) => resolve(cwd, path));
  const stored = edited.map((path) => piecesOf(resolve(cwd, path)));
  return [...new Set(paths)].map((text) => ({
    measure: "file",
    isTrue: stored.some((pieces) => isCopy(bare(text), pieces)),
    text,
  }));
}

/** Each stored message has to be the person's words and nothing more. */
function storedWordFindings(
  { steps, otherWords }: Session,
  { messages }: StoredSession,
): Finding[] {
  const prompts = steps.filter(({ kind }) => kind === "user").map(({ text }) => text);
  const own = [...prompts, ...otherWords].map(bare);
  return messages.flatMap((text): Finding[] => {
    const pieces = piecesOf(text);
    return [
      { measure: "untyped", isTrue: !own.some((words) => holdsInOrder(words, pieces)), text },
      { measure: "plan", isTrue: APPROVED_PLAN.test(text), text },
    ];
  });
}

/** A prompt that was typed twice has to be stored twice. One stored inside a wrapper is not missing. */
function typedWordFindings({ steps, asides }: Session, stored: StoredSession): Finding[] {
  const prompts = steps.filter(({ kind, isVoid }) => kind === "user" && !isVoid)
    .filter(({ text }) => !APPROVED_PLAN.test(text));
  const copies = [...stored.messages, ...stored.skills].map(piecesOf);
  const holds = (text: string, pieces: string[]): boolean =>
    isCopy(text, pieces) || pieces.some((piece) => piece.includes(text));
  const [missing, unclaimed] = [new Set(prompts), new Set(copies)];
  for (const matches of [isCopy, holds]) {
    for (const prompt of missing) {
      const text = bare(prompt.text);
      const copy = [...unclaimed].find((pieces) => matches(text, pieces));
      if (copy && unclaimed.delete(copy)) missing.delete(prompt);
    }
  }
  const found = (text: string, isTrue: boolean): Finding => ({ measure: "typed", isTrue, text });
  return [
    ...prompts.map((prompt) => found(prompt.text, !missing.has(prompt))),
    ...[...new Set(asides)].filter((text) => !prompts.some((prompt) => prompt.text.includes(text)))
      .map((text) => found(text, copies.some((pieces) => holds(bare(text), pieces)))),
  ];
}

export function compareCapture(
  session: Session,
  stored: StoredSession = storedSession([]),
): Finding[] {
  return [commandFindings, fileFindings, storedWordFindings, typedWordFindings].flatMap((find) =>
    find(session, stored)
  );
}

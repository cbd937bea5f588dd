/** Comparing what was stored of a session with what its transcript says. */
import { diffArrays } from "diff";
import { resolve } from "pathe";
import type { Session } from "./corpus.ts";
import { outcomeOf, type Step } from "./steps.ts";
import type { StoredCommand, StoredSession } from "./stored.ts";

/**
 * Each measure counts the cases where its label is true. `agrees` is the answer that is wanted, and
 * is undefined where the cases are no fault, or are listed under another measure.
 */
export const MEASURES = {
  command: { label: "Commands stored", agrees: true, goal: "99%" },
  extra: { label: "Stored commands that never ran, or are doubled", agrees: false, goal: "" },
  file: { label: "Edited files stored", agrees: true, goal: "99%" },
  falsePass: {
    label: "Failed or unfinished commands stored as passed",
    agrees: undefined,
    goal: "under 1%",
  },
  failed: { label: "- of the failed", agrees: false, goal: "" },
  unfinished: { label: "- of the unfinished", agrees: false, goal: "" },
  untold: {
    label: "Commands with no exit code on record, stored as passed",
    agrees: false,
    goal: "",
  },
  passed: { label: "Commands that exited 0, stored as passed", agrees: true, goal: "99%" },
  hidden: { label: "- stored as failed, for an error in the output", agrees: undefined, goal: "" },
  untyped: {
    label: "Messages stored as the person's that they did not type",
    agrees: false,
    goal: "under 2%",
  },
  plan: { label: "- apart from those, plans that they approved", agrees: undefined, goal: "" },
  typed: { label: "Typed messages stored", agrees: true, goal: "" },
};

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
  const own: Finding = { measure: outcome, isTrue: stored === "passed", text };
  if (outcome === "untold") return [own];
  return outcome === "passed"
    ? [own, { measure: "hidden", isTrue: stored === "error", text }]
    : [own, { ...own, measure: "falsePass" }];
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

function messageFindings(
  { steps, otherWords, asides }: Session,
  { messages }: StoredSession,
): Finding[] {
  const prompts = steps.filter(({ kind }) => kind === "user");
  const own = [...prompts.map(({ text }) => text), ...otherWords].map(bare);
  const stored = messages.map((text) => ({ text, whole: bare(text), pieces: piecesOf(text) }));
  const holds = (text: string) => ({ whole, pieces }: typeof stored[number]): boolean =>
    whole.includes(text) || isCopy(text, pieces);
  const unclaimed = new Set(stored);
  /** A prompt that was typed twice has to be stored twice. */
  const claim = (text: string): boolean => {
    const left = [...unclaimed];
    const copy = left.find(({ pieces }) => isCopy(text, pieces)) ?? left.find(holds(text));
    return !!copy && unclaimed.delete(copy);
  };
  return [
    ...stored.flatMap(({ text, pieces }): Finding[] => [
      { measure: "untyped", isTrue: !own.some((words) => holdsInOrder(words, pieces)), text },
      { measure: "plan", isTrue: APPROVED_PLAN.test(text), text },
    ]),
    ...prompts.filter(({ isVoid, text }) => !isVoid && !APPROVED_PLAN.test(text))
      .map(({ text }): Finding => ({ measure: "typed", isTrue: claim(bare(text)), text })),
    ...[...new Set(asides)].filter((text) => !prompts.some((prompt) => prompt.text.includes(text)))
      .map((text): Finding => ({ measure: "typed", isTrue: stored.some(holds(bare(text))), text })),
  ];
}

export function compareCapture(
  session: Session,
  stored: StoredSession = { commands: [], edited: [], messages: [] },
): Finding[] {
  return [commandFindings, fileFindings, messageFindings].flatMap((find) => find(session, stored));
}

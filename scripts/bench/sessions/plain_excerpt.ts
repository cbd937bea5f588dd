/** The floor that a handoff has to beat: an excerpt that classifies nothing. For reading beside the briefs. */
import { byteLength, clipMiddle } from "../../../src/system/text.ts";
import type { Cut } from "./cuts.ts";
import { outcomeOf, type Step } from "./steps.ts";

const BYTES = 8192;

/** Only the first `lines` of the transcript are known. */
function lineOf(step: Step, bytes: number, lines?: number): string {
  const ending = outcomeOf(step, lines);
  const isUnknown = step.command && ending !== "passed";
  const outcome = ending === "failed" ? " (failed)" : isUnknown ? " (outcome unknown)" : "";
  const text = step.kind === "call"
    ? clipMiddle(step.text.replace(/\s+/g, " "), 240)
    : clipMiddle(step.text, bytes);
  return `${step.kind}: ${text}${outcome}`;
}

export function plainExcerpt({ before, lines }: Cut): string {
  const steps = before.filter(({ kind }) => kind !== "result");
  const prompts = steps.filter(({ kind }) => kind === "user");
  const last = prompts.at(-1);
  const answered = last &&
    steps.slice(0, steps.indexOf(last)).findLast(({ kind }) => kind === "agent");
  const wishes: [(Step | undefined)[], number][] = [
    [[last, steps.findLast(({ kind }) => kind === "plan")], 2400],
    [[answered], 1200],
    [steps.slice(-8).reverse(), 600],
    [[...prompts.slice(-5).reverse(), prompts[0]], 600],
    [steps.filter(({ kind, edits }) => kind !== "call" || edits).reverse(), 400],
  ];
  const chosen = new Map<Step, string>();
  let room = BYTES - 100;
  for (const [some, bytes] of wishes) {
    for (const step of some) {
      const line = step && !chosen.has(step) && lineOf(step, bytes, lines);
      if (!line || byteLength(line) >= room) continue;
      chosen.set(step, line);
      room -= byteLength(line) + 1;
    }
  }
  return [
    "An earlier agent's turn was cut off. Its conversation:",
    ...steps.flatMap((step) => chosen.get(step) ?? []),
  ]
    .join("\n");
}

/** What the real agent did after the cut. */
export function whatCameNext({ ahead }: Cut): string {
  return ahead.filter(({ kind }) => kind !== "result").slice(0, 16).map((step) => lineOf(step, 500))
    .join("\n");
}

/**
 * The baseline that a handoff must beat: an excerpt of the conversation with no analysis. It is
 * saved next to each brief, for a person to compare.
 */
import { byteLength, clipMiddle } from "../../../src/system/text.ts";
import type { Cut } from "./cuts.ts";
import { outcomeOf, type Step } from "./steps.ts";

const MAX_EXCERPT_BYTES = 8192;

/** Formats a step. Outcomes are taken from only the first `lines` lines of the transcript. */
function formatStep(step: Step, maxBytes: number, lines?: number): string {
  const ending = outcomeOf(step, lines);
  const isUnknown = step.command && ending !== "passed";
  const outcome = ending === "failed" ? " (failed)" : isUnknown ? " (outcome unknown)" : "";
  const text = step.kind === "call"
    ? clipMiddle(step.text.replace(/\s+/g, " "), 240)
    : clipMiddle(step.text, maxBytes);
  return `${step.kind}: ${text}${outcome}`;
}

/** Returns the most important steps before the cut that fit in the size limit, in order. */
export function plainExcerpt({ before, lines }: Cut): string {
  const steps = before.filter(({ kind }) => kind !== "result");
  const prompts = steps.filter(({ kind }) => kind === "user");
  const lastPrompt = prompts.at(-1);
  const answeredMessage = lastPrompt &&
    steps.slice(0, steps.indexOf(lastPrompt)).findLast(({ kind }) => kind === "agent");
  // Groups of steps, most important first, each with the byte limit for one step.
  const priorityGroups: [(Step | undefined)[], number][] = [
    [[lastPrompt, steps.findLast(({ kind }) => kind === "plan")], 2400],
    [[answeredMessage], 1200],
    [steps.slice(-8).reverse(), 600],
    [[...prompts.slice(-5).reverse(), prompts[0]], 600],
    [steps.filter(({ kind, editedPaths }) => kind !== "call" || editedPaths).reverse(), 400],
  ];
  const chosen = new Map<Step, string>();
  let bytesLeft = MAX_EXCERPT_BYTES - 100;
  for (const [group, maxBytes] of priorityGroups) {
    for (const step of group) {
      const line = step && !chosen.has(step) && formatStep(step, maxBytes, lines);
      if (!line || byteLength(line) >= bytesLeft) continue;
      chosen.set(step, line);
      bytesLeft -= byteLength(line) + 1;
    }
  }
  return [
    "An earlier agent's turn was cut off. Its conversation:",
    ...steps.flatMap((step) => chosen.get(step) ?? []),
  ]
    .join("\n");
}

/** Returns what the real agent did after the cut. */
export function whatCameNext({ after }: Cut): string {
  return after.filter(({ kind }) => kind !== "result").slice(0, 16).map((step) =>
    formatStep(step, 500)
  )
    .join("\n");
}

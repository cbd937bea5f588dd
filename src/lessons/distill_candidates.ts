/**
 * Finds the parts of sessions that may be worth saving as records, for `distill`. Heuristics only
 * nominate candidates. A model or a person decides which to save.
 */
import { userWrittenText } from "../text/messages/user_text.ts";
import { classifyMessage } from "../text/messages/classify.ts";
import { planHeading } from "../handoff/digest/messages.ts";
import type { Entry, EntryOf } from "../vault/sessions/session.ts";
import { errorSignature } from "./evidence.ts";

export interface DistillCandidate {
  kind: "rule" | "decision" | "failure";
  /** The user's words, a plan's heading, or a command. */
  text: string;
  /** The agent's preceding message or question, or a command's error line. */
  context?: string;
  /** The source entry, as `session:entry`, which is an id that `get` accepts. */
  source: string;
  at: number;
  /** A score for how likely the candidate is to matter beyond its task. */
  weight: number;
  /** The terms that identify duplicates of the candidate. For a failure, the error signature. */
  terms: string[];
}

/** Wording that suggests a permanent rule, in several languages. */
const RULE_WORDING =
  /\b(?:never(?! ?mind)|always|from now on|in (?:the )?future|going forward|every time|whenever|remember|by default|convention|as a rule|we (?:use|don'?t|do not)|i (?:told|said|prefer)|stop \w+ing|immer|niemals|nie|toujours|jamais|siempre|nunca|sempre)\b|всегда|никогда|总是|永远|以后|必ず|今後|항상/i;
const DECISION_WORDING =
  /\b(?:go with|stick (?:to|with)|decided?|settled? on|let'?s (?:use|keep|drop)|we(?:'ll| will) (?:use|keep))\b/i;
/**
 * Matches "instead of" or "rather than" in a message of up to 200 characters. In a longer message
 * these words are more often from a pasted review than the user's decision.
 */
const CONTRAST_WORDING = /^(?=[^]{0,200}$)[^]*\b(?:instead of|rather than)\b/i;
/**
 * A longer message is a specification or pasted text, so only single sentences of it can be rules.
 */
const MAX_RULE_CHARS = 500;

function candidateFromMessage(
  { text: stored = "", via, question }: EntryOf<"user">,
  isFirst: boolean,
): Pick<DistillCandidate, "kind" | "text" | "weight" | "terms"> | undefined {
  const words = userWrittenText(stored);
  const isLong = words.length > MAX_RULE_CHARS;
  if (via === "shell" || words.length > 4 * MAX_RULE_CHARS) return undefined;
  const text = isLong
    ? words.split(/(?<=[.!?])\s+|\n+/).filter((sentence) => RULE_WORDING.test(sentence)).join(" … ")
    : words;
  const { isCorrection, isQuestion, terms } = classifyMessage(text);
  if (question) {
    const termsWithQuestion = classifyMessage(`${question} ${text}`).terms;
    return terms.length > 0
      ? { kind: "decision", text, weight: 1.5, terms: termsWithQuestion }
      : undefined;
  }
  if (terms.length < 2) return undefined;
  const corrects = (isCorrection && !isFirst) || via === "refusal";
  const weight = 2.5 * Number(RULE_WORDING.test(text)) + Number(corrects) +
    Number(via === "refusal") -
    Number(isQuestion) - Number(isLong);
  if ((DECISION_WORDING.test(text) || CONTRAST_WORDING.test(text)) && !isQuestion && weight < 2) {
    return { kind: "decision", text, weight: 2, terms };
  }
  return weight > 0 ? { kind: "rule", text, weight, terms } : undefined;
}

/**
 * Returns the candidates among a session's entries from `firstNewIndex` on. Earlier entries only
 * supply context.
 */
export function candidatesIn(
  name: string,
  entries: Entry[],
  firstNewIndex: number,
): DistillCandidate[] {
  const candidates: DistillCandidate[] = [];
  const commands = new Map<string, string>();
  let answer: string | undefined;
  let top: string | undefined;
  let isFirst = true;
  for (const [index, entry] of entries.entries()) {
    const add = (candidate: Omit<DistillCandidate, "source" | "at"> | undefined): void => {
      if (candidate && index >= firstNewIndex) {
        candidates.push({ ...candidate, source: `${name}:${entry.id}`, at: entry.at });
      }
    };
    if (entry.type === "session") top = entry.worktree;
    else if (entry.type === "agent") answer = entry.text;
    else if (entry.type === "tool" && entry.command) commands.set(entry.call, entry.command);
    else if (entry.type === "user") {
      const fromMessage = candidateFromMessage(entry, isFirst);
      add(fromMessage && { ...fromMessage, context: entry.question ?? answer });
      isFirst = false;
    } else if (entry.type === "plan") {
      const text = planHeading(entry.text);
      if (text) {
        add({
          kind: "decision",
          text: `Plan: ${text}`,
          weight: 1,
          terms: classifyMessage(text).terms,
        });
      }
    } else if (entry.type === "error") {
      const [text, signature] = [commands.get(entry.call), errorSignature(entry.text, top)];
      if (text && signature) {
        add({ kind: "failure", text, context: entry.text, weight: 0, terms: [signature] });
      }
    }
  }
  return candidates;
}

export interface RankedCandidate extends Omit<DistillCandidate, "terms"> {
  /** The number of sessions in which the candidate came up. */
  sessions: number;
}

const MAX_COMPARED_GROUPS = 1500;

/**
 * Merges duplicate candidates and sorts them, best first. A candidate from several sessions gets
 * more weight. A failure from only one session is dropped.
 */
export function rankCandidates(candidates: DistillCandidate[]): RankedCandidate[] {
  const groups: { best: DistillCandidate; sessions: Set<string> }[] = [];
  const byError = new Map<string | undefined, typeof groups[number]>();
  const messageGroups: typeof groups = [];
  for (const candidate of candidates.toSorted((a, b) => b.weight - a.weight || b.at - a.at)) {
    const { kind, terms, source } = candidate;
    const isDuplicate = ({ best }: typeof groups[number]): boolean =>
      terms.filter((term) => best.terms.includes(term)).length >=
        0.7 * Math.max(terms.length, best.terms.length);
    if (kind !== "failure" && messageGroups.length >= MAX_COMPARED_GROUPS) continue;
    let group = kind === "failure" ? byError.get(terms[0]) : messageGroups.find(isDuplicate);
    if (!group) {
      groups.push(group = { best: candidate, sessions: new Set() });
      if (kind === "failure") byError.set(terms[0], group);
      else messageGroups.push(group);
    }
    group.sessions.add(source.replace(/:.*/, ""));
  }
  return groups.filter(({ best, sessions }) => best.kind !== "failure" || sessions.size > 1)
    .map(({ best: { terms: _, ...best }, sessions: { size } }) => ({
      ...best,
      weight: best.weight + 1.5 * Math.log2(size),
      sessions: size,
    })).sort((a, b) => b.weight - a.weight || b.at - a.at);
}

/** Picks the messages that state a rule, a correction or a decision, and the words to quote. */
import { byteLength } from "../system/text.ts";
import { classifyMessage } from "../text/messages/classify.ts";
import type { Remark } from "./history.ts";
import {
  asksForInformation,
  isNegative,
  isProhibition,
  soundsLikeRule,
  subjectTerms,
  withoutPoliteOpening,
} from "./wording.ts";

const DECISION_WORDING =
  /\bdeci(?:sion|ded):|\b(?:go with|(?:stick|stay) (?:to|with)|(?:we|i)(?:['’]ve| have)? decided|settled? on|let'?s (?:use|keep|drop|not)|we(?:'ll| will) (?:use|keep)|we(?:['’]ve| have)? (?:switched|moved|dropped)|changed my mind)\b/i;
/**
 * Matches "instead of" or "rather than" in a message of up to 200 characters. In a longer message
 * these words are more often from a pasted review than the user's decision.
 */
const CONTRAST_WORDING = /^(?=[^]{0,200}$)[^]*\b(?:instead of|rather than)\b/i;
/** Matches the wording of corrections that nearly always concern only the task at hand. */
const TASK_TALK =
  /\b(?:should|without|wrong|i (?:don['’]?t|do not) (?:\w+ )?(?:see|know|understand|get)|i meant?)\b/gi;
/** Matches words that tie a message to the moment. */
const FOR_THE_MOMENT =
  /\b(?:for now|right now|this time|just yet|for the moment|this (?:pr|branch|session))\b/i;
/** Matches a question about what the agent is to do next, and an answer that only steers the agent. */
const NEXT_STEP = /\b(?:i|me|next|proceed|now|how do you want|do you want to (?:do|run))\b/i;
const BARE_ANSWER = /^(?:yes|no|done|next|skip|all|both)\b.{0,30}$/i;
/** A longer message is a specification, so only single sentences of the message can be rules. */
const MAX_RULE_CHARS = 500;
const MAX_WHOLE_MESSAGE_BYTES = 300;
const MIN_WEIGHT = 0.7;
/** More rules than fit in a quote of this size are offered as several candidates. */
export const QUOTE_BYTES = 400;

export interface Nomination {
  kind: "rule" | "decision";
  remark: Remark;
  text: string;
  weight: number;
  /** The message's id, or for a part of a list of rules the id, `@` and each sentence's position. */
  keys: string[];
}

type Verdict = Pick<Nomination, "kind" | "weight"> & {
  /** The sentences to quote, if not the whole message. */
  rules?: string[];
};

function judgeAnswer(question: string, text: string, sentences: string[]): Verdict | undefined {
  if (soundsLikeRule(text)) {
    const rules = byteLength(text) > 2 * QUOTE_BYTES ? sentences : undefined;
    return { kind: "decision", weight: 2.5, rules };
  }
  const { terms } = classifyMessage(text);
  // The agent's options are short. A longer answer is in the user's own words.
  if (terms.length > 5) return { kind: "decision", weight: 1.5 };
  const isChoice = terms.length > 0 && !NEXT_STEP.test(question) && !BARE_ANSWER.test(text);
  return isChoice ? { kind: "decision", weight: 1 } : undefined;
}

function judgeStatement(
  { via, opensSession }: Remark,
  words: string,
  sentences: string[],
): Verdict | undefined {
  const statements = sentences.filter((sentence) => !asksForInformation(sentence));
  const rules = statements.filter(soundsLikeRule);
  const isLong = words.length > MAX_RULE_CHARS;
  const stated = (isLong ? rules : statements).join(" ");
  if (subjectTerms(stated).size === 0 || classifyMessage(stated).terms.length < 2) return undefined;
  const { isCorrection } = classifyMessage(withoutPoliteOpening(stated).replace(TASK_TALK, ""));
  const corrects = (isCorrection && (!opensSession || isProhibition(stated))) || via === "refusal";
  // A lasting rule tends to be brief, and to stand without the conversation around it.
  const demands = statements.filter((sentence) =>
    soundsLikeRule(sentence) || isProhibition(sentence)
  );
  const isListOfRules = rules.length > 0 && demands.length > Math.max(2, statements.length / 2);
  const specificity = stated.length / (isListOfRules ? demands.length : 1) / MAX_RULE_CHARS +
    Number(FOR_THE_MOMENT.test(stated)) +
    0.3 * Number(/\b(?:this|that|these|those|it)\b/i.test(stated));
  // The quote of a long message is narrowed to the rules. In a list of rules, every item is one.
  const isNarrowed = rules.length > 0 && byteLength(words) > MAX_WHOLE_MESSAGE_BYTES;
  const quoted = !isNarrowed ? undefined : isListOfRules ? statements : rules;
  const as = (kind: Verdict["kind"], weight: number): Verdict | undefined =>
    weight - specificity >= MIN_WEIGHT
      ? { kind, weight: weight - specificity, rules: quoted }
      : undefined;
  if (rules.length > 0) return as("rule", 3 + Number(corrects) / 2 - Number(isLong) / 2);
  if (DECISION_WORDING.test(stated)) return as("decision", 2.2);
  if (CONTRAST_WORDING.test(stated)) return as("decision", 1.7);
  return corrects ? as("rule", isNegative(stated) || via === "refusal" ? 1.6 : 1.1) : undefined;
}

/** Splits sentences into runs that each fit in a quote. */
function splitIntoQuotes(sentences: string[]): string[][] {
  const quotes: string[][] = [];
  for (const sentence of sentences) {
    const last = quotes.at(-1);
    if (last && byteLength([...last, sentence].join(" … ")) <= QUOTE_BYTES) last.push(sentence);
    else quotes.push([sentence]);
  }
  return quotes;
}

/** Returns the candidates among the given sentences of a message. */
export function nominate(remark: Remark, sentences: string[]): Nomination[] {
  if (remark.isDocument || sentences.length === 0) return [];
  const { source, question } = remark;
  const words = sentences.length === remark.sentences.length ? remark.text : sentences.join(" ");
  const verdict = question
    ? judgeAnswer(question, words, sentences)
    : judgeStatement(remark, words, sentences);
  if (!verdict) return [];
  const { kind, weight, rules } = verdict;
  if (!rules) return [{ kind, weight, remark, text: words, keys: [source] }];
  return splitIntoQuotes(rules).map((quote) => ({
    kind,
    weight,
    remark,
    text: quote.join(" … "),
    keys: quote.map((sentence) => `${source}@${remark.sentences.indexOf(sentence)}`),
  }));
}

/**
 * Finds the parts of sessions that may be worth saving as records. Heuristics only nominate
 * candidates. A model or a person decides which to save.
 */
import { takesBack } from "../provenance/later_words.ts";
import { DAY } from "../system/time.ts";
import { classifyMessage } from "../text/messages/classify.ts";
import type { FailedRun, History, Occurrence, Remark } from "./history.ts";
import type { Progress } from "./progress.ts";
import {
  countSessions,
  MIN_SESSIONS_OF_REPEAT,
  type RepeatedRequest,
  repeatedRequests,
  type Request,
} from "./repeated_requests.ts";
import {
  asksForInformation,
  distinctiveTerms,
  isNegative,
  isProhibition,
  soundsLikeRule,
  subjectTerms,
  type WeightedTerms,
  withoutPoliteOpening,
} from "./wording.ts";

interface CandidateBase {
  /** What `distill --done` retires once the candidate was shown. Each key starts with a source. */
  keys: string[];
  /** The number of sessions in which the candidate came up, and the time of the first. */
  sessions: number;
  firstAt: number;
  /** A score for how likely the candidate is to matter beyond its task. */
  weight: number;
}

export interface WordsCandidate extends CandidateBase {
  kind: "repeated" | "rule" | "decision";
  /** The latest message that says this. */
  remark: Remark;
  /** The part of the message to quote. */
  text: string;
  terms: WeightedTerms;
  /** For a repeated request: the other ways in which the user put the request, shortest first. */
  otherWordings: string[];
}

export interface FailureCandidate extends CandidateBase {
  kind: "failure";
  /** The latest run that failed in this way. */
  run: FailedRun;
}

export type Candidate = WordsCandidate | FailureCandidate;

const DECISION_WORDING =
  /\b(?:go with|(?:stick|stay) (?:to|with)|(?:we|i)(?:['’]ve| have)? decided|settled? on|let'?s (?:use|keep|drop|not)|we(?:'ll| will) (?:use|keep)|we(?:['’]ve| have)? (?:switched|moved|dropped)|changed my mind)\b/i;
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
/** Matches a compiler's, a linter's or a test's complaint about the code being written. */
const FAULT_IN_CODE = /\.\w+[:(]\d+[:,]\d+|\bexpect\(|\bassert/i;
/** A longer message is a specification, so only single sentences of the message can be rules. */
const MAX_RULE_CHARS = 500;
const MIN_WEIGHT = 0.7;
/** The age at which a candidate has lost half of the weight that it gets for being recent. */
const RECENCY_HALF_LIFE_MS = 30 * DAY;

type Nomination = Pick<WordsCandidate, "kind" | "text" | "weight">;

function nominateAnswer(question: string, text: string): Nomination | undefined {
  if (soundsLikeRule(text)) return { kind: "decision", text, weight: 2.5 };
  const { terms } = classifyMessage(text);
  // The agent's options are short. A longer answer is in the user's own words.
  if (terms.length > 5) return { kind: "decision", text, weight: 1.5 };
  const isChoice = terms.length > 0 && !NEXT_STEP.test(question) && !BARE_ANSWER.test(text);
  return isChoice ? { kind: "decision", text, weight: 1 } : undefined;
}

function nominate(
  { text: words, sentences, via, question, opensSession }: Remark,
): Nomination | undefined {
  if (question) return nominateAnswer(question, words);
  const statements = sentences.filter((sentence) => !asksForInformation(sentence));
  const rules = statements.filter(soundsLikeRule);
  const isLong = words.length > MAX_RULE_CHARS;
  const stated = (isLong ? rules : statements).join(" ");
  if (subjectTerms(stated).size === 0 || classifyMessage(stated).terms.length < 2) return undefined;
  const { isCorrection } = classifyMessage(withoutPoliteOpening(stated).replace(TASK_TALK, ""));
  const corrects = (isCorrection && (!opensSession || isProhibition(stated))) || via === "refusal";
  // A lasting rule tends to be brief, and to stand without the conversation around it.
  const specificity = stated.length / MAX_RULE_CHARS + Number(FOR_THE_MOMENT.test(stated)) +
    0.3 * Number(/\b(?:this|that|these|those|it)\b/i.test(stated));
  const as = (kind: Nomination["kind"], weight: number): Nomination | undefined =>
    weight - specificity >= MIN_WEIGHT
      // The quote of a message that will be clipped is narrowed to the rules.
      ? {
        kind,
        text: rules.length > 0 && words.length > 300 ? rules.join(" … ") : words,
        weight: weight - specificity,
      }
      : undefined;
  if (rules.length > 0) return as("rule", 3 + Number(corrects) / 2 - Number(isLong) / 2);
  if (DECISION_WORDING.test(stated)) return as("decision", 2.2);
  if (CONTRAST_WORDING.test(stated)) return as("decision", 1.7);
  return corrects ? as("rule", isNegative(stated) || via === "refusal" ? 1.6 : 1.1) : undefined;
}

function spanOf(occurrences: Occurrence[]): Pick<CandidateBase, "sessions" | "firstAt"> {
  return {
    sessions: new Set(occurrences.map(({ conversation }) => conversation)).size,
    firstAt: occurrences[0]?.at ?? 0,
  };
}

/** Returns the rules, corrections and decisions. Those in the very same words are merged. */
function statedCandidates(remarks: Remark[]): WordsCandidate[] {
  const nominated = remarks.flatMap((remark) => {
    const nomination = !remark.isDocument && nominate(remark);
    return nomination ? { ...nomination, remark } : [];
  });
  const byWords = Map.groupBy(
    nominated,
    ({ text, remark }) =>
      `${remark.question} ${text.toLowerCase().replace(/[\s.,!]+/g, " ").trim()}`,
  );
  return [...byWords.values()].map((group) => {
    const latest = group.at(-1) as typeof group[number];
    const span = spanOf(group.map(({ remark }) => remark));
    return {
      ...latest,
      ...span,
      keys: group.map(({ remark }) => remark.source),
      weight: latest.weight + Math.log2(span.sessions),
      terms: subjectTerms(`${latest.text} ${latest.remark.question ?? ""}`),
      otherWordings: [],
    };
  });
}

function repeatedCandidate({ requests, terms, purity }: RepeatedRequest): WordsCandidate {
  const { remark, sentence } = requests.at(-1) as Request;
  const span = spanOf(requests.map(({ remark }) => remark));
  const wordings = new Map(requests.map(({ sentence }) => [sentence.toLowerCase(), sentence]));
  const days = new Set(requests.map(({ remark }) => Math.floor(remark.at / DAY))).size;
  // A button's prompt recurs in one wording, and a batch of like tasks recurs on one day.
  const occasions = Math.min(span.sessions, wordings.size + 1, 2 * days);
  const rules = requests.filter(({ sentence }) => soundsLikeRule(sentence) || isNegative(sentence));
  // A request in everyday words, such as to push a branch, is a routine step.
  const weight = Math.sqrt(purity) * Math.log2(occasions) + 2 * rules.length / requests.length +
    Number(distinctiveTerms(terms).length > 0);
  wordings.delete(sentence.toLowerCase());
  return {
    kind: "repeated",
    ...span,
    keys: requests.map(({ key }) => key),
    weight,
    remark,
    text: sentence,
    terms,
    otherWordings: [...wordings.values()].sort((a, b) => a.length - b.length),
  };
}

/** Returns the errors that occurred in more than one session. */
function failureCandidates(failures: FailedRun[]): FailureCandidate[] {
  return [...Map.groupBy(failures, ({ signature }) => signature).values()].flatMap((runs) => {
    const span = spanOf(runs);
    const keys = runs.map(({ source }) => source);
    const run = runs.at(-1) as FailedRun;
    return span.sessions > 1 && !FAULT_IN_CODE.test(run.error)
      ? { kind: "failure", ...span, keys, run, weight: Math.log2(span.sessions) }
      : [];
  });
}

export const occurrenceOf = (candidate: Candidate): Occurrence =>
  candidate.kind === "failure" ? candidate.run : candidate.remark;

/** Returns the occurrences after the last that a record cites. That record covers the others. */
function afterLastCited<Item>(items: Item[], isCited: (item: Item) => boolean): Item[] {
  return items.slice(items.findLastIndex(isCited) + 1);
}

/**
 * Returns the candidates that wait to be shown, best first. `cited` has the sources of all records,
 * archived or not. A request or failure that was dealt with is offered again only when it has
 * recurred in as many new sessions as made it a candidate.
 */
export function findCandidates(
  { remarks, failures }: History,
  { retired, wasReadEarlier }: Progress,
  cited: Set<string>,
): Candidate[] {
  const isCited = ({ source }: Occurrence): boolean => cited.has(source);
  const isOpen = (occurrence: Occurrence): boolean =>
    !retired.has(occurrence.source) && !wasReadEarlier(occurrence) && !isCited(occurrence);
  const candidates: Candidate[] = [];
  /** The sentences that a repeated request stands for, by the id of their message. */
  const covered = new Map<string, string[]>();
  for (const group of repeatedRequests(remarks)) {
    const { requests } = group;
    const open = afterLastCited(requests, ({ remark }) => isCited(remark))
      .filter(({ key }) => !retired.has(key));
    const isOffered = countSessions(open) >= MIN_SESSIONS_OF_REPEAT &&
      open.some(({ remark }) => !wasReadEarlier(remark));
    if (isOffered) candidates.push(repeatedCandidate(group));
    for (const request of requests) {
      const { remark: { source }, sentence } = request;
      // A new sentence in the words of a settled request may withdraw the request.
      if (!isOffered && open.includes(request) && takesBack(sentence)) continue;
      covered.set(source, [...covered.get(source) ?? [], sentence]);
    }
  }
  const uncovered = remarks.filter(isOpen).map((remark) => {
    const repeated = covered.get(remark.source);
    if (!repeated) return remark;
    const sentences = remark.sentences.filter((sentence) => !repeated.includes(sentence));
    return { ...remark, sentences, text: sentences.join(" ") };
  });
  const openFailures = [...Map.groupBy(failures, ({ signature }) => signature).values()]
    .flatMap((runs) => afterLastCited(runs, isCited).filter(isOpen));
  const latestAt = Math.max(remarks.at(-1)?.at ?? 0, failures.at(-1)?.at ?? 0);
  const rank = (candidate: Candidate): number =>
    candidate.weight + 1 / (1 + (latestAt - occurrenceOf(candidate).at) / RECENCY_HALF_LIFE_MS);
  return [...candidates, ...statedCandidates(uncovered), ...failureCandidates(openFailures)]
    .sort((a, b) => rank(b) - rank(a));
}

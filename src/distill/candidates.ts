/**
 * Finds the parts of sessions that may be worth saving as records. Heuristics only nominate
 * candidates. A model or a person decides which to save.
 */
import { takesBack } from "../provenance/later_words.ts";
import { groupByKeys } from "../system/collections.ts";
import { DAY } from "../system/time.ts";
import { classifyMessage } from "../text/messages/classify.ts";
import type { FailedRun, History, Occurrence, Remark } from "./history.ts";
import type { Progress } from "./progress.ts";
import {
  countSessions,
  MIN_SESSIONS_OF_REPEAT,
  repeatedRequests,
  type Request,
} from "./repeated_requests.ts";
import {
  asksForInformation,
  isNegative,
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
  /\b(?:go with|(?:stick|stay) (?:to|with)|(?:we|i)(?:['’]ve| have)? decided|settled? on|let'?s (?:use|keep|drop|not)|we(?:'ll| will) (?:use|keep))\b/i;
/**
 * Matches "instead of" or "rather than" in a message of up to 200 characters. In a longer message
 * these words are more often from a pasted review than the user's decision.
 */
const CONTRAST_WORDING = /^(?=[^]{0,200}$)[^]*\b(?:instead of|rather than)\b/i;
/** Matches the wording of corrections that nearly always concern only the task at hand. */
const TASK_TALK =
  /\b(?:should|without|wrong|i (?:don['’]?t|do not) (?:\w+ )?(?:see|know|understand|get)|i meant?)\b/gi;
/** A longer message is a specification, so only single sentences of the message can be rules. */
const MAX_RULE_CHARS = 500;
/** The age at which a candidate has lost half of the weight that it gets for being recent. */
const RECENCY_HALF_LIFE_MS = 30 * DAY;

type Nomination = Pick<WordsCandidate, "kind" | "text" | "weight">;

function nominate({ text: words, sentences, via, question, opensSession }: Remark) {
  const isLong = words.length > MAX_RULE_CHARS;
  const text = isLong ? sentences.filter(soundsLikeRule).join(" … ") : words;
  const statements = isLong ? text : sentences.filter((one) => !asksForInformation(one)).join(" ");
  const { terms } = classifyMessage(statements);
  const as = (kind: Nomination["kind"], weight: number): Nomination => ({ kind, text, weight });
  if (question) {
    return terms.length > 0 ? as("decision", soundsLikeRule(text) ? 2.5 : 1) : undefined;
  }
  if (terms.length < 2) return undefined;
  const { isCorrection } = classifyMessage(withoutPoliteOpening(statements).replace(TASK_TALK, ""));
  const corrects = (isCorrection && !opensSession) || via === "refusal";
  if (soundsLikeRule(statements)) return as("rule", 2.5 + Number(corrects) - 1.5 * Number(isLong));
  if (DECISION_WORDING.test(statements)) return as("decision", 2);
  if (CONTRAST_WORDING.test(statements)) return as("decision", 1.5);
  return corrects ? as("rule", isNegative(statements) ? 1.5 : 1) : undefined;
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

function repeatedCandidate(requests: Request[]): WordsCandidate {
  const { remark, sentence } = requests.at(-1) as Request;
  const span = spanOf(requests.map(({ remark }) => remark));
  const wordings = new Map(requests.map(({ sentence }) => [sentence.toLowerCase(), sentence]));
  const days = new Set(requests.map(({ remark }) => Math.floor(remark.at / DAY))).size;
  const uses = groupByKeys(requests, ({ terms }) => [...terms.keys()]);
  const isCommon = (term: string): boolean => (uses.get(term)?.length ?? 0) >= requests.length / 2;
  // A button's prompt recurs in one wording, and a batch of like tasks recurs on one day.
  const weight = Math.log2(Math.min(span.sessions, wordings.size + 1)) + Math.log2(days) / 2 +
    2 * Number(requests.some(({ sentence }) => soundsLikeRule(sentence)));
  wordings.delete(sentence.toLowerCase());
  return {
    kind: "repeated",
    ...span,
    keys: requests.map(({ key }) => key),
    weight,
    remark,
    text: sentence,
    terms: new Map(requests.flatMap(({ terms }) => [...terms]).filter(([term]) => isCommon(term))),
    otherWordings: [...wordings.values()].sort((a, b) => a.length - b.length),
  };
}

/** Returns the errors that occurred in more than one session. */
function failureCandidates(failures: FailedRun[]): FailureCandidate[] {
  return [...Map.groupBy(failures, ({ signature }) => signature).values()].flatMap((runs) => {
    const span = spanOf(runs);
    const keys = runs.map(({ source }) => source);
    const run = runs.at(-1) as FailedRun;
    return span.sessions > 1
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
  for (const requests of repeatedRequests(remarks)) {
    const open = afterLastCited(requests, ({ remark }) => isCited(remark))
      .filter(({ key }) => !retired.has(key));
    const isOffered = countSessions(open) >= MIN_SESSIONS_OF_REPEAT &&
      open.some(({ remark }) => !wasReadEarlier(remark));
    if (isOffered) candidates.push(repeatedCandidate(requests));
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

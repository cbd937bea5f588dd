/**
 * Finds the parts of sessions that may be worth saving as records. Heuristics only nominate
 * candidates. A model or a person decides which to save.
 */
import { DAY } from "../system/time.ts";
import type { RecordSummary } from "../vault/records/record.ts";
import type { FailedRun, History, Occurrence, Remark } from "./history.ts";
import { nominate, type Nomination } from "./nominations.ts";
import type { Progress } from "./progress.ts";
import {
  countSessions,
  MIN_SESSIONS_OF_REPEAT,
  type RepeatedRequest,
  repeatedRequests,
  type Request,
} from "./repeated_requests.ts";
import {
  distinctiveTerms,
  isNegative,
  recordTerms,
  soundsLikeRule,
  subjectTerms,
  totalWeight,
  type WeightedTerms,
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
  kind: "repeated" | "change" | "rule" | "decision";
  /** The latest message that says this. */
  remark: Remark;
  /** The part of the message to quote. */
  text: string;
  terms: WeightedTerms;
  /** For a repeated request: the other ways in which the user put the request, shortest first. */
  otherWordings: string[];
  /** For a change: the records that the words may outdate, and the answer if only that shows why. */
  outdates?: RecordSummary[];
  answer?: string;
}

export interface FailureCandidate extends CandidateBase {
  kind: "failure";
  /** The latest run that failed in this way. */
  run: FailedRun;
}

export type Candidate = WordsCandidate | FailureCandidate;

/** The age at which a candidate has lost half of the weight that it gets for being recent. */
const RECENCY_HALF_LIFE_MS = 30 * DAY;
/** Matches a compiler's, a linter's or a test's complaint about the code being written. */
const FAULT_IN_CODE = /\.\w+[:(]\d+[:,]\d+|\bexpect\(|\bassert/i;
/** A record stands for each sentence of its source of which it has this share. */
const MIN_SHARE_IN_RECORD = 0.6;

function spanOf(occurrences: Occurrence[]): Pick<CandidateBase, "sessions" | "firstAt"> {
  return {
    sessions: new Set(occurrences.map(({ conversation }) => conversation)).size,
    firstAt: occurrences[0]?.at ?? 0,
  };
}

/** Returns the rules, corrections and decisions. Those in the very same words are merged. */
function statedCandidates(nominated: Nomination[]): WordsCandidate[] {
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
      keys: group.flatMap(({ keys }) => keys),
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
 * Returns the sentences of a message that the records which cite the message stand for: for each
 * record the sentence most like it, and any other that the record holds. A record in wholly other
 * words stands for the message, unless the message has several candidates to choose from.
 */
function citedSentences(
  remark: Remark,
  records: RecordSummary[],
  isCandidate: (sentence: string) => boolean,
): string[] {
  const { sentences, question } = remark;
  return records.flatMap((record) => {
    const known = recordTerms(record);
    const shares = sentences.map(subjectTerms)
      .map((terms) => totalWeight(terms, known) / Math.max(1, totalWeight(terms)));
    const least = Math.min(MIN_SHARE_IN_RECORD, Math.max(...shares));
    const cited = sentences.filter((_, position) => least > 0 && (shares[position] ?? 0) >= least);
    const isWhole = question || (cited.length === 0 && sentences.filter(isCandidate).length <= 1);
    return isWhole ? sentences : cited;
  });
}

/**
 * Returns the candidates that wait to be shown, best first. `records` has archived records too. A
 * request or failure that was dealt with is offered again only when it has recurred in as many new
 * sessions as made it a candidate.
 */
export function findCandidates(
  { remarks, failures }: History,
  { retired, wasReadEarlier }: Progress,
  records: RecordSummary[],
  changes: WordsCandidate[],
): Candidate[] {
  const citing = Map.groupBy(records, ({ distilled }) => distilled);
  const isCited = ({ source }: Occurrence): boolean => citing.has(source);
  const isOpen = (occurrence: Occurrence): boolean =>
    !retired.has(occurrence.source) && !wasReadEarlier(occurrence);
  const isUnseen = ({ keys }: { keys: string[] }): boolean => keys.some((key) => !retired.has(key));
  const groups = repeatedRequests(remarks);
  const repeats = new Set(
    groups.flatMap(({ requests }) => requests.map(({ sentence }) => sentence)),
  );
  const cited = new Map(
    remarks.filter(isCited).map((remark) => {
      const isCandidate = (sentence: string): boolean =>
        repeats.has(sentence) || nominate(remark, [sentence]).length > 0;
      return [remark, citedSentences(remark, citing.get(remark.source) ?? [], isCandidate)];
    }),
  );
  /** The sentences of each message that a record or another candidate stands for. */
  const covered = new Map(cited);
  const cover = (remark: Remark, sentences: string[]): void =>
    void covered.set(remark, [...covered.get(remark) ?? [], ...sentences]);
  const candidates: Candidate[] = [];
  for (const group of groups) {
    const { requests } = group;
    // Earlier releases never showed repeated requests, so their marks retire none.
    const open = afterLastCited(
      requests,
      ({ remark, sentence }) => !!cited.get(remark)?.includes(sentence),
    )
      .filter(({ key }) => !retired.has(key));
    const isOffered = countSessions(open) >= MIN_SESSIONS_OF_REPEAT;
    if (isOffered) candidates.push(repeatedCandidate(group));
    for (const request of requests) {
      // A new sentence in the words of a settled request may withdraw the request.
      if (isOffered || !open.includes(request) || !request.takesBack) {
        cover(request.remark, [request.sentence]);
      }
    }
  }
  for (const change of changes) {
    const { remark, text } = change;
    const quoted = remark.sentences.filter((sentence) => text.includes(sentence));
    if (quoted.some((sentence) => cited.get(remark)?.includes(sentence))) continue;
    if (isUnseen(change)) candidates.push(change);
    cover(remark, quoted);
  }
  const nominated = remarks.filter(isOpen).flatMap((remark) =>
    nominate(
      remark,
      remark.sentences.filter((sentence) => !covered.get(remark)?.includes(sentence)),
    )
  ).filter(isUnseen);
  const openFailures = [...Map.groupBy(failures, ({ signature }) => signature).values()]
    .flatMap((runs) => afterLastCited(runs, isCited).filter(isOpen));
  const latestAt = Math.max(remarks.at(-1)?.at ?? 0, failures.at(-1)?.at ?? 0);
  const rank = (candidate: Candidate): number =>
    candidate.weight + 1 / (1 + (latestAt - occurrenceOf(candidate).at) / RECENCY_HALF_LIFE_MS);
  return [...candidates, ...statedCandidates(nominated), ...failureCandidates(openFailures)]
    .sort((a, b) => rank(b) - rank(a));
}

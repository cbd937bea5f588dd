/** Finds what the person said later in a session about the subject of a message. */
import type { Quote } from "./story.ts";
import { sum } from "../search/query.ts";
import { clipMiddle } from "../system/text.ts";
import { isoTime } from "../system/time.ts";
import { classifyMessage } from "../text/messages/classify.ts";
import { proseOf } from "../text/messages/pasted.ts";
import { oneLine } from "../text/sanitise.ts";
import {
  EVERYDAY_WEIGHT,
  FOCUSED_TERMS,
  sentencesOf,
  subjectOf,
  termsIn,
  termWeigher,
  withoutEnding,
} from "./message_subject.ts";
import { exchangeEnd, type SessionMessage } from "./session_messages.ts";

export interface QuoteWithAnswer extends Quote {
  /** For the person's words: the agent's answer. */
  answer?: Quote;
}

/** Matches words with which a person takes something back. They only raise a message's rank. */
const TAKES_BACK = new RegExp(
  "^(?:no|nope|wait|stop)\\b|\\b(?:actually|instead|rather|after all|second thoughts?|my mind|change of plans?|" +
    "never ?mind|no longer|any ?more|no need|(?:don['’]?t|do not) (?:need|want|like|think|use|do)|" +
    "not what|i meant?|(?:let['’]?s|should) not|revert|undo|roll ?back|(?:go|switch|change|put)(?: \\w+)? back|" +
    "back to|switch|scrap|scratch that|forget|drop|ditch|get rid|remove|delete|replace|rename)\\b",
  "i",
);

export const takesBack = (text: string): boolean => TAKES_BACK.test(text.slice(0, 300));

/** Matches words with which an agent reports that it took something back. */
const TOOK_BACK = /\b(?:replaced|reverted|removed|dropped|switched|rolled back|undid|undone)\b/i;

/** Returns the sentences in which the opening of an answer reports something as taken back. */
export const reportedRemovals = (answer: string): string[] =>
  sentencesOf(answer.slice(0, 400)).filter((text) => TOOK_BACK.test(text));

const MIN_SCORE = 0.75;
/** A message with less than this share of the query's weight counts half, unless it objects. */
const MIN_QUERY_SHARE = 0.4;
/** A message with no more distinctive terms than this needs its context to be understood. */
const FEW_TERMS = 3;
/** How much of a long message is searched for sentences to quote. */
const MAX_READ_CHARS = 20_000;

/** A message of the person, or one sentence of a long message, prepared for comparing. */
interface Statement {
  text: string;
  terms: Set<string>;
  takesBack: boolean;
}

interface Answer {
  message?: SessionMessage;
  terms: Set<string>;
  /** The terms of the opening sentences that report something as removed or replaced. */
  tookBack: Set<string>;
}

/** A message of the person, with the agent's answer. */
interface Remark extends Statement {
  index: number;
  isCorrection: boolean;
  /** For a long message: each sentence that takes something back. */
  objections: Statement[];
  answer: Answer;
}

/** A later message of the person that is on the subject. */
export interface LaterWords {
  index: number;
  score: number;
  takesBack: boolean;
  /** The part of the message to quote. */
  text: string;
  answer?: SessionMessage;
  /** Set if only the answer shows that the words are on the subject. */
  needsAnswer: boolean;
}

function statementOf(text: string): Statement {
  return { text, terms: new Set(termsIn(text)), takesBack: takesBack(text) };
}

function objectionsIn(prose: string): Statement[] {
  const sentences = prose.length > 200 ? sentencesOf(prose.slice(0, MAX_READ_CHARS)) : [];
  return sentences.flatMap((sentence, position) => {
    if (!TAKES_BACK.test(sentence)) return [];
    const text = (position > 0 ? "… " : "") + sentences.slice(position, position + 3).join(" ");
    return { ...statementOf(sentence), text };
  });
}

function answerIn(exchange: SessionMessage[]): Answer {
  const message = exchange.findLast(({ entry }) => entry.type === "agent");
  const reports = reportedRemovals(message?.text ?? "");
  return {
    message,
    terms: new Set(termsIn(message?.text)),
    tookBack: new Set(reports.flatMap((text) => termsIn(text))),
  };
}

function remarksOf(messages: SessionMessage[]): Remark[] {
  const remarks: Remark[] = [];
  for (let start = 0; start < messages.length;) {
    const exchange = messages.slice(start, exchangeEnd(messages, start) + 1);
    const answer = answerIn(exchange);
    for (const { words, undone } of exchange) {
      const index = start++;
      if (words === undefined || undone) continue;
      const prose = proseOf(words);
      const { isCorrection } = classifyMessage(prose);
      remarks.push({
        ...statementOf(prose),
        index,
        isCorrection,
        objections: objectionsIn(prose),
        answer,
      });
    }
  }
  return remarks;
}

/**
 * Returns a function that lists the person's later messages on the subject of the message at
 * `index`, the most telling first.
 *
 * A search finds "use Redis for the cache", and an hour later the person said otherwise. Whether a
 * message reverses a choice is for the reader to judge, so this function only picks what to quote.
 * A later message scores by the distinctive terms that it shares with the subject, and twice as
 * much if it sounds like an objection: "drop Redis". A message that names little, such as "scrap
 * that" or "go with Postgres", scores by the agent's answer ("Removed the Redis client"). Such an
 * objection also counts if it is the person's very next message.
 */
export function laterWordsFinder(
  messages: SessionMessage[],
): (index: number, queryTerms?: string[]) => LaterWords[] {
  const lastRemark = messages.findLastIndex(({ words }) => words !== undefined);
  let remarks: Remark[] | undefined;
  let weigher: ((term: string) => number) | undefined;
  return (index, searchTerms = []) => {
    const queryTerms = searchTerms.map(withoutEnding);
    if (index >= lastRemark) return [];
    remarks ??= remarksOf(messages);
    const weightOf = weigher ??= termWeigher(
      remarks.map(({ terms, answer }) => [...terms, ...answer.terms]),
    );
    const subject = subjectOf(messages, index, queryTerms);
    const askedTerms = queryTerms.filter((term) => subject.has(term));
    const isOnQuery = (terms: Set<string>): boolean =>
      sum(askedTerms.filter((term) => terms.has(term)).map(weightOf)) >=
        MIN_QUERY_SHARE * sum(askedTerms.map(weightOf));
    const overlapWith = (terms: Set<string>): number => {
      const shared = [...terms].filter((term) => subject.has(term));
      // A long text shares some words with any subject.
      return sum(shared.map((term) => (subject.get(term) ?? 0) * weightOf(term))) /
        Math.max(1, Math.sqrt(terms.size / FOCUSED_TERMS));
    };
    const scoreByWords = ({ terms, takesBack, isCorrection }: Remark): number =>
      overlapWith(terms) * (takesBack ? 2 : !isOnQuery(terms) ? 0.5 : isCorrection ? 1.3 : 1);
    const scoreByContext = (
      { terms, takesBack, isCorrection, answer }: Remark,
      nearness: number,
    ): number => {
      const namesLittle =
        [...terms].filter((term) => weightOf(term) > EVERYDAY_WEIGHT).length <= FEW_TERMS;
      // "Use Postgres" names only the new choice, and the answer shows what the choice is about.
      const byReport = Math.max(
        1.3 * overlapWith(answer.tookBack),
        isCorrection ? 0.8 * overlapWith(answer.terms) : 0,
      );
      if (!takesBack) return namesLittle ? Math.min(1.5, byReport) : 0;
      const byAnswer = Math.min(1.5, overlapWith(answer.terms));
      return namesLittle ? byAnswer + nearness : byAnswer / 3;
    };
    // 1 for the person's next message, and a half after a message that was on the subject.
    let nearness = 1;
    return remarks.filter((remark) => remark.index > index).flatMap((remark) => {
      const { index, objections, answer: { message: answer } } = remark;
      const byWords = scoreByWords(remark);
      const whole = {
        ...remark,
        score: byWords + scoreByContext(remark, nearness),
        needsAnswer: byWords < MIN_SCORE / 2,
      };
      // Pasted plans and saved prompts are full of sentences such as "remove the old file".
      const sentences = objections.map((objection) => ({
        ...objection,
        score: 2 * overlapWith(objection.terms) / Math.sqrt(objections.length),
        needsAnswer: false,
      }));
      const best = [whole, ...sentences]
        .reduce((best, other) => other.score > best.score ? other : best);
      // A long hit is about many things, and the reader has asked about only one of them.
      const isAside = subject.size > 4 * FOCUSED_TERMS &&
        !isOnQuery(new Set([...remark.terms, ...remark.answer.terms]));
      const score = best.score * (isAside ? 0.6 : 1);
      const { takesBack, text, needsAnswer } = best;
      nearness = score < MIN_SCORE ? 0 : 0.5;
      return score < MIN_SCORE ? [] : { index, score, takesBack, text, answer, needsAnswer };
    }).sort((a, b) => b.score - a.score || b.index - a.index);
  };
}

/**
 * Picks up to `count` of the ranked words, in the order of events. A reversal may itself have been
 * reversed, so the latest words are kept unless they are far less telling than the best.
 */
export function bestAndLatest<Words extends Pick<LaterWords, "index" | "score" | "takesBack">>(
  ranked: Words[],
  count: number,
): Words[] {
  const bestScore = ranked[0]?.score ?? 0;
  const latest = ranked.filter(({ score, takesBack }) =>
    score >= bestScore * (takesBack ? 0.3 : 0.6)
  )
    .sort((a, b) => b.index - a.index).slice(0, 1);
  return [...new Set([...latest, ...ranked])].slice(0, count).sort((a, b) => a.index - b.index);
}

function quote({ id, entry }: SessionMessage, text: string, bytes: number): Quote {
  return { id, at: isoTime(entry.at), text: clipMiddle(oneLine(text, MAX_READ_CHARS), bytes) };
}

/**
 * Quotes the person's words in `bytes`, and the agent's answer in `answerBytes` unless that is 0.
 */
export function quoteWords(
  messages: SessionMessage[],
  { index, text, answer }: LaterWords,
  bytes: number,
  answerBytes: number,
): QuoteWithAnswer {
  return {
    ...quote(messages[index] as SessionMessage, text, bytes),
    answer: answer && answerBytes > 0 ? quote(answer, answer.text, answerBytes) : undefined,
  };
}

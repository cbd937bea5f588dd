/** Works out what a message of a session is about, as weighted terms. */
import { termsOf } from "../search/terms.ts";
import { clipMiddle } from "../system/text.ts";
import { classifyMessage } from "../text/messages/classify.ts";
import { STOP_WORDS, TASK_VERBS } from "../text/messages/lexicon.ts";
import { proseOf } from "../text/messages/pasted.ts";
import { answerTo, isRequest, type SessionMessage } from "./session_messages.ts";

/** Words that occur in requests on any subject. */
const EVERYDAY_WORDS = `actually always anymore ask believe better call check create current
  currently different easy ensure even example explain file find give happen help idea instead issue
  know longer look main make maybe mean might never new old perhaps point possible problem put
  question rather read reason run say see seem show simple simply since something sure tell test
  think time today understand use user without wrong http https com github`;
/** Stop words for classifying a message that can still be the subject of a choice. */
const POSSIBLE_SUBJECTS = "cli context credit cursor job limit model quota rate session token";
export const EVERYDAY_WEIGHT = 0.08;

/** How much of a message is compared. */
const MAX_COMPARED_BYTES = 2000;
/** A text with more distinct terms than this is about several things, so each term counts less. */
export const FOCUSED_TERMS = 12;

/** Cuts a word in another alphabet to five letters, so that most of its forms are equal. */
export const withoutEnding = (term: string): string =>
  /[^ -~]/.test(term) ? term.slice(0, 5) : term;

export const termsIn = (text = ""): string[] =>
  termsOf(clipMiddle(text, MAX_COMPARED_BYTES)).map(withoutEnding);

export const sentencesOf = (text: string): string[] => text.split(/(?<=[.!?])\s+|\n+/);

let everydayTerms: Set<string> | undefined;

/** Whether a term occurs in requests on any subject. */
export function isEverydayTerm(term: string): boolean {
  if (!everydayTerms) {
    const subjects = termsOf(POSSIBLE_SUBJECTS);
    everydayTerms = new Set(
      termsOf(`${EVERYDAY_WORDS} ${TASK_VERBS} ${STOP_WORDS.replace(/\S*[^ -~\s]\S*/g, "")}`)
        .filter((term) => !subjects.includes(term)),
    );
  }
  return everydayTerms.has(term) || /^(?:\d{1,2}|[a-z])$/.test(term);
}

/**
 * Returns a function that tells how well a term identifies a subject in this session, from near 0
 * for an everyday word to 1 for a word of only one or two exchanges. A word of every exchange
 * keeps some weight, because "drop Redis" matters in a session that is all about Redis.
 */
export function termWeigher(exchangeTerms: string[][]): (term: string) => number {
  const exchanges = new Map<string, number>();
  for (const terms of exchangeTerms) {
    for (const term of new Set(terms)) {
      exchanges.set(term, (exchanges.get(term) ?? 0) + 1);
    }
  }
  return (term) => {
    const share = Math.max(0, (exchanges.get(term) ?? 0) - 2) / (exchangeTerms.length + 2);
    return (isEverydayTerm(term) ? EVERYDAY_WEIGHT : 1) * Math.max(0.5, 1 - share);
  };
}

/**
 * Returns the terms of the sentence that has the most query terms, or else of the first sentence,
 * each with its focus. A long answer may state its choice only once, in such a sentence.
 */
function keySentenceTerms(text: string, queryTerms: string[]): Map<string, number> {
  const matchesIn = (terms: Set<string>): number =>
    queryTerms.filter((term) => terms.has(term)).length;
  const terms = sentencesOf(text).slice(0, queryTerms.length > 0 ? 200 : 1)
    .map((sentence) => new Set(termsIn(sentence)))
    .reduce((best, other) => matchesIn(other) > matchesIn(best) ? other : best);
  return new Map(
    [...terms].map((term) => [term, 0.8 * Math.min(1, Math.sqrt(FOCUSED_TERMS / terms.size))]),
  );
}

/**
 * Returns the terms that say what the message at `index` is about, each with its importance. A
 * message of the agent is also about the request that it answers, and a short reply of the person
 * is about the agent's message before it.
 */
export function subjectOf(
  messages: SessionMessage[],
  index: number,
  queryTerms: string[],
): Map<string, number> {
  const subject = new Map<string, number>();
  const add = (message: SessionMessage | undefined, importance: number): void => {
    const text = message?.words ? proseOf(message.words) : message?.text ?? "";
    const terms = termsIn(text);
    const keyTerms = keySentenceTerms(text, queryTerms);
    const counts = new Map<string, number>();
    for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
    for (const [term, count] of counts) {
      const focus = Math.min(
        1,
        Math.max(keyTerms.get(term) ?? 0, Math.sqrt(count * FOCUSED_TERMS / counts.size)),
      );
      subject.set(term, Math.max(subject.get(term) ?? 0, importance * focus));
    }
  };
  const message = messages[index] as SessionMessage;
  const before = messages.slice(0, index);
  add(message, 1);
  if (isRequest(message)) {
    const isShortReply = classifyMessage(message.text).terms.length < 3;
    if (isShortReply) add(before.findLast(({ entry }) => entry.type === "agent"), 0.8);
    add(answerTo(messages, index), 0.85);
  } else add(before.findLast(isRequest), 0.8);
  // A query says which part of the message the reader cares about.
  if (queryTerms.some((term) => subject.has(term))) {
    for (const [term, importance] of subject) {
      subject.set(term, queryTerms.includes(term) ? 1 : importance * 0.75);
    }
  }
  return subject;
}

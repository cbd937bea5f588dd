/** Finds what the user said, and what was committed, on a subject after a given time. */
import { bestAndLatest, reportedRemovals, takesBack } from "../provenance/later_words.ts";
import { FOCUSED_TERMS } from "../provenance/message_subject.ts";
import { sum } from "../search/query.ts";
import { groupByKeys } from "../system/collections.ts";
import type { History, Occurrence, Remark } from "./history.ts";
import { namingWords, stanceOf, withdraws, withoutReminder } from "./stance.ts";
import {
  asksForInformation,
  distinctiveTerms,
  isNegative,
  soundsLikeRule,
  subjectTerms,
  type WeightedTerms,
} from "./wording.ts";

/** A sentence of the user, or the subject of a commit. */
export interface Statement {
  occurrence: Occurrence;
  /** Absent for a commit. */
  remark?: Remark;
  sentence: string;
  /** The part of the message to quote. */
  text: string;
  terms: WeightedTerms;
  objects: boolean;
  /** Set if `terms` are from this part of the agent's answer, and not from the user's words. */
  answer?: string;
}

export interface LaterStatement extends Statement {
  index: number;
  score: number;
  takesBack: boolean;
}

/** A candidate's words or a record's title, and their time. */
export interface Subject {
  text: string;
  terms: WeightedTerms;
  at: number;
}

/** A message of this length is quoted whole, as its other sentences may have the new choice. */
export const SHORT_MESSAGE_CHARS = 200;
/** The share of the subject that a statement must have. */
const MIN_SHARE = { objection: 0.3, other: 0.5 };
/** The share of the subject's terms, rare or not, that a prohibition must reject. */
const MIN_FORBIDDEN_SHARE = 0.4;
/** Between two texts of at most this many terms, half that share and one rare term will do. */
const MAX_SHORT_TERMS = { objection: 8, other: 5 };
/** A term that no more than this share of all sentences has is enough to name a subject. */
const RARE_TERM_SHARE = 0.004;
const MIN_RARE_TERM_USES = 6;
/** A name with no more later uses than this marks each short message that has the name. */
const MAX_LATER_USES = { name: 6, word: 3 };
/** Matches the subject of a commit that takes something away. */
const REMOVING_COMMIT = /\b(?:revert|remove|drop|delete|replace|switch|migrate|rename|stop)\b/i;

function sentenceStatements(remark: Remark): Statement[] {
  const { question, text, sentences } = remark;
  return (question ? [`${question} → ${text}`] : sentences).map((sentence, position) => {
    const words = withoutReminder(sentence);
    const excerpt = (position > 0 ? "… " : "") + sentences.slice(position, position + 2).join(" ");
    return {
      occurrence: remark,
      remark,
      sentence,
      text: question ? sentence : text.length <= SHORT_MESSAGE_CHARS ? text : excerpt,
      terms: subjectTerms(sentence),
      objects: takesBack(words) || isNegative(words) || /\bfrom now on\b/i.test(words),
    };
  });
}

/** "Go with Memcached" names only the new choice. The answer, "Replaced Redis", names the old. */
function answerStatement(remark: Remark): Statement[] {
  const { text, answerOpening = "" } = remark;
  if (text.length > SHORT_MESSAGE_CHARS || asksForInformation(text)) return [];
  const answer = reportedRemovals(answerOpening)[0] ?? (withdraws(text) ? answerOpening : "");
  const terms = subjectTerms(answer);
  return answer
    ? [{ occurrence: remark, remark, sentence: text, text, terms, objects: true, answer }]
    : [];
}

/**
 * Whether a sentence of the user forbids a good part of a subject, however common the words are.
 * "Never push or open a PR" forbids two of the terms of "push and create a PR". A single term is
 * enough only in a sentence that sounds like a lasting rule.
 */
function forbids(statement: Statement, subject: WeightedTerms): boolean {
  const { remark, objects, sentence, terms } = statement;
  if (!remark || !objects) return false;
  const shared = [...subject.keys()].filter((term) => terms.has(term));
  const minTerms = Math.max(MIN_FORBIDDEN_SHARE * subject.size, soundsLikeRule(sentence) ? 1 : 2);
  if (shared.length < minTerms || asksForInformation(sentence)) return false;
  const { rejected } = stanceOf(sentence);
  return shared.filter((term) => rejected.has(term)).length >= minTerms;
}

/** Keeps the most telling and the latest of the user's statements, in order of time. */
export function mostTelling(ranked: LaterStatement[]): LaterStatement[] {
  const byText = Map.groupBy(ranked.filter(({ remark }) => remark), ({ text }) => text);
  return bestAndLatest([...byText.values()].flatMap((same) => same.slice(0, 1)), 2);
}

/**
 * Returns a function that lists the later statements on a subject, the most telling first.
 *
 * A statement is on the subject if it has a good share of the subject's rarer terms. A name is
 * enough by itself: "Rip out Tailwind" is about "We'll use Tailwind for the admin dashboard". But a
 * name that the user says all the time is a topic, and counts only in a short objection. A subject
 * in everyday words has hardly any rarer terms, so a statement that forbids the subject counts too.
 */
export function laterStatementFinder(
  { remarks, commits }: History,
): (subject: Subject) => LaterStatement[] {
  const typed = remarks.filter(({ isDocument }) => !isDocument);
  const removals = commits.filter(({ text }) => REMOVING_COMMIT.test(text)).map((occurrence) => {
    const { text } = occurrence;
    return { occurrence, sentence: text, text, terms: subjectTerms(text), objects: true };
  });
  const statements: Statement[] = [...typed.flatMap(sentenceStatements), ...removals];
  const uses = groupByKeys(statements, ({ terms }) => [...terms.keys()]);
  const answers = groupByKeys(typed.flatMap(answerStatement), ({ terms }) => [...terms.keys()]);
  const useCount = (term: string): number => uses.get(term)?.length ?? 0;
  const maxRareUses = Math.max(MIN_RARE_TERM_USES, RARE_TERM_SHARE * statements.length);

  const prohibitionsOf = (text: string): Statement[] => {
    const terms = subjectTerms(text);
    const mentions = new Set([...terms.keys()].flatMap((term) => uses.get(term) ?? []));
    return [...mentions].filter((statement) => forbids(statement, terms));
  };

  return ({ text, terms, at }) => {
    const weightOf = (term: string): number =>
      (terms.get(term) ?? 0) * Math.log(2 + statements.length / Math.max(2, useCount(term)));
    // A long subject is about several things, and a reversal names only one of them.
    const subjectWeight = sum([...terms.keys()].map(weightOf).sort((a, b) => b - a).slice(0, 6));
    const distinctive = distinctiveTerms(terms);
    const nameTerms = subjectTerms(terms.size <= FOCUSED_TERMS ? namingWords(text) : "");
    const names = distinctive.filter((term) => distinctive.length === 1 || nameTerms.has(term));
    const isRare = (term: string): boolean => useCount(term) <= maxRareUses;
    const isLater = ({ occurrence }: Statement): boolean => occurrence.at > at;
    // A word that is not written like a name may well have another meaning in other sentences.
    const rareNames = names.filter((term) =>
      (uses.get(term)?.filter(isLater).length ?? 0) <=
        MAX_LATER_USES[nameTerms.has(term) ? "name" : "word"]
    );
    const prohibitions = new Set(distinctive.length <= 1 ? prohibitionsOf(text) : []);
    const mentions = new Set([
      ...prohibitions,
      ...distinctive.flatMap((term) => uses.get(term) ?? []),
      ...rareNames.flatMap((term) => answers.get(term) ?? []),
    ]);
    return [...mentions].filter(isLater).flatMap((statement) => {
      const { occurrence, objects, remark, sentence, answer, terms: { size } } = statement;
      const has = (term: string): boolean => statement.terms.has(term);
      const named = distinctive.filter(has);
      const tone = objects ? "objection" : "other";
      const isShort = Math.max(size, terms.size) <= MAX_SHORT_TERMS[tone];
      const share = sum([...terms.keys()].filter(has).map(weightOf)) / subjectWeight /
        Math.max(1, Math.sqrt(size / FOCUSED_TERMS));
      const sharesSubject = share >= MIN_SHARE[tone] * (isShort ? 0.5 : 1) &&
        (named.length >= 2 || (isShort && (distinctive.length === 1 || named.some(isRare))));
      const sharesName = !!remark && size <= 2 * FOCUSED_TERMS &&
        (remark.text.length <= SHORT_MESSAGE_CHARS || withdraws(sentence)) &&
        (rareNames.some(has) ||
          (names.some(has) && size <= MAX_SHORT_TERMS.objection && withdraws(sentence)));
      // The user's own words rank above the same message found by its answer.
      const score = share * (answer ? 1 : objects ? 2 : 1);
      return sharesSubject || sharesName || prohibitions.has(statement)
        ? { ...statement, index: occurrence.at, takesBack: objects, score }
        : [];
    }).sort((a, b) => b.score - a.score || b.index - a.index);
  };
}

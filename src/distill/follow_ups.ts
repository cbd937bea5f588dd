/** Finds what came after a candidate on the same subject, so that the reader sees a reversal. */
import { bestAndLatest, laterWordsFinder, takesBack } from "../provenance/later_words.ts";
import { FOCUSED_TERMS } from "../provenance/message_subject.ts";
import { answerTo, type SessionMessage } from "../provenance/session_messages.ts";
import { sum } from "../search/query.ts";
import { groupByKeys } from "../system/collections.ts";
import type { WordsCandidate } from "./candidates.ts";
import type { History, Occurrence, Remark } from "./history.ts";
import {
  asksForInformation,
  distinctiveTerms,
  isNegative,
  subjectTerms,
  type WeightedTerms,
} from "./wording.ts";

/** A later message of the user, or a later commit. `text` is the part to quote. */
export interface FollowUp extends Occurrence {
  isCommit?: boolean;
  /** The agent's answer, where the user's words alone do not show what they refer to. */
  answer?: string;
}

/** A sentence of the user, or the subject of a commit. */
interface Statement {
  occurrence: Occurrence;
  /** Absent for a commit. */
  remark?: Remark;
  text: string;
  terms: WeightedTerms;
  objects: boolean;
}

/** How many of the user's next messages a bare "revert that" may be away from what it refers to. */
const MAX_REPLY_DISTANCE = 3;
const MAX_BARE_REPLIES = 3;
const MAX_BARE_REPLY_CHARS = 100;
/** The share of a candidate's subject that a sentence of another session must have. */
const MIN_SHARE = { objection: 0.3, other: 0.5 };
/** Between two texts of at most this many terms, half that share and one rare term will do. */
const MAX_SHORT_TERMS = { objection: 8, other: 5 };
/** A term that no more than this share of all sentences has is enough to name a subject. */
const RARE_TERM_SHARE = 0.004;
const MIN_RARE_TERM_USES = 6;
/** Matches the subject of a commit that takes something away. */
const REMOVING_COMMIT = /\b(?:revert|remove|drop|delete|replace|switch|migrate|rename|stop)\b/i;

/** Matches the words with which a short reply takes back, or restores, what was just said. */
const BARE_OBJECTION = new RegExp(
  "^(?:no|nope|nah|wait|stop|actually|nein|non|não|nie|нет)(?![^\\s,.!])|不对|違う|" +
    "\\b(?:revert|undo|roll (?:\\w+ )?back|scrap|scratch that|never ?mind|my mind|second thoughts?|after all|" +
    "(?:put|change|switch|bring|take) (?:\\w+ )back|(?:go|switch) back(?! to main)|the old (?:way|one)|as it was|" +
    "(?:forget|ignore|drop|keep|leave|cancel|don['’]?t do) (?:about )?(?:it|that|what i))\\b",
  "gi",
);

/** Whether a message objects and names little: "no, revert that", "actually, keep it". */
function isBareObjection({ text, question }: Remark): boolean {
  if (question || text.length > MAX_BARE_REPLY_CHARS || asksForInformation(text)) return false;
  const rest = text.replace(/^(?:hmm+|oh|ok(?:ay)?|sorry)\b[\s,.]*/i, "");
  const named = rest.replace(BARE_OBJECTION, "");
  return named !== rest && distinctiveTerms(subjectTerms(named)).length <= 2;
}

function statementsOf({ remarks, commits }: History): Statement[] {
  const sentences = remarks.filter(({ isDocument }) => !isDocument).flatMap((remark) =>
    (remark.question ? [`${remark.question} → ${remark.text}`] : remark.sentences).map((
      sentence,
      position,
    ) => ({
      occurrence: remark,
      remark,
      // A short message is quoted whole, as its other sentences may have the new choice.
      text: remark.question
        ? sentence
        : remark.text.length <= 200
        ? remark.text
        : `${position > 0 ? "… " : ""}${remark.sentences.slice(position, position + 2).join(" ")}`,
      terms: subjectTerms(sentence),
      objects: takesBack(sentence) || isNegative(sentence) || /\bfrom now on\b/i.test(sentence),
    }))
  );
  const removals = commits.filter(({ text }) => REMOVING_COMMIT.test(text)).map((commit) => ({
    occurrence: commit,
    text: commit.text,
    terms: subjectTerms(commit.text),
    objects: true,
  }));
  return [...sentences, ...removals];
}

/** Keeps the first of the items that have the same text. */
const withDistinctTexts = <Item extends { text: string }>(items: Item[]): Item[] =>
  [...Map.groupBy(items, ({ text }) => text).values()].map(([first]) => first as Item);

/**
 * Returns a function that lists what followed a candidate, in order of time.
 *
 * Within the candidate's session, `laterWordsFinder` chooses, as it does for search. Other sessions
 * lack that context, so a sentence there must share the candidate's rarer terms. Of those sentences
 * the most telling and the latest are kept. Finally, a bare objection is added wherever it closely
 * follows a quoted message, because it shares no term with anything.
 *
 * For "use Redis for the cache" that gives "no, revert that" and "actually, keep it" from the same
 * session, and "drop Redis, a Map is enough" from a session of the next week.
 */
export function followUpFinder(
  history: History,
  messagesOf: (session: string) => SessionMessage[],
): (candidate: WordsCandidate) => FollowUp[] {
  const statements = statementsOf(history);
  const uses = groupByKeys(statements, ({ terms }) => [...terms.keys()]);
  const useCount = (term: string): number => uses.get(term)?.length ?? 0;
  const maxRareUses = Math.max(MIN_RARE_TERM_USES, RARE_TERM_SHARE * statements.length);
  const bySession = Map.groupBy(history.remarks, ({ session }) => session);
  const finders = new Map<string, ReturnType<typeof laterWordsFinder>>();

  const inSameSession = ({ remark: { session, index }, terms }: WordsCandidate): FollowUp[] => {
    const find = finders.get(session) ?? laterWordsFinder(messagesOf(session));
    finders.set(session, find);
    const remarks = new Map(bySession.get(session)?.map((remark) => [remark.index, remark]));
    // The finder also follows the subject of the agent's answer, which is often the next task.
    const next = bySession.get(session)?.find((remark) => remark.index > index);
    const namedIn = (text = ""): number =>
      distinctiveTerms(subjectTerms(text)).filter((term) => terms.has(term)).length;
    const onSubject = find(index, [...terms.keys()]).filter(
      ({ index, takesBack, text, answer }) => {
        if (remarks.get(index)?.isDocument !== false) return false;
        if (namedIn(text) > 0 || (takesBack && index === next?.index)) return true;
        // "Go with Postgres" names only the new choice, and the answer shows what Postgres replaces.
        const mayChoose = takesBack || distinctiveTerms(subjectTerms(text)).length > 0;
        return mayChoose && namedIn(answer?.text.slice(0, 300)) > 0;
      },
    );
    return bestAndLatest(onSubject, 2).map(({ index, text, needsAnswer, answer }) => ({
      ...remarks.get(index) as Remark,
      text,
      answer: needsAnswer ? answer?.text : undefined,
    }));
  };

  const inOtherSessions = ({ remark, terms }: WordsCandidate): FollowUp[] => {
    const weightOf = (term: string): number =>
      (terms.get(term) ?? 0) * Math.log(2 + statements.length / Math.max(2, useCount(term)));
    // A long candidate is about several things, and a reversal names only one of them.
    const subjectWeight = sum([...terms.keys()].map(weightOf).sort((a, b) => b - a).slice(0, 6));
    const distinctive = distinctiveTerms(terms);
    const matches = [...new Set(distinctive.flatMap((term) => uses.get(term) ?? []))].flatMap(
      (statement) => {
        const { occurrence: { at, session }, objects } = statement;
        if (at <= remark.at || (statement.remark && session === remark.session)) return [];
        const shared = [...terms.keys()].filter((term) => statement.terms.has(term));
        const named = distinctive.filter((term) => statement.terms.has(term));
        const isShort = Math.max(statement.terms.size, terms.size) <=
          MAX_SHORT_TERMS[objects ? "objection" : "other"];
        const namesSubject = named.length >= 2 ||
          (isShort &&
            named.some((term) => distinctive.length === 1 || useCount(term) <= maxRareUses));
        const share = sum(shared.map(weightOf)) / subjectWeight /
          Math.max(1, Math.sqrt(statement.terms.size / FOCUSED_TERMS));
        const minShare = MIN_SHARE[objects ? "objection" : "other"] * (isShort ? 0.5 : 1);
        return namesSubject && share >= minShare
          ? { ...statement, index: at, takesBack: objects, score: share * (objects ? 2 : 1) }
          : [];
      },
    ).sort((a, b) => b.score - a.score || b.index - a.index);
    const sentences = matches.filter(({ remark }) => remark);
    const commit = matches.filter(({ remark, score }) => !remark && score >= 0.8).slice(0, 1);
    return [...bestAndLatest(withDistinctTexts(sentences), 2), ...commit].map((
      { occurrence, text, remark },
    ) => ({
      ...occurrence,
      text,
      isCommit: !remark,
    }));
  };

  /** Returns the bare objections that follow a message, or that follow each other after it. */
  const bareRepliesTo = ({ session, source }: Occurrence): FollowUp[] => {
    const remarks = bySession.get(session) ?? [];
    const start = remarks.findIndex((remark) => remark.source === source);
    const replies: FollowUp[] = [];
    let distance = 0;
    for (const remark of start < 0 ? [] : remarks.slice(start + 1)) {
      if (++distance > MAX_REPLY_DISTANCE) break;
      if (!isBareObjection(remark)) continue;
      replies.push({ ...remark, answer: answerTo(messagesOf(session), remark.index)?.text });
      distance = 0;
    }
    return replies.slice(-MAX_BARE_REPLIES);
  };

  return (candidate) => {
    const onSubject = [...inSameSession(candidate), ...inOtherSessions(candidate)];
    const last = onSubject.filter(({ isCommit }) => !isCommit).sort((a, b) => b.at - a.at);
    const replies = [candidate.remark, ...last.slice(0, 1)].flatMap(bareRepliesTo);
    return [...new Map([...onSubject, ...replies].map((one) => [one.source, one])).values()]
      .sort((a, b) => a.at - b.at);
  };
}

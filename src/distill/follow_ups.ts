/** Finds what came after a candidate on the same subject, so that the reader sees a reversal. */
import { bestAndLatest, laterWordsFinder } from "../provenance/later_words.ts";
import { answerTo, type SessionMessage } from "../provenance/session_messages.ts";
import { classifyMessage } from "../text/messages/classify.ts";
import type { WordsCandidate } from "./candidates.ts";
import type { History, Occurrence, Remark } from "./history.ts";
import {
  type LaterStatement,
  mostTelling,
  SHORT_MESSAGE_CHARS,
  type Subject,
} from "./later_statements.ts";
import { FOREIGN_NEGATION } from "./stance.ts";
import { asksForInformation, distinctiveTerms, soundsLikeRule, subjectTerms } from "./wording.ts";

/** A later message of the user, or a later commit. `text` is the part to quote. */
export interface FollowUp extends Occurrence {
  isCommit?: boolean;
  /** The agent's answer, where the user's words alone do not show what they refer to. */
  answer?: string;
  /** For words that were chosen by their position: the user's message that came in between. */
  interposed?: string;
}

/** How many of the user's next messages a bare "revert that" may be away from what it refers to. */
const MAX_REPLY_DISTANCE = 3;
const MAX_BARE_REPLIES = 3;
const MAX_BARE_REPLY_CHARS = 100;
/** How many messages after a choice are searched for a change of mind that names no subject. */
const MAX_CHANGE_DISTANCE = 10;
/** Matches the words with which a person goes back on an earlier choice, and not on the last step. */
const CHANGE_OF_MIND =
  /\b(?:my mind|second thoughts?|change of plans?|after all|(?:scrap|scratch|take) that|i was wrong|bad idea|(?:what i said|my|that|the) (?:earlier |previous |last )?(?:decision|choice)|what i said)\b|^(?:\w+,? )?(?:let['’]?s )?(?:switch|go back|go) (?:to|with) (?!main|master|the|a\b)/i;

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

/**
 * Returns the short messages after a choice that may reverse it without naming it. "Sorry,
 * Memcached" has no word to go by, so the next message after a decision is always taken, and after
 * a decision or a brief rule the first that is no new task. Further on, a message must sound like a change of mind.
 */
function possibleChangesOfMind({ kind, text }: WordsCandidate, following: Remark[]): Remark[] {
  const isChoice = kind === "decision" || (kind === "rule" && soundsLikeRule(text));
  if (!isChoice || text.length > SHORT_MESSAGE_CHARS) return [];
  const messages = following.slice(0, MAX_CHANGE_DISTANCE);
  const isShortStatement = ({ text, question, via }: Remark): boolean =>
    text.length <= SHORT_MESSAGE_CHARS && !question && via !== "command" && !/^[/$]/.test(text) &&
    !asksForInformation(text);
  const saying = messages.filter(({ text }) => distinctiveTerms(subjectTerms(text)).length > 0);
  const isPlainChoice = kind === "decision" || text.length <= MAX_BARE_REPLY_CHARS;
  const nearest = !isPlainChoice ? [] : [
    kind === "decision" && saying[0] === messages[0] ? saying[0] : undefined,
    saying.slice(0, MAX_REPLY_DISTANCE).find(({ text }) => !classifyMessage(text).startsTask),
  ];
  const changes = messages.filter(({ text }) =>
    CHANGE_OF_MIND.test(text) ||
    FOREIGN_NEGATION.test(text.split(/[,.，。]/)[0]?.slice(0, 16) ?? "")
  );
  // One rule after another is a list, and each is a candidate of its own.
  const unlisted = nearest.flatMap((remark) =>
    remark && !(kind === "rule" && soundsLikeRule(remark.text)) ? remark : []
  );
  return [...unlisted, ...changes.slice(-2)].filter(
    isShortStatement,
  );
}

/**
 * Returns a function that lists what followed a candidate, in order of time.
 *
 * Within the candidate's session, `laterWordsFinder` chooses, as it does for search. Of the
 * statements of other sessions, the most telling and the latest are kept. Finally, messages that
 * share no term with anything are added by their position: a bare objection that closely follows a
 * quoted message, and a possible change of mind after a choice.
 *
 * For "use Redis for the cache" that gives "no, revert that" and "actually, keep it" from the same
 * session, and "drop Redis, a Map is enough" from a session of the next week.
 */
export function followUpFinder(
  history: History,
  messagesOf: (session: string) => SessionMessage[],
  laterStatements: (subject: Subject) => LaterStatement[],
): (candidate: WordsCandidate) => FollowUp[] {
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

  const inOtherSessions = (
    { remark: { at, session }, text, terms }: WordsCandidate,
  ): FollowUp[] => {
    const matches = laterStatements({ text, terms, at })
      .filter(({ remark }) => remark?.session !== session);
    const commit = matches.filter(({ remark, score }) => !remark && score >= 0.8).slice(0, 1);
    return [...mostTelling(matches), ...commit].map(({ occurrence, text, remark, answer }) => ({
      ...occurrence,
      text,
      answer,
      isCommit: !remark,
    }));
  };

  const remarksAfter = ({ session, source }: Occurrence): Remark[] => {
    const remarks = bySession.get(session) ?? [];
    const start = remarks.findIndex((remark) => remark.source === source);
    return start < 0 ? [] : remarks.slice(start + 1);
  };

  /** Returns the bare objections that follow a message, or that follow each other after it. */
  const bareRepliesTo = (occurrence: Occurrence): Remark[] => {
    const replies: Remark[] = [];
    let distance = 0;
    for (const remark of remarksAfter(occurrence)) {
      if (++distance > MAX_REPLY_DISTANCE) break;
      if (!isBareObjection(remark)) continue;
      replies.push(remark);
      distance = 0;
    }
    return replies.slice(-MAX_BARE_REPLIES);
  };

  return (candidate) => {
    // The latest words on a record's subject are a candidate of their own.
    const onSubject = candidate.kind === "change"
      ? []
      : [...inSameSession(candidate), ...inOtherSessions(candidate)];
    const last = onSubject.filter(({ isCommit }) => !isCommit).sort((a, b) => b.at - a.at);
    const replies = [candidate.remark, ...last.slice(0, 1)].flatMap(bareRepliesTo);
    const nearby = [
      ...replies,
      ...possibleChangesOfMind(candidate, remarksAfter(candidate.remark)),
    ];
    const quoted = new Set([candidate.remark, ...onSubject, ...nearby].map(({ source }) => source));
    const byPosition = nearby.map((remark): FollowUp => {
      const previous = bySession.get(remark.session)?.findLast(({ index }) => index < remark.index);
      return {
        ...remark,
        answer: replies.includes(remark)
          ? answerTo(messagesOf(remark.session), remark.index)?.text
          : undefined,
        interposed: previous && !quoted.has(previous.source) ? previous.text : undefined,
      };
    });
    const isReply = ({ source }: Occurrence): boolean =>
      replies.some((reply) => reply.source === source);
    const followUps = [...byPosition, ...onSubject.filter((followUp) => !isReply(followUp))];
    return [...new Map(followUps.map((followUp) => [followUp.source, followUp])).values()]
      .sort((a, b) => a.at - b.at);
  };
}

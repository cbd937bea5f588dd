/** Finds the requests that the user made in several sessions, in whatever words. */
import { takesBack } from "../provenance/later_words.ts";
import { groupByKeys } from "../system/collections.ts";
import { classifyMessage } from "../text/messages/classify.ts";
import type { Remark } from "./history.ts";
import { SHORT_MESSAGE_CHARS } from "./later_statements.ts";
import { CLAUSE_BREAK, differ, type Stance, stanceOf, withoutReminder } from "./stance.ts";
import {
  asksForInformation,
  distinctiveTerms,
  isProhibition,
  opensWithQuestionWord,
  soundsLikeRule,
  totalWeight,
  type WeightedTerms,
  wholeWordTerms,
  withoutPoliteOpening,
} from "./wording.ts";

export const MIN_SESSIONS_OF_REPEAT = 3;

/** A sentence of the user, or a clause of the sentence, that may be a request. */
export interface Request extends Stance {
  remark: Remark;
  /** Identifies the sentence: the message's id, `#`, and the sentence's position. */
  key: string;
  sentence: string;
  /** The terms, and which of them are rejected. Requests with the same wording are the same. */
  wording: string;
  forbids: boolean;
  takesBack: boolean;
  /** Unset if the grammar leaves a doubt, as in a question. Such words count only if they recur. */
  isClear: boolean;
  /** Whether the request is the task with which a session began. */
  isFirstTask: boolean;
  /** Whether the request has few terms, and is in a short message or ends a longer message. */
  isBrief: boolean;
}

export interface RepeatedRequest {
  /** In order of time. */
  requests: Request[];
  /** The terms that most of the requests have. */
  terms: WeightedTerms;
  /**
   * Of the sessions that use those terms together, the share that make the request. The share is
   * low for the name of a part of the project, about which the user asks many different things.
   */
  purity: number;
}

/** One shared word is more often a mere topic than several are. */
const MIN_PURITY = { severalWords: 0.35, oneWord: 0.6 };
/** Matches an opening that is seldom an imperative's: "I just merged it", "when the job runs". */
const REPORT_OPENING =
  /^(?:i|we|you|it|this|that|these|those|there|here|they|the|an?|my|our|seems|looks|still|when|if|since|because|as|which|in|for|on|at|to|with|from|instead|like|found|got|\w*[aeiouy]\w*ing|(?!embed)\w{2,}[^e\W]ed)\b/i;
/** Matches a clause with a verb that describes, as in "CI is red" and "I attached the logs". */
const DESCRIPTION =
  /^(?:\S+ ){1,3}(?:is|are|was|were|has|does|did|fail(?:s|ed)|works)(?:n['’]?t)?\b|^(?:i|we)(?:['’]ve| have| just)* \w+[^e\W]ed\b/i;
const WISH =
  /\b(?:should|must|needs?|ha(?:s|ve) to|want|prefer|please|belongs?|forgot|(?:i|we)['’]d (?:like|rather)|(?:can|could|would) (?:you|we)|you (?:can|could|mind)|make sure|feel free|be sure)\b/i;
/** Matches a line of a log, of a stack trace or of code, and a call of a command or skill. */
const NOT_PROSE =
  /^(?:[/$>#|@<[{(]|\d{2,4}[-:/]\d|at \S+ \(|\S+:\d+|npm (?:notice|http)|(?:npm )?(?:\w*error|err!|warn(?:ing)?|fatal|fail(?:ed)?|info|traceback)\b[:\s])|\w(?:Error|Exception):|[;:{}]$|^[+=]/i;
/** Matches a line such as "Folder: /srv/app", which is data if it is one line of several. */
const LABELLED_VALUE = /: \S*[/\d]\S*$/;

const MAX_REQUEST_TERMS = 20;
/** A request may share one telling word with others if it has no more terms than this. */
const MAX_BRIEF_TERMS = { all: 4, distinctive: 2 };
/** Only this many of the latest uses of a term are compared, which bounds the time. */
const MAX_USES_COMPARED = 300;

/** Whether the words ask for anything. "Continue", "yes" and "commit and push" have no terms. */
function hasSubstance(text: string): boolean {
  const opening = withoutPoliteOpening(text.trim());
  const { terms, resumes } = classifyMessage(opening);
  return !NOT_PROSE.test(opening) && resumes !== "plainly" && /\s|[^ -~]/.test(opening) &&
    (terms.length > 0 || /^(?:don['’]?t|do not|never) /i.test(opening));
}

function isClearRequest(text: string): boolean {
  const opening = withoutPoliteOpening(text.trim());
  return hasSubstance(text) && !asksForInformation(opening) &&
    (WISH.test(opening) || soundsLikeRule(opening) ||
      !(REPORT_OPENING.test(opening) || DESCRIPTION.test(opening)));
}

function requestsIn(remark: Remark): Request[] {
  if (remark.isDocument || remark.via === "command" || /^[/$]\w\S*(?:\s|$)/.test(remark.text)) {
    return [];
  }
  // An answer to a question with options is in the agent's words.
  if (remark.question) return [];
  return remark.sentences.flatMap((sentence, position) => {
    const isData = NOT_PROSE.test(sentence) ||
      (remark.text.includes("\n") && LABELLED_VALUE.test(sentence));
    if (isData || opensWithQuestionWord(sentence)) return [];
    const isQuestion = asksForInformation(sentence);
    const clauses = (isQuestion ? sentence : sentence.replace(/[?？]$/, "")).split(CLAUSE_BREAK);
    const hasClearClause = !isQuestion && clauses.some(isClearRequest);
    // "Before you commit, run the tests" is compared both whole and by its clauses.
    return [...new Set([sentence, ...clauses])].flatMap((text) => {
      const isClear = hasClearClause && (text === sentence || isClearRequest(text));
      const isOwnClause = text === sentence || isClearRequest(text) || /[?？]$/.test(text);
      if (!isClear && !(isOwnClause && hasSubstance(text) && !DESCRIPTION.test(text))) return [];
      const stance = stanceOf(text);
      const { terms, rejected } = stance;
      const forbids = isProhibition(text);
      // "Be concise" and "don't push" need only one term.
      const minTerms = forbids || distinctiveTerms(terms).length > 0 ? 1 : 2;
      if (terms.size < minTerms || terms.size > MAX_REQUEST_TERMS) return [];
      return {
        ...stance,
        remark,
        key: `${remark.source}#${position}`,
        sentence,
        wording: [...terms.keys()].sort().map((term) => rejected.has(term) ? `-${term}` : term)
          .join(),
        forbids,
        takesBack: takesBack(withoutReminder(text)),
        isClear,
        isBrief: terms.size <= MAX_BRIEF_TERMS.all &&
          (remark.text.length <= SHORT_MESSAGE_CHARS || position === remark.sentences.length - 1),
        isFirstTask: remark.opensSession && position === 0 && sentence.startsWith(text),
      };
    });
  });
}

/** Whether two requests share most of the shorter request, and a good part of the longer. */
function areAlike(a: Request, b: Request): boolean {
  const shared = totalWeight(a.terms, b.terms);
  const weights = [totalWeight(a.terms), totalWeight(b.terms)];
  const [smaller, larger] = [Math.min(...weights), Math.max(...weights)];
  const forbidSameThing = a.forbids && b.forbids && shared >= Math.max(1, 0.7 * smaller);
  if (forbidSameThing && shared >= larger / 3) return true;
  if (shared <= 1) return shared >= 0.99 * larger;
  return shared >= 0.6 * smaller && shared >= (shared >= 3 ? 0.4 : 0.48) * larger;
}

export const countSessions = (requests: Pick<Request, "remark">[]): number =>
  new Set(requests.map(({ remark }) => remark.conversation)).size;

/**
 * Whether two requests say so little that one shared word makes them the same, as with "update the
 * changelog" and "put a line in the changelog". A first task with two telling words says more.
 */
function areBothBrief(centre: Request, other: Request): boolean {
  const limit = other.isFirstTask ? 1 : MAX_BRIEF_TERMS.distinctive;
  return centre.isBrief && other.isBrief && centre.takesBack === other.takesBack &&
    distinctiveTerms(other.terms).length <= limit;
}

/**
 * Leaves out the last request if it swaps a telling word of a wording that all the others share.
 * "Deploy to production" after three times "deploy to staging" may be a change of mind.
 */
function withoutLateSwap(requests: Request[]): Request[] {
  const [first, last, earlier] = [requests[0], requests.at(-1), requests.slice(0, -1)];
  const lacksWordOf = (a: Request, b: Request): boolean =>
    distinctiveTerms(b.terms).some((term) => !a.terms.has(term));
  const isSwap = first && last && lacksWordOf(first, last) &&
    (lacksWordOf(last, first) || first.terms.size === last.terms.size) &&
    earlier.every(({ wording }) => wording === first.wording);
  return isSwap && countSessions(earlier) >= MIN_SESSIONS_OF_REPEAT ? earlier : requests;
}

/** Returns the terms that most of the requests have. */
function commonTerms(requests: Request[]): WeightedTerms {
  const uses = groupByKeys(requests, ({ terms }) => [...terms.keys()]);
  const isCommon = ([term]: [string, number]): boolean =>
    (uses.get(term)?.length ?? 0) > requests.length / 2;
  return new Map(requests.flatMap(({ terms }) => [...terms]).filter(isCommon));
}

/** Returns a function that counts the sessions in which one sentence has all the given terms. */
function mentionCounter(remarks: Remark[]): (terms: string[]) => number {
  const sentences = remarks.filter(({ isDocument }) => !isDocument).flatMap((remark) =>
    remark.sentences.map((sentence) => ({ remark, terms: wholeWordTerms(sentence) }))
  );
  const uses = groupByKeys(sentences, ({ terms }) => [...terms.keys()]);
  return ([first = "", ...others]) =>
    countSessions(
      uses.get(first)?.filter(({ terms }) => others.every((term) => terms.has(term))) ?? [],
    );
}

interface Gathering {
  members: Request[];
  /** Set if the members may have no more in common than this one term. */
  word?: string;
}

/**
 * Returns the requests that are like one wording. A wording with one telling word also has a wider
 * gathering, of the brief requests with that word.
 */
function gatheringsAround(sameWording: Request[], uses: Map<string, Request[]>): Gathering[] {
  const centre = sameWording.find(({ isBrief }) => isBrief) ?? sameWording[0] as Request;
  const sharedTerms = new Map<Request, number>();
  for (const term of centre.terms.keys()) {
    for (const other of uses.get(term)?.slice(-MAX_USES_COMPARED) ?? []) {
      sharedTerms.set(other, (sharedTerms.get(other) ?? 0) + 1);
    }
  }
  const [first, second] = distinctiveTerms(centre.terms);
  const word = second ? undefined : first;
  const [alike, byWord] = [new Set(sameWording), new Set<Request>()];
  for (const [other, shared] of sharedTerms) {
    const isAlike = (shared >= 2 || centre.forbids) && areAlike(centre, other);
    const sharesWord = word !== undefined && other.terms.has(word) && areBothBrief(centre, other);
    if ((isAlike || sharesWord) && !differ(centre, other)) (isAlike ? alike : byWord).add(other);
  }
  return [
    { members: [...alike], word: centre.terms.size > 1 || centre.forbids ? undefined : word },
    ...byWord.size > 0 ? [{ members: [...byWord, ...alike], word }] : [],
  ];
}

/**
 * Returns groups of like requests that each span at least three sessions.
 *
 * A standing wish is seldom a message of its own. It is tacked on to a different task each time, so
 * clauses are compared as well as sentences. "Fix the login, and update the changelog", "The
 * changelog needs an update too" and "Add the export. Then update CHANGELOG.md" form one group.
 * Each request gathers those that are like it, and the largest gatherings take their sentences
 * first. Likeness is not passed on from member to member, which would join all talk on one topic. For
 * the same reason a group is dropped if its common terms mostly occur in other sentences.
 * Requests that `differ` are never gathered, so a change of mind does not add to the count.
 */
export function repeatedRequests(remarks: Remark[]): RepeatedRequest[] {
  const sessionsNaming = mentionCounter(remarks);
  const wordings = [...Map.groupBy(remarks.flatMap(requestsIn), ({ wording }) => wording).values()]
    .map((same) =>
      countSessions(same) >= MIN_SESSIONS_OF_REPEAT ? same : same.filter(({ isClear }) => isClear)
    ).filter(({ length }) => length > 0);
  const requests = wordings.flat().sort((a, b) => a.remark.at - b.remark.at);
  const uses = groupByKeys(requests, ({ terms }) => [...terms.keys()]);
  const gatherings = wordings.flatMap((sameWording) => gatheringsAround(sameWording, uses))
    .map((gathering) => ({ ...gathering, sessions: countSessions(gathering.members) }))
    .filter(({ sessions }) => sessions >= MIN_SESSIONS_OF_REPEAT);
  const taken = new Set<string>();
  return gatherings.sort((a, b) => b.sessions - a.sessions).flatMap(
    ({ members, word }) => {
      const free = new Map(
        members.filter(({ key }) => !taken.has(key)).map((one) => [one.key, one]),
      );
      const group = withoutLateSwap([...free.values()].sort((a, b) => a.remark.at - b.remark.at));
      // What is left of a gathering that was mostly taken is the same request again.
      const isLeftover = free.size <= new Set(members.map(({ key }) => key)).size / 2;
      if (isLeftover || countSessions(group) < MIN_SESSIONS_OF_REPEAT) return [];
      const terms = commonTerms(group);
      const purity = Math.min(
        1,
        countSessions(group) / sessionsNaming(word ? [word] : [...terms.keys()]),
      );
      if (purity < (word ? MIN_PURITY.oneWord : MIN_PURITY.severalWords)) return [];
      for (const { key } of group) taken.add(key);
      return { requests: group, terms, purity };
    },
  );
}

/** Finds the requests that the user made in several sessions, in whatever words. */
import { groupByKeys } from "../system/collections.ts";
import { classifyMessage } from "../text/messages/classify.ts";
import type { Remark } from "./history.ts";
import {
  asksForInformation,
  distinctiveTerms,
  isNegative,
  isProhibition,
  soundsLikeRule,
  totalWeight,
  type WeightedTerms,
  wholeWordTerms,
  withoutPoliteOpening,
} from "./wording.ts";

export const MIN_SESSIONS_OF_REPEAT = 3;

/** A sentence of the user, or a clause of the sentence, that may be a request. */
export interface Request {
  remark: Remark;
  /** Identifies the sentence: the message's id, `#`, and the sentence's position. */
  key: string;
  sentence: string;
  terms: WeightedTerms;
  /** Whether the sentence has a negation, and whether the request opens with one. */
  isNegative: boolean;
  forbids: boolean;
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

const MIN_PURITY = 0.35;
const CLAUSE_BREAK = /[,;:]\s|\s[-–—]\s|\s(?:and|then|but|also)\s|[，。；、]/i;
/**
 * Matches a clause that is no imperative: it opens with a subject or a conjunction, as in "I just
 * merged it" and "when the job runs", or has a verb that describes, as in "CI is red".
 */
const REPORT =
  /^(?:(?:i|we|you|it|this|that|these|those|there|here|they|the|an?|my|our|seems|looks|still|when|if|since|because|as|which|in|for|on|at|to|with|from|instead|like|found|got|\w+ing|\w{2,}[^e\W]ed)\b|(?:\S+ ){1,3}(?:is|are|was|were|has|does|did|fail(?:s|ed)|works)(?:n['’]?t)?\b)/i;
const WISH =
  /\b(?:should|must|needs?|ha(?:s|ve) to|want|prefer|please|belongs?|forgot|(?:i|we)['’]d (?:like|rather)|(?:can|could|would) (?:you|we)|you can|make sure|feel free|be sure)\b/i;
/** Matches a line of a log, of a stack trace or of code, and a call of a command or skill. */
const NOT_PROSE =
  /^(?:[/$>#|@<[{(]|\d{2,4}[-:/]\d|at \S+ \(|\S+:\d+|npm (?:notice|http)|(?:npm )?(?:\w*error|err!|warn(?:ing)?|fatal|fail(?:ed)?|info|traceback)\b[:\s])|\w(?:Error|Exception):|[;:{}]$|^[+=]|: \S*[/\d]\S*$/i;

const MAX_REQUEST_TERMS = 20;
/** Only this many of the latest uses of a term are compared, which bounds the time. */
const MAX_USES_COMPARED = 300;

function mayBeRequest(text: string): boolean {
  const opening = withoutPoliteOpening(text.trim());
  const isWish = WISH.test(opening) || soundsLikeRule(opening);
  if (NOT_PROSE.test(opening) || (REPORT.test(opening) && !isWish)) return false;
  // "Continue", "yes" and "commit and push" have no terms.
  const { terms, resumes } = classifyMessage(opening);
  return terms.length > 0 && resumes !== "plainly" && /\s|[^ -~]/.test(opening);
}

function requestsIn(remark: Remark): Request[] {
  if (remark.isDocument || remark.via === "command" || /^[/$]\w\S*(?:\s|$)/.test(remark.text)) {
    return [];
  }
  // An answer to a question with options is in the agent's words.
  if (remark.question) return [];
  return remark.sentences.flatMap((sentence, position) => {
    if (asksForInformation(sentence) || NOT_PROSE.test(sentence)) return [];
    const key = `${remark.source}#${position}`;
    const clauses = sentence.split(CLAUSE_BREAK).filter(mayBeRequest);
    // "Before you commit, run the tests" is compared both whole and by its clauses.
    return [...new Set(clauses.length > 0 ? [sentence, ...clauses] : [])].flatMap((text) => {
      const terms = wholeWordTerms(text);
      const forbids = isProhibition(text);
      const request = { remark, key, sentence, terms, forbids, isNegative: isNegative(sentence) };
      // "No emojis" needs only one term.
      const minTerms = forbids && distinctiveTerms(terms).length > 0 ? 1 : 2;
      return terms.size >= minTerms && terms.size <= MAX_REQUEST_TERMS ? request : [];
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

/** Leaves out the last requests if they say the opposite of most: those are a change of mind. */
function withoutReversal(requests: Request[]): Request[] {
  const negatives = requests.filter(({ isNegative }) => isNegative).length;
  const isMostlyNegative = negatives > requests.length / 2;
  const last = requests.findLastIndex(({ isNegative }) => isNegative === isMostlyNegative);
  const agreeing = requests.slice(0, last + 1);
  return countSessions(agreeing) >= MIN_SESSIONS_OF_REPEAT ? agreeing : requests;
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

/**
 * Returns groups of like requests that each span at least three sessions.
 *
 * A standing wish is seldom a message of its own. It is tacked on to a different task each time, so
 * clauses are compared as well as sentences. "Fix the login, and update the changelog", "The
 * changelog needs an update too" and "Add the export. Then update CHANGELOG.md" form one group.
 * Each request gathers those that are like it, and the largest gatherings take their sentences
 * first. Likeness is not passed on from member to member, which would join all talk on one topic. For
 * the same reason a group is dropped if its common terms mostly occur in other sentences.
 */
export function repeatedRequests(remarks: Remark[]): RepeatedRequest[] {
  const sessionsNaming = mentionCounter(remarks);
  const requests = remarks.flatMap(requestsIn);
  const uses = groupByKeys(requests, ({ terms }) => [...terms.keys()]);
  const byWording = Map.groupBy(requests, ({ terms }) => [...terms.keys()].sort().join());
  const gatherings = [...byWording.values()].flatMap((sameWording) => {
    const centre = sameWording[0] as Request;
    const sharedTerms = new Map<Request, number>();
    for (const term of centre.terms.keys()) {
      for (const other of uses.get(term)?.slice(-MAX_USES_COMPARED) ?? []) {
        sharedTerms.set(other, (sharedTerms.get(other) ?? 0) + 1);
      }
    }
    const members = new Set(sameWording);
    for (const [other, shared] of sharedTerms) {
      if ((shared >= 2 || centre.forbids) && areAlike(centre, other)) members.add(other);
    }
    const sessions = countSessions([...members]);
    return sessions >= MIN_SESSIONS_OF_REPEAT ? { members: [...members], sessions } : [];
  });
  const taken = new Set<string>();
  return gatherings.sort((a, b) => b.sessions - a.sessions).flatMap(({ members }) => {
    const free = new Map(members.filter(({ key }) => !taken.has(key)).map((one) => [one.key, one]));
    const group = withoutReversal([...free.values()].sort((a, b) => a.remark.at - b.remark.at));
    // What is left of a gathering that was mostly taken is the same request again.
    const isLeftover = free.size <= new Set(members.map(({ key }) => key)).size / 2;
    if (isLeftover || countSessions(group) < MIN_SESSIONS_OF_REPEAT) return [];
    const terms = commonTerms(group);
    const purity = Math.min(1, countSessions(group) / sessionsNaming([...terms.keys()]));
    if (purity < MIN_PURITY) return [];
    for (const { key } of group) taken.add(key);
    return { requests: group, terms, purity };
  });
}

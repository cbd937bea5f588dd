/**
 * The second stage of session search: reads the passages around the candidate messages, and scores
 * them against the query.
 */
import type { Context } from "../home/context.ts";
import { checksum } from "../system/hash.ts";
import type { Database } from "../system/sqlite.ts";
import { overlapsPeriod, type Period } from "../text/periods.ts";
import { sessionPath } from "../vault/sessions/session.ts";
import {
  findMessageCandidates,
  type SessionFilter,
  WEIGHT_BY_DISTANCE,
} from "./index/candidates.ts";
import { selectIds } from "./index/database.ts";
import { adaptQuery } from "./index/foreign_text.ts";
import { indexedSessionOf, readPassage, type SearchableMessage } from "./index/passages.ts";
import { type IndexedSession, ROWS_PER_SESSION, withSessionIndex } from "./index/session_index.ts";
import { sessionVocabulary } from "./index/session_vocabulary.ts";
import {
  adjacentPairShare,
  containsPhrase,
  dateCloseness,
  type Query,
  saturated,
  sum,
} from "./query.ts";
import { termExtractorFor } from "./terms.ts";
import { sessionTopic } from "./topics.ts";

export interface ScoredMessage {
  session: IndexedSession;
  message: SearchableMessage;
  score: number;
  /** The query, fitted to the languages of the project's sessions. */
  query: Query;
}

const MIN_CANDIDATES = 24;
/**
 * The index has no times of single messages, so a search within a period looks through up to this
 * many candidates to find enough that lie in the period.
 */
const MAX_CANDIDATES_FOR_PERIOD = 3000;
/**
 * The length penalty stops growing at this many terms, because agents' answers are normally long.
 */
const MAX_PENALISED_TERMS = 120;
/**
 * The weights of the signals that add to a passage's basic score, which is the share of the query
 * that it contains.
 */
const WEIGHTS = { session: 0.8, pairs: 1, date: 0.5, phrase: 0.5, opening: 0.15 };
/** The factor by which the scores of a session's task and title are multiplied. */
const HEADING_FACTOR = 1.3;
/**
 * The weight of a term that only shares a prefix with a query term, such as `config` for
 * `configuration`.
 */
const PREFIX_MATCH_WEIGHT = 0.3;

/** Stores a topic for each indexed session that has none for the current topic settings. */
function assignTopics({ env, config }: Context, database: Database, project: string): void {
  const key = checksum(JSON.stringify(config.topics));
  const label = database.prepare("UPDATE sources SET topic = ?, topicKey = ? WHERE n = ?");
  const unlabelled = database.prepare("SELECT n, name FROM sources WHERE topicKey IS NOT ?").all(
    key,
  );
  database.exec("BEGIN");
  for (const { n, name } of unlabelled as IndexedSession[]) {
    label.run(sessionTopic(env, project, name, config.topics), key, n);
  }
  database.exec("COMMIT");
}

function sharePrefix(a: string, b: string): boolean {
  const length = Math.min(a.length, b.length, 5);
  return length >= 4 && a.startsWith(b.slice(0, length));
}

function scorePassage(
  query: Query,
  weights: number[],
  passage: SearchableMessage[],
  centre: SearchableMessage,
): number {
  const termFrequencies = query.terms.map(() => 0);
  let pairScore = 0;
  const termsOf = termExtractorFor(query.terms, query.forms);
  for (const { ordinal, text } of passage) {
    const terms = termsOf(text);
    const distanceWeight = WEIGHT_BY_DISTANCE[Math.abs(ordinal - centre.ordinal)] ?? 0;
    // Penalise long messages, because a pasted log may contain any word by chance.
    const occurrenceWeight = distanceWeight /
      (0.4 + 0.6 * Math.min(terms.length, MAX_PENALISED_TERMS) / 20);
    for (const term of terms) {
      if (term === "") continue;
      const exact = query.terms.indexOf(term);
      const index = exact >= 0 ? exact : query.terms.findIndex((other) => sharePrefix(term, other));
      if (index >= 0) {
        termFrequencies[index] = (termFrequencies[index] ?? 0) +
          occurrenceWeight * (exact >= 0 ? 1 : PREFIX_MATCH_WEIGHT);
      }
    }
    pairScore = Math.max(pairScore, distanceWeight * adjacentPairShare(query, weights, terms));
  }
  const share = sum(
    termFrequencies.map((amount, index) => saturated(amount) * (weights[index] ?? 0)),
  );
  // Early messages get a bonus, because they tend to say what the session is about.
  const earlyBonus = 1 + WEIGHTS.opening / (1 + centre.ordinal / 4);
  return earlyBonus * share / sum(weights) + WEIGHTS.pairs * pairScore +
    (containsPhrase(query, centre.text) ? WEIGHTS.phrase : 0);
}

export async function scoreMessages(
  context: Context,
  project: string,
  typedQuery: Query,
  filter: SessionFilter & Period & { limit: number },
): Promise<ScoredMessage[]> {
  return await withSessionIndex(context, project, async (database) => {
    const query = { ...typedQuery, ...await adaptQuery(sessionVocabulary(database), typedQuery) };
    if (filter.topic) assignTopics(context, database, project);
    const sessionSpans = query.period &&
      database.prepare("SELECT n, first, last FROM sources").all() as IndexedSession[];
    const dateScores = new Map(
      sessionSpans?.map(({ n, first, last }) => [n, dateCloseness(query, first, last)]),
    );
    const headings = new Set(selectIds(
      database,
      `SELECT n * ${ROWS_PER_SESSION} + task AS id FROM sources UNION ALL SELECT n * ${ROWS_PER_SESSION} + title FROM sources`,
    ));
    const wanted = Math.max(MIN_CANDIDATES, filter.limit);
    const hasPeriod = filter.since !== undefined || filter.until !== undefined;
    const { weights, candidates } = findMessageCandidates(database, query, filter, {
      headings: { rows: headings, factor: HEADING_FACTOR },
      maxCandidates: hasPeriod ? MAX_CANDIDATES_FOR_PERIOD : wanted,
      bonus: (n, coverage) => WEIGHTS.session * coverage + WEIGHTS.date * (dateScores.get(n) ?? 0),
    });
    const scored: ScoredMessage[] = [];
    for (const candidate of candidates) {
      const session = indexedSessionOf(database, candidate.sessionId);
      if (!overlapsPeriod(filter, session.first, session.last)) continue;
      const path = sessionPath(context.env, project, session.name);
      const passage = readPassage(
        database,
        session,
        path,
        candidate.ordinal,
        WEIGHT_BY_DISTANCE.length - 1,
      );
      const message = passage.find(({ ordinal }) => ordinal === candidate.ordinal);
      if (!message || !overlapsPeriod(filter, message.entry.at)) continue;
      const factor = headings.has(candidate.sessionId * ROWS_PER_SESSION + candidate.ordinal)
        ? HEADING_FACTOR
        : 1;
      const score = factor * scorePassage(query, weights, passage, message) +
        WEIGHTS.session * candidate.blockCoverage +
        WEIGHTS.date * dateCloseness(query, message.entry.at);
      if (scored.push({ session, message, score, query }) === wanted) break;
    }
    return scored;
  }) ?? [];
}

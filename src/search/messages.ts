/**
 * The second stage of session search: reads the passages around the candidate messages, and scores
 * them against the query.
 */
import type { Context } from "../home/context.ts";
import { checksum } from "../system/hash.ts";
import type { Database } from "../system/sqlite.ts";
import { sessionPath } from "../vault/sessions/session.ts";
import { findCandidates, NEARNESS, type SourceFilter } from "./index/candidates.ts";
import { numbers } from "./index/database.ts";
import { type Message, readPassage, sourceOf } from "./index/passages.ts";
import { type Source, SPAN, withSessionIndex } from "./index/session_index.ts";
import { closeness, holdsPhrase, pairShare, type Query, saturated, sum } from "./query.ts";
import { termsAmong } from "./terms.ts";
import { sessionTopic } from "./topics.ts";

export interface ScoredMessage {
  source: Source;
  message: Message;
  score: number;
}

const SHORTLIST = 24;
/**
 * The length penalty stops growing at this many terms, because agents' answers are normally long.
 */
const LONG = 120;
/**
 * The weights of the signals that add to a passage's basic score, which is the share of the query
 * that it contains.
 */
const WEIGHTS = { session: 0.8, pairs: 1, date: 0.5, phrase: 0.5, opening: 0.15 };
/** The factor by which the scores of a session's task and title are multiplied. */
const HEADING = 1.3;
/**
 * The weight of a term that only shares a prefix with a query term, such as `config` for
 * `configuration`.
 */
const SAME_PREFIX = 0.3;

/** Stores a topic for each indexed session that has none for the current topic settings. */
function labelSources({ env, config }: Context, database: Database, project: string): void {
  const key = checksum(JSON.stringify(config.topics));
  const label = database.prepare("UPDATE sources SET topic = ?, topicKey = ? WHERE n = ?");
  const unlabelled = database.prepare("SELECT n, name FROM sources WHERE topicKey IS NOT ?").all(
    key,
  );
  database.exec("BEGIN");
  for (const { n, name } of unlabelled as Source[]) {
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
  passage: Message[],
  centre: Message,
): number {
  const held = query.terms.map(() => 0);
  let pairs = 0;
  const termsOf = termsAmong(query.terms);
  for (const { ordinal, text } of passage) {
    const terms = termsOf(text);
    const nearness = NEARNESS[Math.abs(ordinal - centre.ordinal)] ?? 0;
    // Penalise long messages, because a pasted log may contain any word by chance.
    const focus = nearness / (0.4 + 0.6 * Math.min(terms.length, LONG) / 20);
    for (const term of terms) {
      if (term === "") continue;
      const exact = query.terms.indexOf(term);
      const index = exact >= 0 ? exact : query.terms.findIndex((other) => sharePrefix(term, other));
      if (index >= 0) held[index] = (held[index] ?? 0) + focus * (exact >= 0 ? 1 : SAME_PREFIX);
    }
    pairs = Math.max(pairs, nearness * pairShare(query, weights, terms));
  }
  const share = sum(held.map((amount, index) => saturated(amount) * (weights[index] ?? 0)));
  // Early messages get a bonus, because they tend to say what the session is about.
  const opening = 1 + WEIGHTS.opening / (1 + centre.ordinal / 4);
  return opening * share / sum(weights) + WEIGHTS.pairs * pairs +
    (holdsPhrase(query, centre.text) ? WEIGHTS.phrase : 0);
}

export async function scoreMessages(
  context: Context,
  project: string,
  query: Query,
  filter: SourceFilter & { limit: number },
): Promise<ScoredMessage[]> {
  return await withSessionIndex(context, project, (database) => {
    if (filter.topic) labelSources(context, database, project);
    const dated = query.period &&
      database.prepare("SELECT n, first, last FROM sources").all() as Source[];
    const dates = new Map(dated?.map(({ n, first, last }) => [n, closeness(query, first, last)]));
    const headings = new Set(numbers(
      database,
      `SELECT n * ${SPAN} + task AS id FROM sources UNION ALL SELECT n * ${SPAN} + title FROM sources`,
    ));
    const { weights, candidates } = findCandidates(database, query.terms, filter, {
      headings: { rows: headings, factor: HEADING },
      most: Math.max(SHORTLIST, filter.limit),
      bonus: (n, coverage) => WEIGHTS.session * coverage + WEIGHTS.date * (dates.get(n) ?? 0),
    });
    return candidates.flatMap((candidate) => {
      const source = sourceOf(database, candidate.n);
      const path = sessionPath(context.env, project, source.name);
      const passage = readPassage(database, source, path, candidate.ordinal, NEARNESS.length - 1);
      const message = passage.find(({ ordinal }) => ordinal === candidate.ordinal);
      if (!message || message.entry.at < (filter.since ?? 0)) return [];
      const factor = headings.has(candidate.n * SPAN + candidate.ordinal) ? HEADING : 1;
      const score = factor * scorePassage(query, weights, passage, message) +
        WEIGHTS.session * candidate.session +
        WEIGHTS.date * closeness(query, message.entry.at);
      return { source, message, score };
    });
  }) ?? [];
}

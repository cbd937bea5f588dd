/** Searches records and conversations, and merges the results into one ranking. */
import type { Context } from "../home/context.ts";
import { isoTime } from "../system/time.ts";
import { overlapsPeriod, type Period } from "../text/periods.ts";
import { oneLine } from "../text/sanitise.ts";
import {
  isGlobalId,
  type Kind,
  type RecordAddress,
  recordId,
  repeatsTitle,
} from "../vault/records/record.ts";
import { type Role, roleOf } from "../vault/sessions/session.ts";
import { scoreMessages } from "./messages.ts";
import { parseQuery, type Query } from "./query.ts";
import { scoreRecords } from "./records.ts";
import { snippetOf } from "./snippet.ts";
import { recordTopic } from "./topics.ts";

export interface SearchRequest extends Period {
  query: string;
  kind?: Kind | "message";
  host?: string;
  topic?: string;
  /** Searches only the messages of this speaker, and no records. */
  role?: Role;
  /** Keeps only the hits that contain this text, in any case. */
  literal?: string;
  /** The superseded records that still hold on the reader's branch. */
  inForce?: RecordAddress[];
  limit: number;
}

export interface Hit {
  id: string;
  /** "session" is a whole session, which the query named by an id. */
  kind: Kind | "message" | "session";
  title: string;
  /** An excerpt, with the matching words between `**`. */
  snippet: string;
  project: string;
  at: string;
  score: number;
  session?: string;
  host?: string;
  origin?: string;
  author?: string;
  role?: Role;
}

/**
 * A hit whose `snippet` still holds the whole text. Snippets are cut only for the hits that are
 * returned.
 */
type UncutHit = Hit & { query: Query };

/** Each further hit in the same session has its score multiplied by this factor once more. */
const SAME_SESSION_DECAY = 0.6;
/** Records rank above messages, because someone chose to save them. */
const RECORD_BONUS = 1.3;
/** The share of a session's second-best passage's score that is added to the session's best hit. */
const SECOND_PASSAGE_SHARE = 0.1;

async function recordHits(
  context: Context,
  project: string,
  query: Query,
  { kind, host, topic, since, until, role, limit, inForce = [] }: SearchRequest,
): Promise<UncutHit[]> {
  if (kind === "message" || role) return [];
  const isFilteredLater = host || topic || until !== undefined;
  const filter = { kinds: kind && [kind], since, limit: isFilteredLater ? 500 : limit + 10 };
  return (await scoreRecords(context, project, query, filter))
    .filter(({ record }) =>
      record.status !== "superseded" ||
      inForce.some((address) => address.owner === project && recordId(address) === record.id)
    )
    .filter(({ record }) => overlapsPeriod({ until }, record.updated))
    .filter(({ record }) => !host || record.agent === host)
    .filter(({ record }) => !topic || recordTopic(record, context.config.topics) === topic)
    .map(({ record: { id, kind, title, body, updated, origin, agent, author }, score, query }) => ({
      query,
      id,
      kind,
      title: oneLine(title, 300),
      snippet: repeatsTitle({ title, body }) ? body : `${title}: ${body}`,
      project,
      at: isoTime(updated),
      score: score * RECORD_BONUS,
      host: agent,
      origin,
      author,
    }));
}

/** Returns the matching messages, unsorted, each with its whole text as `snippet`. */
export async function messageHits(
  context: Context,
  project: string,
  query: Query,
  request: SearchRequest,
): Promise<UncutHit[]> {
  if (request.kind && request.kind !== "message") return [];
  const sessionFactors = new Map<string, number>();
  const scored = await scoreMessages(context, project, query, request);
  return scored.sort((a, b) => b.score - a.score).map(({ session, message, score, query }) => {
    const factor = sessionFactors.get(session.name) ?? 1;
    const secondPassage = factor < 1
      ? undefined
      : scored.find((other) =>
        other.session.name === session.name && Math.abs(other.message.ordinal - message.ordinal) > 2
      );
    sessionFactors.set(session.name, factor * SAME_SESSION_DECAY);
    const at = isoTime(message.entry.at);
    const host = oneLine(session.host, 40);
    return {
      id: `${session.name}:${message.ordinal + 1}`,
      kind: "message",
      title: `${oneLine(message.entry.type, 20)} in ${host}, ${at.slice(0, 10)}`,
      snippet: message.text,
      query,
      project,
      at,
      score: score * factor + SECOND_PASSAGE_SHARE * (secondPassage?.score ?? 0),
      session: session.name,
      role: roleOf(message.entry),
      host,
    };
  });
}

export async function searchProjects(
  context: Context,
  projects: string[],
  request: SearchRequest,
): Promise<Hit[]> {
  const query = parseQuery(request.query, context.env.now());
  if (query.terms.length === 0) return [];
  const literal = request.literal?.toLowerCase();
  const candidates = new Map<string, UncutHit>();
  for (const project of projects) {
    for (const find of [recordHits, messageHits]) {
      for (const hit of await find(context, project, query, request)) {
        if (literal && !hit.snippet.toLowerCase().includes(literal)) continue;
        // Every project sees the global records.
        candidates.set(isGlobalId(hit.id) ? hit.id : `${project}/${hit.id}`, hit);
      }
    }
  }
  return [...candidates.values()].sort((a, b) => b.score - a.score).slice(0, request.limit)
    .map(({ query, ...hit }) => ({
      ...hit,
      snippet: snippetOf(hit.snippet, query.terms, query.forms),
      score: Number(hit.score.toFixed(3)),
    }));
}

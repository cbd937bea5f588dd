/** Turns a search query that is an id into hits for whole sessions. */
import { digestOf } from "../handoff/digest/cache.ts";
import type { Context } from "../home/context.ts";
import type { Hit, SearchRequest } from "../search/search.ts";
import { sessionTopic } from "../search/topics.ts";
import { isoTime } from "../system/time.ts";
import { withoutBoldMarkers } from "../text/bold.ts";
import { overlapsPeriod } from "../text/periods.ts";
import { oneLine } from "../text/sanitise.ts";
import { sessionNames } from "../vault/sessions/session.ts";
import { matchSessions } from "./session_ids.ts";

/** Above the score of any match of words. */
export const ID_SCORE = 100;
/** Some hosts' ids start with a date, but a date in a query is not meant as an id. */
const DATE = /^\d{4}-\d\d(?:-\d\d)?$/;

/**
 * Returns the sessions whose id is the query or one of its words. Ordinary words and numbers must
 * not match by chance, so the start of an id needs a digit and six characters, or eight among
 * other words.
 */
function sessionsWithId({ env }: Context, project: string, query: string): string[] {
  const words = query.split(/\s+/).filter((word) => !DATE.test(word));
  const possibleIds = !/\s/.test(query)
    ? words.filter((word) => /[\d_-]|^[a-f]{8}/i.test(word))
    : words.filter((word) => word.length >= 8 && /\d/.test(word) && /[a-z-]/i.test(word));
  const names = possibleIds.length > 0 ? sessionNames(env, project) : [];
  return possibleIds.flatMap((word) => {
    const matches = matchSessions(names, word);
    const isLongEnough = word.length >= 6 && /\d|^[a-f]{8}/i.test(word);
    return matches.isWhole || isLongEnough ? matches.names : [];
  });
}

/** Returns a hit for each session that the query names by an id, and that passes the filters. */
export async function idHits(
  context: Context,
  projects: string[],
  request: SearchRequest,
): Promise<Hit[]> {
  const { query, kind = "message", role, host, topic, limit } = request;
  if (kind !== "message" || role) return [];
  const hits = new Map<string, Hit>();
  for (const project of projects) {
    for (const session of sessionsWithId(context, project, query)) {
      if (hits.size === limit) break;
      const digest = await digestOf(context, project, session);
      if (!digest) continue;
      const { start, answer } = digest;
      const at = digest.at || (start.at ?? 0);
      const passesFilters = (!host || host === start.host) &&
        overlapsPeriod(request, start.at ?? at, at) &&
        (!topic || topic === sessionTopic(context.env, project, session, context.config.topics));
      if (!passesFilters) continue;
      const hostId = oneLine(start.host ?? "unknown", 40);
      const text = answer ? `Last answer: ${answer.text}` : "It has no answer.";
      hits.set(`${project}/${session}`, {
        id: session,
        kind: "session",
        title: `session in ${hostId}, ${isoTime(at).slice(0, 10)}`,
        snippet: oneLine(withoutBoldMarkers(text), 300),
        project,
        at: isoTime(at),
        score: ID_SCORE,
        session,
        host: hostId,
      });
    }
  }
  return [...hits.values()];
}

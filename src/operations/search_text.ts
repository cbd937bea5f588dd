/** Adds context to search hits, and formats them for a person or a model. */
import { digestOf } from "../handoff/digest/cache.ts";
import type { Digest } from "../handoff/digest/digest.ts";
import { openProjectWork } from "../handoff/project_work.ts";
import { taskLabel } from "../handoff/work.ts";
import type { Context } from "../home/context.ts";
import { teammateFinder } from "../projects/author.ts";
import type { Hit } from "../search/search.ts";
import { formatAge } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { isGlobalId } from "../vault/records/record.ts";
import { describeWriter } from "./record_diff.ts";
import type { Call } from "./operation.ts";
import { byTeammate, sessionTeammate } from "./teammates.ts";

export interface SearchResult extends Hit {
  /** For a conversation hit: what its session was working on, in a few words. */
  task?: string;
  teammate?: string;
}

/** Returns the task that the session was working on at the time of `hit`. */
async function taskAt(context: Context, session: string, hit: Hit): Promise<string | undefined> {
  let work: Digest | undefined = await digestOf(context, hit.project, session);
  // A session without a task may continue another's. That look-up is slow, so it is done only then.
  if (work && work.tasks.length === 0) {
    work = await (await openProjectWork(context, hit.project)).readChain(session);
  }
  const task = work?.tasks.findLast(({ at }) => at <= Date.parse(hit.at)) ?? work?.tasks[0];
  // Strip `**` from the task, because in the output it marks search matches.
  return work && taskLabel(work, 120, task)?.replace(/\*{2,}/g, "");
}

/** Adds to each hit its session's task, and its author if that is a teammate. */
export async function describeHits(call: Call, hits: Hit[]): Promise<SearchResult[]> {
  const { context, project } = call;
  const teammateOf = teammateFinder(context, project);
  const results: SearchResult[] = [];
  for (const hit of hits) {
    const { session, author } = hit;
    results.push({
      ...hit,
      task: session && await taskAt(context, session, hit),
      teammate: await (session ? sessionTeammate(call, session, hit.project) : teammateOf(author)),
    });
  }
  return results;
}

/** Formats the results. A session's hits are grouped, at the rank of its best hit. */
export function formatSearchResults(project: string, results: SearchResult[], now: number): string {
  const groups = new Map<string, SearchResult[]>();
  for (const hit of results) {
    const key = `${hit.project}/${hit.session ?? hit.id}`;
    groups.set(key, [...groups.get(key) ?? [], hit]);
  }
  return [...groups.values()].map((hits) => {
    const { id, kind, origin, host, at, session, task, snippet, ...bestHit } =
      hits[0] as SearchResult;
    const who = describeWriter({
      by: origin ?? "",
      author: bestHit.teammate,
      teammate: bestHit.teammate,
    });
    const source = session
      ? [host, byTeammate(bestHit.teammate) ?? []].flat()
      : [oneLine(`${kind} by ${who}`, 200)];
    const details = [...source, formatAge(Date.parse(at), now)];
    if (bestHit.project !== project && !isGlobalId(id)) details.push(`project ${bestHit.project}`);
    if (!session) return `${id} (${details.join(", ")})\n  ${snippet}`;
    const chronological = hits.toSorted((a, b) => a.at.localeCompare(b.at));
    return [
      `Session (${details.join(", ")})${task ? `: ${task}` : ""}`,
      ...chronological.map((hit) => `  ${hit.id} (${hit.role ?? hit.kind})\n    ${hit.snippet}`),
    ].join("\n");
  }).join("\n") || "Nothing found. Try fewer or other words.";
}

/** Search results as a person or a model reads them. */
import { digestOf } from "../handoff/digest/cache.ts";
import type { Digest } from "../handoff/digest/digest.ts";
import { openWork } from "../handoff/project_work.ts";
import { taskLabel } from "../handoff/work.ts";
import type { Context } from "../home/context.ts";
import { teammateFinder } from "../projects/author.ts";
import type { Hit } from "../search/search.ts";
import { age } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { isGlobalId } from "../vault/records/record.ts";
import { whoText } from "./differences.ts";
import type { Call } from "./operation.ts";
import { byTeammate, sessionTeammate } from "./teammates.ts";

export interface Result extends Hit {
  /** For a conversation hit: what its session was working on, in a few words. */
  task?: string;
  teammate?: string;
}

/** What a session was working on when `hit` was said. */
async function taskAt(context: Context, session: string, hit: Hit): Promise<string | undefined> {
  let work: Digest | undefined = await digestOf(context, hit.project, session);
  // Looking for the session that it carries on reads far more, so only one with no task does.
  if (work && work.tasks.length === 0) {
    work = await (await openWork(context, hit.project)).of(session);
  }
  const task = work?.tasks.findLast(({ at }) => at <= Date.parse(hit.at)) ?? work?.tasks[0];
  // Only matches may stand between `**`.
  return work && taskLabel(work, 120, task)?.replace(/\*{2,}/g, "");
}

/** The hits, each with its session's task, and with its author if that is someone else. */
export async function describeHits(call: Call, hits: Hit[]): Promise<Result[]> {
  const { context, project } = call;
  const teammateOf = teammateFinder(context, project);
  const results: Result[] = [];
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

/** A session's hits stand together, where its best one ranks. */
export function resultsText(project: string, results: Result[], now: number): string {
  const groups = new Map<string, Result[]>();
  for (const hit of results) {
    const key = `${hit.project}/${hit.session ?? hit.id}`;
    groups.set(key, [...groups.get(key) ?? [], hit]);
  }
  return [...groups.values()].map((hits) => {
    const { id, kind, origin, host, at, session, task, snippet, ...best } = hits[0] as Result;
    const who = whoText({ by: origin ?? "", author: best.teammate, teammate: best.teammate });
    const source = session
      ? [host, byTeammate(best.teammate) ?? []].flat()
      : [oneLine(`${kind} by ${who}`, 200)];
    const facts = [...source, age(Date.parse(at), now)];
    if (best.project !== project && !isGlobalId(id)) facts.push(`project ${best.project}`);
    if (!session) return `${id} (${facts.join(", ")})\n  ${snippet}`;
    const inTurn = hits.toSorted((a, b) => a.at.localeCompare(b.at));
    return [
      `Session (${facts.join(", ")})${task ? `: ${task}` : ""}`,
      ...inTurn.map((hit) => `  ${hit.id} (${hit.role ?? hit.kind})\n    ${hit.snippet}`),
    ].join("\n");
  }).join("\n") || "Nothing found. Try fewer or other words.";
}

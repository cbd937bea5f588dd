/** Turns the commit ids in a search query into hits for the sessions behind those commits. */
import { canonicalHostId } from "../hosts/hooks.ts";
import { evidenceText } from "../provenance/why_text.ts";
import { describeError } from "../system/errors.ts";
import { withoutBoldMarkers } from "../text/bold.ts";
import { overlapsPeriod, parsePeriod } from "../text/periods.ts";
import { oneLine } from "../text/sanitise.ts";
import { ID_SCORE } from "./id_hits.ts";
import type { Call } from "./operation.ts";
import type { SearchResult } from "./search_text.ts";
import { explainCommit, openCallersRepository } from "./why.ts";

const MAX_COMMITS = 3;

type Filters = Partial<Record<"kind" | "role" | "topic" | "host" | "since" | "until", string>>;

/** `problem` says why git failed. The search for words still has its results then. */
export async function commitHits(
  call: Call,
  ids: string[],
  { kind = "message", role, topic, host: wantedHost, since, until }: Filters,
): Promise<{ hits: SearchResult[]; problem?: string }> {
  const repository = openCallersRepository(call);
  const hits: SearchResult[] = [];
  if (!repository || kind !== "message" || role || topic) return { hits };
  const period = await parsePeriod(call.context.env, { since, until });
  for (const id of [...new Set(ids)].slice(0, MAX_COMMITS)) {
    let commit;
    try {
      commit = await repository.findCommit(id);
    } catch (error) {
      return { hits, problem: oneLine(describeError(error), 300) };
    }
    const answer = commit && await explainCommit(call, repository, commit);
    for (const { id: session, host, at, title, teammate, ...link } of answer?.sessions ?? []) {
      const isWanted = (!wantedHost || canonicalHostId(wantedHost) === host) &&
        overlapsPeriod(period, Date.parse(at));
      if (!isWanted) continue;
      const request = link.asked ? ` Request [${link.asked.id}]: ${link.asked.text}` : "";
      const snippet =
        `Commit ${id.slice(0, 8)} "${answer?.commit?.subject}", ${link.confidence}: ` +
        `the session ${evidenceText(link)}.${request}`;
      hits.push({
        id: session,
        kind: "session",
        title: `session in ${oneLine(host, 40)}, ${at.slice(0, 10)}`,
        snippet: oneLine(withoutBoldMarkers(snippet), 600),
        project: call.project.id,
        at,
        score: ID_SCORE,
        session,
        host: oneLine(host, 40),
        task: title,
        teammate,
      });
    }
  }
  return { hits };
}

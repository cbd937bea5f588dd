/** Adds context to search hits, and formats them for a person or a model. */
import { openProjectWork, type ProjectWork } from "../handoff/project_work.ts";
import { openingTask, sessionTitle } from "../handoff/work.ts";
import { teammateFinder } from "../projects/author.ts";
import type { Hit } from "../search/search.ts";
import { queryTerms } from "../search/terms.ts";
import { readText } from "../system/files.ts";
import { formatAge } from "../system/time.ts";
import { withoutBoldMarkers } from "../text/bold.ts";
import { oneLine } from "../text/sanitise.ts";
import { isGlobalId } from "../vault/records/record.ts";
import { parseEntries, sessionPath } from "../vault/sessions/session.ts";
import { type HitOutcome, outcomeFinder } from "./hit_outcome.ts";
import { fateLabels, sessionMessages } from "../provenance/session_messages.ts";
import { branchLabelsOfHits } from "./branch_labels.ts";
import { describeWriter } from "./record_diff.ts";
import type { Call } from "./operation.ts";
import { byTeammate, sessionTeammate } from "./teammates.ts";

/** The most later words that are quoted under one session's hits. */
const MAX_QUOTES_PER_SESSION = 3;
/**
 * Finding later words is slow. Once the best sessions have this many of the person's messages
 * between them, the other sessions' later words are left to `get`.
 */
const MAX_COMPARED_MESSAGES = 50;
/** The later words of a session whose file is longer than this are left to `get` too. */
const MAX_COMPARED_SESSION_CHARS = 1_000_000;

export interface SearchResult extends Hit, HitOutcome {
  /** For a hit in a session: the session's title. */
  task?: string;
  /** The session's first task, if the session later moved on to another. */
  openingTask?: string;
  teammate?: string;
  /** For a record: the branch on which it was saved, unless that work is known to be merged. */
  branchLabel?: string;
}

/** Groups hits by session, in the order of each group's best hit. A record is a group by itself. */
function groupBySession<Item extends Hit>(hits: Item[]): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const hit of hits) {
    const key = `${hit.project}/${hit.session ?? hit.id}`;
    if (!groups.get(key)?.push(hit)) groups.set(key, [hit]);
  }
  return [...groups.values()];
}

/** Adds to each hit its session's title, what came of the hit, and its author if a teammate. */
export async function describeHits(
  call: Call,
  hits: Hit[],
  query: string,
): Promise<SearchResult[]> {
  const { context } = call;
  const teammateOf = teammateFinder(context, call.project);
  const projectWorks = new Map<string, ProjectWork>();
  const branchLabels = await branchLabelsOfHits(call, hits);
  const results: SearchResult[] = hits.map((hit) => ({
    ...hit,
    branchLabel: branchLabels.get(hit),
  }));
  let comparedMessages = 0;
  for (const group of groupBySession(results)) {
    const [bestHit] = group;
    const { session, project, author } = bestHit;
    if (!session) {
      bestHit.teammate = await teammateOf(author);
      continue;
    }
    const projectWork = projectWorks.get(project) ?? await openProjectWork(context, project);
    projectWorks.set(project, projectWork);
    const work = await projectWork.readChain(session);
    const task = work && sessionTitle(work);
    const ownWork = await projectWork.readSession(session);
    const firstTask = ownWork && openingTask(ownWork);
    const opening = firstTask && unmarked(firstTask.plan ?? firstTask.name, 120);
    const tasks = {
      task,
      openingTask: opening === unmarked(task ?? "", 120) ? undefined : opening,
    };
    const teammate = await sessionTeammate(call, session, project);
    const text = readText(sessionPath(context.env, project, session)) ?? "";
    const quotesLaterWords = comparedMessages < MAX_COMPARED_MESSAGES &&
      text.length < MAX_COMPARED_SESSION_CHARS;
    // A hit's title starts with its entry's type. Only calls and undone turns have a fate to show.
    const mayHaveFate = group.some(({ title }) => /^(?:tool|error|plan) /.test(title)) ||
      text.includes('"type":"undo"');
    const messages = quotesLaterWords || mayHaveFate
      ? sessionMessages(session, parseEntries(text))
      : [];
    comparedMessages += messages.filter(({ words }) => words !== undefined).length;
    const outcomeOf = outcomeFinder(messages, queryTerms(query), quotesLaterWords);
    for (const hit of group) Object.assign(hit, tasks, { teammate }, outcomeOf(hit.id));
  }
  return results;
}

/** Removes bold markers from quoted text, because in the results they mark search matches. */
const unmarked = (text: string, bytes = 400): string => oneLine(withoutBoldMarkers(text), bytes);

function formatSessionHit(hit: SearchResult): string {
  const { id, kind, role, snippet, error, command, lastRun } = hit;
  return [
    `  ${id} (${[role ?? kind, ...fateLabels(hit)].join(", ")})`,
    snippet,
    error && `Error: ${unmarked(error)}`,
    command && `From: ${unmarked(command)}`,
    lastRun && `Its last run in this session: ${fateLabels(lastRun)} (${lastRun.id})`,
  ].filter(Boolean).join("\n    ");
}

/** Formats one session's hits, and the person's later words about them, in the order of events. */
function sessionLines(hits: SearchResult[]): string[] {
  const quotes = new Map(hits.flatMap(({ later = [] }) => later).map((quote) => [quote.id, quote]));
  for (const { id } of hits) quotes.delete(id);
  const numberOf = (id: string): number => Number(/:(\d+)$/.exec(id)?.[1] ?? 0);
  return [
    ...hits.map((hit) => ({ ...hit, text: formatSessionHit(hit) })),
    ...[...quotes.values()].slice(0, MAX_QUOTES_PER_SESSION).map(({ id, at, text, answer }) => ({
      id,
      at,
      text: `  ${id} (user, later)\n    ${unmarked(text)}` +
        (answer ? `\n    Answer: ${unmarked(answer.text)}` : ""),
    })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at) || numberOf(a.id) - numberOf(b.id))
    .map(({ text }) => text);
}

/** Formats the results. A session's hits are grouped, at the rank of its best hit. */
export function formatSearchResults(project: string, results: SearchResult[], now: number): string {
  return groupBySession(results).map((hits) => {
    const { id, kind, origin, host, at, session, task, snippet, ...bestHit } = hits[0];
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
    if (bestHit.branchLabel) details.push(bestHit.branchLabel);
    if (!session) return `${id} (${details.join(", ")})\n  ${snippet}`;
    const heading = `Session (${details.join(", ")})${task ? `: ${task}` : ""}`;
    const opening = bestHit.openingTask ? [`  Began with: ${bestHit.openingTask}`] : [];
    return [heading, ...opening, ...sessionLines(hits)].join("\n");
  }).join("\n") || "Nothing found. Try fewer or other words.";
}

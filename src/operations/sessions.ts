/**
 * The `sessions` operation, which lists sessions or unfinished work, or shows one session's
 * entries.
 */
import * as z from "zod/mini";
import { surveyWork } from "../handoff/choose_work.ts";
import { outcomesOf } from "../handoff/timeline.ts";
import { openProjectWork, type ProjectWork } from "../handoff/project_work.ts";
import { standpointIn } from "../handoff/standpoint.ts";
import { type LooseEnd, looseEnds } from "../handoff/unfinished.ts";
import { NOTES_HOST, sessionTitle } from "../handoff/work.ts";
import { canonicalHostId } from "../hosts/hooks.ts";
import { teammateFinder } from "../projects/author.ts";
import { sessionTopic } from "../search/topics.ts";
import { formatAge, isoTime } from "../system/time.ts";
import { overlapsPeriod, parsePeriod, type Period, withAbsolutePeriod } from "../text/periods.ts";
import { oneLine } from "../text/sanitise.ts";
import {
  type Entry,
  inOrder,
  readEntries,
  readStart,
  readTail,
  sessionNames,
  sessionPath,
} from "../vault/sessions/session.ts";
import { resolveSession } from "./resolve_ids.ts";
import type { Call } from "./operation.ts";
import { defineOperation } from "./user_operation.ts";
import { flag, nonEmptyText, optionalInteger } from "../system/schemas.ts";
import { checkTopic } from "./search.ts";
import { byTeammate } from "./teammates.ts";

export interface SessionSummary {
  id: string;
  host: string;
  start: string;
  /** The time of the last activity. Closing the session, perhaps days later, does not count. */
  end: string;
  /** Whether the session's last entry is its end. */
  ended: boolean;
  /** The branch that the session started on. For unfinished work, the branch that it ended on. */
  branch?: string;
  /** The branch that the session ended on, which is the branch that its handoff names. */
  lastBranch?: string;
  worktree?: string;
  background?: boolean;
  scripted?: boolean;
  /** The session's author, if that is a teammate rather than the reader. */
  teammate?: string;
  /** See `sessionTitle`. */
  title?: string;
}

/**
 * Finding the topic is slower than the rest of a summary, so it is added only where it is shown.
 */
type WithTopic<Summary> = Summary & { topic: string };

export interface ActiveSession extends SessionSummary {
  /** What the work is known to have left open. */
  looseEnds: LooseEnd[];
  /** Always false: only unfinished work is listed. */
  looksFinished: boolean;
}

/** The end of a session's file. `last` is the last entry that is not an "end" entry. */
interface SessionTail {
  id: string;
  last: Entry | undefined;
  ended: boolean;
}

function tailFromEntries(id: string, entries: Entry[]): SessionTail {
  const last = entries.findLast(({ type }) => type !== "end");
  return { id, last, ended: entries.at(-1)?.type === "end" };
}

async function summarise(
  { context, project }: Call,
  work: ProjectWork,
  { id, last, ended }: SessionTail,
): Promise<SessionSummary> {
  const { host = "unknown", branch, worktree, background, scripted, author, at = 0 } =
    readStart(sessionPath(context.env, project.id, id)) ?? {};
  const sessionWork = await work.readChain(id);
  return {
    id,
    host,
    start: isoTime(at),
    end: isoTime(last?.at ?? at),
    ended,
    branch,
    lastBranch: sessionWork?.branch ?? branch,
    worktree,
    background,
    scripted: scripted ? true : undefined,
    teammate: await teammateFinder(context, project)(author),
    title: sessionWork && sessionTitle(sessionWork),
  };
}

function withTopic<Summary extends SessionSummary>(
  { context: { env, config }, project }: Call,
  summary: Summary,
): WithTopic<Summary> {
  return { ...summary, topic: sessionTopic(env, project.id, summary.id, config.topics) };
}

/** Reads the last 2 KB of a session's file, or 256 KB if that has no activity. */
function readSessionTail({ context: { env }, project }: Call, id: string): SessionTail {
  const readLastBytes = (bytes: number): SessionTail =>
    tailFromEntries(id, readTail(sessionPath(env, project.id, id), bytes).entries);
  const tail = readLastBytes(2048);
  return tail.last ? tail : readLastBytes(256 * 1024);
}

/**
 * Whether a session has activity in the period. A session that was left on Monday and resumed on
 * Friday has none on Wednesday, so the entries are read if neither end lies in the period.
 */
function isActiveIn(
  { context, project }: Call,
  { id, last }: SessionTail,
  period: Period,
): boolean {
  const end = last?.at ?? 0;
  if (overlapsPeriod(period, end)) return true;
  if (end < (period.since ?? 0)) return false;
  const path = sessionPath(context.env, project.id, id);
  const start = readStart(path)?.at ?? 0;
  return overlapsPeriod(period, start) || overlapsPeriod(period, start, end) &&
      readEntries(path).some(({ type, at }) => type !== "end" && overlapsPeriod(period, at));
}

/**
 * Lists up to `limit` sessions that pass `filter` and were active in `period`, the most recently
 * active first.
 */
export async function listSessions(
  call: Call,
  work: ProjectWork,
  limit: number,
  filter = (_: SessionSummary): boolean => true,
  period: Period = {},
): Promise<SessionSummary[]> {
  const { context, project } = call;
  const tails = sessionNames(context.env, project.id).map((id) => readSessionTail(call, id))
    .sort((a, b) => (b.last?.at ?? 0) - (a.last?.at ?? 0));
  const summaries: SessionSummary[] = [];
  for (const tail of tails) {
    if (!isActiveIn(call, tail, period)) continue;
    const summary = await summarise(call, work, tail);
    if (filter(summary) && summaries.push(summary) === limit) break;
  }
  return summaries;
}

/** Lists the last week's unfinished work, each piece by its latest session. */
export async function activeSessions(call: Call, period: Period = {}): Promise<ActiveSession[]> {
  const { context, project, caller: { standpoint = standpointIn(context, project) } } = call;
  const { projectWork, git, unfinished } = await surveyWork(context, project, standpoint);
  const summaries: ActiveSession[] = [];
  for (const unfinishedWork of unfinished) {
    const callInOwningProject = {
      ...call,
      project: { ...project, id: unfinishedWork.projects[unfinishedWork.name] ?? project.id },
    };
    const tail = readSessionTail(callInOwningProject, unfinishedWork.name);
    if (!isActiveIn(callInOwningProject, tail, period)) continue;
    summaries.push({
      ...await summarise(callInOwningProject, projectWork, tail),
      branch: unfinishedWork.branch,
      title: sessionTitle(unfinishedWork),
      looseEnds: looseEnds(unfinishedWork, git?.fates[unfinishedWork.name]),
      looksFinished: false,
    });
  }
  return summaries;
}

function formatEntry(entry: Entry, outcomes: Map<string, string>): string | undefined {
  switch (entry.type) {
    case "user":
      return `user: ${entry.text ?? `(${entry.length} characters, hash ${entry.hash})`}`;
    case "agent":
    case "delegation":
      return `${entry.type}: ${entry.text}`;
    case "tool": {
      const outcome = outcomes.has(entry.call) ? ` (${outcomes.get(entry.call)})` : "";
      return `tool ${entry.name}${outcome}: ${entry.command ?? entry.paths?.join(", ") ?? ""}`;
    }
    case "note":
      return `note: ${
        [entry.next, entry.failed, entry.questions].flatMap((items) => items ?? []).join("; ")
      }`;
    case "todos":
      return `todos: ${
        entry.items.map(({ id, text, status }) =>
          `${text ?? `item ${id}`} (${status ?? "pending"})`
        ).join("; ")
      }`;
    case "branch":
      return `branch: ${entry.branch}`;
    default:
      return "text" in entry && entry.text ? `${entry.type}: ${entry.text}` : undefined;
  }
}

function formatSummary(
  { id, start, branch, lastBranch = branch, topic, title, teammate }: WithTopic<SessionSummary>,
): string {
  const details = [
    start.slice(0, 16),
    byTeammate(teammate),
    lastBranch && `on ${lastBranch}`,
    branch && branch !== lastBranch && `started on ${branch}`,
    topic && `topic: ${topic}`,
  ];
  return oneLine(`${id} (${details.filter(Boolean).join(", ")}) ${title ?? ""}`, 500);
}

function formatActiveSession(
  { id, host, branch, end, title, looseEnds, teammate }: ActiveSession,
  now: number,
): string {
  const details = [
    host !== NOTES_HOST && host,
    byTeammate(teammate),
    branch && `on ${branch}`,
    formatAge(Date.parse(end), now),
    ...looseEnds,
  ];
  return oneLine(`${id} (${details.filter(Boolean).join(", ")}) ${title ?? ""}`, 500);
}

export const sessionsOperation = defineOperation({
  name: "sessions",
  description: "List this project's sessions, or show one's activity.",
  input: {
    id: z.optional(nonEmptyText(400)),
    host: z.optional(nonEmptyText(40)),
    topic: z.optional(nonEmptyText(100)),
    since: z.optional(nonEmptyText(40)),
    until: z.optional(nonEmptyText(40)),
    limit: optionalInteger(1, 100_000),
    active: flag,
  },
  effect: "reads",
  idArguments: ["id"],
  workContext: ({ active }) => active ? { git: true } : undefined,
  resolveInput: withAbsolutePeriod,
  async run(
    call,
    { id, host, topic, since, until, active, limit = 50 },
  ): Promise<
    | {
      sessions: WithTopic<SessionSummary | ActiveSession>[];
      active?: boolean;
      filtered?: boolean;
    }
    | WithTopic<SessionSummary> & { entries: Entry[] }
  > {
    checkTopic(call.context, topic);
    const period = await parsePeriod(call.context.env, { since, until });
    if (id === undefined) {
      const filter = (session: SessionSummary): boolean =>
        (canonicalHostId(host) ?? session.host) === session.host &&
        (!topic || withTopic(call, session).topic === topic);
      const period = await parsePeriod(call.context.env, { since, until });
      const sessions = active
        ? (await activeSessions(call, period)).filter(filter).slice(0, limit)
        : await listSessions(
          call,
          await openProjectWork(call.context, call.project.id),
          limit,
          filter,
          period,
        );
      const filtered = host || topic || since || until ? true : undefined;
      return { sessions: sessions.map((session) => withTopic(call, session)), active, filtered };
    }
    const name = await resolveSession(call, id);
    const entries = inOrder(readEntries(sessionPath(call.context.env, call.project.id, name)));
    const work = await openProjectWork(call.context, call.project.id);
    return {
      ...withTopic(call, await summarise(call, work, tailFromEntries(name, entries))),
      entries: entries.filter(({ at }) => overlapsPeriod(period, at)),
    };
  },
  formatText(output, now) {
    if ("sessions" in output) {
      return output.sessions.map((session) =>
        "looseEnds" in session ? formatActiveSession(session, now) : formatSummary(session)
      ).join("\n") ||
        (output.filtered
          ? "No session matches."
          : output.active
          ? "No work of the last week is known to be unfinished."
          : "No sessions yet. carryover import finds past ones.");
    }
    const outcomes = outcomesOf(output.entries);
    const lines = output.entries.flatMap((entry) => {
      const line = formatEntry(entry, outcomes);
      return line ? `${isoTime(entry.at).slice(11, 19)} ${oneLine(line, 400)}` : [];
    });
    const locationLine = oneLine(
      `${output.host} in ${output.worktree ?? "an unknown folder"}, until ${
        output.end.slice(0, 16)
      }`,
      600,
    );
    return [formatSummary(output), locationLine, ...lines].join("\n");
  },
});

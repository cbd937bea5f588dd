/** The handoff: a piece of work as the next agent needs it, in the person's own words. */
import type { Context } from "../home/context.ts";
import { teammateFinder } from "../projects/author.ts";
import type { Project } from "../projects/projects.ts";
import { oneLine } from "../text/sanitise.ts";
import type { Digest } from "../vault/digests/digest.ts";
import { keepWeightiest } from "../vault/digests/tasks.ts";
import { type Note, readStart, sessionPath, type Todo } from "../vault/sessions/session.ts";
import { looksFinished, openWork, type Work } from "./work.ts";

export interface Handoff extends Required<Note> {
  session: string;
  host: string;
  at: number;
  /** Who else's requests it holds: the session's author, or the author of one that it carries on. */
  teammate?: string;
  branch?: string;
  /** The earlier sessions that this one carries on, nearest first. */
  continues: string[];
  /** The request that opened the current task, and the session's first where that is another. */
  task?: string;
  openingTask?: string;
  /** The heading of the task's plan, and the session's title. */
  plan?: string;
  title?: string;
  /** Constraints and corrections, oldest first. */
  asked: string[];
  requests: string[];
  answer?: string;
  /** The session stopped before it answered the last request. */
  unfinished: boolean;
  /** Its edits are committed or its todo list is done, and nothing is left open. */
  looksFinished: boolean;
  todos: Pick<Required<Todo>, "text" | "status">[];
  /** Set when `next` or `todos` is from an earlier session. */
  stepsInherited?: boolean;
  files: string[];
  /** Latest first. */
  commits: string[];
  uncommitted: boolean;
  /** The last command that failed and has not passed since, and why it did. */
  failedCommand?: string;
  error?: string;
  /** Set when another command for the same kind of check has passed since. */
  outrun?: boolean;
  summary?: string;
}

const FILES = 12;
const ASKED = 10;

export function toHandoff(work: Work, teammate?: string): Handoff {
  const { name, start, at, branch, task, requests, answer, next, failed, questions } = work;
  const failure = work.failures.at(-1);
  return {
    session: name,
    host: start.host ?? "unknown",
    at,
    teammate,
    branch,
    continues: work.before,
    task: task?.text,
    openingTask: work.openingTask?.text,
    plan: task?.plan,
    title: work.title?.text,
    asked: keepWeightiest(work.asked, ASKED).map(({ text }) => text),
    requests,
    answer,
    unfinished: work.unanswered,
    looksFinished: looksFinished(work),
    next,
    todos: work.todos.map(({ text, status }) => ({ text, status })),
    stepsInherited: work.inheritsSteps,
    failed,
    questions,
    files: work.files.slice(0, FILES),
    commits: work.commits,
    uncommitted: work.work === "edited",
    failedCommand: failure?.command,
    error: failure?.error,
    outrun: failure?.isOutrun || undefined,
    summary: work.summary,
  };
}

/** The people other than the reader whose sessions a piece of work consists of. */
export async function teammatesIn(
  context: Context,
  project: Project,
  work: Work,
): Promise<string | undefined> {
  const teammateOf = teammateFinder(context, project);
  const earlier = work.before.map((name) => readStart(sessionPath(context.env, project.id, name)));
  const names = new Set<string | undefined>();
  for (const start of [work.start, ...earlier]) names.add(await teammateOf(start?.author));
  return [...names].filter(Boolean).join(" and ") || undefined;
}

/** The handoff of a person's latest session: this branch's if it has one, else any branch's. */
export async function latestHandoff(
  context: Context,
  project: string,
  branch: string | undefined,
): Promise<Handoff | undefined> {
  const work = await (await openWork(context, project)).latest({ branch });
  return work && toHandoff(work);
}

/** A task in a few words: its plan's heading, the session's title, or how the request began. */
export function taskLabel(
  { task, openingTask, title, asked, requests }: Digest,
  bytes: number,
): string | undefined {
  const label = task?.plan ?? task?.text ?? asked[0]?.text ?? title?.text ?? requests[0];
  const titled = title && !openingTask && !task?.plan && label !== title.text
    ? `${title.text}: ${label}`
    : label;
  return titled && oneLine(titled, bytes);
}

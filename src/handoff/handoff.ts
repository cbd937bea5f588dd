/** The facts of a handoff, as `--json` gives them. */
import type { Context } from "../home/context.ts";
import { teammateFinder } from "../projects/author.ts";
import type { Project } from "../projects/projects.ts";
import { clipMiddle } from "../system/text.ts";
import { type Note, readStart, type Todo } from "../vault/sessions/session.ts";
import { keepWeightiest } from "./digest/digest.ts";
import type { Fate, GitReport } from "./git/report.ts";
import {
  hasLeftChanges,
  isInterrupted,
  type LooseEnd,
  looseEnds,
  openFailure,
} from "./unfinished.ts";
import { openingTask, pathInChain, type Work } from "./work.ts";

export interface Handoff extends Required<Note> {
  session: string;
  host: string;
  at: number;
  /** Who else's requests it holds: the session's author, or the author of one that it carries on. */
  teammate?: string;
  branch?: string;
  /** The earlier sessions that this one carries on, nearest first. */
  continues: string[];
  /** The request that names the work, and the first such request where that is another. */
  task?: string;
  openingTask?: string;
  /** The heading of the task's plan, and the session's title. */
  plan?: string;
  title?: string;
  /** Constraints and corrections, oldest first. */
  asked: string[];
  requests: string[];
  answer?: string;
  /** The last turn has no end. `unfinished` is the same. */
  interrupted: boolean;
  unfinished: boolean;
  /** What the work is known to have left open. */
  looseEnds: LooseEnd[];
  /** It has committed, been merged or done every todo item, and has no loose end. No text claims more. */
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
  /** The work tree now, and what has become of the work. */
  git?: Omit<GitReport, "fates"> & Fate;
}

const FILES = 12;
const ASKED = 10;

export function toHandoff(work: Work, report?: GitReport, teammate?: string): Handoff {
  const { name, start, at, branch, tasks, next, failed, questions, commits, todos } = work;
  const { fates, ...state } = report ?? {};
  const fate = fates?.[name];
  const failure = openFailure(work, fate);
  const ends = looseEnds(work, fate);
  return {
    session: name,
    host: start.host ?? "unknown",
    at,
    teammate,
    branch,
    continues: work.before,
    task: tasks.at(-1)?.name,
    openingTask: openingTask(work)?.name,
    plan: tasks.at(-1)?.plan,
    title: work.title?.text,
    asked: keepWeightiest(work.asked, ASKED).map(({ text }) => text),
    requests: work.requests.map(({ text }) => clipMiddle(text, 2000)),
    answer: work.answer?.text,
    interrupted: isInterrupted(work),
    unfinished: isInterrupted(work),
    looseEnds: ends,
    looksFinished: ends.length === 0 && !failure &&
      (commits.length + todos.length > 0 || !!fate?.merged || fate?.edits === "committed"),
    next,
    todos: todos.map(({ text, status }) => ({ text, status })),
    stepsInherited: work.inheritsSteps,
    failed,
    questions,
    files: work.files.slice(0, FILES),
    commits,
    uncommitted: hasLeftChanges(work, fate?.edits === "none" ? {} : fate),
    failedCommand: failure?.command,
    error: failure?.error,
    outrun: failure?.isOutrun || undefined,
    summary: work.summary?.text,
    git: report && { ...state, ...fate },
  };
}

/** The people other than the reader whose sessions a piece of work consists of. */
export async function teammatesIn(
  context: Context,
  project: Project,
  work: Work,
): Promise<string | undefined> {
  const teammateOf = teammateFinder(context, project);
  const earlier = work.before.map((name) => readStart(pathInChain(context.env, work, name)));
  const names = new Set<string | undefined>();
  for (const start of [work.start, ...earlier]) names.add(await teammateOf(start?.author));
  return [...names].filter(Boolean).join(" and ") || undefined;
}

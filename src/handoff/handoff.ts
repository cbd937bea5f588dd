/** Builds the structured form of a handoff, which `--json` prints. */
import type { Context } from "../home/context.ts";
import { teammateFinder } from "../projects/author.ts";
import type { Project } from "../projects/projects.ts";
import { clipMiddle } from "../system/text.ts";
import { readStart, type SessionNote, type Todo } from "../vault/sessions/session.ts";
import { keepHighestWeighted } from "./digest/digest.ts";
import type { GitReport, WorkFate } from "./git/report.ts";
import {
  hasUncommittedChanges,
  isInterrupted,
  type LooseEnd,
  looseEnds,
  openFailure,
} from "./unfinished.ts";
import { chainSessionPath, openingTask, type Work } from "./work.ts";

export interface Handoff extends Required<SessionNote> {
  session: string;
  host: string;
  at: number;
  /** The teammates, if any, who wrote this session, a session that it continues, or a note. */
  teammate?: string;
  branch?: string;
  /** The earlier sessions that this session continues, most recent first. */
  continues: string[];
  /**
   * The request that defines the current task, and the first task's request if that is different.
   */
  task?: string;
  openingTask?: string;
  /** The heading of the task's plan, and the session's title. */
  plan?: string;
  title?: string;
  /** Constraints and corrections, oldest first. */
  asked: string[];
  /** The user's last few messages, and the agent's last message. */
  requests: string[];
  answer?: string;
  /** Whether the last turn did not finish. `unfinished` always has the same value. */
  interrupted: boolean;
  unfinished: boolean;
  /** The known reasons why the work is not finished. */
  looseEnds: LooseEnd[];
  /**
   * Whether the work has no loose ends, and was committed or merged or completed its todo list. The
   * text form of a handoff makes no such claim.
   */
  looksFinished: boolean;
  todos: Pick<Required<Todo>, "text" | "status">[];
  /** Set when `next` or `todos` is from an earlier session. */
  stepsInherited?: boolean;
  files: string[];
  /** Latest first. */
  commits: string[];
  uncommitted: boolean;
  /** The last command that failed and has not passed since, and its error line. */
  failedCommand?: string;
  error?: string;
  /** Set when a different command for the same kind of check has passed since the failure. */
  outrun?: boolean;
  summary?: string;
  /** The current state of the work tree, and what happened to the work's branch and edits. */
  git?: Omit<GitReport, "fates"> & WorkFate;
}

const MAX_FILES = 12;
const MAX_KEY_MESSAGES = 10;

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
    continues: work.earlierSessions,
    task: tasks.at(-1)?.name,
    openingTask: openingTask(work)?.name,
    plan: tasks.at(-1)?.plan,
    title: work.title?.text,
    asked: keepHighestWeighted(work.keyMessages, MAX_KEY_MESSAGES).map(({ text }) => text),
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
    files: work.files.slice(0, MAX_FILES),
    commits,
    uncommitted: hasUncommittedChanges(work, fate?.edits === "none" ? {} : fate),
    failedCommand: failure?.command,
    error: failure?.error,
    outrun: failure?.hasSimilarPass || undefined,
    summary: work.summary?.text,
    git: report && { ...state, ...fate },
  };
}

/** Returns the names of the work's authors other than the reader, joined with "and". */
export async function teammatesIn(
  context: Context,
  project: Project,
  work: Work,
): Promise<string | undefined> {
  const teammateOf = teammateFinder(context, project);
  const earlier = work.earlierSessions.map((name) =>
    readStart(chainSessionPath(context.env, work, name))
  );
  const names = new Set<string | undefined>();
  const notes = work.notesSessions?.map(({ start }) => start) ?? [];
  for (const start of [work.start, ...earlier, ...notes]) {
    names.add(await teammateOf(start?.author));
  }
  return [...names].filter(Boolean).join(" and ") || undefined;
}

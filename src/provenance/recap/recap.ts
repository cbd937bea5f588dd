/** Puts tasks and their outcomes under the days, in local time, on which they were worked on. */
import type { Context } from "../../home/context.ts";
import type { Checkout } from "../../projects/checkout.ts";
import { checkoutNotesOf, existingCheckout } from "../../projects/known_checkouts.ts";
import type { Project } from "../../projects/projects.ts";
import { describeError } from "../../system/errors.ts";
import { isoTime, localTime } from "../../system/time.ts";
import { overlapsPeriod, type Period } from "../../text/periods.ts";
import { oneLine } from "../../text/sanitise.ts";
import { type Outcome, outcomesInGit, storedCommits, type TaskCommit } from "./outcomes.ts";
import type { ProjectTasks, Task } from "./read_tasks.ts";

/** What one task of a session did on one day. The state is the whole task's, as it is now. */
export interface RecapItem
  extends Omit<Outcome, "commits">, Pick<Task, "host" | "request" | "teammate" | "scripted"> {
  /** The session's id. */
  id: string;
  /** For a task that did not open its session: the id of the message that opened the task. */
  message?: string;
  project: ProjectTasks["project"];
  task: string;
  /** What else the user asked in this task on this day. */
  laterRequests: string[];
  start: string;
  end: string;
  /** Set when the task began on an earlier day. */
  continued?: boolean;
  /** How many files were edited. */
  files: number;
  commits: Omit<TaskCommit, "at" | "folder">[];
  pullRequests: string[];
}

export interface RecapDay {
  /** The local date, such as `2026-03-04`. */
  date: string;
  /** In the order in which they began. */
  sessions: RecapItem[];
}

export interface Recap {
  since: string;
  until?: string;
  allProjects?: boolean;
  /** Newest first. */
  days: RecapDay[];
  /** How many of the period's older sessions were not read. */
  unread?: number;
  /** For an empty period: when the last work before the period was. */
  lastWork?: string;
  /** Why states are missing, for each project whose repository git could not read. */
  gitProblems?: string[];
}

const dateOf = (time: number): string => localTime(time).slice(0, 10);

/**
 * A task may be named after its first commit. If git lacks that commit but has a later one, the
 * first was a trial, as in a temporary repository, and the later commit is the better name.
 */
function nameInRepository(name: string, commits: TaskCommit[]): string {
  const kept = commits.find(({ id, probable }) => id && !probable);
  return kept && commits[0]?.subject === name ? oneLine(kept.subject, 160) : name;
}

function itemsByDay(
  project: ProjectTasks["project"],
  task: Task,
  { commits, ...state }: Outcome,
  period: Period,
): [string, RecapItem][] {
  const { session, host, name, request, number, teammate, scripted } = task;
  const times = task.times.toSorted((a, b) => a - b);
  const days = Map.groupBy(times.filter((time) => overlapsPeriod(period, time)), dateOf);
  return [...days].map(([date, dayTimes]) => {
    const isOnDay = ({ at }: { at: number }): boolean =>
      overlapsPeriod(period, at) && dateOf(at) === date;
    return [date, {
      id: session,
      message: number ? `${session}:${number}` : undefined,
      project,
      host,
      teammate,
      scripted,
      task: nameInRepository(name, commits),
      request,
      laterRequests: task.laterRequests.filter(isOnDay).map(({ text }) => text),
      start: isoTime(dayTimes[0] ?? 0),
      end: isoTime(dayTimes.at(-1) ?? 0),
      continued: dateOf(times[0] ?? 0) < date || undefined,
      files: new Set(task.edits.filter(isOnDay).map(({ path }) => path)).size,
      commits: commits.filter(isOnDay).map(({ subject, id, probable }) => ({
        subject,
        id,
        probable,
      })),
      pullRequests: [...new Set(task.pullRequests.filter(isOnDay).map(({ address }) => address))],
      ...state,
    }];
  });
}

/**
 * Returns a checkout of the project on this machine. A server's clients get none of the server's.
 */
function checkoutOf({ env, visitor }: Context, id: string, current: Project): Checkout | undefined {
  if (visitor) return undefined;
  if (id === current.id && current.checkout) return current.checkout;
  return checkoutNotesOf(env, id).flatMap((note) => existingCheckout(env, note) ?? [])[0];
}

/** Builds the recap, with git's part for each project that has a checkout on this machine. */
export async function buildRecap(
  context: Context,
  current: Project,
  projects: ProjectTasks[],
  period: Period & { since: number },
): Promise<Recap> {
  const items: [string, RecapItem][] = [];
  const gitProblems: string[] = [];
  for (const { project, tasks } of projects.filter(({ tasks }) => tasks.length > 0)) {
    const checkout = checkoutOf(context, project.id, current);
    const { outcomes = [], problem }: { outcomes?: Outcome[]; problem?: string } =
      checkout?.commonDir
        ? await outcomesInGit(context, checkout, tasks)
          .catch((error) => ({ problem: describeError(error) }))
        : {};
    if (problem) gitProblems.push(`${project.name}: ${problem}`);
    for (const [index, task] of tasks.entries()) {
      const outcome = outcomes[index] ?? { commits: storedCommits(task), branch: task.branch };
      items.push(...itemsByDay(project, task, outcome, period));
    }
  }
  const days = [...Map.groupBy(items, ([date]) => date)].map(([date, dayItems]) => ({
    date,
    sessions: dayItems.map(([, item]) => item).sort((a, b) => a.start.localeCompare(b.start)),
  })).sort((a, b) => b.date.localeCompare(a.date));
  const lastWorkAt = Math.max(0, ...projects.map(({ lastWorkAt = 0 }) => lastWorkAt));
  return {
    since: isoTime(period.since),
    until: period.until === undefined ? undefined : isoTime(period.until),
    days,
    unread: projects.reduce((sum, { unread }) => sum + unread, 0) || undefined,
    lastWork: days.length === 0 && lastWorkAt > 0 ? isoTime(lastWorkAt) : undefined,
    gitProblems: gitProblems.length > 0 ? gitProblems : undefined,
  };
}

/**
 * Defines a piece of work: a session's digest, merged with the digests of the earlier sessions that
 * it continues.
 */
import type { Environment } from "../system/environment.ts";
import { oneLine } from "../text/sanitise.ts";
import { sessionPath } from "../vault/sessions/session.ts";
import {
  type Digest,
  type DigestMessage,
  firstAndLatestTasks,
  keepHighestWeighted,
  type Task,
} from "./digest/digest.ts";

export interface Work extends Digest {
  /** The name of the latest session. */
  name: string;
  /**
   * The project id of each session, by session name. A session that started in a parent folder
   * belongs to that folder's project.
   */
  projects: Record<string, string>;
  /** The earlier sessions that this session continues, most recent first. */
  earlierSessions: string[];
  /** The most recent different branch that an earlier session was on. */
  earlierBranch?: string;
  /** When the first session began. */
  began: number;
  /**
   * Set when the todo list and next steps come from an earlier session, and so may be out of date.
   */
  inheritsSteps?: boolean;
  /** Set when a later session has committed since the inherited steps were written. */
  committedSinceSteps?: boolean;
}

const union = <Item>(a: Item[], b: Item[]): Item[] => [...new Set([...a, ...b])];

/** Returns `later` with everything from `earlier` that still applies merged in. */
export function mergeEarlierWork(later: Work, earlier: Work): Work {
  const tagWithSession = <Item extends DigestMessage>(message: Item): Item => ({
    session: earlier.name,
    ...message,
  });
  const hasSteps = later.todos.length + later.next.length > 0;
  const hasCommitted = later.commits.length > 0;
  // Prefer the original request to a later "go on with the export", which says less.
  const restatedTasks = later.continues === "perhaps" ? later.tasks.slice(0, 1) : [];
  const tasks = [...earlier.tasks.map(tagWithSession), ...later.tasks.slice(restatedTasks.length)];
  return {
    ...later,
    earlierSessions: [...later.earlierSessions, earlier.name],
    projects: { ...later.projects, ...earlier.projects },
    earlierBranch: later.earlierBranch ??
      (earlier.branch === later.branch ? undefined : earlier.branch),
    began: earlier.began,
    answers: later.answers + earlier.answers,
    prompts: later.prompts + earlier.prompts,
    steps: later.steps + earlier.steps,
    tasks: firstAndLatestTasks(tasks.length > 0 ? tasks : restatedTasks),
    continues: earlier.continues ?? (tasks.length > 0 ? undefined : later.continues),
    title: earlier.title,
    keyMessages: keepHighestWeighted([
      ...earlier.keyMessages.map(tagWithSession),
      ...restatedTasks.map((task) => ({ ...task, weight: 2 })),
      ...later.keyMessages,
    ]),
    proposal: later.proposal ??
      (earlier.proposal &&
        [tagWithSession(earlier.proposal[0]), tagWithSession(earlier.proposal[1])]),
    plan: later.plan ?? (earlier.plan && tagWithSession(earlier.plan)),
    summary: later.summary ?? (earlier.summary && tagWithSession(earlier.summary)),
    answer: later.answer ?? (earlier.answer && tagWithSession(earlier.answer)),
    ...!hasSteps && {
      todos: earlier.todos,
      next: earlier.next,
      inheritsSteps: true,
      committedSinceSteps: hasCommitted,
    },
    failed: union(earlier.failed, later.failed),
    questions: later.questions.length > 0 ? later.questions : earlier.questions,
    files: union(later.files, earlier.files),
    uncommitted: union(later.uncommitted, hasCommitted ? [] : earlier.uncommitted),
    read: union(later.read, earlier.read),
    outsideFiles: union(later.outsideFiles, earlier.outsideFiles),
    editedAt: later.editedAt ?? earlier.editedAt,
    commits: union(later.commits, earlier.commits),
    failures: [
      ...earlier.failures.filter(({ keys, check }) =>
        !keys.some((key) => later.passed.includes(key)) && (check || !hasCommitted)
      ),
      ...later.failures,
    ],
    passed: union(earlier.passed, later.passed),
  };
}

/** Returns the file path of one of the work's sessions. */
export function chainSessionPath(env: Environment, { projects }: Work, session: string): string {
  return sessionPath(env, projects[session] ?? "", session);
}

/** Returns the first task, or undefined if the first task is still the current task. */
export function openingTask({ tasks }: Digest): Task | undefined {
  return tasks.length > 1 ? tasks[0] : undefined;
}

/**
 * Returns a short label for the work: the plan's heading, the session's title, or the start of the
 * request.
 */
export function taskLabel(
  work: Digest,
  bytes: number,
  task = work.tasks.at(-1),
): string | undefined {
  const { tasks, title, keyMessages, requests } = work;
  const label = task?.plan ?? task?.name ?? title?.text ?? (keyMessages[0] ?? requests[0])?.text;
  const isTitled = title && task === tasks[0] && !task?.plan && label !== title.text;
  return label && oneLine(isTitled ? `${title.text}: ${label}` : label, bytes);
}

/**
 * Defines a piece of work: a session's digest, merged with the digests of the earlier sessions that
 * it continues.
 */
import type { Environment } from "../system/environment.ts";
import { clip } from "../system/text.ts";
import { withoutBoldMarkers } from "../text/bold.ts";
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
  /** A notes-only session that names no work, and whose notes are shown as part of this work. */
  adoptedNotes?: Work;
  /** The notes-only sessions whose notes are merged into this work. */
  notesSessions?: Pick<Work, "name" | "start">[];
}

/**
 * The host name of a notes-only session, which holds handoff notes that could not be appended to a
 * captured session. If the notes are about a session, `start.follows` names that session.
 */
export const NOTES_HOST = "notes";

export const isNotesSession = ({ name }: { name: string }): boolean =>
  name.startsWith(`${NOTES_HOST}-`);

/** Returns when an agent last worked. A note that was added afterwards does not count. */
export const workedAt = ({ at, atBeforeNotes }: Digest): number => atBeforeNotes || at;

const union = <Item>(a: Item[], b: Item[]): Item[] => [...new Set([...a, ...b])];

/** Returns `work` as it would be if the notes of a notes-only session had been appended to it. */
export function mergeNotes(work: Work, notes: Work): Work {
  const hasNewerSteps = (notes.notedAt ?? 0) > (work.notedAt ?? 0);
  return {
    ...work,
    ...notes.at > work.at && { at: notes.at, atBeforeNotes: workedAt(work) },
    ...hasNewerSteps &&
      {
        next: notes.next,
        notedAt: notes.notedAt,
        inheritsSteps: false,
        committedSinceSteps: false,
      },
    notesSessions: [...work.notesSessions ?? [], { name: notes.name, start: notes.start }],
    failed: union(work.failed, notes.failed),
    questions: notes.questions.length > 0 ? notes.questions : work.questions,
  };
}

/** Returns `later` with everything from `earlier` that still applies merged in. */
export function mergeEarlierWork(later: Work, earlier: Work): Work {
  const tagWithSession = <Item extends DigestMessage>(message: Item): Item => ({
    session: earlier.name,
    ...message,
  });
  const hasSteps = later.todos.length + later.next.length > 0;
  const earlierTitle = isNotesSession(earlier)
    ? { text: sessionTitle(earlier) ?? "" }
    : earlier.title;
  const hasCommitted = later.commits.length > 0;
  // Prefer the original request to a later "go on with the export", which says less.
  const restatedTasks = later.continues === "perhaps" ? later.tasks.slice(0, 1) : [];
  const tasks = [...earlier.tasks.map(tagWithSession), ...later.tasks.slice(restatedTasks.length)];
  return {
    ...later,
    earlierSessions: [...later.earlierSessions, earlier.name],
    notesSessions: [...later.notesSessions ?? [], ...earlier.notesSessions ?? []],
    projects: { ...later.projects, ...earlier.projects },
    earlierBranch: later.earlierBranch ??
      (earlier.branch === later.branch ? undefined : earlier.branch),
    began: earlier.began,
    answers: later.answers + earlier.answers,
    prompts: later.prompts + earlier.prompts,
    steps: later.steps + earlier.steps,
    tasks: firstAndLatestTasks(tasks.length > 0 ? tasks : restatedTasks),
    continues: earlier.continues ?? (tasks.length > 0 ? undefined : later.continues),
    title: later.title?.by === "person" ? later.title : earlierTitle,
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

const TITLE_BYTES = 140;

/**
 * Says what the work is about: the heading of the task's plan or else the request, after the name
 * that the session has in its host. A name that the host generated describes only the first task,
 * whereas a name that the person gave stays.
 */
export function workHeadline(work: Digest): string | undefined {
  const { tasks, title, keyMessages, requests } = work;
  if (work.start.host === NOTES_HOST) {
    return `Note: ${[...work.next, ...work.questions, ...work.failed].join("; ")}`;
  }
  const task = tasks.at(-1);
  const name = title?.by === "person" || (tasks.length < 2 && !task?.plan)
    ? title?.text
    : undefined;
  const label = task?.plan ?? task?.name ?? name ?? (keyMessages[0] ?? requests[0])?.text;
  return name && !label?.startsWith(name) ? `${clip(name, 160)}: ${label}` : label;
}

/**
 * Returns the title by which a session is shown everywhere. Pass the result of `readChain`, so that
 * a session that only asks to go on has the title of the work that it continues.
 */
export function sessionTitle(work: Digest): string | undefined {
  // In search results, bold text marks a match.
  return oneLine(withoutBoldMarkers(workHeadline(work) ?? ""), TITLE_BYTES) || undefined;
}

/**
 * Defines the digest: a summary of one session with what a handoff needs. The digest is built by
 * folding in entries one at a time, and its size is bounded however long the session is.
 */
import type { CheckKind } from "../../text/commands/commands.ts";
import type { EntryOf, SessionNote, TitleSource, Todo } from "../../vault/sessions/session.ts";

/** A message that the digest keeps regardless of its age. A long text has its middle cut out. */
export interface DigestMessage {
  /** The id of the session entry that holds the message. */
  id: string;
  at: number;
  role: "user" | "agent" | "plan" | "summary";
  text: string;
  /** Set for the user's answer to a question that the agent asked through a tool. */
  answersQuestion?: boolean;
  /** Set for a request that came from another agent and not from the user. */
  isDelegated?: boolean;
  /** In a chain of sessions, the earlier session that the message came from. */
  session?: string;
}

/** A request that defines what the session is working on. */
export interface Task extends DigestMessage {
  /** The user's own sentences, without pasted text. */
  name: string;
  /** The heading of the plan that was approved for the task. */
  plan?: string;
  /** The request's significant terms. */
  terms: string[];
  /**
   * Set for a question, a skill call or a paste with no request. A later request replaces such a
   * task.
   */
  isTentative?: boolean;
}

/** A user message that is not a task, and is more than filler such as "ok". */
export interface WeightedMessage extends DigestMessage {
  /** When there are too many messages, those with the highest weight are kept. */
  weight: number;
}

/** A failed command that has not passed since. */
export interface OpenFailure {
  /** The id of the tool call. */
  call: string;
  at: number;
  command: string;
  /**
   * The line's programs with their subcommands, such as `npm test`. A pass of any of them resolves
   * the failure.
   */
  keys: string[];
  check?: CheckKind;
  error?: string;
  /** How many commands have passed since the failure. */
  passesSince: number;
  /** Set when a different command has since passed a check that may cover this one. */
  hasSimilarPass?: boolean;
  /** Set when the command was run again, with an unknown outcome. */
  isRetried?: boolean;
  /** See `RecentCall.isExperiment`. */
  isExperiment?: boolean;
}

/** A tool call whose result may still arrive. */
export interface RecentCall {
  command?: string;
  /** The line's programs with their subcommands, such as `npm test`. */
  keys?: string[];
  check?: CheckKind;
  /** Set for a command that only tries something out, and may be meant to fail. */
  isExperiment?: boolean;
  /**
   * The files that this call added to the digest's `files` and `uncommitted`. They are removed
   * again if the call fails.
   */
  firstTouched?: string[];
  firstUncommitted?: string[];
  /** The plan that the call submits for the user's approval. */
  plan?: DigestMessage;
  /** When the command's outcome was found to be unknown. */
  unknownSince?: number;
}

export interface Digest extends Required<SessionNote> {
  /** The session's first entry. */
  start: Partial<EntryOf<"session">>;
  branch?: string;
  /** The time of the last message or action. */
  at: number;
  /** Set while the last action is a handoff note: the time of the last action that was no note. */
  atBeforeNotes?: number;
  /** The numbers of user messages, agent messages and tool calls. */
  prompts: number;
  answers: number;
  steps: number;
  title?: { text: string; by?: TitleSource };
  /** The first task and the latest few, oldest first. */
  tasks: Task[];
  /** A message that becomes the task if the agent goes on to edit a file or write a plan. */
  pendingTask?: Task;
  /**
   * Set when the session seems to continue an earlier one. `plainly`: it says so, or it is a fork
   * or starts from a summary. `perhaps`: its first task may be an earlier session's. `silently`:
   * its first message was no request.
   */
  continues?: "plainly" | "perhaps" | "silently";
  /** The session that this session was chosen to continue. May be an abbreviated id. */
  resumes?: string;
  /** A session whose handoff the agent has read. An edit in the same turn makes it `resumes`. */
  consultedSession?: string;
  /** Whether the user's last message asked to continue, and may mean another session's work. */
  wasAskedToContinue?: boolean;
  /** The user's most important messages other than tasks, oldest first. */
  keyMessages: WeightedMessage[];
  /** The user's last three messages. */
  requests: DigestMessage[];
  /** The agent's last message. */
  answer?: DigestMessage;
  /** The last agent message that got a short reply such as "yes, do that", and the reply. */
  proposal?: [DigestMessage, DigestMessage];
  plan?: DigestMessage;
  /** The host's latest compaction summary. */
  summary?: DigestMessage;
  /**
   * The state of the last turn: finished, not finished so far, or known to have been interrupted.
   */
  turn: "ended" | "open" | "cut";
  todos: Required<Todo>[];
  /** The highest id of a todo item so far. */
  lastTodoId: number;
  /** When the next steps in `next` were saved. */
  notedAt?: number;
  /** The files that the session edited. This list and the next three are latest first. */
  files: string[];
  /** The files edited since the session's last commit. */
  uncommitted: string[];
  /** The files that the session read. */
  read: string[];
  /** The edited files that are outside this checkout. */
  outsideFiles: string[];
  editedAt?: number;
  /** Commit subjects, latest first. */
  commits: string[];
  failures: OpenFailure[];
  /** The commands that have passed, as keys such as `npm test`, latest last. */
  passed: string[];
  /** Recent tool calls, by call id. */
  calls: Record<string, RecentCall>;
}

export function emptyDigest(): Digest {
  return {
    start: {},
    at: 0,
    prompts: 0,
    answers: 0,
    steps: 0,
    tasks: [],
    keyMessages: [],
    requests: [],
    turn: "ended",
    todos: [],
    lastTodoId: 0,
    files: [],
    uncommitted: [],
    read: [],
    outsideFiles: [],
    commits: [],
    failures: [],
    passed: [],
    calls: {},
    next: [],
    failed: [],
    questions: [],
  };
}

export function openTodos({ todos }: Pick<Digest, "todos">): Digest["todos"] {
  return todos.filter(({ status }) => status === "pending" || status === "in_progress");
}

/** The weight of a message that states a constraint or a correction. */
export const CORRECTION_WEIGHT = 3;
const MAX_KEY_MESSAGES = 20;
const MAX_LATEST_TASKS = 4;

/** Keeps the `maxCount` messages with the highest weights, in their original order. */
export function keepHighestWeighted(
  messages: WeightedMessage[],
  maxCount = MAX_KEY_MESSAGES,
): WeightedMessage[] {
  // Ties go to the latest message. The first correction is always kept, because an early constraint
  // tends to apply throughout.
  const firstCorrection = messages.find(({ weight }) => weight >= CORRECTION_WEIGHT);
  const ranked = messages.toReversed().sort((a, b) =>
    Number(b === firstCorrection) - Number(a === firstCorrection) || b.weight - a.weight
  ).slice(0, maxCount);
  return messages.filter((item) => ranked.includes(item));
}

export function firstAndLatestTasks(tasks: Task[]): Task[] {
  return tasks.filter((_, index) => index === 0 || index >= tasks.length - MAX_LATEST_TASKS);
}

/**
 * Returns whether a reply is so short (eight words or fewer) that it needs the message that it
 * answers.
 */
export function isShortReply(text: string): boolean {
  return text.length < 200 && text.split(/\s+/).length <= 8;
}

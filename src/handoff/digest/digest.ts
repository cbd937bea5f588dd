/** A session, folded into what a handoff needs. Its size does not grow with the session's. */
import type { CheckKind } from "../../text/commands/commands.ts";
import type { EntryOf, Note, TitleSource, Todo } from "../../vault/sessions/session.ts";

/** A message that is kept however long ago it was said. A long text is cut in the middle. */
export interface Said {
  /** The id of its entry. */
  id: string;
  at: number;
  role: "user" | "agent" | "plan" | "summary";
  text: string;
  /** Set for the person's answer to a question that the agent put through a tool. */
  answersQuestion?: boolean;
  /** Set for a request that another agent made in the person's place. */
  isDelegated?: boolean;
  /** In a chain of sessions: the earlier session that it is from. */
  session?: string;
}

/** A request that names the work. */
export interface Task extends Said {
  /** The person's own sentences, without anything pasted. */
  name: string;
  /** The heading of the plan that was approved for it. */
  plan?: string;
  /** Its telling words. */
  terms: string[];
  /** Set for a question, a bare skill or a bare paste, which gives way to any request. */
  isSlight?: boolean;
}

/** Any other message of the person's that says something. */
export interface Asked extends Said {
  /** Which to keep when there is no room for all. */
  weight: number;
}

export interface OpenFailure {
  call: string;
  at: number;
  command: string;
  /** The programs and verbs whose passing closes it. */
  keys: string[];
  check?: CheckKind;
  error?: string;
  /** How many commands have passed since, and whether one was a check that may cover it. */
  since: number;
  isOutrun?: boolean;
  /** Set when it was run again, and nothing shows how that run ended. */
  isRetried?: boolean;
  isTrial?: boolean;
}

/** A call whose result may still come. */
export interface RecentCall {
  command?: string;
  keys?: string[];
  check?: CheckKind;
  /** Set for a line that tries something out, and may well be meant to fail. */
  isTrial?: boolean;
  /** The files that it was the first to touch, in the session and since the last commit. */
  firstTouched?: string[];
  firstUncommitted?: string[];
  plan?: Said;
  /** When the command's outcome was found to be unknown. */
  unknownSince?: number;
}

export interface Digest extends Required<Note> {
  /** The session's first line. */
  start: Partial<EntryOf<"session">>;
  branch?: string;
  /** When something was last said or done. */
  at: number;
  /** How many messages the person and the agent wrote, and how many tools the agent called. */
  prompts: number;
  answers: number;
  steps: number;
  title?: { text: string; by?: TitleSource };
  /** The first task and the latest few, oldest first. */
  tasks: Task[];
  /** A message that becomes the task if the agent's next edit shows that it was one. */
  candidate?: Task;
  /** Set when it opened with no task of its own. `perhaps`: with one that may be an earlier one. */
  continues?: "plainly" | "perhaps" | "silently";
  /** The session that was picked for it to carry on, perhaps by a short id. */
  resumes?: string;
  /** A session whose handoff the agent has read, and may yet go on with. */
  consulted?: string;
  /** Whether the person's last message asked to carry on, perhaps with other work. */
  wasToldToGoOn?: boolean;
  asked: Asked[];
  /** The person's last messages, and the agent's last. */
  requests: Said[];
  answer?: Said;
  /** The agent's last message that got a short reply, and that reply. */
  proposal?: [Said, Said];
  plan?: Said;
  summary?: Said;
  /** The last turn has its end, has none so far, or is known to have been cut off. */
  turn: "ended" | "open" | "cut";
  todos: Required<Todo>[];
  /** The highest id of a todo item so far. */
  lastTodo: number;
  /** When `next` was noted. */
  notedAt?: number;
  /** The files that it edited, those of them edited since its last commit, and those read. Latest first. */
  files: string[];
  uncommitted: string[];
  read: string[];
  /** The files that it edited in other checkouts. */
  outside: string[];
  editedAt?: number;
  commits: string[];
  failures: OpenFailure[];
  /** The programs and verbs that have passed, latest last. */
  passed: string[];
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
    asked: [],
    requests: [],
    turn: "ended",
    todos: [],
    lastTodo: 0,
    files: [],
    uncommitted: [],
    read: [],
    outside: [],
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

/** The weight of a constraint or a correction. */
export const STEERING = 3;
const MOST_ASKED = 20;
const LATEST_TASKS = 4;

export function keepWeightiest(asked: Asked[], most = MOST_ASKED): Asked[] {
  // Of equals the latest stay, but for the first: what was said at the outset tends to hold.
  const first = asked.find(({ weight }) => weight >= STEERING);
  const ranked = asked.toReversed().sort((a, b) =>
    Number(b === first) - Number(a === first) || b.weight - a.weight
  ).slice(0, most);
  return asked.filter((item) => ranked.includes(item));
}

export function firstAndLatest(tasks: Task[]): Task[] {
  return tasks.filter((_, index) => index === 0 || index >= tasks.length - LATEST_TASKS);
}

/** A reply of eight words or fewer means little without the message that it answers. */
export function isShortReply(text: string): boolean {
  return text.length < 200 && text.split(/\s+/).length <= 8;
}

/**
 * The host-neutral form of a conversation, which every transcript reader produces. A `Turn` is one
 * event in it: a message, a tool call, a tool result, a title, and so on.
 */
import { userWrittenText } from "../../../text/messages/user_text.ts";
import type { TimeRange } from "../../../home/capture_history.ts";
import { firstText } from "../../../system/json.ts";
import type { ShellHint } from "../../../text/commands/shell_hint.ts";
import type { Scripted, TitleSource, TodoChange, Via } from "../../../vault/sessions/session.ts";

/** What a transcript says about its session. */
export interface SessionFacts {
  session?: string;
  cwd?: string;
  branch?: string;
  /** The URL of the repository's git remote. */
  remote?: string;
  otherRemotes?: string[];
  /** The commit that was checked out when the session began. */
  commit?: string;
  /** The host's id of the session that this one was forked from. The copied turns are skipped. */
  forkOf?: string;
  /** Set for a subagent's session, or another session that runs in the background. */
  background?: boolean;
  /** For a subagent: the host's id of the session that started it. */
  parent?: string;
  /** Set when a program started the session, with no user at a terminal. */
  scripted?: Scripted;
  /**
   * Set for a session in which the host has a model review other sessions, including their tool
   * output. Nothing from it is stored.
   */
  internal?: boolean;
}

export interface ToolCall {
  /** The host's id for the call. The call's result has the same id. */
  call: string;
  name: string;
  paths?: string[];
  /** Whether the call changes the files at `paths`. */
  edits?: boolean;
  command?: string;
  /** The command's shell, where more than the tool's name tells it. Read with `shellHintOf`. */
  shell?: ShellHint;
  /** The folder that the command ran in, where the call names one. It may be relative. */
  cwd?: string;
  todos?: TodoChange;
  /**
   * The plan that the call proposes to the user. A successful result means that it was approved.
   */
  plan?: string;
  /** Whether the call asks the user questions. */
  asksUser?: boolean;
  /** Set when the call asks carryover for a session's handoff, and names that session. */
  resumes?: string;
  /**
   * Set when the call seems to run a command or edit a file, but the reader could not extract the
   * command or the path.
   */
  unread?: boolean;
}

/** Whether a tool opens a pull request, as `mcp__github__create_pull_request` does. */
export function isPullRequestTool(name: string): boolean {
  return /create[_-]?(?:(?:pull|merge)[_-]?request|[pm]r)$/i.test(name);
}

/** `unknown`: the command still runs, was cut off by a time limit, or the host does not say. */
export type CallOutcome = "passed" | "failed" | "unknown";

/**
 * A tool call's result. One call may have several: first an unknown outcome, and then the outcome
 * that the host reports when the command ends.
 */
export interface ToolResult {
  call: string;
  /** The outcome as the host reports it. A pipe in the command may have hidden a failure. */
  outcome: CallOutcome;
  /** Set by `shellCommandResult`. Without this flag, a shell command is never stored as passed. */
  isCommandResult?: boolean;
  /** Set when the outcome is unknown because the command has not ended. */
  unfinished?: boolean;
  /**
   * Set for a kind of call whose outcome the host is known to omit sometimes. A missing outcome is
   * then not counted as a sign that the host's format has changed.
   */
  mayLackOutcome?: boolean;
  /**
   * What the call printed. Only an error line, commit subjects and new pull requests' addresses
   * are ever stored.
   */
  output?: string;
  /** Set when the call did not finish because it was refused, blocked or interrupted. */
  cancelled?: boolean;
  /** The reason that the user gave for refusing the call. */
  refusal?: string;
  /**
   * The user's answers. They are used only if the call has `asksUser`, because any other tool could
   * print the same text.
   */
  answers?: { question?: string; answer: string }[];
  /** The id that the host gave to the todo item which the call added. */
  todoId?: string;
}

export interface IdAndTime {
  id?: string;
  /** When the turn was written, in epoch milliseconds. */
  at?: number;
  /**
   * For a turn without a timestamp: the earliest and latest time at which it can have been written.
   * `at` is then absent or a guess.
   */
  timeBounds?: TimeRange;
}

/** A message from the user or the agent. */
export interface MessageTurn {
  type: "user" | "agent";
  text: string;
  /** How the user entered the text, if not as an ordinary prompt. */
  via?: Via;
  /** Set when the text continues the previous turn's message. */
  continues?: boolean;
  /**
   * The id of the record that this prompt follows. If two prompts follow the same record, the user
   * rewound the conversation, and the second prompt undoes the first.
   */
  after?: string;
  /**
   * Set for a prompt in the form that was sent to the model. It is used only if no cleaner record
   * of the same prompt follows.
   */
  raw?: boolean;
  /** Set for a prompt that another agent or the host wrote, such as a subagent's first prompt. */
  delegated?: boolean;
  /** Set for an agent message that is not the final answer of its turn. */
  interim?: boolean;
}

/** A record type or a tool name, and how often it occurred. */
export interface NameCount {
  name: string;
  count: number;
}

/**
 * How many records or calls a reader saw (`all`), how many of them it did not understand
 * (`unread`), and the types or tool names of the latter. These field names are stored.
 */
export interface CoverageCounts {
  all: number;
  unread: number;
  names: NameCount[];
}

/** A turn that carries metadata about the session instead of conversation. */
interface AboutTurn extends SessionFacts {
  type: "about";
  /** How many records were skipped because they were damaged or too long. */
  unreadable?: number;
  /** The counts of the records that were read since the previous turn with this field. */
  records?: CoverageCounts;
  /** Set when the turns before the time `until` are copies from a session that ran in `cwd`. */
  copied?: { cwd: string; until: number };
}

export type Turn =
  & IdAndTime
  & (
    | MessageTurn
    /**
     * Undoes a prompt and everything after it. The prompt is identified by its id (`to`), by the
     * record that it follows (`after`), or by the number of prompts to go back (`prompts`).
     */
    | { type: "undo"; to?: string; after?: string; prompts?: number }
    | ({ type: "tool" } & ToolCall)
    | ({ type: "result" } & ToolResult)
    | { type: "title"; text: string; by?: TitleSource }
    /** An approved plan, a compaction's summary, or a skill that was called with no arguments. */
    | { type: "plan" | "summary" | "skill"; text: string }
    | ({ type: "todos" } & TodoChange)
    | AboutTurn
    | { type: "compacted" }
    /** `interrupted` is set when a limit, an error or the user cut the turn short. */
    | { type: "turn-end"; interrupted?: boolean }
    /** The transcript starts with a copy of this stored session, and the copy is skipped. */
    | { type: "resumes"; session: string }
  );

/** Returns an `about` turn that counts the skipped records, or nothing if there were none. */
export function unreadableTurns(unreadable: number): Turn[] {
  return unreadable > 0 ? [{ type: "about", unreadable }] : [];
}

/**
 * Builds the turn for text that the user typed. Blank text and a slash command without arguments
 * produce no turn.
 */
export function typedPromptTurns(text: string, idAndTime: IdAndTime = {}): Turn[] {
  const [command, rest] = /^\s*\/[\w:-]+(?:\s+|$)([^]*)/.exec(text) ?? [];
  if (!text.trim() || (command && !rest?.trim())) return [];
  return [{ ...idAndTime, type: "user", text, via: command ? "command" : undefined }];
}

/**
 * Builds the turn for a user message, after removing the text that the host added. `wrapper` is the
 * name of a tag that the host puts around a prompt.
 */
export function promptTurns(text: string, idAndTime: IdAndTime, wrapper?: string): Turn[] {
  return typedPromptTurns(userWrittenText(text, wrapper), idAndTime);
}

/** Builds the turn for a session's title, unless it is a default title such as "New session". */
export function titleTurns(title: unknown, by?: TitleSource): Turn[] {
  const text = userWrittenText(firstText(title) ?? "");
  const isDefaultTitle = /^(?:New|Untitled|Child) (?:session|chat|conversation)(?: - \d.*)?$|^</i
    .test(
      text,
    );
  return text && !isDefaultTitle ? [{ type: "title", text, by }] : [];
}

/** Whether a prompt is neither blank nor a slash command. */
export function isRealPrompt(text: string): boolean {
  return text.trim() !== "" && !/^\s*\/[\w:-]+(?:\s|$)/.test(text);
}

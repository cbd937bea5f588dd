/** A conversation in host-neutral terms: what every transcript reader produces. */
import { ownWords } from "../../../text/messages/own_words.ts";
import type { Span } from "../../../home/capture_history.ts";
import { firstText } from "../../../system/json.ts";
import type { Scripted, TitleSource, TodoChange, Via } from "../../../vault/sessions/session.ts";

/** What a transcript says about its session. */
export interface SessionFacts {
  session?: string;
  cwd?: string;
  branch?: string;
  /** The address of its repository's remote. */
  remote?: string;
  otherRemotes?: string[];
  /** The commit that was checked out when it began. */
  commit?: string;
  /** The host's id of the session that it was forked from. The copied turns are left out. */
  forkOf?: string;
  background?: boolean;
  /** The host's id of the session whose subagent this is. */
  parent?: string;
  /** Set when a program started it, with nobody at a terminal. */
  scripted?: Scripted;
  /** Set when the host has a model review other sessions here, tool output included. None of it is stored. */
  internal?: boolean;
}

export interface ToolCall {
  /** The host's id for the call, which its result repeats. */
  call: string;
  name: string;
  paths?: string[];
  /** Whether it changes the files at `paths`. */
  edits?: boolean;
  command?: string;
  /** The folder that the command ran in, where the call names one. It may be relative. */
  cwd?: string;
  todos?: TodoChange;
  /** The plan that it puts to the person. A good result approves it. */
  plan?: string;
  /** Whether it puts questions to the person. */
  asks?: boolean;
  /** The session whose handoff it asks carryover for. */
  resumes?: string;
  /** Set when the call runs a command or edits a file, and the reader cannot tell which. */
  unread?: boolean;
}

/** `unknown`: the command still runs, was cut off by a time limit, or the host does not say. */
export type CallOutcome = "passed" | "failed" | "unknown";

/** A call may have several results: an unknown outcome, and then the host's later notice of the end. */
export interface ToolResult {
  call: string;
  /** What the host says. A pipe may have hidden a failure. */
  outcome: CallOutcome;
  /** Set by `ranCommand`. Without it, a shell command's outcome is stored as failed or unknown. */
  isOfCommand?: boolean;
  /** Set when the outcome is unknown because the command has not ended. */
  unfinished?: boolean;
  /** Set for a kind of call whose outcome the host is known to leave out at times. That is no drift. */
  mayLackOutcome?: boolean;
  /** What a command printed. At most one line of it is ever stored. */
  output?: string;
  /** Set when it did not run to its end: refused, blocked, or interrupted. */
  cancelled?: boolean;
  /** What the person said in refusing it. */
  refusal?: string;
  /** They count only if the call asked: any other tool could print the same words. */
  answers?: { question?: string; answer: string }[];
  /** The id that the host gave to the todo item which the call added. */
  todoId?: string;
}

export interface IdAndTime {
  id?: string;
  at?: number;
  /** When it can have been written, where it states no time. `at` is then absent, or a guess. */
  written?: Span;
}

export interface Speech {
  type: "user" | "agent";
  text: string;
  via?: Via;
  /** Set when the text is a further piece of the turn before. */
  continues?: boolean;
  /** The record that a prompt follows. A second prompt after one record takes the first back. */
  after?: string;
  /** Set for a prompt as the model got it, which counts only if no cleaner record of it follows. */
  raw?: boolean;
  /** Set for a prompt that another agent or the host wrote. A subagent's first prompt always is. */
  delegated?: boolean;
  /** Set for an agent's message after which the turn goes on. */
  interim?: boolean;
}

/** A record type or a tool name, and how often it was met. */
export interface NameCount {
  name: string;
  count: number;
}

/** How many things were met, how many of them were not understood, and what those are called. */
export interface Share {
  all: number;
  unread: number;
  names: NameCount[];
}

interface About extends SessionFacts {
  type: "about";
  /** How many records were passed over as damaged or too long. */
  unreadable?: number;
  /** The records that were read since the last such count. */
  records?: Share;
  /** The turns from before `until` are copies from a session that ran in the folder `cwd`. */
  copied?: { cwd: string; until: number };
}

export type Turn =
  & IdAndTime
  & (
    | Speech
    /** Takes back all since a prompt: the one with this id, after this record, or so many back. */
    | { type: "undo"; to?: string; after?: string; prompts?: number }
    | ({ type: "tool" } & ToolCall)
    | ({ type: "result" } & ToolResult)
    | { type: "title"; text: string; by?: TitleSource }
    /** An approved plan; a compaction's summary; a skill that was called with no arguments. */
    | { type: "plan" | "summary" | "skill"; text: string }
    | ({ type: "todos" } & TodoChange)
    | About
    | { type: "compacted" }
    /** With `interrupted`, a limit, an error or the person cut the turn off. */
    | { type: "turn-end"; interrupted?: boolean }
    /** The transcript opens with a copy of this stored session, and the copy is left out. */
    | { type: "resumes"; session: string }
  );

export function unreadableTurns(unreadable: number): Turn[] {
  return unreadable > 0 ? [{ type: "about", unreadable }] : [];
}

/** What was typed: a slash command counts for its arguments, and without any it is nothing. */
export function typedTurns(text: string, idAndTime: IdAndTime = {}): Turn[] {
  const [command, rest] = /^\s*\/[\w:-]+(?:\s+|$)([^]*)/.exec(text) ?? [];
  if (!text.trim() || (command && !rest?.trim())) return [];
  return [{ ...idAndTime, type: "user", text, via: command ? "command" : undefined }];
}

/** The person's part of a message. `wrapper` is a tag that the host puts around a prompt. */
export function promptTurns(text: string, idAndTime: IdAndTime, wrapper?: string): Turn[] {
  return typedTurns(ownWords(text, wrapper), idAndTime);
}

/** A session's title, unless it is the one that hosts give every new session. */
export function titleTurns(title: unknown, by?: TitleSource): Turn[] {
  const text = ownWords(firstText(title) ?? "");
  const isStock = /^(?:New|Untitled|Child) (?:session|chat|conversation)(?: - \d.*)?$|^</i.test(
    text,
  );
  return text && !isStock ? [{ type: "title", text, by }] : [];
}

/** Whether a prompt is a person's words and not a slash command, or nothing. */
export function isRealPrompt(text: string): boolean {
  return text.trim() !== "" && !/^\s*\/[\w:-]+(?:\s|$)/.test(text);
}

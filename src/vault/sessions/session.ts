/** Captured sessions: one JSON Lines file each. Only redaction or a correction changes an entry. */
import { type Context, withNamedLock } from "../../home/context.ts";
import { ownerPath } from "../../home/layout.ts";
import { PLACEHOLDER_BRANCH } from "../../projects/checkout.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { listNames, readSlice, statOf, unlessMissing } from "../../system/files.ts";
import { isFields, parseJson } from "../../system/json.ts";
import { appendLines, readLines } from "../../system/lines.ts";
import type { ShellHint } from "../../text/commands/shell_hint.ts";
import type * as z from "zod/mini";
import type { SESSION_START } from "./start_schema.ts";

/** Whether a program started a session. `scheduled` is a program that ran at a set time. */
export type Scripted = boolean | "scheduled";

/** The first line of a session. */
export interface SessionStart extends z.infer<typeof SESSION_START> {
  type: "session";
  /** Whose session it is. It is stated when the session goes to other people. */
  author?: string;
}

/** How a person's words arrived, where that was not as a plain prompt. */
export type Via = "command" | "queued" | "refusal" | "answer" | "shell";

export interface Todo {
  id?: string;
  text?: string;
  status?: "pending" | "in_progress" | "completed" | "dropped";
}

/** The whole todo list if `whole` is set, or else changes to items identified by id. */
export interface TodoChange {
  items: Todo[];
  whole?: boolean;
}

/** Who gave a title, if not the agent. A guessed title may belong to another session. */
export type TitleSource = "person" | "guess";

/** A note left for the next session: next steps, failed approaches and open questions. */
export interface SessionNote {
  next?: string[];
  failed?: string[];
  questions?: string[];
}

/** One line of a session. Its id is stable, so capturing it again adds nothing. */
export type Entry =
  /** `late` marks an entry that was appended after entries with later times. */
  & { id: string; at: number; late?: boolean }
  & (
    | SessionStart
    | { type: "user"; text?: string; hash: string; length: number; via?: Via; question?: string }
    /** A request from another agent or from the host, which no person typed. */
    | { type: "delegation"; text: string }
    /** `interim` marks a message after which the host says that the turn continues. */
    | { type: "agent"; text: string; interim?: boolean }
    /** The end of a turn that has no final answer to show how it ended. */
    | { type: "turn-end"; interrupted?: boolean }
    /**
     * The agent asked for the handoff of `session`, which may be a short id. With `chosen`, the
     * user picked that session to continue here, or forked it.
     */
    | { type: "resumes"; session: string; chosen?: boolean }
    | {
      type: "tool";
      call: string;
      name: string;
      paths?: string[];
      edits?: boolean;
      command?: string;
      /** Set only if the tool's name and the work tree would suggest another shell. */
      shell?: ShellHint;
      /** Where the command ran, if that was not the top of the work tree. */
      folder?: string;
    }
    | { type: "result"; call: string; ok: boolean }
    /**
     * The host has not reported how a command ended. A later result of the same call overrides
     * this.
     */
    | { type: "unknown"; call: string }
    /** Why a command failed. The call counts as failed even if its result says `ok`. */
    | { type: "error"; call: string; text?: string }
    /**
     * Marks a failed result as not a real failure: refused, cancelled, or a search that found
     * nothing.
     */
    | { type: "excused"; call: string }
    /** A plan counts only once its call has a successful result. */
    | { type: "plan" | "commit"; call?: string; text: string }
    /** `text` is the address of a pull request or merge request that the call opened. */
    | { type: "pull-request"; call: string; text: string }
    | { type: "title"; text: string; by?: TitleSource }
    | { type: "summary"; text: string }
    /** The name of a skill that was called with no arguments. */
    | { type: "skill"; text: string }
    | ({ type: "todos" } & TodoChange)
    | { type: "branch"; branch: string }
    /** The user undid everything from the prompt with this id and hash up to this entry. */
    | { type: "undo"; from: string; hash: string }
    | ({ type: "note" } & SessionNote)
    /**
     * Removes entries that were stored wrongly. `foreground` corrects a session wrongly stored as a
     * subagent's.
     */
    | { type: "correction"; removes: string[]; foreground?: boolean }
    /** The stub of an entry that a correction removed. */
    | { type: "removed" }
    | { type: "end" }
  );

export type EntryOf<Type extends Entry["type"]> = Extract<Entry, { type: Type }>;

const EXTENSION = ".jsonl";

export function sessionPath(env: Environment, project: string, name: string): string {
  return ownerPath(env, project, "sessions", name + EXTENSION);
}

export function sessionNames(env: Environment, project: string): string[] {
  return listNames(ownerPath(env, project, "sessions"), EXTENSION)
    .map((name) => name.slice(0, -EXTENSION.length));
}

export function withSessionLock<T>(
  context: Context,
  name: string,
  work: () => T | Promise<T>,
): Promise<T> {
  return withNamedLock(context, name, work, "sessionLock");
}

const STRING_FIELDS = [
  "session",
  "host",
  "branch",
  "worktree",
  "text",
  "name",
  "command",
  "shell",
  "folder",
  "call",
  "question",
  "follows",
  "forkOf",
  "parent",
  "author",
];
const LIST_FIELDS = ["paths", "next", "failed", "questions", "removes"];

/** Whether a value is a valid entry. Sessions also arrive by sync, so field types are checked. */
export function isEntry(value: unknown): value is Entry {
  if (!isFields(value) || typeof value.id !== "string" || typeof value.type !== "string") {
    return false;
  }
  const isText = (field: unknown): boolean => typeof field === "string";
  const isTodo = (item: unknown): boolean =>
    isFields(item) && Object.values(item).every((field) => field === undefined || isText(field));
  if (value.type === "todos" && !(Array.isArray(value.items) && value.items.every(isTodo))) {
    return false;
  }
  if (value.type === "resumes" && !isText(value.session)) return false;
  if (
    /^(?:plan|commit|pull-request|title|summary|skill|delegation)$/.test(value.type) &&
    !isText(value.text)
  ) {
    return false;
  }
  return typeof value.at === "number" && value.at >= 0 && value.at < 1e14 &&
    STRING_FIELDS.every((key) => value[key] === undefined || isText(value[key])) &&
    LIST_FIELDS.every((key) => {
      const list = value[key];
      return list === undefined || (Array.isArray(list) && list.every(isText));
    });
}

/**
 * Returns an entry as readers see it, or undefined if they skip it. Hosts may have given the branch
 * of a reftable repository wrongly.
 */
export function checkedEntry(entry: unknown): Entry | undefined {
  if (!isEntry(entry)) return undefined;
  if (!("branch" in entry) || entry.branch !== PLACEHOLDER_BRANCH) return entry;
  return entry.type === "session" ? { ...entry, branch: undefined } : undefined;
}

export function parseEntry(line: string): Entry | undefined {
  return checkedEntry(parseJson(line));
}

export function parseEntries(text: string): Entry[] {
  return text.split("\n").flatMap((line) => line && parseEntry(line) || []);
}

/** Every entry of a session, or none if it is not there. */
export function readEntries(path: string): Entry[] {
  return unlessMissing(() => {
    const entries: Entry[] = [];
    for (const { text = "", closed } of readLines(path, 0)) {
      const entry = closed && parseEntry(text);
      if (entry) entries.push(entry);
    }
    return entries;
  }) ?? [];
}

/**
 * Moves late entries to their position by time. The other entries keep their order, whatever their
 * times.
 */
export function inOrder(entries: Entry[]): Entry[] {
  const late = entries.filter(({ late }) => late).sort((a, b) => a.at - b.at);
  const ordered: Entry[] = [];
  let next = 0;
  for (const entry of entries) {
    if (entry.late) continue;
    for (; entry.type !== "session" && (late[next]?.at ?? Infinity) < entry.at; next++) {
      ordered.push(late[next] as Entry);
    }
    ordered.push(entry);
  }
  return ordered.concat(late.slice(next));
}

/** The entries in the first `bytes` of a session. */
export function readHead(path: string, bytes: number): Entry[] {
  return parseEntries(attempt(() => readSlice(path, 0, bytes)) ?? "");
}

export function readStart(path: string): EntryOf<"session"> | undefined {
  const line = attempt(() => readSlice(path, 0, 8192))?.split("\n", 1)[0];
  const [entry] = parseEntries(line ?? "");
  return entry?.type === "session" ? entry : undefined;
}

/**
 * Reads the entries in the last `bytes` of a session. `whole` says whether that covers the entire
 * file.
 */
export function readTail(path: string, bytes: number): { entries: Entry[]; whole: boolean } {
  const size = statOf(path)?.size ?? 0;
  const from = Math.max(0, size - bytes);
  const text = attempt(() => readSlice(path, from, size - from)) ?? "";
  return { entries: parseEntries(text.slice(from && text.indexOf("\n") + 1)), whole: from === 0 };
}

/**
 * Whether an entry counts as work. Closing an old terminal or renaming a session must not make the
 * session the latest.
 */
export function isActivity({ type }: Entry): boolean {
  return !/^(?:end|title|session|branch|turn-end|resumes|correction|removed)$/.test(type);
}

export const ROLES = ["user", "agent", "error"] as const;
export type Role = typeof ROLES[number];

/** Returns who wrote an entry. Commands, plans and notes count as the agent's. */
export function roleOf(entry: Entry): Role {
  if (entry.type === "title" && entry.by === "person") return "user";
  return entry.type === "user" || entry.type === "error" ? entry.type : "agent";
}

/** The words of an entry that search looks at. */
export function searchableText(entry: Entry): string | undefined {
  switch (entry.type) {
    case "user":
    case "delegation":
    case "agent":
    case "error":
    case "plan":
    case "commit":
    case "title":
    case "summary":
      return entry.text;
    case "tool":
      return entry.command ?? (entry.edits ? entry.paths?.join(" ") : undefined);
    case "note":
      return [entry.next, entry.failed, entry.questions].flat().join("\n").trim();
    default:
      return undefined;
  }
}

/** Appends entries and gives the file's new size. The caller holds the session's lock. */
export function appendEntries(path: string, entries: Entry[]): number {
  return appendLines(path, entries.map((entry) => JSON.stringify(entry)));
}

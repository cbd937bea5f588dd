/** Folds a session's entries into its digest, one at a time, without rereading earlier entries. */
import { classifyMessage } from "../../text/messages/classify.ts";
import { sessionName } from "../../home/layout.ts";
import { LIMITS } from "../../system/limits.ts";
import { clip, clipMiddle } from "../../system/text.ts";
import {
  type Entry,
  type EntryOf,
  isActivity,
  type TitleSource,
  type TodoChange,
} from "../../vault/sessions/session.ts";
import {
  type CommandParser,
  foldCall,
  foldCommit,
  foldFailure,
  foldPass,
  foldUnknown,
} from "./calls.ts";
import { type Digest, type DigestMessage, openTodos } from "./digest.ts";
import { foldMessage, MAX_MESSAGE_BYTES, planHeading, startTask } from "./messages.ts";

const MAX_TODOS = 64;

/**
 * Records an accepted plan, and attaches its heading to the current task or starts a task from it.
 */
function foldPlan(digest: Digest, plan: DigestMessage): void {
  const heading = planHeading(plan.text);
  digest.plan = plan;
  if (digest.pendingTask) startTask(digest, digest.pendingTask);
  const task = digest.tasks.at(-1);
  if (task) Object.assign(task, { plan: heading ?? task.plan, isTentative: undefined });
  else if (heading && digest.continues !== "plainly") {
    startTask(digest, { ...plan, name: heading, terms: classifyMessage(heading).terms });
  }
}

function foldResult(digest: Digest, { call, ok, at }: EntryOf<"result">): void {
  const recentCall = digest.calls[call];
  if (!recentCall) return;
  if (!ok) foldFailure(digest, call, at);
  else if (recentCall.plan) foldPlan(digest, recentCall.plan);
  else foldPass(digest, recentCall);
  recentCall.unknownSince = undefined;
  if (recentCall.plan) delete digest.calls[call];
}

/**
 * Marks the digest as continuing `session`. The tasks so far are dropped, because they only led up
 * to choosing that session.
 */
function markAsContinuing(digest: Digest, session: string): void {
  Object.assign(digest, {
    resumes: session,
    tasks: [],
    pendingTask: undefined,
    consultedSession: undefined,
  });
  digest.continues = "plainly";
}

/**
 * Handles an entry that says that the agent was given another session's handoff. The agent is
 * continuing that work if the session was explicitly chosen, if the user asked to continue, or if
 * the agent makes its first uncommitted edit in the same turn. Otherwise the agent only looked
 * something up.
 */
function foldResumes(digest: Digest, { session, chosen }: EntryOf<"resumes">): void {
  const { host = "", session: ownId = "" } = digest.start;
  if (ownId.startsWith(session) || sessionName(host, ownId).startsWith(session)) return;
  if (chosen) {
    if (digest.continues === "perhaps") digest.tasks.shift();
    Object.assign(digest, { resumes: session, continues: "plainly" });
  } else if (digest.wasAskedToContinue) markAsContinuing(digest, session);
  else if (digest.uncommitted.length === 0) digest.consultedSession = session;
}

function foldTodos(digest: Digest, { items, whole }: TodoChange): void {
  // A new item that is added after every item was finished starts a new list.
  if (whole || (items[0]?.text && openTodos(digest).length === 0 && !items[0].status)) {
    digest.todos = [];
  }
  for (const { id = String(digest.lastTodoId + 1), text, status } of items) {
    const existing = digest.todos.find((todo) => todo.id === id);
    digest.lastTodoId = Math.max(digest.lastTodoId, Number(id) || 0);
    if (existing) {
      Object.assign(existing, { text: text ?? existing.text, status: status ?? existing.status });
    } else if (text) digest.todos.push({ id, text, status: status ?? "pending" });
  }
  digest.todos = digest.todos.slice(-MAX_TODOS);
}

/**
 * Keeps the title from the most reliable source. A guessed title must share two terms with the
 * tasks.
 */
function foldTitle(digest: Digest, { text, by }: EntryOf<"title">): void {
  const rank = (source: TitleSource | undefined): number =>
    source === "person" ? 2 : source ? 0 : 1;
  const taskTerms = digest.tasks.flatMap(({ terms }) => terms);
  const isPlausible = by !== "guess" ||
    classifyMessage(text).terms.filter((term) => taskTerms.includes(term)).length > 1;
  if (isPlausible && (!digest.title || rank(by) >= rank(digest.title.by))) {
    digest.title = { text, by };
  }
}

/**
 * Returns a summary from its last "Current work" (or state, or status) heading on, or all of it if
 * there is no such heading. The earlier sections only repeat the conversation.
 */
function currentStateSection(summary: string): string {
  const headings = summary.matchAll(
    /^[#\d. *]{0,10}current (?:work|state|status)\b[^\n]{0,20}$/gim,
  );
  return summary.slice([...headings].at(-1)?.index).replace(/^[#\d. *]+(?=current)/i, "");
}

/** Updates the digest with one entry. `parseCommand` is needed only if the entry has a command. */
export function foldEntry(digest: Digest, entry: Entry, parseCommand?: CommandParser): void {
  const { id, at } = entry;
  const toMessage = (
    role: DigestMessage["role"],
    text = "",
    bytes = MAX_MESSAGE_BYTES,
  ): DigestMessage => (
    { id, at, role, text: clipMiddle(text, bytes) }
  );
  switch (entry.type) {
    case "session":
      Object.assign(digest, { start: entry, branch: entry.branch });
      if (entry.forkOf) digest.continues = "plainly";
      break;
    case "branch":
      digest.branch = entry.branch;
      break;
    case "user":
    case "skill":
    case "delegation":
      digest.prompts += Number(entry.type === "user");
      foldMessage(digest, entry);
      break;
    case "agent":
      digest.answers++;
      digest.answer = toMessage("agent", entry.text, 2000);
      digest.turn = entry.interim ? "open" : "ended";
      break;
    case "tool":
      digest.steps++;
      // If message text is not captured, there are no answers to end a turn, so do not open one.
      if (digest.requests.length + digest.answers > 0) digest.turn = "open";
      if (!foldCall(digest, entry, parseCommand)) break;
      if (digest.consultedSession) markAsContinuing(digest, digest.consultedSession);
      if (digest.pendingTask) startTask(digest, digest.pendingTask);
      break;
    case "turn-end":
      digest.turn = entry.interrupted ? "cut" : "ended";
      break;
    case "end":
      if (digest.turn === "open") digest.turn = "cut";
      break;
    case "resumes":
      foldResumes(digest, entry);
      break;
    case "result":
      foldResult(digest, entry);
      break;
    case "unknown":
      foldUnknown(digest, entry);
      break;
    case "error":
      foldFailure(digest, entry.call, at, entry.text && clip(entry.text, 300));
      break;
    case "excused":
      digest.failures = digest.failures.filter(({ call }) => call !== entry.call);
      break;
    case "plan":
      if (entry.call) digest.calls[entry.call] = { plan: toMessage("plan", entry.text) };
      else {
        // A plan that is not submitted through a tool call is the agent's final answer for the
        // turn.
        foldPlan(digest, toMessage("plan", entry.text));
        digest.turn = "ended";
      }
      break;
    case "commit":
      foldCommit(digest, entry);
      break;
    case "todos":
      foldTodos(digest, entry);
      break;
    case "title":
      foldTitle(digest, entry);
      break;
    case "summary":
      digest.summary = toMessage("summary", currentStateSection(entry.text), 1600);
      if (digest.tasks.length === 0) digest.continues ??= "plainly";
      break;
    case "note":
      if (entry.next) Object.assign(digest, { next: entry.next, notedAt: at });
      digest.questions = entry.questions ?? digest.questions;
      digest.failed = [...new Set([...digest.failed, ...entry.failed ?? []])].slice(
        -LIMITS.listItems,
      );
  }
  if (!isActivity(entry)) return;
  digest.atBeforeNotes = entry.type === "note" ? digest.atBeforeNotes ?? digest.at : undefined;
  digest.at = Math.max(digest.at, at);
}

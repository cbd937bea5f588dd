/** Builds the view of a session that `get` shows: its task, its outcome, and one page of turns. */
import { openTodos } from "../handoff/digest/digest.ts";
import { toHandoff } from "../handoff/handoff.ts";
import { openProjectWork } from "../handoff/project_work.ts";
import { sessionTitle } from "../handoff/work.ts";
import { Failure } from "../system/errors.ts";
import { byteLength, clip, count } from "../system/text.ts";
import { isoTime } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import type { Entry } from "../vault/sessions/session.ts";
import { type ConversationStep, conversationSteps } from "./conversation.ts";
import type { Call } from "./operation.ts";
import { byTeammate } from "./teammates.ts";

const PAGE_BYTES = 10_000;
const MAX_MESSAGE_BYTES = 1200;
const MAX_COMMAND_BYTES = 200;

export interface PageTurn extends Omit<ConversationStep, "at" | "number"> {
  /** The id to pass to `get` for the message's full text. */
  id?: string;
  at: string;
}

export interface SessionPage {
  session: string;
  host?: string;
  branch?: string;
  title?: string;
  /** The request that defines the current task. */
  task?: string;
  /** The first task, if the session later moved on to another. */
  openingTask?: string;
  /** The earlier sessions whose work this one continues, most recent first. */
  continues?: string[];
  outcome?: {
    looksFinished: boolean;
    /** The session stopped before it answered the last request. */
    unfinished: boolean;
    next: string[];
    failedCommand?: string;
    error?: string;
    commits: string[];
    files: string[];
    answer?: string;
  };
  page: number;
  pages: number;
  turns: PageTurn[];
}

const isMessage = ({ type }: PageTurn): boolean => /^(?:user|agent|plan|summary|note)$/.test(type);

/**
 * Whether this is a tool call that ran no command, edited nothing and did not fail. Consecutive
 * look-ups are shown as one line with a count.
 */
const isLookUp = (turn: PageTurn | undefined): boolean =>
  turn?.type === "tool" && !turn.does && turn.outcome !== "failed";

function formatTurn(turn: PageTurn): string {
  const { id, type, at, text, tool = "", outcome = "ok", error } = turn;
  if (isMessage(turn)) return `\n${id ? `[${id}] ` : ""}${type}, ${at.slice(0, 16)}\n${text}`;
  if (type !== "tool") return `  ${type}: ${oneLine(text.replaceAll("\n", "; "), 400)}`;
  const toolCall = `${turn.does === "run" ? "$" : oneLine(tool, 60)} ${
    oneLine(text, MAX_COMMAND_BYTES)
  }`;
  if (outcome === "ok") return `  ${toolCall}`;
  return `  ${toolCall} (${outcome}${error ? `: ${oneLine(error, 300)}` : ""})`;
}

function paginate(turns: PageTurn[]): PageTurn[][] {
  const pages: PageTurn[][] = [];
  let remainingBytes = 0;
  for (const turn of turns) {
    const size = isLookUp(turn) ? 20 : byteLength(formatTurn(turn));
    if (size > remainingBytes) {
      pages.push([]);
      remainingBytes = PAGE_BYTES;
    }
    pages.at(-1)?.push(turn);
    remainingBytes -= size;
  }
  return pages;
}

/** Returns the page with this number, counted from 1. Throws if the session has fewer pages. */
export async function buildSessionPage(
  { context, project }: Call,
  session: string,
  entries: Entry[],
  page: number,
): Promise<SessionPage> {
  const allPages = paginate(
    conversationSteps(entries).map(({ number, at, text, ...step }) => ({
      id: number ? `${session}:${number}` : undefined,
      ...step,
      at: isoTime(at),
      text: clip(text, step.type === "tool" ? MAX_COMMAND_BYTES : MAX_MESSAGE_BYTES),
    })),
  );
  const pages = Math.max(1, allPages.length);
  if (page > pages) {
    throw new Failure("USAGE", `There is no page ${page}: ${session} has ${count(pages, "page")}`);
  }
  const turns = allPages[page - 1] ?? [];
  const work = await (await openProjectWork(context, project.id)).readChain(session);
  if (!work) return { session, page, pages, turns };
  const handoff = toHandoff(work);
  const { host, branch, openingTask, looksFinished, unfinished, next } = handoff;
  const { failedCommand, error, commits, files, answer } = handoff;
  return {
    session,
    host,
    branch,
    title: sessionTitle(work),
    task: handoff.task ?? handoff.title ?? handoff.requests[0],
    openingTask,
    continues: handoff.continues,
    outcome: {
      looksFinished,
      unfinished,
      next: next.length > 0 ? next : openTodos(work).map(({ text }) => text),
      failedCommand,
      error,
      commits,
      files,
      answer,
    },
    page,
    pages,
    turns,
  };
}

/** Returns the line "label: text", or no line if there is no text. */
function labelled(label: string, text: string | undefined, bytes: number): string[] {
  return text ? [`${label}: ${oneLine(text, bytes)}`] : [];
}

function outcomeLines({ outcome }: SessionPage): string[] {
  if (!outcome) return [];
  const { unfinished, next, failedCommand, error, commits, files } = outcome;
  const state = unfinished
    ? "It was interrupted: its last turn has no end."
    : "It answered the last request.";
  const failure = failedCommand && clip(failedCommand, 240) + (error ? ` → ${error}` : "");
  return [
    `Outcome: ${state}`,
    ...labelled("  Left to do", next.join("; "), 700),
    ...labelled("  Still failing", failure, 560),
    ...labelled("  Commits", commits.join("; "), 450),
    ...labelled("  Files touched", files.join(", "), 450),
    ...labelled("  Last answer", outcome.answer, 600),
  ];
}

/** Formats the turns, and collapses each run of look-ups into one line. */
function turnLines(turns: PageTurn[]): string[] {
  let lookUps: string[] = [];
  return turns.flatMap((turn, index) => {
    if (!isLookUp(turn)) return formatTurn(turn);
    lookUps.push(turn.tool ?? "");
    if (isLookUp(turns[index + 1])) return [];
    const tools = oneLine([...new Set(lookUps)].join(", "), 200);
    const line = lookUps.length === 1 ? formatTurn(turn) : `  ${lookUps.length} calls: ${tools}`;
    lookUps = [];
    return line;
  });
}

export function formatSessionPage(
  view: SessionPage & { total: number; teammate?: string },
): string {
  const { session, host, branch, total, title, task, openingTask, page, pages, turns } = view;
  const details = [
    host,
    byTeammate(view.teammate),
    branch,
    count(total, "message"),
    `page ${page} of ${pages}`,
  ];
  const taskShowsTitle = oneLine(task ?? "", 1000).startsWith(title?.replace(/…$/, "") ?? "");
  const isFirstPage = page === 1;
  return [
    `Session ${session}, ${oneLine(details.filter(Boolean).join(", "), 300)}`,
    ...labelled("Title", taskShowsTitle ? undefined : title, 200),
    ...labelled("Task", task, isFirstPage ? 1000 : 160),
    ...isFirstPage
      ? [
        ...labelled("Opening task", openingTask, 400),
        ...labelled("Carries on", view.continues?.join(", "), 1000),
        ...outcomeLines(view),
      ]
      : [],
    ...turnLines(turns),
    ...page < pages ? [`\nMore: get ${session} --page ${page + 1}`] : [],
  ].join("\n");
}

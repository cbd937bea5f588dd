/**
 * Formats a handoff as lines for a model: quotes from the conversation, then facts. The text never
 * judges whether the work is finished.
 */
import type { Environment } from "../system/environment.ts";
import { byteLength, clip, count } from "../system/text.ts";
import { age, DAY } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { openTodos } from "./digest/digest.ts";
import { type Excerpt, excerptOf } from "./excerpt.ts";
import type { GitReport } from "./git/report.ts";
import { gitLines, listText } from "./git/text.ts";
import { readMoments } from "./moments.ts";
import type { Standpoint } from "./standpoint.ts";
import { isInterrupted, looseEnds, mayBeRunning, openFailure } from "./unfinished.ts";
import { openingTask, taskLabel, type Work } from "./work.ts";

/** The maximum size of a full handoff. */
const FULL_BYTES = 6000;
/** Unfinished work gets a full handoff by default until it is this old. */
const FRESH = 3 * DAY;

/** A piece of work, with what else is needed to describe it to a particular reader. */
export interface Subject {
  work: Work;
  git?: GitReport;
  teammate?: string;
  standpoint: Standpoint;
}

/**
 * Returns whether the brief should include the full handoff. The default is the short form, because
 * most sessions start a new task, and irrelevant context makes a model's work worse.
 */
export function isNeededInFull(
  { work, git, standpoint: { own, chosen } }: Subject,
  now: number,
): boolean {
  const isLeftOpen = looseEnds(work, git?.fates[work.name]).length + work.failed.length > 0;
  const isFresh = now - Math.max(work.at, work.notedAt ?? 0) < FRESH;
  return work.name === own || work.name === chosen || (isFresh && isLeftOpen);
}

const line = (label: string, text: string | undefined, bytes: number): string[] =>
  text ? [`- ${label}: ${oneLine(text, bytes)}`] : [];

const list = (label: string, items: string[], bytes: number, separator?: string): string[] =>
  items.length > 0
    ? [`- ${label}: ${listText({ first: items, total: items.length }, bytes, separator)}`]
    : [];

function heading({ work, teammate, standpoint: { branch, own } }: Subject, now: number): string {
  const { start, at, name, before } = work;
  const whose = teammate ? ` (with requests of teammate ${oneLine(teammate, 120)})` : "";
  const isElsewhere = branch && branch !== work.branch;
  const facts = [
    `${oneLine(start.host ?? "unknown", 40)}${whose}`,
    age(at, now),
    name === own ? "this session so far" : isInterrupted(work) &&
      (mayBeRunning(work, now) ? "interrupted or may still be running" : "interrupted"),
    work.branch && `on ${isElsewhere ? "another branch," : "branch"} ${oneLine(work.branch, 80)}`,
    start.folder && `in ${oneLine(start.folder, 80)}`,
    before.length > 0 && `carrying on ${count(before.length, "earlier session")}`,
  ];
  return `## Handoff from ${facts.filter(Boolean).join(", ")} [${name}]`;
}

/**
 * Describes the current task by its request, prefixed with the plan's heading or the session's
 * title. If the request itself contains the plan, the heading is used alone.
 */
function taskText(work: Work): string | undefined {
  const task = work.tasks.at(-1);
  const named = task?.plan ?? (openingTask(work) ? undefined : work.title?.text);
  if (!task) return named ?? work.summary?.text ?? taskLabel(work, 400);
  if (!named) return task.name;
  if (!task.name.slice(0, 400).includes(named)) return `${clip(named, 160)} — ${task.name}`;
  return task.plan ?? task.name;
}

function stepLines(work: Work, bytes: number): string[] {
  const { next, todos, inheritsSteps, notedAt = Infinity, requests } = work;
  const inherited = inheritsSteps && "as an earlier session left them";
  const done = todos.filter(({ status }) => status === "completed").length;
  const steps = (
    label: string,
    items: string[],
    ...facts: (string | false | undefined)[]
  ): string[] => {
    const note = facts.some(Boolean) ? ` [${facts.filter(Boolean).join("; ")}]` : "";
    return line(label, items.join("; "), bytes).map((text) => text + note);
  };
  const open = openTodos(work).map(({ text, status }) =>
    status === "in_progress" ? `${text} (in progress)` : text
  );
  const isOlder = requests.some(({ at }) => at > notedAt);
  return [
    ...steps("Next steps", next, inherited || (isOlder && "noted before the last request")),
    ...steps(
      next.length > 0 ? "Open todos" : "Next steps",
      open,
      done > 0 && `${done} done before these`,
      inherited,
    ),
  ];
}

function failureLines({ work, git }: Subject, bytes: number): string[] {
  const { command, error, isOutrun, isRetried } = openFailure(work, git?.fates[work.name]) ?? {};
  if (!command) return [];
  return [
    `- Last failed command: ${oneLine(command, bytes)}${
      error ? ` → ${oneLine(error, bytes)}` : ""
    }`,
    ...isOutrun
      ? ["- Since then: another command of that kind has passed, so it may be mended."]
      : isRetried
      ? ["- Since then: the command was started again, and its outcome is unknown."]
      : [],
  ];
}

/**
 * Returns the lines after the conversation. `scale`, from 0 to 1, shrinks each line's byte limit.
 */
function factLines(subject: Subject, now: number, scale: number): string[] {
  const { work, git } = subject;
  const edited = [...work.files, ...work.outside];
  const share = (bytes: number): number => Math.max(70, Math.round(bytes * scale));
  return [
    ...stepLines(work, share(800)),
    ...failureLines(subject, share(260)),
    ...line("Failed approaches", work.failed.join("; "), share(600)),
    ...line("Open questions", work.questions.join("; "), share(450)),
    ...list("Commits", work.commits, share(220), "; "),
    ...list("Files touched", work.files, share(650)),
    ...list("Files touched outside this checkout", work.outside, share(400)),
    ...list("Files read", work.read.filter((path) => !edited.includes(path)), share(550)),
    ...gitLines(git, { session: work.name, branch: work.branch }, now, share(600)),
  ];
}

function leftOutLine(work: Work, { shown, isCut }: Pick<Excerpt, "shown" | "isCut">): string[] {
  const messages = work.prompts + work.answers -
    shown.filter(({ role }) => role === "user" || role === "agent").length;
  const steps = shown.reduce((left, { calls }) => left - calls, work.steps);
  const parts = [
    messages > 0 && count(messages, "message"),
    steps > 0 && count(steps, "step"),
    isCut && "the middle of long texts",
  ].filter(Boolean);
  const earlier = work.before.length > 0 ? ", which names the sessions before it" : "";
  return parts.length > 0
    ? [
      `- Left out: ${
        parts.join(", ")
      }. For all of it, call carryover's get ${work.name}${earlier}.`,
    ]
    : [];
}

/** Returns the full handoff (heading, task, conversation and facts) in at most `maxBytes` bytes. */
export function fullLines(env: Environment, subject: Subject, room = FULL_BYTES): string[] {
  const { work, standpoint } = subject;
  const now = env.now();
  const bytes = Math.min(room, FULL_BYTES);
  const head = [heading(subject, now), ...line("Task", taskText(work), Math.max(100, bytes / 25))];
  const size = (lines: string[]): number => byteLength(lines.join("\n")) + 1;
  let facts: string[] = [];
  for (const scale of [1, 0.7, 0.45, 0.25, 0]) {
    facts = factLines(subject, now, scale);
    if (size(facts) <= 0.36 * bytes) break;
  }
  const opening = "- The conversation, oldest first:";
  const isCutOff = isInterrupted(work) && work.name !== standpoint.own;
  const closing = isCutOff ? ["  (The turn has no end: this is where it stopped.)"] : [];
  const longestEnd = leftOutLine(work, { shown: [], isCut: true });
  const left = bytes - size([...head, opening, ...closing, ...longestEnd, ...facts]);
  const excerpt = excerptOf(work, readMoments(env, work), left);
  const conversation = excerpt.lines.length > 0 ? [opening, ...excerpt.lines, ...closing] : [];
  return [...head, ...conversation, ...leftOutLine(work, excerpt), ...facts];
}

/** Returns the short handoff: a few lines, for work that the reader may not need. */
export function shortLines(subject: Subject, now: number): string[] {
  const { work, git } = subject;
  const isSettled = !!git?.fates[work.name]?.merged &&
    looseEnds(work, git.fates[work.name]).length === 0;
  const said = isInterrupted(work) ? undefined : work.answer?.text;
  const [open] = isSettled ? [] : [...stepLines(work, 140), ...failureLines(subject, 80)];
  return [
    heading(subject, now),
    ...line("Task", taskText(work), 240),
    ...open ? [open] : [],
    ...line("Last answer", said, 160),
    ...gitLines(git, { session: work.name, branch: work.branch }, now, 0),
    "- To carry this on, call carryover's handoff for the conversation.",
  ];
}

/** Describes a piece of work in one line, for the list of other recent tasks. */
export function workLine(
  { work, git, teammate }: Omit<Subject, "standpoint">,
  now: number,
): string {
  const facts = [
    oneLine(work.start.host ?? "unknown", 40),
    teammate && `teammate ${oneLine(teammate, 60)}'s`,
    work.branch && `on ${oneLine(work.branch, 60)}`,
    age(work.at, now),
    ...looseEnds(work, git?.fates[work.name]),
  ];
  return `- ${facts.filter(Boolean).join(", ")}: ${
    taskLabel(work, 140) ?? "(no text)"
  } [${work.name}]`;
}

/**
 * Formats a handoff as lines for a model: quotes from the conversation, then facts. The text never
 * judges whether the work is finished.
 */
import type { Environment } from "../system/environment.ts";
import { byteLength, clip, count } from "../system/text.ts";
import { DAY, formatAge } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { openTodos } from "./digest/digest.ts";
import { type Excerpt, excerptOf } from "./excerpt.ts";
import type { GitReport } from "./git/report.ts";
import { gitLines, listText } from "./git/text.ts";
import { readTimeline } from "./timeline.ts";
import type { Standpoint } from "./standpoint.ts";
import { isInterrupted, looseEnds, mayBeRunning, openFailure } from "./unfinished.ts";
import { isNotesSession, sessionTitle, type Work, workedAt, workHeadline } from "./work.ts";

/** The maximum size of a full handoff. */
const MAX_HANDOFF_BYTES = 6000;
/** Unfinished work gets a full handoff by default until it is this old. */
const FRESH_WORK_MS = 3 * DAY;

/** A piece of work, with what else is needed to describe it to a particular reader. */
export interface HandoffSubject {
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
  { work, git, standpoint: { own: ownSession, chosen } }: HandoffSubject,
  now: number,
): boolean {
  const isLeftOpen = looseEnds(work, git?.fates[work.name]).length + work.failed.length > 0;
  const isFresh = now - Math.max(work.at, work.notedAt ?? 0) < FRESH_WORK_MS;
  return work.name === ownSession || work.name === chosen || (isFresh && isLeftOpen);
}

const labelledLine = (label: string, text: string | undefined, bytes: number): string[] =>
  text ? [`- ${label}: ${oneLine(text, bytes)}`] : [];

const labelledList = (
  label: string,
  items: string[],
  bytes: number,
  separator?: string,
): string[] =>
  items.length > 0
    ? [`- ${label}: ${listText({ first: items, total: items.length }, bytes, separator)}`]
    : [];

/** Names the host that did the work. */
const sourceOf = (work: Work): string =>
  isNotesSession(work)
    ? "a note that belongs to no session"
    : oneLine(work.start.host ?? "unknown", 40);

function heading(
  { work, teammate, standpoint: { branch, own: ownSession } }: HandoffSubject,
  now: number,
): string {
  const { start, at, name, earlierSessions } = work;
  const teammateText = teammate ? ` (with requests of teammate ${oneLine(teammate, 120)})` : "";
  const isOnOtherBranch = branch && branch !== work.branch;
  const [workAge, noteAge] = [formatAge(workedAt(work), now), formatAge(at, now)];
  const facts = [
    `${sourceOf(work)}${teammateText}`,
    workAge,
    noteAge !== workAge && `with a note added ${noteAge}`,
    name === ownSession ? "this session so far" : isInterrupted(work) &&
      (mayBeRunning(work, now) ? "interrupted or may still be running" : "interrupted"),
    work.branch &&
    `on ${isOnOtherBranch ? "another branch," : "branch"} ${oneLine(work.branch, 80)}`,
    start.folder && `in ${oneLine(start.folder, 80)}`,
    earlierSessions.length > 0 && `carrying on ${count(earlierSessions.length, "earlier session")}`,
  ];
  return `## Handoff from ${facts.filter(Boolean).join(", ")} [${name}]`;
}

/**
 * Describes the current task at length. The text starts like the session's title. A plan's heading
 * is followed by the request, unless the request itself contains the plan.
 */
function taskText(work: Work): string | undefined {
  if (isNotesSession(work)) return undefined;
  const task = work.tasks.at(-1);
  if (!task && !work.title && work.summary) return work.summary.text;
  const headline = workHeadline(work);
  if (!task) return headline && clip(headline, 400);
  return task.plan && !task.name.slice(0, 400).includes(task.plan)
    ? `${headline} — ${task.name}`
    : headline;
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
    const suffix = facts.some(Boolean) ? ` [${facts.filter(Boolean).join("; ")}]` : "";
    return labelledLine(label, items.join("; "), bytes).map((text) => text + suffix);
  };
  const open = openTodos(work).map(({ text, status }) =>
    status === "in_progress" ? `${text} (in progress)` : text
  );
  const areStepsOutdated = requests.some(({ at }) => at > notedAt);
  return [
    ...steps(
      "Next steps",
      next,
      inherited || (areStepsOutdated && "noted before the last request"),
    ),
    ...steps(
      next.length > 0 ? "Open todos" : "Next steps",
      open,
      done > 0 && `${done} done before these`,
      inherited,
    ),
  ];
}

function failureLines({ work, git }: HandoffSubject, bytes: number): string[] {
  const { command, error, hasSimilarPass, isRetried } = openFailure(work, git?.fates[work.name]) ??
    {};
  if (!command) return [];
  return [
    `- Last failed command: ${oneLine(command, bytes)}${
      error ? ` → ${oneLine(error, bytes)}` : ""
    }`,
    ...hasSimilarPass
      ? ["- Since then: another command of that kind has passed, so it may be mended."]
      : isRetried
      ? ["- Since then: the command was started again, and its outcome is unknown."]
      : [],
  ];
}

/**
 * Returns the lines after the conversation. `scale`, from 0 to 1, shrinks each line's byte limit.
 */
function factLines(subject: HandoffSubject, now: number, scale: number): string[] {
  const { work, git } = subject;
  const edited = [...work.files, ...work.outsideFiles];
  const scaled = (bytes: number): number => Math.max(70, Math.round(bytes * scale));
  return [
    ...stepLines(work, scaled(800)),
    ...failureLines(subject, scaled(260)),
    ...labelledLine("Failed approaches", work.failed.join("; "), scaled(600)),
    ...labelledLine("Open questions", work.questions.join("; "), scaled(450)),
    ...labelledList("Commits", work.commits, scaled(220), "; "),
    ...labelledList("Files touched", work.files, scaled(650)),
    ...labelledList("Files touched outside this checkout", work.outsideFiles, scaled(400)),
    ...labelledList("Files read", work.read.filter((path) => !edited.includes(path)), scaled(550)),
    ...gitLines(git, { session: work.name, branch: work.branch }, now, scaled(600)),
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
  const earlier = work.earlierSessions.length > 0 ? ", which names the sessions before it" : "";
  return parts.length > 0
    ? [
      `- Left out: ${
        parts.join(", ")
      }. For all of it, call carryover's get ${work.name}${earlier}.`,
    ]
    : [];
}

/** Returns the full handoff (heading, task, conversation and facts) in at most `maxBytes` bytes. */
export function fullHandoffLines(
  env: Environment,
  subject: HandoffSubject,
  maxBytes = MAX_HANDOFF_BYTES,
): string[] {
  const { work, standpoint } = subject;
  const now = env.now();
  const bytes = Math.min(maxBytes, MAX_HANDOFF_BYTES);
  const head = [
    heading(subject, now),
    ...labelledLine("Task", taskText(work), Math.max(100, bytes / 25)),
  ];
  const size = (lines: string[]): number => byteLength(lines.join("\n")) + 1;
  let facts: string[] = [];
  for (const scale of [1, 0.7, 0.45, 0.25, 0]) {
    facts = factLines(subject, now, scale);
    if (size(facts) <= 0.36 * bytes) break;
  }
  const opening = "- The conversation, oldest first:";
  const isCutOff = isInterrupted(work) && work.name !== standpoint.own;
  const closing = isCutOff ? ["  (The turn has no end: this is where it stopped.)"] : [];
  const longestLeftOutLine = leftOutLine(work, { shown: [], isCut: true });
  const excerptBytes = bytes -
    size([...head, opening, ...closing, ...longestLeftOutLine, ...facts]);
  const excerpt = excerptOf(work, readTimeline(env, work), excerptBytes);
  const conversation = excerpt.lines.length > 0 ? [opening, ...excerpt.lines, ...closing] : [];
  return [...head, ...conversation, ...leftOutLine(work, excerpt), ...facts];
}

/** Returns the short handoff: a few lines, for work that the reader may not need. */
export function shortHandoffLines(subject: HandoffSubject, now: number): string[] {
  const { work, git } = subject;
  const isMergedAndDone = !!git?.fates[work.name]?.merged &&
    looseEnds(work, git.fates[work.name]).length === 0;
  const lastAnswer = isInterrupted(work) ? undefined : work.answer?.text;
  const [firstOpenLine] = isMergedAndDone
    ? []
    : [...stepLines(work, 140), ...failureLines(subject, 80)];
  return [
    heading(subject, now),
    ...labelledLine("Task", taskText(work), 240),
    ...isNotesSession(work) && !firstOpenLine ? [`- ${sessionTitle(work)}`] : [],
    ...firstOpenLine ? [firstOpenLine] : [],
    ...labelledLine("Last answer", lastAnswer, 160),
    ...gitLines(git, { session: work.name, branch: work.branch }, now, 0),
    "- To carry this on, call carryover's handoff for the conversation.",
  ];
}

/** Describes a piece of work in one line, for the list of other recent tasks. */
export function workLine(
  { work, git, teammate }: Omit<HandoffSubject, "standpoint">,
  now: number,
): string {
  const facts = [
    sourceOf(work),
    teammate && `teammate ${oneLine(teammate, 60)}'s`,
    work.branch && `on ${oneLine(work.branch, 60)}`,
    formatAge(work.at, now),
    ...looseEnds(work, git?.fates[work.name]),
  ];
  return `- ${facts.filter(Boolean).join(", ")}: ${
    sessionTitle(work) ?? "(no text)"
  } [${work.name}]`;
}

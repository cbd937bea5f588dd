/** A handoff as lines for a model. */
import { byteLength, clip, count } from "../system/text.ts";
import { age } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { type Handoff, taskLabel } from "./handoff.ts";
import { looksFinished, type Work } from "./work.ts";

/** Each part's usual limit, in bytes. With less room they shrink together. */
const BYTES = {
  task: 1000,
  opening: 220,
  asked: 320,
  allAsked: 1400,
  steps: 700,
  command: 240,
  request: 400,
  list: 450,
  answer: 600,
  summary: 400,
};
const SCALES = [1, 0.75, 0.5, 0.35, 0.2];

/** A plan's request is a lead-in and the plan, whose heading is shown already. */
function taskText({ task, plan, title, openingTask, summary }: Handoff): string | undefined {
  const named = plan ?? (openingTask ? undefined : title);
  if (!task) return named ?? summary;
  return named && !task.slice(0, 300).includes(named) ? `${clip(named, 160)} — ${task}` : task;
}

function stepsText({ next, todos, stepsInherited }: Handoff): string | undefined {
  const open = todos.filter(({ status }) => status === "pending" || status === "in_progress");
  const done = todos.filter(({ status }) => status === "completed").length;
  const steps = next.length > 0
    ? next
    : open.map(({ text, status }) => status === "in_progress" ? `${text} (in progress)` : text);
  const facts = [
    next.length === 0 && done > 0 && `${done} done before these`,
    stepsInherited && "as an earlier session left them",
  ].filter(Boolean);
  return steps.length === 0
    ? undefined
    : steps.join("; ") + (facts.length > 0 ? ` [${facts.join("; ")}]` : "");
}

function statusText({ looksFinished, commits, uncommitted }: Handoff): string | undefined {
  if (!looksFinished) return undefined;
  const why = uncommitted
    ? "every todo item is done, though the last edits were not committed in the session"
    : commits.length > 0
    ? "the edits are committed"
    : "every todo item is done";
  return `The work looks finished: ${why}. Do not redo it.`;
}

function linesAt(handoff: Handoff, scale: number): string[] {
  const { requests, unfinished, asked, failedCommand, error, openingTask, title } = handoff;
  const cut = (text: string, bytes: number): string =>
    oneLine(text, Math.max(70, Math.round(bytes * scale)));
  const line = (label: string, text: string | undefined, bytes: number): string[] =>
    text ? [`- ${label}: ${cut(text, bytes)}`] : [];
  const isShown = (text: string): boolean =>
    [handoff.task, openingTask, ...asked].some((shown) => shown?.startsWith(text.slice(0, 200)));
  const last = requests.at(-1);
  const share = Math.min(BYTES.asked, Math.max(140, BYTES.allAsked / asked.length));
  const failure = failedCommand &&
    cut(failedCommand, BYTES.command) + (error ? ` → ${cut(error, 300)}` : "");
  return [
    ...line("Task", taskText(handoff), BYTES.task),
    ...asked.length > 0
      ? [["- Asked along the way:", ...asked.map((text) => `  - ${cut(text, share)}`)].join("\n")]
      : [],
    ...line(
      "Opening task",
      openingTask && (title ? `${clip(title, 80)} — ` : "") + openingTask,
      BYTES.opening,
    ),
    ...line("Status", statusText(handoff), 1000),
    ...line("Next steps", stepsText(handoff), BYTES.steps),
    ...failure ? [`- Last failed command: ${failure}`] : [],
    ...handoff.outrun
      ? ["- Since then: another command of that kind has passed, so it may be mended."]
      : [],
    ...line(
      unfinished ? "Last request (not answered)" : "Last request",
      last,
      last && isShown(last) ? 120 : BYTES.request,
    ),
    ...line("Commits", handoff.commits.slice(0, 5).join("; "), BYTES.list),
    ...line("Files touched", handoff.files.join(", "), BYTES.list),
    ...line(unfinished ? "Answer before that" : "Last answer", handoff.answer, BYTES.answer),
    ...line("Failed approaches", handoff.failed.join("; "), BYTES.answer),
    ...line("Open questions", handoff.questions.join("; "), BYTES.list),
    ...line("Summary at its last compaction", handoff.task && handoff.summary, BYTES.summary),
    ...requests.slice(0, -1).reverse().filter((text) =>
      !isShown(text) && asked.length === 0 && !handoff.task
    )
      .flatMap((text) => line("Earlier request", text, BYTES.command)),
  ];
}

/** The heading and then the parts of a handoff, most important first, cut to fit `room` bytes. */
export function handoffLines(
  handoff: Handoff,
  branch: string | undefined,
  now: number,
  room = Infinity,
): string[] {
  const { host, at, session, continues, teammate } = handoff;
  const isElsewhere = branch && branch !== handoff.branch;
  const where = handoff.branch
    ? `, on ${isElsewhere ? "another branch," : "branch"} ${oneLine(handoff.branch, 80)}`
    : "";
  const before = continues.length > 0
    ? `, carrying on ${count(continues.length, "earlier session")}`
    : "";
  const whose = teammate ? ` (with requests of teammate ${oneLine(teammate, 120)})` : "";
  const heading = `## Handoff from ${oneLine(host, 40)}${whose}, ${
    age(at, now)
  }${where}${before} [${session}]`;
  let lines: string[] = [];
  for (const scale of SCALES) {
    lines = [heading, ...linesAt(handoff, scale)];
    if (byteLength(lines.join("\n")) < room) break;
  }
  return lines;
}

/** Another task, in one line. */
export function workLine(work: Work, now: number, teammate?: string): string {
  const facts = [
    oneLine(work.start.host ?? "unknown", 40),
    teammate && `teammate ${oneLine(teammate, 60)}'s`,
    work.branch && `on ${oneLine(work.branch, 60)}`,
    age(work.at, now),
    looksFinished(work) && "looks finished",
  ];
  return `- ${facts.filter(Boolean).join(", ")}: ${taskLabel(work, 140)} [${work.name}]`;
}

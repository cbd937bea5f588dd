/** Groups a session's steps into tasks, and names each task. */
import { basename } from "pathe";
import { HOUR } from "../../system/time.ts";
import { withoutBoldMarkers } from "../../text/bold.ts";
import { oneLine } from "../../text/sanitise.ts";
import { USUAL_BASES } from "../../vault/records/saved_on.ts";
import type { Request } from "./requests.ts";
import type { Step } from "./steps.ts";

/** After a pause of this length, a request with a subject starts a new task. */
const PAUSE_MS = 4 * HOUR;
/** A longer request is no name, if anything else names the work. */
const MAX_REQUEST_AS_NAME = 110;
const MAX_NAME_BYTES = 160;

const delivers = ({ commits, pullRequests }: Step): boolean =>
  commits.length + pullRequests.length > 0;
const isWork = (step: Step): boolean => step.edits.length > 0 || delivers(step);
const hasPullRequest = (steps: Step[]): boolean =>
  steps.some((step) => step.pullRequests.length > 0);
const hasSubject = ({ request }: Step): boolean => !!request?.subject.length;
const mayOpenTask = (step: Step): boolean =>
  hasSubject(step) && step.request?.kind !== "correction" && !step.request?.resumes;

/** Returns the branch of a task's latest work. */
export const branchOf = (steps: Step[]): string | undefined =>
  (steps.findLast(delivers) ?? steps.findLast(isWork) ?? steps.at(-1))?.branch;

/** Whether work on `branch` goes into the pull request that the task has opened. */
const addsToPullRequest = (task: Step[], branch: string | undefined): boolean =>
  hasPullRequest(task) && !!branch && branch === branchOf(task) && !USUAL_BASES.includes(branch);

/** Whether a request opens a new task whatever follows: after a pause, or by saying so. */
function opensTopic(task: Step[], step: Step): boolean {
  if (
    !step.request || !mayOpenTask(step) ||
    !task.some((earlier) => hasSubject(earlier) || isWork(earlier))
  ) {
    return false;
  }
  const lastWork = task.findLast(isWork);
  const isSettled = (!lastWork || delivers(lastWork)) && !addsToPullRequest(task, step.branch);
  return step.request.at - (task.at(-1)?.times.at(-1) ?? 0) > PAUSE_MS ||
    (isSettled && step.request.changesTopic && step.request.kind !== "question");
}

const isInstruction = (step: Step): boolean =>
  mayOpenTask(step) &&
  (!!step.request?.changesTopic || /^(?:instruction|plan)$/.test(step.request?.kind ?? ""));
/** A request may describe a problem first, and so not open with a verb. */
const isLongRequest = (step: Step): boolean =>
  mayOpenTask(step) && (step.request?.subject.length ?? 0) >= 8;
const makesNewCommit = ({ commits }: Step): boolean => commits.some(({ amends }) => !amends);
const subjectsOf = (steps: Step[]): string[] =>
  steps.flatMap(({ request }) => request?.subject ?? []);

/**
 * A discussion belongs to the work that it leads to, unless the instruction is about something
 * else.
 */
function instructionAfterDiscussion(steps: Step[]): Step | undefined {
  const index = steps.findLastIndex(isInstruction);
  const discussed = subjectsOf(steps.slice(0, Math.max(0, index)));
  const subject = steps[index]?.request?.subject ?? [];
  const isUnrelated = subject.length >= 3 && !subject.some((term) => discussed.includes(term));
  return discussed.length > 0 && isUnrelated ? steps[index] : undefined;
}

/** Returns the step at which a new task begins, if `step`, which is work, shows that one does. */
function startOfNewTask(task: Step[], step: Step): Step | undefined {
  const stepsAfter = (
    test: (step: Step) => boolean,
  ): Step[] => [...task.slice(task.findLastIndex(test) + 1), step];
  const lastWork = task.findLast(isWork);
  if (!lastWork) return instructionAfterDiscussion([...task, step]);
  if (step.commits[0]?.amends) return undefined;
  const hasLeftBranch = task.some(delivers) && branchOf(task) !== step.branch;
  if (hasLeftBranch && (makesNewCommit(step) || (step.edits.length > 0 && delivers(lastWork)))) {
    return stepsAfter(delivers).find((next) => mayOpenTask(next) || isWork(next));
  }
  if (step.pullRequests.length > 0 && hasPullRequest(task)) {
    return stepsAfter((earlier) => hasPullRequest([earlier])).find(makesNewCommit);
  }
  if (step.edits.length === 0 || addsToPullRequest(task, step.branch)) return undefined;
  if (delivers(lastWork)) return stepsAfter(isWork).find(mayOpenTask);
  const edited = new Set(task.flatMap(({ edits }) => edits.map(({ path }) => path)));
  return task.some(({ request }) => request) && !step.edits.some(({ path }) => edited.has(path))
    ? stepsAfter(isWork).findLast((next) => isInstruction(next) || isLongRequest(next))
    : undefined;
}

/**
 * Groups steps into tasks.
 *
 * Most of a user's messages steer the work at hand, so a message alone seldom starts a task. The
 * work decides: a task ends when work moves to another branch or pull request, when a request after
 * a commit leads to new edits, or when an instruction leads to edits of other files.
 *
 * For example, these steps make two tasks:
 *
 * | Request                  | Work                       | Task                          |
 * |--------------------------|----------------------------|-------------------------------|
 * | "Add a CSV export"       | edits `export.ts`          | 1                             |
 * | "Use semicolons"         | edits `export.ts`, commits | 1: the same file, uncommitted |
 * | "Fix the failing tests"  | edits, commits             | 1: the request has no subject |
 * | "Why is the total 0?"    |                            | 2: led to the next edit       |
 * | "ok, do it"              | edits `cart.ts`            | 2                             |
 */
export function groupIntoTasks(steps: Step[]): Step[][] {
  const tasks: Step[][] = [[]];
  for (const step of steps) {
    let task = tasks.at(-1) as Step[];
    if (opensTopic(task, step)) tasks.push(task = []);
    const start = isWork(step) && startOfNewTask(task, step);
    task.push(step);
    if (start) tasks.push(task.splice(task.indexOf(start)));
  }
  // An instruction after the last commit is a task even if it changed nothing, as a review does.
  const last = tasks.at(-1) as Step[];
  const lastWork = last.findLastIndex(isWork);
  const instruction = last.findIndex((step, index) =>
    index > lastWork && mayOpenTask(step) && step.request?.kind === "instruction" &&
    step.request.subject.length >= 3
  );
  if (lastWork >= 0 && delivers(last[lastWork] as Step) && instruction > 0) {
    tasks.push(last.splice(instruction));
  }
  return tasks.filter(({ length }) => length > 0);
}

/** Returns the request that opened a task: the first with a subject, before the work began. */
export function openingRequest(steps: Step[]): Request | undefined {
  const firstWork = steps.findIndex(isWork);
  const leading = firstWork < 0 ? steps : steps.slice(0, firstWork + 1);
  return (leading.find(hasSubject) ?? leading.find(({ request }) => request?.text))?.request;
}

/** Returns the first sentence of the agent's first answer that is more than a greeting. */
function answerOpening(steps: Step[]): string | undefined {
  return steps.flatMap(({ answer = "" }) =>
    withoutBoldMarkers(answer.slice(0, 600)).split(/\n|(?<=[.!?]) /)
  )
    .find(({ length }) => length > 20);
}

/**
 * Returns the words that best tell a reader what a task was. Names that were written for the
 * finished work come first, because a request is often "fix them all" or a pasted log. `title` is
 * the session's title, or the name of the work that the session continues.
 */
export function nameTask(steps: Step[], title: string | undefined, opensSession: boolean): string {
  const request = openingRequest(steps);
  const asked = request?.subject.length ? request.text : undefined;
  // A remark in the middle of a conversation is seldom clear without the conversation.
  const standsAlone = request?.kind === "instruction" || request?.changesTopic ||
    (opensSession && request?.kind === "statement");
  const isGoodName = asked && standsAlone && asked.length <= MAX_REQUEST_AS_NAME;
  const files = [...new Set(steps.flatMap(({ edits }) => edits.map(({ path }) => basename(path))))];
  const work = files.length > 0 ? `Edited ${files.slice(0, 4).join(", ")}` : answerOpening(steps);
  const names = [
    steps.flatMap(({ pullRequests }) => pullRequests).find(({ title }) => title)?.title,
    request?.kind === "plan" && asked,
    steps.findLast(({ plan }) => plan)?.plan,
    title,
    isGoodName && asked,
    steps.flatMap(({ commits }) => commits)[0]?.subject,
    asked,
    [request?.text, work].filter(Boolean).join(" → "),
  ];
  return oneLine(names.find(Boolean) || "(no text was captured)", MAX_NAME_BYTES);
}

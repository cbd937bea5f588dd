/**
 * Cuts a session into steps. A step is a request and the work that followed it, up to the next
 * request, change of branch or pull request.
 */
import { planHeading } from "../../handoff/digest/messages.ts";
import { messageNumbers } from "../../search/index/passages.ts";
import { MINUTE } from "../../system/time.ts";
import { type Entry, inOrder, isActivity } from "../../vault/sessions/session.ts";
import { withoutUndone } from "../../vault/sessions/undone.ts";
import { type GitCommand, gitCommandOf } from "../activity.ts";
import { readRequest, type Request } from "./requests.ts";

export interface Step {
  request?: Request;
  branch?: string;
  /** When the session was active: at least one time in each quarter of an hour with activity. */
  times: number[];
  /** The heading of a plan that the agent wrote. */
  plan?: string;
  /** The agent's last message. */
  answer?: string;
  /** The edits that did not fail. */
  edits: { path: string; at: number }[];
  /** `amends` marks a commit that replaces the previous commit in the same `folder`. */
  commits: { subject: string; at: number; amends?: boolean; folder?: string }[];
  /** The commands that may have made a commit or named a pull request. */
  commands: GitCommand[];
  pullRequests: { address: string; at: number; title?: string }[];
}

/** Every time zone's midnight falls on a quarter of an hour. */
const QUARTER_HOUR_MS = 15 * MINUTE;
/**
 * Matches temporary files, and files in dot folders outside the project, such as a host's plans.
 */
const SCRATCH_PATH =
  /^(?:\/private)?\/(?:tmp|var\/folders)\/[^/]*$|^(?:[/~]|\w:).*\/\.(?!\w*worktrees)\w[^/]*\/(?!worktrees\/)/;
const CREATES_BRANCH_THEN_COMMITS = /\bgit (?:checkout -[bB]|switch -[cC]) [^]*\bgit commit\b/;

/** Returns the title and the branch that a command gives a pull request, if written literally. */
function pullRequestOptions(command = ""): { title?: string; head?: string } {
  const options = command.slice(Math.max(0, command.search(/\b[pm]r (?:create|new)\b/)));
  const [, , title] = / (?:--title[ =]|-t )(["'])((?:\\.|(?!\1).){1,300})\1/.exec(options) ?? [];
  return {
    title: title && !/^\$|\$[({]/.test(title) ? title.replace(/\\(["`$])/g, "$1") : undefined,
    head: / --(?:head|source-branch)[ =]["']?(?:[\w-]+:)?(\w[\w./-]*)/.exec(options)?.[1],
  };
}

/**
 * Returns a session's steps. `stored` is the session in file order. `delegated` are entries of its
 * subagents, whose work counts as part of the step during which it happened.
 */
export function stepsOf(stored: Entry[], delegated: Entry[] = []): Step[] {
  const numbers = messageNumbers(stored);
  const entries = withoutUndone(
    inOrder([...stored, ...delegated.map((entry) => ({ ...entry, late: true }))]),
  );
  const failedCalls = new Set(
    entries.flatMap((entry) => entry.type === "result" && !entry.ok ? entry.call : []),
  );
  const calls = new Map<string | undefined, { command?: string; folder?: string }>();
  const runningCommands = new Map<string, GitCommand>();
  const steps: Step[] = [];
  let branch: string | undefined;
  const startStep = (request?: Request): Step => {
    const step = {
      request,
      branch,
      times: [],
      edits: [],
      commits: [],
      commands: [],
      pullRequests: [],
    };
    steps.push(step);
    return step;
  };
  let step = startStep();
  let lastCommitCommand = "";
  for (const entry of entries) {
    // A handoff note may be added long after the work, and is no work on that day.
    if (entry.type === "note") continue;
    const { at } = entry;
    if (entry.type === "session") branch = step.branch = entry.branch;
    else if (entry.type === "branch") {
      branch = entry.branch;
      const isCommitOnNewBranch = step.commits.at(-1)?.at === at &&
        CREATES_BRANCH_THEN_COMMITS.test(lastCommitCommand);
      if (isCommitOnNewBranch) step.branch = branch;
      else step = startStep();
    } else if (entry.type === "user" || entry.type === "skill" || entry.type === "delegation") {
      const request = readRequest(entry, numbers.get(entry));
      if (request) step = startStep(request);
    } else if (entry.type === "agent") step.answer = entry.text;
    else if (entry.type === "plan") step.plan = planHeading(entry.text) ?? step.plan;
    else if (entry.type === "tool") {
      const { call, command = "", edits, paths = [] } = entry;
      calls.set(call, entry);
      for (const path of edits && !failedCalls.has(call) ? paths : []) {
        if (!SCRATCH_PATH.test(path)) step.edits.push({ path, at });
      }
      const running = gitCommandOf(command, at);
      if (running) {
        runningCommands.set(call, running);
        step.commands.push(running);
      }
    } else if (entry.type === "result") {
      Object.assign(runningCommands.get(entry.call) ?? {}, { endedAt: at, failed: !entry.ok });
      runningCommands.delete(entry.call);
    } else if (entry.type === "commit") {
      const { command = "", folder } = calls.get(entry.call) ?? {};
      lastCommitCommand = command;
      const amends = /\bcommit [^\n;&]*--amend\b/.test(command);
      step.commits.push({ subject: entry.text, at, amends, folder });
    } else if (entry.type === "pull-request") {
      const { command } = calls.get(entry.call) ?? {};
      const { title, head } = pullRequestOptions(command);
      // A command that opens several pull requests names only the first for certain.
      calls.delete(entry.call);
      step.branch = head ?? step.branch;
      step.pullRequests.push({ address: entry.text, at, title });
    }
    const quarterOf = (time = NaN): number => Math.floor(time / QUARTER_HOUR_MS);
    if (isActivity(entry) && quarterOf(step.times.at(-2)) === quarterOf(at)) step.times.pop();
    if (isActivity(entry)) step.times.push(at);
    if (entry.type === "pull-request") step = startStep();
  }
  return steps.filter(({ times }) => times.length > 0);
}

/** Reads the tasks of a period from the vault. Nothing here depends on git or on the time zone. */
import { openProjectWork, type ProjectWork } from "../../handoff/project_work.ts";
import type { Context } from "../../home/context.ts";
import { teammateFinder } from "../../projects/author.ts";
import type { Project } from "../../projects/projects.ts";
import { overlapsPeriod, type Period } from "../../text/periods.ts";
import { lastActivityBefore, sessionsBetween } from "../../vault/sessions/periods.ts";
import { isScripted } from "../../vault/sessions/recent.ts";
import {
  type Entry,
  type EntryOf,
  readEntries,
  readStart,
  sessionPath,
} from "../../vault/sessions/session.ts";
import { MAX_SUBAGENT_DEPTH } from "../account.ts";
import { type Step, stepsOf } from "./steps.ts";
import { branchOf, groupIntoTasks, nameTask, openingRequest } from "./tasks.ts";

export interface Task
  extends Pick<Step, "times" | "edits" | "commits" | "commands" | "pullRequests"> {
  session: string;
  host: string;
  name: string;
  /** The request that opened the task, and its number in the session. */
  request?: string;
  number?: number;
  /** The further requests that have a subject of their own. */
  laterRequests: { text: string; at: number }[];
  branch?: string;
  worktree?: string;
  teammate?: string;
  /** Set when no person drove the session: a script's run, or a subagent without its parent. */
  scripted?: boolean;
}

export interface ProjectTasks {
  project: Pick<Project, "id" | "name">;
  tasks: Task[];
  /** How many of the period's older sessions were not read, because of `MAX_SESSIONS`. */
  unread: number;
  /** If the period has no task: when the last work before the period was. */
  lastWorkAt?: number;
}

/** The most sessions of one project that a recap reads, not counting subagents. */
const MAX_SESSIONS = 1000;

type Start = EntryOf<"session">;

/** Returns the session at the top of a subagent's line of parents, or else the session itself. */
function rootOf(starts: Map<string, Start>, name: string): string {
  let root = name;
  for (let depth = 0; depth < MAX_SUBAGENT_DEPTH; depth++) {
    const { parent = "" } = starts.get(root) ?? {};
    if (starts.has(parent)) root = parent;
  }
  return root;
}

/**
 * Returns a name for a session's first task from outside its steps: the name of the work that the
 * session continues, or the title of a session that has only one task.
 */
async function inheritedName(
  openWork: () => Promise<ProjectWork>,
  session: string,
  entries: Entry[],
  tasks: Step[][],
): Promise<string | undefined> {
  const request = openingRequest(tasks[0] ?? []);
  const continues = request?.resumes && request.subject.length === 0;
  const work = continues ? await (await openWork()).readChain(session) : undefined;
  const inherited = work?.tasks.findLast((task) => task.session);
  const titles = entries.filter((entry) => entry.type === "title");
  const title = titles.findLast(({ by }) => by === "person") ?? titles.findLast(({ by }) => !by);
  return inherited?.plan ?? inherited?.name ?? (tasks.length === 1 ? title?.text : undefined);
}

/** Returns the tasks that were worked on in the period, each with all its events. */
export async function readTasks(
  context: Context,
  project: Project,
  period: Period,
): Promise<ProjectTasks> {
  const pathOf = (name: string): string => sessionPath(context.env, project.id, name);
  const starts = new Map<string, Start>();
  for (const name of sessionsBetween(context.env, project.id, period)) {
    const start = readStart(pathOf(name));
    if (start) starts.set(name, start);
  }
  const startOf = (name: string): Start => starts.get(name) as Start;
  const families = [...Map.groupBy(starts.keys(), (name) => rootOf(starts, name))]
    .sort(([a], [b]) => startOf(b).at - startOf(a).at);
  const teammateOf = teammateFinder(context, project);
  let projectWork: Promise<ProjectWork> | undefined;
  const openWork = (): Promise<ProjectWork> => projectWork ??= openProjectWork(context, project.id);
  const tasks: Task[] = [];
  for (const [session, family] of families.slice(0, MAX_SESSIONS)) {
    const { host, worktree, author, background, scripted } = startOf(session);
    const entries = readEntries(pathOf(session));
    const delegated = family.filter((name) => name !== session)
      .flatMap((name) => readEntries(pathOf(name)).filter((entry) => "call" in entry));
    const groups = groupIntoTasks(stepsOf(entries, delegated));
    const prompts = entries.filter(({ type }) => type === "user").length;
    const isDelegated = entries.some(({ type }) => type === "delegation");
    const isUnattended = prompts === 0
      ? background || !!scripted
      : !!scripted && !isDelegated && isScripted({ scriptedPrompts: prompts });
    for (const [index, steps] of groups.entries()) {
      const times = steps.flatMap(({ times }) => times);
      const request = openingRequest(steps);
      const work = {
        edits: steps.flatMap(({ edits }) => edits),
        commits: steps.flatMap(({ commits }) => commits),
        commands: steps.flatMap(({ commands }) => commands),
        pullRequests: steps.flatMap(({ pullRequests }) => pullRequests),
      };
      const isEmpty = !request && prompts === 0 && Object.values(work).flat().length === 0;
      if (isEmpty || !times.some((time) => overlapsPeriod(period, time))) continue;
      const title = index === 0
        ? await inheritedName(openWork, session, entries, groups)
        : undefined;
      tasks.push({
        session,
        host,
        name: nameTask(steps, title, index === 0),
        request: request?.subject.length ? request.text : undefined,
        number: index > 0 ? request?.number : undefined,
        laterRequests: steps.flatMap(({ request: later }) =>
          later && later !== request && later.subject.length > 0
            ? { text: later.text, at: later.at }
            : []
        ),
        branch: branchOf(steps),
        worktree,
        teammate: await teammateOf(author),
        scripted: isUnattended || undefined,
        times,
        ...work,
      });
    }
  }
  return {
    project: { id: project.id, name: project.name },
    tasks,
    unread: Math.max(0, families.length - MAX_SESSIONS),
    lastWorkAt: tasks.length === 0
      ? lastActivityBefore(context.env, project.id, period.since ?? 0)
      : undefined,
  };
}

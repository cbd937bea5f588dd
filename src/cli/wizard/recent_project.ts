/** Finds the project that the wizard ends on, and the brief that an agent gets in that project. */
import { catchUp } from "../../capture/catch_up.ts";
import { noticesFor } from "../../events/notices.ts";
import { type Context, withTimeLimit } from "../../home/context.ts";
import type { Host } from "../../hosts/host.ts";
import { heldByHost } from "../../import/host_memory/overview.ts";
import { memoryOf } from "../../operations/routing/memory.ts";
import { sessionsOperation, type SessionSummary } from "../../operations/sessions.ts";
import type { Checkout } from "../../projects/checkout.ts";
import { projectAt } from "../../projects/identify.ts";
import { allCheckoutNotes } from "../../projects/known_checkouts.ts";
import type { Project } from "../../projects/projects.ts";
import { absolutePath, type Environment, isWithin } from "../../system/environment.ts";
import { codeOf } from "../../system/errors.ts";
import { realPath, statOf } from "../../system/files.ts";
import { DAY } from "../../system/time.ts";
import { recordsChangedAt } from "../../vault/records/listing.ts";
import { KINDS } from "../../vault/records/record.ts";
import { CLOCK_SLACK_MS, recentSessions } from "../../vault/sessions/recent.ts";

type CheckedOutProject = Project & { checkout: Checkout };

export interface RecentProject {
  project: CheckedOutProject;
  /** The person's latest session. Absent if the project has only records. */
  session?: SessionSummary;
  brief: string;
}

/** How many of a project's latest sessions are searched for a session of the person's own. */
const SESSIONS_SEARCHED = 10;
const CATCH_UP_TIMEOUT_MS = 3000;
/** As in a handoff, a session that a script started counts as a week older than it is. */
const SCRIPTED_PENALTY_MS = 7 * DAY;

/** Whether a folder is temporary. A folder that holds the home folder, as in a sandbox, is not. */
function isTemporary({ home, variables }: Environment, folder: string): boolean {
  const { TMPDIR, TEMP, TMP } = variables;
  return [TMPDIR, TEMP, TMP, "/tmp", "/var/tmp"].flatMap((path) => path ? realPath(path) : [])
    .some((temporary) => isWithin(folder, temporary) && !isWithin(realPath(home), temporary));
}

/** Returns a folder's project, if the folder still exists and is a place of real work. */
async function realProjectAt(
  context: Context,
  path: string,
): Promise<CheckedOutProject | undefined> {
  const { env, config } = context;
  const folder = realPath(absolutePath(env, path));
  if (!statOf(folder)?.isDirectory || isTemporary(env, folder) || config.isIgnored(folder)) {
    return undefined;
  }
  // A folder that carryover refuses, such as one that holds the vault, gets no brief from a hook.
  const project = await projectAt(context, folder).catch(() => undefined);
  const checkout = project?.checkout;
  return checkout && !checkout.broken ? { ...project, checkout } : undefined;
}

async function latestSessions(
  context: Context,
  project: Project,
  limit: number,
): Promise<SessionSummary[]> {
  try {
    const output = await memoryOf(context).run(sessionsOperation, project, { limit });
    return "sessions" in output ? output.sessions : [];
  } catch (error) {
    // A server's token may be limited to other projects.
    if (codeOf(error) === "REFUSED") return [];
    throw error;
  }
}

/** Returns when anybody last worked in a project, or 0. This is cheap for a local vault. */
async function lastActivity(context: Context, project: Project): Promise<number> {
  return memoryOf(context).hasLocalVault
    ? (await recentSessions(context, project.id))[0]?.at ?? 0
    : Date.parse((await latestSessions(context, project, 1))[0]?.end ?? "") || 0;
}

/** Returns the time by which a session is ranked. A time in the future cannot be trusted. */
function rankingTime({ env }: Context, { end, scripted }: SessionSummary): number {
  const time = Date.parse(end);
  return time > env.now() + CLOCK_SLACK_MS ? 1 : time - (scripted ? SCRIPTED_PENALTY_MS : 0);
}

/**
 * Composes the brief as `host`'s session-start hook does, but records no delivery: the weekly
 * reminder and the pick of `resume` are left for the real session. Returns undefined if the brief
 * has no section, and so holds no memory.
 */
async function briefFor(
  context: Context,
  project: Project,
  host: Host,
): Promise<string | undefined> {
  const queue = await catchUp(withTimeLimit(context, CATCH_UP_TIMEOUT_MS), project.id);
  const { text } = await memoryOf(context).brief(project, {
    budget: Math.min(context.config.budget, host.dialect?.maxContextBytes ?? Infinity),
    notices: noticesFor(context, project, queue),
    held: heldByHost(context.env, host.id, project),
  });
  return /^## /m.test(text) ? text : undefined;
}

/** Finds the project with the person's latest session, in the checkout where that session ran. */
async function findByLatestSession(
  context: Context,
  projects: CheckedOutProject[],
  host: Host,
): Promise<RecentProject | undefined> {
  const candidates: { known: CheckedOutProject; activeAt: number }[] = [];
  for (const known of projects) {
    candidates.push({ known, activeAt: await lastActivity(context, known) });
  }
  // A session without a title had no request, unless the settings keep all text out.
  const needsTitle = context.config.capture === "full";
  let best: RecentProject | undefined;
  let bestTime = 0;
  for (const { known, activeAt } of candidates.sort((a, b) => b.activeAt - a.activeAt)) {
    if (activeAt <= bestTime) break;
    const [session] = (await latestSessions(context, known, SESSIONS_SEARCHED))
      .filter(({ title, background, teammate }) =>
        (title || !needsTitle) && !background && !teammate
      )
      .sort((a, b) => rankingTime(context, b) - rankingTime(context, a));
    if (!session || rankingTime(context, session) <= bestTime) continue;
    const whereItRan = session.worktree && await realProjectAt(context, session.worktree);
    const project = whereItRan && whereItRan.id === known.id ? whereItRan : known;
    const brief = await briefFor(context, project, host);
    if (brief) [best, bestTime] = [{ project, session, brief }, rankingTime(context, session)];
  }
  return best;
}

/** Finds the project whose own records changed last, as on a machine that has only synced. */
async function findByLatestRecord(
  context: Context,
  projects: CheckedOutProject[],
  host: Host,
): Promise<RecentProject | undefined> {
  const changedAt = ({ id }: Project): number =>
    Math.max(...KINDS.map((kind) => recordsChangedAt(context.env, id, kind) ?? 0));
  const withRecords = projects.filter((project) => changedAt(project) > 0);
  for (const project of withRecords.sort((a, b) => changedAt(b) - changedAt(a))) {
    const brief = await briefFor(context, project, host);
    if (brief) return { project, brief };
  }
  return undefined;
}

/**
 * Returns the person's most recent real project that has a brief. A repository is preferred to a
 * plain folder, which is often only the place where an agent was asked a question.
 */
export async function findRecentProject(
  context: Context,
  host: Host,
): Promise<RecentProject | undefined> {
  const { env } = context;
  const folders = new Set([env.cwd, ...allCheckoutNotes(env).flatMap(({ main }) => main ?? [])]);
  const projectsById = new Map<string, CheckedOutProject>();
  for (const folder of folders) {
    const found = await realProjectAt(context, folder);
    // The brief is that of the checkout's top folder, wherever in the checkout the wizard runs.
    const project = found?.checkout.folder
      ? await realProjectAt(context, found.checkout.top)
      : found;
    if (project && !projectsById.has(project.id)) projectsById.set(project.id, project);
  }
  const projects = [...projectsById.values()];
  const repositories = projects.filter(({ checkout }) => checkout.commonDir);
  const plainFolders = projects.filter(({ checkout }) => !checkout.commonDir);
  return await findByLatestSession(context, repositories, host) ??
    await findByLatestSession(context, plainFolders, host) ??
    await findByLatestRecord(context, projects, host);
}

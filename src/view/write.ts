/** Writes the pages of `view`: one for each project, and an overview of all projects. */
import { checkHosts } from "../doctor/hosts.ts";
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import { briefPreviewOperation } from "../operations/brief.ts";
import { lessonsOperation } from "../operations/lessons.ts";
import type { Call } from "../operations/operation.ts";
import { performOperation } from "../operations/perform.ts";
import { recapOperation } from "../operations/recap.ts";
import { REVIEW_HEADINGS, reviewOperation } from "../operations/review.ts";
import { activeSessions } from "../operations/sessions.ts";
import { listProjects, type Project } from "../projects/projects.ts";
import { requireLocalVault } from "../operations/routing/memory.ts";
import { writeAtomic } from "../system/files.ts";
import { DAY, localTime } from "../system/time.ts";
import { isGlobalId, KINDS } from "../vault/records/record.ts";
import { sessionNames } from "../vault/sessions/session.ts";
import { pageHtml } from "./html.ts";
import { recordsForPage } from "./records.ts";
import { sessionsForPage } from "./sessions.ts";

/** The recap covers this much time before the latest session's end. */
const RECAP_PERIOD_MS = 28 * DAY;

async function collectPageData(context: Context, project: Project) {
  const caller = { origin: "person", branch: project.checkout?.branch } as const;
  const call: Call = { context, project, caller };
  // Run this first: `performOperation` also stores any pending transcripts, which the page must
  // include.
  const nextBrief = await performOperation(context, project, briefPreviewOperation, {}, caller);
  const { sessions, conversations } = await sessionsForPage(call);
  const lastActiveAt = Math.min(context.env.now(), Date.parse(sessions[0]?.end ?? "") || Infinity);
  const since = localTime(Math.max(0, lastActiveAt - RECAP_PERIOD_MS)).slice(0, 10);
  const content = {
    project: { id: project.id, name: project.name, branch: caller.branch },
    now: context.env.now(),
    active: (await activeSessions(call)).map(({ id }) => id),
    brief: nextBrief,
    recap: await recapOperation.run(call, { since }),
    sessions,
    unlisted: sessionNames(context.env, project.id).length - sessions.length,
    kinds: KINDS,
    ...await recordsForPage(call),
    lessons: (await lessonsOperation.run(call, {})).lessons,
    review: (await reviewOperation.run(call, {})).items,
    reviewHeadings: REVIEW_HEADINGS,
  };
  return { content, conversations };
}

/** Writes the project's page and returns its path. */
export async function writePage(
  context: Context,
  project: Project,
): Promise<string> {
  requireLocalVault(context, "run view");
  const { content, conversations } = await collectPageData(context, project);
  const path = statePath(context.env, "projectPage", project.id);
  writeAtomic(path, pageHtml({ ...content, health: await checkHosts(context) }, conversations));
  return path;
}

/** Writes every project's page and an overview that links to them. Returns the overview's path. */
export async function writeOverview(context: Context, currentProject: Project): Promise<string> {
  const { env } = context;
  requireLocalVault(context, "run view");
  const health = await checkHosts(context);
  const projects = [];
  for (const { id, name, remotes } of listProjects(env)) {
    const project: Project = id === currentProject.id
      ? currentProject
      : { id, name, remote: remotes[0], by: "name" };
    const { content, conversations } = await collectPageData(context, project);
    const html = pageHtml({ ...content, health, hasOverview: true }, conversations);
    writeAtomic(statePath(env, "projectPage", id), html);
    const { sessions, unlisted, active, records, review, damaged } = content;
    const unfinished = sessions.filter((session) => active.includes(session.id));
    const latestSession = sessions.filter(({ state, background }) => state && !background).slice(
      0,
      1,
    );
    projects.push({
      id,
      name,
      remote: remotes[0],
      sessions: sessions.length + unlisted,
      last: sessions[0]?.end,
      hosts: [...new Set(sessions.map(({ host }) => host))],
      records: records.filter((record) => record.open && !isGlobalId(record.id)).length,
      review: review.length + damaged.length,
      tasks: unfinished.length > 0 ? unfinished : latestSession,
    });
  }
  projects.sort((a, b) => (b.last ?? "").localeCompare(a.last ?? ""));
  const path = statePath(env, "overviewPage");
  writeAtomic(path, pageHtml({ now: env.now(), projects }));
  return path;
}

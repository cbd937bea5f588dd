/** Collects everything that one project's page shows. */
import { join } from "pathe";
import { checkHosts } from "../doctor/hosts.ts";
import type { Context } from "../home/context.ts";
import { briefPreviewOperation } from "../operations/brief.ts";
import { lessonsOperation } from "../operations/lessons.ts";
import type { Call } from "../operations/operation.ts";
import { performOperation } from "../operations/perform.ts";
import { recapOperation } from "../operations/recap.ts";
import { REVIEW_HEADINGS, reviewOperation } from "../operations/review.ts";
import { activeSessions } from "../operations/sessions.ts";
import type { Checkout } from "../projects/checkout.ts";
import type { Project } from "../projects/projects.ts";
import { DAY, localTime } from "../system/time.ts";
import { KINDS } from "../vault/records/record.ts";
import { sessionNames } from "../vault/sessions/session.ts";
import { projectInEachCheckout } from "./checkouts.ts";
import { recordsForPage } from "./records.ts";
import { sessionsForPage } from "./sessions.ts";

/** The recap covers this much time before the latest session's end. */
const RECAP_PERIOD_MS = 28 * DAY;

export type ProjectPage = Awaited<ReturnType<typeof collectProjectPage>>;

const folderOf = ({ top, folder = "" }: Checkout): string => join(top, folder);

/**
 * Returns the page's data as seen from one of the project's checkouts, wherever `view` was run. The
 * brief, the state of each task, stale records and the hosts' setup all depend on the checkout.
 */
export async function collectProjectPage(commandContext: Context, requestedProject: Project) {
  const located = await projectInEachCheckout(commandContext, requestedProject);
  const project = located[0] ?? requestedProject;
  const { env } = commandContext;
  const cwd = project.checkout ? folderOf(project.checkout) : env.home;
  const context = { ...commandContext, env: { ...env, cwd } };
  const caller = { origin: "person", branch: project.checkout?.branch } as const;
  const call: Call = { context, project, caller };
  // Run this first: `performOperation` also stores any pending transcripts, which the page must
  // include.
  const nextBrief = await performOperation(context, project, briefPreviewOperation, {}, caller);
  const { sessions, conversations } = await sessionsForPage(call);
  const lastActiveAt = Math.min(env.now(), Date.parse(sessions[0]?.end ?? "") || Infinity);
  const since = localTime(Math.max(0, lastActiveAt - RECAP_PERIOD_MS)).slice(0, 10);
  const content = {
    project: { id: project.id, name: project.name, remote: project.remote },
    checkouts: located.flatMap(({ checkout }) =>
      checkout ? { folder: folderOf(checkout), branch: checkout.branch } : []
    ),
    now: env.now(),
    platform: env.platform,
    active: (await activeSessions(call)).map(({ id }) => id),
    brief: nextBrief,
    recap: await recapOperation.run(call, { since }),
    sessions,
    unlisted: sessionNames(env, project.id).length - sessions.length,
    kinds: KINDS,
    ...await recordsForPage(call),
    lessons: (await lessonsOperation.run(call, {})).lessons,
    review: (await reviewOperation.run(call, {})).items,
    reviewHeadings: REVIEW_HEADINGS,
    health: await checkHosts(context),
  };
  return { content, conversations };
}

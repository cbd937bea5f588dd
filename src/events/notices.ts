/**
 * Notices for the top of a brief, from this machine's state: a broken worktree, other active
 * sessions, and sync news.
 */
import type { QueuedSession } from "../capture/queue.ts";
import type { Context } from "../home/context.ts";
import type { Checkout } from "../projects/checkout.ts";
import { urgentIdentityWarnings } from "../projects/identity_warnings.ts";
import type { Project } from "../projects/projects.ts";
import { recentSyncNotices, unsyncedSessionsNotice } from "../sync/notices.ts";
import { shellWord } from "../system/quoting.ts";
import { formatAge, MINUTE } from "../system/time.ts";

/** A session counts as active for this long after its last hook. */
const ACTIVE_WINDOW_MS = 10 * MINUTE;

export function worktreeProblem(
  checkout: Checkout | undefined,
): { problem: string; repair: string } | undefined {
  if (!checkout?.broken) return undefined;
  const top = shellWord(checkout.top);
  if (checkout.jjRepo) {
    return {
      problem: `This jj workspace's link to its repository (${checkout.main}) is broken`,
      repair: `printf %s PATH_OF_FIRST_WORKSPACE/.jj/repo > ${
        shellWord(`${checkout.top}/.jj/repo`)
      }`,
    };
  }
  return checkout.broken === "worktree-moved"
    ? { problem: "This worktree has moved", repair: `git -C ${top} worktree repair` }
    : {
      problem: `This worktree's link to its main checkout (${checkout.main}) is broken`,
      repair: `git -C PATH_OF_MAIN_CHECKOUT worktree repair ${top}`,
    };
}

/**
 * Returns the notice lines. `session` is the id of the session being briefed, which is not listed
 * as active.
 */
export function noticesFor(
  context: Context,
  project: Project,
  queue: QueuedSession[],
  session?: string,
): string[] {
  const { env, visitor } = context;
  const broken = worktreeProblem(project.checkout);
  const active = queue.filter((queued) =>
    queued.session !== session && !queued.ended && !queued.held && !queued.background &&
    env.now() - queued.at < ACTIVE_WINDOW_MS
  ).map(({ host, at, project }) => ({ at, who: `${host} in ${project.checkout?.top}` }));
  const peers = active.filter(({ who }, index) =>
    active.findIndex((other) => other.who === who) === index
  )
    .slice(0, 3).map(({ who, at }) => `${who} (${formatAge(at, env.now())})`);
  return [
    ...broken ? [`${broken.problem}. Repair: ${broken.repair}`] : [],
    ...urgentIdentityWarnings(env, project),
    // A server's sync news names global records, so it is not shown to the server's clients.
    ...visitor ? [] : recentSyncNotices(env, project.id),
    ...visitor ? [] : unsyncedSessionsNotice(context, project.id),
    ...peers.length > 0 ? [`Also active on this project: ${peers.join(", ")}.`] : [],
  ];
}

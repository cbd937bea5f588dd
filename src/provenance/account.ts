/** Collects the quotes about a change, also from the session's parent or predecessor. */
import type { ProjectWork } from "../handoff/project_work.ts";
import { sessionTitle } from "../handoff/work.ts";
import type { Context } from "../home/context.ts";
import { isoTime } from "../system/time.ts";
import { readEntries, readStart, sessionPath } from "../vault/sessions/session.ts";
import { passageOf, relevanceTo } from "./passage.ts";
import type { Change } from "./span.ts";
import { type Story, storyOf } from "./story.ts";

export interface Account extends Omit<Story, "continuesWork"> {
  /** The session in which the user asked for the change. */
  id: string;
  host: string;
  title?: string;
  author?: string;
  /** The session of the subagent that made the change for the session `id`. */
  subagent?: string;
}

export const MAX_SUBAGENT_DEPTH = 8;

/**
 * A subagent's change is told from its parent's session, which has the user's words. A session that
 * only asks to go on gets its request from the work that it continues.
 */
export async function accountOf(
  context: Context,
  project: string,
  projectWork: ProjectWork,
  session: string,
  change: Change,
  maxBytes: number,
  depth = 0,
): Promise<Account> {
  const pathOf = (name: string): string => sessionPath(context.env, project, name);
  const { host = "unknown", author, parent, at = 0 } = readStart(pathOf(session)) ?? {};
  const { continuesWork, ...story } = storyOf(
    session,
    readEntries(pathOf(session)),
    change,
    maxBytes,
  );
  if (
    parent && /^[\w-]+$/.test(parent) && depth < MAX_SUBAGENT_DEPTH && readStart(pathOf(parent))
  ) {
    const delegation = {
      subject: change.subject,
      times: [at],
      entryIds: [],
      editIds: [],
      isDelegated: true,
    };
    const account = await accountOf(
      context,
      project,
      projectWork,
      parent,
      delegation,
      maxBytes * 0.8,
      depth + 1,
    );
    return { ...account, concluded: story.concluded ?? account.concluded, subagent: session };
  }
  const work = await projectWork.readChain(session);
  const task = !continuesWork
    ? undefined
    : work?.tasks.findLast((task) => task.session && task.session !== session);
  const asked = task && {
    id: `${task.session}:${task.id}`,
    at: isoTime(task.at),
    text: passageOf(task.text, relevanceTo(change.subject), Math.round(maxBytes * 0.4)),
  };
  return {
    id: session,
    host,
    title: work && sessionTitle(work),
    author,
    ...story,
    asked: asked ?? story.asked,
  };
}

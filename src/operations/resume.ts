/**
 * The `resume` operation, which finds the work that a person wants to continue. It writes nothing:
 * `cli/resume.ts` saves the choice on that person's machine.
 */
import * as z from "zod/mini";
import { surveyWork } from "../handoff/choose_work.ts";
import { teammatesIn } from "../handoff/handoff.ts";
import { openProjectWork, type ProjectWork } from "../handoff/project_work.ts";
import { type ConversationMessage, wholeConversation } from "../handoff/whole_conversation.ts";
import { sessionTitle, type Work } from "../handoff/work.ts";
import { searchProjects } from "../search/search.ts";
import { Failure } from "../system/errors.ts";
import { LIMITS } from "../system/limits.ts";
import { oneLine } from "../text/sanitise.ts";
import { findSessionByPrefix } from "./resolve_ids.ts";
import { asUuid } from "./session_ids.ts";
import type { Call } from "./operation.ts";
import { defineOperation } from "./user_operation.ts";
import { flag, nonEmptyText } from "../system/schemas.ts";

export interface Resumable {
  session: string;
  host: string;
  task?: string;
  branch?: string;
  teammate?: string;
  /** With `whole`: the conversation. */
  messages?: ConversationMessage[];
  /** With `whole`: how many messages and steps did not fit. */
  leftOut?: number;
}

const MAX_SEARCH_HITS = 50;

/** Returns the latest session that continues `work`, or `work` itself if none does. */
async function latestOfChain(projectWork: ProjectWork, work: Work): Promise<Work> {
  for (const { name, at } of projectWork.recent) {
    const laterWork = at > work.at ? await projectWork.readChain(name) : undefined;
    if (laterWork?.earlierSessions.includes(work.name)) return laterWork;
  }
  return work;
}

async function workById(
  call: Call,
  projectWork: ProjectWork,
  id: string,
): Promise<Work | undefined> {
  const name = await findSessionByPrefix(call, id);
  return name ? await projectWork.readChain(name) : undefined;
}

/** Returns the work of the best search hit. A background session counts as its parent. */
async function workByWords(
  call: Call,
  projectWork: ProjectWork,
  query: string,
): Promise<Work | undefined> {
  const hits = await searchProjects(call.context, [call.project.id], {
    query,
    literal: asUuid(query),
    kind: "message",
    limit: MAX_SEARCH_HITS,
  });
  for (const name of new Set(hits.flatMap(({ session }) => session ?? []))) {
    const hitWork = await projectWork.readChain(name);
    const { background, parent } = hitWork?.start ?? {};
    const work = background ? parent && await projectWork.readChain(parent) : hitWork;
    if (work) return await latestOfChain(projectWork, work);
  }
  return undefined;
}

/** Finds work by `query`, a session id or search words. Without it, returns the handoff's work. */
async function findWork(call: Call, query: string | undefined): Promise<Work | undefined> {
  const { context, project, caller: { standpoint = {} } } = call;
  if (!query) return (await surveyWork(context, project, standpoint)).current;
  const projectWork = await openProjectWork(context, project.id, standpoint);
  // Looks like an id: one word with a digit, "_" or "-", at least six hex letters, or a JSON file.
  if (/^(?:[^\s\d_-]*[\d_-]\S*|[a-f]{6,})$|\.jsonl?(?:\.zst)?$/i.test(query)) {
    return await workById(call, projectWork, query) ??
      await workByWords(call, projectWork, query);
  }
  // A short word such as "fade" could also be an id prefix. Try it as a search word first.
  const searchMatch = await workByWords(call, projectWork, query);
  if (searchMatch || !/^[a-f]+$/i.test(query)) return searchMatch;
  return await workById(call, projectWork, query);
}

export const resumeOperation = defineOperation({
  name: "resume",
  description: "Find the work to carry on: by a session's id, by words, or else the handoff's.",
  input: { wanted: z.optional(nonEmptyText(LIMITS.queryCharacters)), whole: flag },
  effect: "reads",
  workContext: ({ wanted }) => ({ git: !wanted }),
  async run(call, { wanted, whole }): Promise<Resumable> {
    const { context, project } = call;
    const work = await findWork(call, wanted);
    if (!work) {
      throw new Failure(
        "NOT_FOUND",
        wanted
          ? `No session of project ${project.id} has work that matches "${
            oneLine(wanted, 200)
          }": see carryover sessions`
          : `Project ${project.id} has no session to resume: carryover import finds past ones`,
      );
    }
    const teammate = await teammatesIn(context, project, work);
    const { name: session, start: { host = "unknown" }, branch } = work;
    const resumable = { session, host, task: sessionTitle(work), branch, teammate };
    if (!whole) return resumable;
    // The host would treat a teammate's requests in the conversation as its own user's.
    if (teammate) {
      throw new Failure(
        "REFUSED",
        `--whole takes only your own sessions, and this work has requests of ${
          oneLine(teammate, 120)
        }: resume it without --whole`,
      );
    }
    const conversation = wholeConversation(context.env, work);
    if (conversation.messages.length > 0) return { ...resumable, ...conversation };
    throw new Failure("REFUSED", `No request of ${session} is stored: resume it without --whole`);
  },
  formatText: ({ session }) => session,
});

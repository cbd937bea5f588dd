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
import { isStrongMatch } from "../search/match_strength.ts";
import { parseQuery } from "../search/query.ts";
import { messageHits } from "../search/search.ts";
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

/** The answer when no work matches the words well, and the caller can ask the person to choose. */
export interface WeakMatches {
  closest: Resumable[];
}

/** The work that was asked for, or else the work that matches some of the words, best first. */
interface WorkMatch {
  work?: Work;
  closest?: Work[];
}

const MAX_SEARCH_HITS = 50;
const MAX_CLOSEST = { toChooseFrom: 10, inError: 3 };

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
  return name ? await projectWork.readNotedWork(name) : undefined;
}

/** Returns the texts that say what a piece of work is about. */
const subjectTexts = ({ title, tasks, branch }: Work): string[] =>
  [title?.text, branch, ...tasks.flatMap(({ name, plan }) => [name, plan])].map((text) =>
    text ?? ""
  );

/**
 * Finds the work of the best search hit that matches the words well. A background session
 * counts as its parent.
 */
async function workByWords(
  { context, project }: Call,
  projectWork: ProjectWork,
  words: string,
): Promise<WorkMatch> {
  const typedQuery = parseQuery(words, context.env.now());
  if (typedQuery.terms.length === 0) return {};
  const hits = await messageHits(context, project.id, typedQuery, {
    query: words,
    limit: MAX_SEARCH_HITS,
  });
  const uuid = asUuid(words)?.toLowerCase();
  const closest = new Map<string, Work>();
  for (
    const { session = "", snippet, query } of hits.sort((a, b) => b.score - a.score)
  ) {
    if (uuid && !snippet.toLowerCase().includes(uuid)) continue;
    const hitWork = await projectWork.readNotedWork(session);
    const { background, parent } = hitWork?.start ?? {};
    const work = background ? parent && await projectWork.readChain(parent) : hitWork;
    if (!work) continue;
    if (isStrongMatch(query, subjectTexts(work), snippet)) {
      return { work: await latestOfChain(projectWork, work) };
    }
    if (closest.size === MAX_CLOSEST.toChooseFrom) continue;
    const latest = await latestOfChain(projectWork, work);
    closest.set(latest.name, latest);
  }
  return { closest: [...closest.values()] };
}

/** Finds work by `query`, a session id or search words. Without it, returns the handoff's work. */
async function findWork(call: Call, query: string | undefined): Promise<WorkMatch> {
  const { context, project, caller: { standpoint = {} } } = call;
  if (!query) return { work: (await surveyWork(context, project, standpoint)).current };
  const projectWork = await openProjectWork(context, project.id, standpoint);
  // Looks like an id: one word with a digit, "_" or "-", at least six hex letters, or a JSON file.
  if (/^(?:[^\s\d_-]*[\d_-]\S*|[a-f]{6,})$|\.jsonl?(?:\.zst)?$/i.test(query)) {
    const work = await workById(call, projectWork, query);
    return work ? { work } : await workByWords(call, projectWork, query);
  }
  // A short word such as "fade" could also be an id prefix. Try it as a search word first.
  const searchMatch = await workByWords(call, projectWork, query);
  if (searchMatch.work || !/^[a-f]+$/i.test(query)) return searchMatch;
  return { work: await workById(call, projectWork, query) };
}

async function toResumable({ context, project }: Call, work: Work): Promise<Resumable> {
  const { name: session, start: { host = "unknown" }, branch } = work;
  const teammate = await teammatesIn(context, project, work);
  return { session, host, task: sessionTitle(work), branch, teammate };
}

function weakMatchFailure(words: string, closest: Work[]): Failure {
  const candidates = closest.slice(0, MAX_CLOSEST.inError).map((work) =>
    `${work.name} (${oneLine(sessionTitle(work) ?? "no text", 40)})`
  );
  return new Failure(
    "NOT_FOUND",
    `No work matches enough of "${oneLine(words, 200)}", so nothing was picked. Closest: ${
      candidates.join("; ")
    }`,
  );
}

export const resumeOperation = defineOperation({
  name: "resume",
  description: "Find the work to carry on: by a session's id, by words, or else the handoff's.",
  input: {
    wanted: z.optional(nonEmptyText(LIMITS.queryCharacters)),
    whole: flag,
    offerClosest: flag,
  },
  effect: "reads",
  workContext: ({ wanted }) => ({ git: !wanted }),
  async run(call, { wanted, whole, offerClosest }): Promise<Resumable | WeakMatches> {
    const { context, project } = call;
    const { work, closest = [] } = await findWork(call, wanted);
    if (!work && closest.length > 0) {
      if (!offerClosest) throw weakMatchFailure(wanted ?? "", closest);
      return { closest: await Promise.all(closest.map((other) => toResumable(call, other))) };
    }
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
    const resumable = await toResumable(call, work);
    const { session } = resumable;
    if (!whole) return resumable;
    // The host would treat a teammate's requests in the conversation as its own user's. Notes are
    // not part of the conversation.
    const teammate = await teammatesIn(context, project, { ...work, notesSessions: [] });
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
  formatText: (output) =>
    ("closest" in output ? output.closest : [output]).map(({ session }) => session).join("\n"),
});

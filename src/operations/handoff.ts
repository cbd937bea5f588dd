/** The `handoff` operation, which shows the handoff and optionally adds a note to it first. */
import * as z from "zod/mini";
import { surveyWork } from "../handoff/choose_work.ts";
import { teammatesIn, toHandoff } from "../handoff/handoff.ts";
import { NOTES_HOST } from "../handoff/project_work.ts";
import { fullHandoffLines } from "../handoff/text.ts";
import { randomId } from "../system/hash.ts";
import { asList, type Fields, firstText } from "../system/json.ts";
import { isoTime } from "../system/time.ts";
import { readStart, sessionPath } from "../vault/sessions/session.ts";
import { storeBatch } from "../capture/dedupe/store_entries.ts";
import { resolveSession } from "./resolve_ids.ts";
import type { Call } from "./operation.ts";
import { defineOperation } from "./user_operation.ts";
import { described, nonEmptyText, optionalTextList } from "../system/schemas.ts";
import { sessionTeammate } from "./teammates.ts";

/**
 * Chooses the session to append a note to. In order of preference: the session that the caller
 * named, the caller's own session, the session of the current handoff, or a new session.
 */
async function sessionForNote(
  call: Call,
  namedSession: string | undefined,
): Promise<{ host: string; session: string }> {
  const { context, project, caller } = call;
  // Never use a teammate's session: the note would look as if the teammate had written it.
  const namedStart = namedSession && !await sessionTeammate(call, namedSession) &&
    readStart(sessionPath(context.env, project.id, namedSession));
  if (namedStart) return namedStart;
  if (caller.session) return { host: caller.session.host, session: caller.session.id };
  const { current } = await surveyWork(context, project, caller.standpoint ?? {});
  const latestHandoff = current && toHandoff(current);
  const canUseLatest = latestHandoff && latestHandoff.branch === caller.branch &&
    (!caller.agent || caller.agent === latestHandoff.host || latestHandoff.host === NOTES_HOST) &&
    !await sessionTeammate(call, latestHandoff.session);
  const start = canUseLatest
    ? readStart(sessionPath(context.env, project.id, latestHandoff.session))
    : undefined;
  return start ??
    {
      host: NOTES_HOST,
      session: `${isoTime(context.env.now()).slice(0, 10)}-${caller.request ?? randomId()}`,
    };
}

/**
 * Whether the input adds no note. One empty list is a note that clears that list, but three empty
 * lists come from a model that fills in every argument, and are ignored.
 */
function isShowOnly({ next, failed, question }: Fields): boolean {
  const lists = [next, failed, question];
  return lists.every((list) => !list) || lists.every((list) => list && asList(list).length === 0);
}

export const handoffOperation = defineOperation({
  name: "handoff",
  description:
    "Add to the handoff that the next agent gets, or show it. The task, todos, files and failures are recorded anyway.",
  input: {
    next: described(optionalTextList(1000), "Next steps"),
    failed: described(optionalTextList(1000), "Approaches that failed"),
    question: described(optionalTextList(1000), "Open questions"),
    session: described(
      z.optional(nonEmptyText(400)),
      "Show this session's, by its id, to go on with its work",
    ),
  },
  // A note never overwrites anything: it is appended to a session, after the earlier notes.
  effect: "adds",
  idArguments: ["session"],
  isReadOnlyCall: isShowOnly,
  needsSyncFirst: isShowOnly,
  savesKnowledge: true,
  alwaysLoaded: true,
  workContext: ({ session }) => ({ git: true, session: firstText(session) }),
  async run(call, { next, failed, question: questions, session: requestedSession }) {
    const { context, project, caller: { branch, standpoint = {}, request = randomId() } } = call;
    const namedSession = requestedSession && await resolveSession(call, requestedSession);
    if (!isShowOnly({ next, failed, question: questions })) {
      const { host, session } = await sessionForNote(call, namedSession);
      await storeBatch(context, project, {
        start: { host, session, branch, worktree: project.checkout?.top },
        entries: [{
          id: `note-${request}`,
          at: context.env.now(),
          type: "note",
          next,
          failed,
          questions,
        }],
      });
    }
    const { current: work, git } = await surveyWork(context, project, standpoint, namedSession);
    if (!work) return { branch, handoff: null, text: "No handoff yet." };
    const teammate = await teammatesIn(context, project, work);
    const text = fullHandoffLines(context.env, { work, git, teammate, standpoint }).join("\n");
    return { branch, handoff: toHandoff(work, git, teammate), text };
  },
  handoffSessionShown: (input, { handoff }) =>
    input.session && isShowOnly(input) ? handoff?.session : undefined,
  formatText: ({ text }) => text,
});

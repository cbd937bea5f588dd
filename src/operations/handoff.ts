/** The `handoff` operation, which shows the handoff and optionally adds a note to it first. */
import * as z from "zod/mini";
import { surveyWork } from "../handoff/choose_work.ts";
import { teammatesIn, toHandoff } from "../handoff/handoff.ts";
import { fullHandoffLines } from "../handoff/text.ts";
import { isNotesSession, NOTES_HOST, sessionTitle, type Work } from "../handoff/work.ts";
import { randomId } from "../system/hash.ts";
import { asList, type Fields, firstText } from "../system/json.ts";
import { isoTime } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { readStart, sessionPath } from "../vault/sessions/session.ts";
import { storeBatch } from "../capture/dedupe/store_entries.ts";
import { resolveSession } from "./resolve_ids.ts";
import type { Call } from "./operation.ts";
import { defineOperation } from "./user_operation.ts";
import { described, nonEmptyText, optionalTextList } from "../system/schemas.ts";
import { sessionTeammate } from "./teammates.ts";

interface NotePlace {
  /** The session that stores the note. `follows` is the session that a separate note is about. */
  start: { host: string; session: string; follows?: string };
  /** Notes that the handoff would stop showing once the session grows, so the new note repeats them. */
  earlierNotes?: Work;
}

/** Returns the host and id of a session of this project, unless the session is a teammate's. */
async function ownSessionStart(call: Call, name: string): Promise<NotePlace["start"] | undefined> {
  // A note in a teammate's session would look as if the teammate had written it.
  if (await sessionTeammate(call, name)) return undefined;
  const start = readStart(sessionPath(call.context.env, call.project.id, name));
  return start && { host: start.host, session: start.session };
}

/** Returns the caller's own notes-only session about this work, if there is one. */
async function ownNotesStart(call: Call, work: Work): Promise<NotePlace["start"] | undefined> {
  for (const { name, start } of work.notesSessions ?? []) {
    const ownStart = start.follows === work.name && await ownSessionStart(call, name);
    if (ownStart) return ownStart;
  }
  return undefined;
}

/**
 * Chooses where to store a note. In order of preference: the session that the caller named, the
 * caller's own session, the session of the current handoff, or a new notes-only session. A person
 * always writes about the handoff's work. An agent may have done other work that was not captured,
 * so its note joins the handoff's session only if the host and the branch are the same.
 */
async function placeForNote(call: Call, namedSession: string | undefined): Promise<NotePlace> {
  const { context, project, caller } = call;
  const namedStart = namedSession && await ownSessionStart(call, namedSession);
  if (namedStart) return { start: namedStart };
  if (caller.session) return { start: { host: caller.session.host, session: caller.session.id } };
  const separate = {
    host: NOTES_HOST,
    session: `${isoTime(context.env.now()).slice(0, 10)}-${caller.request ?? randomId()}`,
  };
  const { current } = await surveyWork(context, project, caller.standpoint ?? {}, namedSession);
  const isAboutCurrent = current && (namedSession || caller.origin === "person" ||
    (current.branch === caller.branch &&
      (!caller.agent || caller.agent === current.start.host || isNotesSession(current))));
  if (!isAboutCurrent) return { start: separate };
  const { name, adoptedNotes } = current;
  return {
    start: await ownSessionStart(call, name) ?? await ownNotesStart(call, current) ??
      { ...separate, follows: name },
    earlierNotes: adoptedNotes && !await sessionTeammate(call, adoptedNotes.name)
      ? adoptedNotes
      : undefined,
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

function noteConfirmation(work: Work): string {
  if (isNotesSession(work)) return "Saved the note by itself, not as part of a session's work.";
  const title = sessionTitle(work);
  return `Added the note to session ${work.name}${title ? `: ${oneLine(title, 120)}` : "."}`;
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
    const addsNote = !isShowOnly({ next, failed, question: questions });
    if (addsNote) {
      const { start, earlierNotes } = await placeForNote(call, namedSession);
      await storeBatch(context, project, {
        start: { ...start, branch, worktree: project.checkout?.top },
        entries: [{
          id: `note-${request}`,
          at: context.env.now(),
          type: "note",
          next: next ?? (earlierNotes?.notedAt ? earlierNotes.next : undefined),
          failed: earlierNotes ? [...earlierNotes.failed, ...failed ?? []] : failed,
          questions: questions ??
            (earlierNotes?.questions.length ? earlierNotes.questions : undefined),
        }],
      });
    }
    const { current: work, git } = await surveyWork(context, project, standpoint, namedSession);
    if (!work) return { branch, handoff: null, text: "No handoff yet." };
    const teammate = await teammatesIn(context, project, work);
    const text = fullHandoffLines(context.env, { work, git, teammate, standpoint }).join("\n");
    // The note of a caller with a session of its own may be in other work than the handoff shows.
    const isAboutShownWork = namedSession ||
      (call.caller.origin === "person" && !call.caller.session);
    const confirmation = addsNote && isAboutShownWork ? `${noteConfirmation(work)}\n\n` : "";
    return { branch, handoff: toHandoff(work, git, teammate), text: confirmation + text };
  },
  handoffSessionShown: (input, { handoff }) =>
    input.session && isShowOnly(input) ? handoff?.session : undefined,
  formatText: ({ text }) => text,
});

/** The `get` operation, which reads a record, a session, or a message with its exchange. */
import { readParentTrap } from "../brief/parent_traps.ts";
import { type AnnotatedRecord, recordAnnotator } from "../brief/record_line.ts";
import { openProjectWork } from "../handoff/project_work.ts";
import { sessionTitle } from "../handoff/work.ts";
import { bareSessionName } from "../home/layout.ts";
import { Failure } from "../system/errors.ts";
import { isoTime } from "../system/time.ts";
import { oneLine, sanitiseForModel } from "../text/sanitise.ts";
import { isGlobalId, type MemoryRecord } from "../vault/records/record.ts";
import { findRecord } from "../vault/records/store.ts";
import { readEntries, sessionNames, sessionPath } from "../vault/sessions/session.ts";
import { describeWriter } from "./record_diff.ts";
import { callInEnclosingProject, expandId } from "./resolve_ids.ts";
import type { Call } from "./operation.ts";
import { defineOperation } from "./user_operation.ts";
import { described, nonEmptyText, optionalInteger } from "../system/schemas.ts";
import { formatPassage, type Passage, passageAround, toPassageMessage } from "./passage.ts";
import { sessionMessages } from "../provenance/session_messages.ts";
import { buildSessionPage, formatSessionPage, type SessionPage } from "./session_page.ts";
import { sessionTeammate } from "./teammates.ts";

const LAST_MESSAGES = 12;

/** A record as `get` returns it, with ISO dates. */
export type RecordView = Omit<MemoryRecord, "created" | "updated"> & {
  created: string;
  updated: string;
  /** The record's author, if that is a teammate rather than the reader. */
  teammate?: string;
  /** The id of its other version, while a sync conflict between the two is unresolved. */
  rival?: string;
  /** Names the branch on which the record was saved, unless that work is known to be merged. */
  branchLabel?: string;
};

function toRecordView(record: AnnotatedRecord): RecordView {
  return { ...record, created: isoTime(record.created), updated: isoTime(record.updated) };
}

export function idNotFoundError({ project }: Call, id: string): Failure {
  return new Failure(
    "NOT_FOUND",
    `No record or session "${
      oneLine(id, 200)
    }" in project ${project.id}: find ids with search, which also takes a commit's id`,
  );
}

/** Returns the name of the session that has this name, or this id in its host. */
export function findSession({ context, project }: Call, nameOrId: string): string | undefined {
  const names = sessionNames(context.env, project.id);
  return names.find((name) => name === nameOrId) ??
    names.find((name) => bareSessionName(name) === nameOrId);
}

/** Reads `SESSION` or `SESSION:MESSAGE`. Returns undefined if either does not exist. */
async function readPassage(
  call: Call,
  id: string,
  page: number,
): Promise<Passage | Passage & SessionPage | undefined> {
  const [, name = "", messageRef] = /^(.*?)(?::([\da-z]+))?$/s.exec(id) ?? [];
  const session = findSession(call, name);
  if (!session) return undefined;
  const entries = readEntries(sessionPath(call.context.env, call.project.id, session));
  const messages = sessionMessages(session, entries);
  const teammate = await sessionTeammate(call, session);
  const excerpt = { id, session, total: messages.length, teammate };
  if (!messageRef) {
    return {
      ...excerpt,
      kind: "session",
      messages: messages.slice(-LAST_MESSAGES).map((message) => toPassageMessage(message)),
      ...await buildSessionPage(call, session, entries, page),
    };
  }
  // Search results refer to a message by number. Records cite the entry's id, which never changes.
  const target = [
    messages.findIndex(({ entry }) => entry.id === messageRef),
    messages.findIndex((message) => message.id === `${session}:${Number(messageRef)}`),
  ].find((index) => index >= 0);
  if (target === undefined) return undefined;
  const work = await (await openProjectWork(call.context, call.project.id)).readChain(session);
  const title = work && sessionTitle(work);
  return { ...excerpt, kind: "message", title, ...passageAround(messages, target) };
}

function formatRecord(
  { id, kind, title, status, severity, origin, agent, updated, body, ...rest }: RecordView,
): string {
  const lists = (["paths", "commands", "tags"] as const).filter((key) => rest[key]?.length).map((
    key,
  ) => `${key}: ${rest[key]?.join(", ")}`);
  const facts = [
    kind,
    status,
    severity,
    `by ${describeWriter({ by: origin, agent, ...rest })}`,
    updated.slice(0, 10),
    ...rest.branchLabel ? [rest.branchLabel] : [],
    ...rest.parent
      ? [`from the parent repository ${rest.parent.name} (${rest.parent.project})`]
      : [],
    ...lists,
    ...rest.rival ? [`unsettled: in conflict with ${rest.rival}`] : [],
    ...rest.stop && origin === "person" ? ["stops the first attempt"] : [],
  ];
  return `${oneLine(title, 1200)}\n[${id}: ${oneLine(facts.join("; "), 4000)}]\n\n${body}`;
}

export const getOperation = defineOperation({
  name: "get",
  description:
    "Read a record, a session, or a hit with its whole exchange and the user's later words on it.",
  input: { id: nonEmptyText(400), page: described(optionalInteger(1, 100_000), "Of a session") },
  effect: "reads",
  idArguments: ["id"],
  alwaysLoaded: true,
  isGlobal: ({ id }) => isGlobalId(id),
  workContext: () => ({}),
  async run(originalCall, input): Promise<RecordView | Passage | Passage & SessionPage> {
    const call = await callInEnclosingProject(originalCall, input.id.replace(/:\w+$/, "")) ??
      originalCall;
    const id = await expandId(call, input.id);
    const record = (await findRecord(call.context, call.project.id, id))?.record ??
      await readParentTrap(
        call.context,
        call.project.id,
        call.caller.standpoint?.superprojects,
        id,
      );
    const result = record
      ? toRecordView(await recordAnnotator(call.context, call.project)(record))
      : await readPassage(call, id, input.page ?? 1);
    if (!result) throw idNotFoundError(call, id);
    return result;
  },
  formatText: (output) =>
    sanitiseForModel(
      "turns" in output
        ? formatSessionPage(output)
        : "messages" in output
        ? formatPassage(output)
        : formatRecord(output),
    ),
});

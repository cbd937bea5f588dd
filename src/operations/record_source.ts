/** Finds the message of a session that a record was distilled from. */
import { type SessionMessage, sessionMessages } from "../provenance/session_messages.ts";
import { Failure } from "../system/errors.ts";
import { oneLine } from "../text/sanitise.ts";
import type { SavedOn } from "../vault/records/saved_on.ts";
import { inOrder, readEntries, sessionNames, sessionPath } from "../vault/sessions/session.ts";
import type { Call } from "./operation.ts";
import { matchSessions } from "./session_ids.ts";

export interface Source {
  /** `SESSION:ENTRY`. Unlike a message's number, this id never changes. */
  id: string;
  session: string;
  message: SessionMessage;
  /** The branch that the session was on at the time. */
  branch?: string;
}

/** Matches the rest of a line after "Source:", with any Markdown emphasis. */
const CITATION = /\bsources?[*_]{0,2}:.*(?:\n\s*[-*[].*)*/gi;
const MESSAGE_ID = /\b[a-z][a-z\d]{0,40}-[\w.-]{1,200}:(?:[\da-f]{8,64}|\d{1,6})\b/g;
/** Matches an id as `distill` prints it. A shorter form may be a file and line, or a host and port. */
const PRINTED_ID = /:[\da-f]{8,64}$/;
const MAX_CITATIONS = 20;

const citedIds = (body: string): string[] =>
  (body.match(CITATION) ?? []).flatMap((citation) => citation.match(MESSAGE_ID) ?? [])
    .slice(0, MAX_CITATIONS);

export const citesSource = (body: string): boolean => citedIds(body).length > 0;

/** Returns the message with this id, in any form that `distill` or `search` prints. */
export function findSource(
  { context: { env }, project }: Pick<Call, "context" | "project">,
  id: string,
): Source | undefined {
  const [, name = "", reference] = /^\[?(.+):([\da-z]+)\]?$/s.exec(id) ?? [];
  const { names: [session, other] } = matchSessions(sessionNames(env, project.id), name);
  if (!reference || !session || other) return undefined;
  const entries = readEntries(sessionPath(env, project.id, session));
  const messages = sessionMessages(session, entries);
  const message = messages.find(({ entry }) => entry.id === reference) ??
    messages.find(({ id }) => id === `${session}:${reference}`);
  if (!message) return undefined;
  const ordered = inOrder(entries);
  const branch = ordered.slice(0, ordered.indexOf(message.entry))
    .flatMap((entry) => "branch" in entry ? entry.branch : []).at(-1);
  return { id: `${session}:${message.entry.id}`, session, message, branch };
}

/**
 * Returns the source that the caller named, or else the latest that the body cites after "Source:".
 * A named source must exist. A body is only text, so an unknown citation is returned as `unknown`.
 */
export function resolveSource(
  call: Call,
  named: string | undefined,
  body: string,
): { source?: Source; unknown?: string } {
  if (named) {
    const source = findSource(call, named);
    if (source) return { source };
    throw new Failure(
      "NOT_FOUND",
      `No message "${oneLine(named, 200)}" in project ${call.project.id}, so nothing was saved: ` +
        "give an id as distill or search prints it, such as SESSION:12, or leave the source out",
    );
  }
  const ids = citedIds(body);
  const [source] = ids.flatMap((id) => findSource(call, id) ?? [])
    .sort((a, b) => b.message.entry.at - a.message.entry.at);
  return source ? { source } : { unknown: ids.find((id) => PRINTED_ID.test(id)) };
}

/** Returns the fields that date a record by its source. */
export function fieldsFromSource(
  { context, caller: { savedOn } }: Call,
  { id, message, branch }: Source,
): { distilled: string; updated: number; savedOn?: SavedOn } {
  return {
    distilled: id,
    updated: Math.min(message.entry.at, context.env.now()),
    // Today's branch says nothing about words from another branch, whose commit is not known.
    savedOn: branch && branch === savedOn?.branch ? savedOn : undefined,
  };
}

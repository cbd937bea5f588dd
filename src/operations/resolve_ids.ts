/**
 * Resolves an id that a user or a model typed, which may be abbreviated, to a record or session.
 */
import { openProjectWork } from "../handoff/project_work.ts";
import { canAccessOwner, type Context } from "../home/context.ts";
import { GLOBAL } from "../home/layout.ts";
import { attempt, Failure } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import { oneLine } from "../text/sanitise.ts";
import { parseVersion } from "../vault/records/editing.ts";
import { recordPath } from "../vault/records/files.ts";
import { listVersions, recordHistoryFolder, removedRecords } from "../vault/records/history.ts";
import { listRecords, visibleOwners } from "../vault/records/listing.ts";
import { visibilityTest } from "../vault/records/personal.ts";
import { addressOfId, type RecordAddress, recordId } from "../vault/records/record.ts";
import { locateRecord, maySee } from "../vault/records/store.ts";
import { sessionNames, sessionPath } from "../vault/sessions/session.ts";
import { tombstonePath } from "../vault/tombstones.ts";
import type { Call } from "./operation.ts";
import { matchSessions } from "./session_ids.ts";

const MAX_CHOICES = 10;

interface IdCandidate {
  id: string;
  /** The shorter names that also match, such as the id without its kind. */
  aliases: string[];
  address?: RecordAddress;
}

function recordCandidate({ owner, kind, slug }: RecordAddress): IdCandidate {
  const id = recordId({ owner, kind, slug });
  const unprefixedId = id.replace(/^global-/, "");
  return {
    id,
    aliases: [unprefixedId, unprefixedId.slice(kind.length + 1)],
    address: { owner, kind, slug },
  };
}

async function recordCandidates({ context, project }: Call): Promise<IdCandidate[]> {
  return (await listRecords(context, project.id)).records.map(recordCandidate);
}

function ambiguousIdError(inputId: string, matchingIds: string[]): Failure {
  const ids = matchingIds.map((id) => oneLine(id, 240)).sort();
  const more = ids.length > MAX_CHOICES ? ` and ${ids.length - MAX_CHOICES} more` : "";
  return new Failure(
    "USAGE",
    `"${oneLine(inputId, 200)}" is ambiguous: it could be ${
      ids.slice(0, MAX_CHOICES).join(", ")
    }${more}`,
  );
}

/**
 * Returns the record or session that `inputId` matches: by exact id, else by a whole id or alias in
 * any spelling, else by a prefix of either. Throws if the best match is ambiguous.
 */
function matchCandidate(
  inputId: string,
  records: IdCandidate[],
  sessions: string[] = [],
): IdCandidate | undefined {
  const lowerCaseId = inputId.normalize("NFC").toLowerCase();
  if (lowerCaseId === "") return undefined;
  const namesOf = ({ id, aliases }: IdCandidate): string[] =>
    [id, ...aliases].map((name) => name.toLowerCase());
  const { names, isWhole } = matchSessions(sessions, inputId);
  const sessionMatches = names.map((id) => ({ id, aliases: [] }));
  const recordMatches = records.filter((record) =>
    namesOf(record).some((name) => name.startsWith(lowerCaseId))
  );
  const bestMatches = [
    recordMatches.filter(({ id }) => id === inputId),
    [
      ...recordMatches.filter((record) => namesOf(record).includes(lowerCaseId)),
      ...isWhole ? sessionMatches : [],
    ],
    [...recordMatches, ...sessionMatches],
  ].find(({ length }) => length > 0) ?? [];
  if (bestMatches.length > 1) throw ambiguousIdError(inputId, bestMatches.map(({ id }) => id));
  return bestMatches[0];
}

/**
 * Whether this is the full id of something that has a tombstone or a history. The id of a deleted
 * item must not be treated as a prefix, or it could match a different item.
 */
function isPastFullId({ context: { env }, project }: Call, inputId: string): boolean {
  const address = addressOfId(project.id, inputId);
  return exists(tombstonePath(env, address?.owner ?? project.id, inputId)) ||
    (!!address && exists(recordHistoryFolder(env, address)));
}

export function recordNotFoundError({ project }: Call, inputId: string): Failure {
  return new Failure(
    "NOT_FOUND",
    `No record "${oneLine(inputId, 200)}" in project ${project.id}: find ids with list or search`,
  );
}

/** Expands an abbreviated id, and keeps a `:N` suffix. Returns `inputId` if nothing matches. */
export async function expandId(call: Call, inputId: string): Promise<string> {
  const exact = await locateRecord(call.context, call.project.id, inputId);
  if (exact) return recordId(exact);
  const [, name = "", messageSuffix = ""] = /^(.*?)(:\d+)?$/s.exec(inputId) ?? [];
  const sessions = sessionNames(call.context.env, call.project.id);
  if (sessions.includes(name) || isPastFullId(call, name)) return inputId;
  const match = matchCandidate(
    name,
    messageSuffix ? [] : await recordCandidates(call),
    sessions,
  );
  return match ? match.id + messageSuffix : inputId;
}

/**
 * A session that was started in a parent folder belongs to that folder's project, even if it worked
 * in this checkout. For such a session, returns the call redirected to that project.
 */
export async function callInEnclosingProject(
  call: Call,
  session: string,
): Promise<Call | undefined> {
  const { context, project, caller: { standpoint } } = call;
  const id = standpoint?.enclosing?.project;
  const isListed = id && !exists(sessionPath(context.env, project.id, session)) &&
    (await openProjectWork(context, project.id, standpoint)).recent.some(({ name }) =>
      name === session
    );
  return isListed ? { ...call, project: { id, name: id, by: "name" } } : undefined;
}

/** Returns the name of the session that matches: see `matchSessions`. */
export async function findSessionByPrefix(
  call: Call,
  inputId: string,
): Promise<string | undefined> {
  const sessions = sessionNames(call.context.env, call.project.id);
  if (sessions.includes(inputId) || await callInEnclosingProject(call, inputId)) {
    return inputId;
  }
  return isPastFullId(call, inputId) ? undefined : matchCandidate(inputId, [], sessions)?.id;
}

/** Like `findSessionByPrefix`, but throws if no session matches. */
export async function resolveSession(call: Call, inputId: string): Promise<string> {
  const name = await findSessionByPrefix(call, inputId);
  if (name) return name;
  throw new Failure(
    "NOT_FOUND",
    `No session "${
      oneLine(inputId, 200)
    }" in project ${call.project.id}: find ids with sessions or search`,
  );
}

/** Returns the address of the record that `inputId` matches, or throws. */
export async function resolveRecord(call: Call, inputId: string): Promise<RecordAddress> {
  const address = await locateRecord(call.context, call.project.id, inputId) ??
    (isPastFullId(call, inputId)
      ? undefined
      : matchCandidate(inputId, await recordCandidates(call))?.address);
  if (!address) throw recordNotFoundError(call, inputId);
  return address;
}

/** Whether the caller may see a record's history, judging by its file or else its last version. */
async function maySeeHistory(context: Context, address: RecordAddress): Promise<boolean> {
  if (exists(recordPath(context.env, address))) return await maySee(context, address);
  const last = attempt(() => listVersions(context.env, address).at(-1));
  const record = last && await parseVersion(address, last).catch(() => undefined);
  return visibilityTest(context)({ ...address, ...record });
}

/** Like `resolveRecord`, but also matches deleted records of which only the history is left. */
export async function resolveRecordOrDeleted(call: Call, inputId: string): Promise<RecordAddress> {
  const { context, project } = call;
  const exact = await locateRecord(context, project.id, inputId);
  if (exact) return exact;
  const parsedAddress = addressOfId(project.id, inputId);
  const hasHistory = parsedAddress && canAccessOwner(context, parsedAddress.owner) &&
    exists(recordHistoryFolder(context.env, parsedAddress));
  if (hasHistory && await maySeeHistory(context, parsedAddress)) return parsedAddress;
  const { records } = await listRecords(context, project.id);
  const removed: RecordAddress[] = [];
  for (const owner of visibleOwners(context, project.id)) {
    for (const address of removedRecords(context.env, owner, records)) {
      if (await maySeeHistory(context, address)) removed.push(address);
    }
  }
  const candidates = isPastFullId(call, inputId)
    ? []
    : [...records, ...removed].map(recordCandidate);
  const address = matchCandidate(inputId, candidates)?.address;
  if (!address) throw recordNotFoundError(call, inputId);
  return address;
}

/** Returns the address, or throws if an MCP client is trying to change a global record. */
export function checkChangeable({ caller }: Call, address: RecordAddress): RecordAddress {
  if (address.owner !== GLOBAL || !caller.confined) return address;
  throw new Failure(
    "REFUSED",
    `"${
      recordId(address)
    }" is a global record: only the user can change it, with the carryover command`,
  );
}

/** The `forget` operation, which archives records, or purges records and sessions permanently. */
import * as z from "zod/mini";
import { bareSessionName } from "../home/layout.ts";
import type { Environment } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";
import { LIMITS } from "../system/limits.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { readLineages, readRecordTexts } from "../vault/lineage_file.ts";
import { isProtectedText } from "../vault/lineage.ts";
import { purgeRecord, purgeSession, type Subagent } from "../vault/purge.ts";
import { editRecord } from "../vault/records/editing.ts";
import { movedTo } from "../vault/records/related_files.ts";
import { readRecord } from "../vault/records/files.ts";
import { isGlobalId, isProtected, type RecordAddress, recordId } from "../vault/records/record.ts";
import { locateRecord, openRecord } from "../vault/records/store.ts";
import { readStart, sessionPath } from "../vault/sessions/session.ts";
import { finishErasure } from "./erasure.ts";
import { findSession, idNotFoundError } from "./get.ts";
import { checkChangeable, expandId, resolveRecordOrDeleted } from "./resolve_ids.ts";
import type { Call } from "./operation.ts";
import { defineOperation } from "./user_operation.ts";
import { flag, nonEmptyText } from "../system/schemas.ts";
import { cleanText, proposedEditLine } from "./record_input.ts";

interface ForgetOutcome {
  id: string;
  status: "archived" | "purged" | "proposed";
  /** The id of the proposed edit, if a person has to approve the change. */
  proposal?: string;
  project: string;
  /**
   * For a session: what was purged with it, that is, its subagents and forks that copied its turns.
   */
  along?: string[];
  /** For a forked session: its parent, which still stores the turns that the two have in common. */
  forkOf?: string;
}

/**
 * The outcome for the first id. With several ids, `records` has the outcome for each. `elsewhere`
 * has notices about copies that a purge has not reached yet.
 */
type ForgetResult = ForgetOutcome & { records?: ForgetOutcome[]; elsewhere?: string[] };

/** A record's address, or a session's name. */
type Target = RecordAddress | string;

/** Returns the error for an attempt to archive a session, or to remove a part of one. */
function partialSessionError({ project }: Call, session: string): Failure {
  const command = pasteableCommand(["forget", session, "--purge"], project.id);
  return new Failure(
    "REFUSED",
    `A session can only be removed whole and for good: ${command}`,
  );
}

/** Resolves an id or id prefix to the record to archive. */
async function resolveArchiveTarget(call: Call, inputId: string): Promise<Target> {
  const id = await expandId(call, inputId);
  const address = await locateRecord(call.context, call.project.id, id);
  if (address && await openRecord(call.context, address)) return checkChangeable(call, address);
  const session = findSession(call, id.replace(/:\d+$/, ""));
  throw session ? partialSessionError(call, session) : idNotFoundError(call, inputId);
}

/**
 * Resolves an id to the record or session to purge. A prefix is rejected, with the full id in the
 * error. A record that no longer parses, or of which only the history is left, can be purged too.
 */
async function resolvePurgeTarget(call: Call, inputId: string): Promise<Target> {
  const address = await locateRecord(call.context, call.project.id, inputId);
  if (address) return address;
  const name = inputId.replace(/:\d+$/, "");
  const id = await expandId(call, name);
  const session = findSession(call, id);
  if (session && name !== inputId) throw partialSessionError(call, session);
  if (session && (session === inputId || bareSessionName(session) === inputId)) {
    return session;
  }
  const pastAddress = session ? undefined : await resolveRecordOrDeleted(call, id);
  const { env } = call.context;
  const moved = pastAddress && movedTo(env, pastAddress, readLineages(env, pastAddress.owner));
  const fullId = pastAddress ? recordId(moved ?? pastAddress) : id;
  if (pastAddress && fullId === inputId) return pastAddress;
  const reason = moved ? "That record has another kind now" : "--purge needs the whole id";
  throw new Failure(
    "USAGE",
    `${reason}: ${pasteableCommand(["forget", fullId, "--purge"], call.project.id)}`,
  );
}

/**
 * Archives or purges one target. An agent's attempt on a protected trap becomes a proposed edit.
 */
async function forgetOne(
  { context, project, caller }: Call,
  target: Target,
  { purge, reason, subagents }: { purge?: boolean; reason?: string; subagents: Subagent[] },
): Promise<ForgetOutcome> {
  if (typeof target === "string") {
    const forkOf = readStart(sessionPath(context.env, project.id, target))?.forkOf;
    const along = await purgeSession(context, project.id, target, subagents);
    return {
      id: target,
      status: "purged",
      project: project.id,
      ...along.length > 0 && { along },
      ...forkOf && findSession({ context, project, caller }, forkOf) && { forkOf },
    };
  }
  const forgotten = { id: recordId(target), project: project.id };
  const byPerson = caller.origin === "person";
  const record = await readRecord(context.env, target).catch(() => undefined);
  if (purge && !byPerson && !record && wasProtected(context.env, target)) {
    throw new Failure("REFUSED", `${forgotten.id} is a trap that only a person may purge`);
  }
  if (purge && (byPerson || !record || !isProtected(record))) {
    await purgeRecord(context, target, byPerson);
    return { ...forgotten, status: "purged" };
  }
  const changeInfo = { writer: caller, action: "archived", reason: reason && cleanText(reason) };
  const { proposal } = await editRecord(context, target, { status: "archived" }, changeInfo);
  return proposal
    ? { ...forgotten, status: "proposed", proposal }
    : { ...forgotten, status: "archived" };
}

/** Whether a record whose file is damaged or missing was a protected trap. */
function wasProtected(env: Environment, address: RecordAddress): boolean {
  const { current, earlier } = readRecordTexts(env, address);
  return address.kind === "trap" &&
    [current, earlier.at(-1)].some((bytes) => bytes && isProtectedText(bytes));
}

function formatOutcome(forgotten: ForgetOutcome): string {
  const { id, status, project, along, forkOf } = forgotten;
  if (status === "proposed") return proposedEditLine(forgotten);
  const others = along ? `, with ${along.join(", ")}` : "";
  const forkNotice = forkOf
    ? `\nIts first turns are stored as part of ${forkOf}, which stays. To erase that too: ${
      pasteableCommand(["forget", forkOf, "--purge"], project)
    }`
    : "";
  return `${status === "purged" ? "Purged" : "Archived"} ${id}${others}${forkNotice}`;
}

export const forgetOperation = defineOperation({
  name: "forget",
  description: "Archive a record that is wrong or no longer true. It leaves briefs and searches.",
  input: {
    id: nonEmptyText(400),
    reason: z.optional(nonEmptyText(LIMITS.reasonCharacters)),
    more: z.optional(z.array(nonEmptyText(400)).check(z.maxLength(LIMITS.idsAtOnce))),
    purge: flag,
  },
  cliOnlyArguments: ["more", "purge"],
  effect: "deletes",
  idempotent: true,
  idArguments: ["id", "more"],
  needsSyncFirst: () => true,
  isGlobal: ({ id }) => isGlobalId(id),
  async run(call, { id, more = [], ...options }): Promise<ForgetResult> {
    const resolveTarget = options.purge ? resolvePurgeTarget : resolveArchiveTarget;
    // Resolve all the ids first, so that nothing changes if any of them is wrong.
    const first = await resolveTarget(call, id);
    const others: Target[] = [];
    for (const inputId of more) others.push(await resolveTarget(call, inputId));
    // Listing subagents reads every session's first line, so it is done once for all the ids.
    const subagents = [first, ...others].some((target) => typeof target === "string")
      ? await (await import("../capture/subagents.ts")).listSubagents(call.context)
      : [];
    const result = await forgetOne(call, first, { ...options, subagents });
    const records = new Map([[result.id, result]]);
    for (const target of others) {
      const name = typeof target === "string" ? target : recordId(target);
      if (!records.has(name)) {
        records.set(name, await forgetOne(call, target, { ...options, subagents }));
      }
    }
    const outcomes = [...records.values()];
    const isPurge = outcomes.some(({ status }) => status === "purged");
    return {
      ...result,
      ...others.length > 0 && { records: outcomes },
      ...isPurge && { elsewhere: await finishErasure(call.context) },
    };
  },
  formatText: (output) =>
    [...(output.records ?? [output]).map(formatOutcome), ...output.elsewhere ?? []].join("\n"),
});

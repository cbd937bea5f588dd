/** The `gc` operation, which deletes expired scratch records, sessions and state files. */
import { catchUp } from "../capture/catch_up.ts";
import type { Context } from "../home/context.ts";
import { createStaleTest, removeStale } from "../home/prune.ts";
import { allOwners } from "../projects/projects.ts";
import { compactIndexes } from "../search/index/maintenance.ts";
import { removeFile, walkFiles } from "../system/files.ts";
import { count } from "../system/text.ts";
import { DAY } from "../system/time.ts";
import { eraseDerived } from "../vault/purge.ts";
import { recordPath } from "../vault/records/files.ts";
import { eraseHistory } from "../vault/records/history.ts";
import { listRecords } from "../vault/records/listing.ts";
import { recordId, SCRATCH_LIFETIME_MS } from "../vault/records/record.ts";
import { withRecordsLock } from "../vault/records/store.ts";
import { hasGuessedDate } from "../vault/records/warnings.ts";
import { readTail, sessionNames, sessionPath, withSessionLock } from "../vault/sessions/session.ts";
import { hashedRecordKey } from "../vault/tombstones.ts";
import { defineOperation } from "./user_operation.ts";
import { flag } from "../system/schemas.ts";

/** Deletes the owner's expired scratch records, unless `dryRun`, and returns their ids. */
function expireScratch(context: Context, owner: string, dryRun: boolean): Promise<string[]> {
  const expire = async (): Promise<string[]> => {
    const { records } = await listRecords(context, owner, { kinds: ["scratch"], ownOnly: true });
    const expired = records.filter((record) =>
      !hasGuessedDate(record) && context.env.now() - record.updated > SCRATCH_LIFETIME_MS
    );
    for (const address of dryRun ? [] : expired) {
      removeFile(recordPath(context.env, address));
      eraseHistory(context.env, owner, hashedRecordKey(recordId(address)));
    }
    return expired.map(recordId);
  };
  return dryRun ? expire() : withRecordsLock(context, owner, expire);
}

/** Deletes the sessions idle for over `retainDays`, unless `dryRun`, and returns their names. */
async function expireSessions(
  context: Context,
  project: string,
  dryRun: boolean,
): Promise<string[]> {
  const { env, config: { retainDays } } = context;
  const expired: string[] = [];
  for (const name of retainDays ? sessionNames(env, project) : []) {
    const path = sessionPath(env, project, name);
    const isOld = (): boolean => {
      const times = readTail(path, 128 * 1024).entries.map(({ at }) => at);
      return times.length > 0 && env.now() - Math.max(...times) > (retainDays ?? 0) * DAY;
    };
    if (!isOld()) continue;
    expired.push(name);
    if (!dryRun) await withSessionLock(context, name, () => isOld() && removeFile(path));
  }
  return expired;
}

export const gcOperation = defineOperation({
  name: "gc",
  description: "Delete expired scratch records and sessions, and compact the index.",
  input: { dryRun: flag, allProjects: flag },
  cliOnlyArguments: ["allProjects"],
  effect: "deletes",
  idempotent: true,
  isGlobal: ({ allProjects }) => !!allProjects,
  async run({ context, project }, { dryRun = false, allProjects }) {
    const records: string[] = [];
    const sessions: string[] = [];
    // The queue and the state files span all projects, so a token limited to some may not touch
    // them.
    const hasFullAccess = !context.visitor?.projects;
    if (allProjects && !dryRun && hasFullAccess) await catchUp(context);
    for (const owner of allProjects ? allOwners(context) : [project.id]) {
      const removed = [
        await expireScratch(context, owner, dryRun),
        await expireSessions(context, owner, dryRun),
      ] as const;
      records.push(...removed[0]);
      sessions.push(...removed[1]);
      if (dryRun) continue;
      if (removed.flat().length > 0) eraseDerived(context, owner);
      await compactIndexes(context, owner);
    }
    const files = hasFullAccess ? [...walkFiles(context.env.carryoverHome)] : [];
    const stale = files.filter(createStaleTest(context.env));
    for (const path of dryRun ? [] : stale) await removeStale(path);
    return { dryRun, records, sessions, stateFiles: stale.length };
  },
  formatText: ({ dryRun, records, sessions, stateFiles }) =>
    [
      `${dryRun ? "Would remove" : "Removed"} ${count(records.length, "scratch record")}, ` +
      `${count(sessions.length, "session")} and ${count(stateFiles, "state file")}.`,
      ...[...records, ...sessions].slice(0, 50).map((id) => `  ${id}`),
    ].join("\n"),
});

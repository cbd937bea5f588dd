/**
 * The vault's side of `why`. In remote mode the client runs git, and asks the server through these
 * operations what the sessions did and said.
 */
import * as z from "zod/mini";
import { parentTrapsOnFiles } from "../brief/parent_traps.ts";
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import { SUPERPROJECTS } from "../handoff/standpoint_schema.ts";
import { locatorFor } from "../projects/glob_locator.ts";
import { openProjectWork } from "../handoff/project_work.ts";
import { type Activity, readActivities } from "../provenance/activity.ts";
import { type Account, accountOf } from "../provenance/account.ts";
import { LIMITS } from "../system/limits.ts";
import { flag, optionalText, parse, text } from "../system/schemas.ts";
import { itemsMatchingFiles } from "../text/globs.ts";
import { listRecords } from "../vault/records/listing.ts";
import { isRetiredStatus, recordId } from "../vault/records/record.ts";
import type { Operation } from "./operation.ts";
import { checkMayAccess } from "./permission.ts";

const PATHS = z.array(text(4096));
const ACTIVITY_QUERY = z.object({
  since: z.optional(z.number()),
  until: z.optional(z.number()),
  paths: z.optional(PATHS),
});

export const activitiesOperation: Operation<z.infer<typeof ACTIVITY_QUERY>, Activity[]> = {
  name: "activities",
  parse: (raw) => parse(ACTIVITY_QUERY, raw),
  checkPermitted: (context, project) => checkMayAccess(context, project.id),
  run: ({ context, project }, query) =>
    Promise.resolve(readActivities(context.env, project.id, query)),
};

const ACCOUNTS_QUERY = z.object({
  changes: z.array(z.object({
    session: z.string().check(z.regex(/^[\w-]{1,200}$/)),
    subject: text(LIMITS.queryCharacters),
    line: optionalText(LIMITS.queryCharacters),
    times: z.array(z.number()),
    entryIds: z.array(text(200)),
    editIds: z.array(text(200)),
    isCommit: flag,
    isDelegated: flag,
    maxBytes: z.number(),
  })),
});

export const accountsOperation: Operation<z.infer<typeof ACCOUNTS_QUERY>, Account[]> = {
  name: "accounts",
  parse: (raw) => parse(ACCOUNTS_QUERY, raw),
  checkPermitted: (context, project) => checkMayAccess(context, project.id),
  async run({ context, project }, { changes }) {
    const projectWork = await openProjectWork(context, project.id);
    const accounts: Account[] = [];
    for (const { session, maxBytes, ...change } of changes) {
      accounts.push(await accountOf(context, project.id, projectWork, session, change, maxBytes));
    }
    return accounts;
  },
};

export interface FileRecord {
  id: string;
  kind: string;
  title: string;
  author?: string;
  branchLabel?: string;
}

const FILE_RECORDS_QUERY = z.object({ paths: PATHS, superprojects: z.optional(SUPERPROJECTS) });

/** Returns the records whose paths cover one of the files, newest first. */
export const fileRecordsOperation: Operation<z.infer<typeof FILE_RECORDS_QUERY>, FileRecord[]> = {
  name: "file-records",
  parse: (raw) => parse(FILE_RECORDS_QUERY, raw),
  checkPermitted: (context, project) => checkMayAccess(context, project.id),
  async run({ context, project }, { paths, superprojects = [] }) {
    const { records } = await listRecords(context, project.id);
    const lookup = { locator: locatorFor(context, project), files: paths };
    const matching = [
      ...await itemsMatchingFiles(records, paths),
      ...await parentTrapsOnFiles(context, project.id, superprojects, lookup),
    ].filter(({ status }) => !isRetiredStatus(status)).sort((a, b) => b.updated - a.updated);
    const labels = await branchStatesFor(context, project).labels(matching);
    return matching.map((record, index) => {
      const { kind, title, author } = record;
      return { id: recordId(record), kind, title, author, branchLabel: labels[index] };
    });
  },
};

/** The `history` and `restore` operations, which list a record's versions and go back to one. */
import { teammateFinder } from "../projects/author.ts";
import { Failure } from "../system/errors.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { isoTime } from "../system/time.ts";
import { oneLine, sanitiseForModel } from "../text/sanitise.ts";
import { editRecord, parseVersion, restoreVersion } from "../vault/records/editing.ts";
import { readRecord } from "../vault/records/files.ts";
import { listVersions, type Version } from "../vault/records/history.ts";
import {
  isGlobalId,
  isRetiredStatus,
  type MemoryRecord,
  recordId,
} from "../vault/records/record.ts";
import type { SaveResult } from "../vault/records/store.ts";
import { describeWriter, diffRecords } from "./record_diff.ts";
import { checkChangeable, resolveRecordOrDeleted } from "./resolve_ids.ts";
import { defineOperation } from "./user_operation.ts";
import { nonEmptyText, optionalInteger } from "../system/schemas.ts";
import { proposedEditLine } from "./record_input.ts";
import { byTeammate } from "./teammates.ts";

const DEFAULT_VERSION_LIMIT = 20;
const MAX_DIFF_LINES = 40;

/** One version of a record, and the change that produced it. */
interface HistoryEntry extends Pick<Version, "by" | "agent" | "author" | "action" | "reason"> {
  version: number;
  at: string;
  /** Absent when the record was removed, or its text does not parse. */
  record?: Pick<MemoryRecord, "title" | "status" | "severity" | "paths" | "tags" | "body">;
  diff: string[];
  /**
   * The author of this version's text, if that is not the current user. `author` made the change.
   */
  teammate?: string;
}

/** Describes the oldest version from its own front matter, since no change is logged for it. */
function initialChange(
  record: MemoryRecord | undefined,
  at: number,
): Omit<Version, "number" | "bytes" | "path"> {
  const { origin = "unknown", agent, author, updated = at } = record ?? {};
  return { by: origin, agent, author, action: "saved", at: updated };
}

function formatHistoryEntry(entry: HistoryEntry): string {
  const { version, at, action, reason, diff } = entry;
  const timestamp = at.slice(0, 16).replace("T", " ");
  const teammateNote = entry.teammate && entry.teammate !== entry.author
    ? `, written ${byTeammate(entry.teammate)}`
    : "";
  const heading = `Version ${version}, ${timestamp} UTC: ${action} by ${
    describeWriter({ ...entry, teammate: undefined })
  }${teammateNote}`;
  const hiddenLineCount = diff.length - MAX_DIFF_LINES;
  return [
    oneLine(reason ? `${heading}: ${reason}` : heading, 1600),
    ...diff.slice(0, MAX_DIFF_LINES).map((line) => `  ${line}`),
    ...hiddenLineCount > 0 ? [`  … and ${hiddenLineCount} more lines, which --json gives`] : [],
  ].join("\n");
}

export const historyOperation = defineOperation({
  name: "history",
  description: "Show who changed what in a record, newest first.",
  input: { id: nonEmptyText(400), limit: optionalInteger(1, 10_000) },
  effect: "reads",
  idArguments: ["id"],
  isGlobal: ({ id }) => isGlobalId(id),
  async run(call, { id, limit = DEFAULT_VERSION_LIMIT }) {
    const { env } = call.context;
    const address = await resolveRecordOrDeleted(call, id);
    const allVersions = listVersions(env, address);
    const recentVersions = allVersions.slice(-limit);
    // `states[i]` is the content of `recentVersions[i]`, and the last state is the current record.
    // A stored version describes the change that replaced it, so `recentVersions[i - 1]` says who
    // produced `states[i]`.
    const states: (MemoryRecord | undefined)[] = [];
    for (const version of recentVersions) {
      states.push(await parseVersion(address, version).catch(() => undefined));
    }
    states.push(await readRecord(env, address).catch(() => undefined));
    const versions = states.map((record, index): HistoryEntry => {
      const { by, agent, author, action, reason, at } = recentVersions[index - 1] ??
        initialChange(record, recentVersions[0]?.at ?? env.now());
      const entry = {
        version: recentVersions[index]?.number ?? (recentVersions.at(-1)?.number ?? 0) + 1,
        ...{ at: isoTime(at), by, agent, author, action, reason },
      };
      if (!record) return { ...entry, diff: [] };
      const { title, status, severity, paths, tags, body } = record;
      const before = states[index - 1] ?? { ...record, title: "", body: "" };
      const fields = { title, status, severity, paths, tags, body };
      return { ...entry, record: fields, diff: diffRecords(before, record) };
    }).reverse().slice(0, limit);
    const teammateOf = teammateFinder(call.context, call.project);
    for (const [index, entry] of versions.entries()) {
      entry.teammate = await teammateOf(states.at(-1 - index)?.author);
    }
    return {
      id: recordId(address),
      project: call.project.id,
      total: allVersions.length + 1,
      versions,
    };
  },
  formatText: ({ id, project, total, versions }) =>
    sanitiseForModel(
      [
        ...versions.map(formatHistoryEntry),
        ...total > versions.length ? [`${total - versions.length} older: raise --limit`] : [],
        ...total > 1
          ? [
            `To go back one version, or with --to to any: ${
              pasteableCommand(["restore", id], project)
            }`,
          ]
          : [],
      ].join("\n\n"),
    ),
});

export const restoreOperation = defineOperation({
  name: "restore",
  description: "Go back to the version before the last change, or bring back an archived record.",
  input: { id: nonEmptyText(400), to: optionalInteger(1, 1_000_000_000) },
  effect: "deletes",
  idArguments: ["id"],
  needsSyncFirst: () => true,
  isGlobal: ({ id }) => isGlobalId(id),
  async run(call, { id, to }): Promise<SaveResult & { project: string; version?: number }> {
    const { context, caller, project: { id: project } } = call;
    const address = checkChangeable(call, await resolveRecordOrDeleted(call, id));
    const current = await readRecord(context.env, address).catch(() => undefined);
    const versions = listVersions(context.env, address);
    const version = to ? versions.find(({ number }) => number === to) : versions.at(-1);
    if (!to && current && isRetiredStatus(current.status)) {
      // Restore only the status. If the record was archived by hand or on another machine, the last
      // saved version may be older than the current text, and restoring it would lose edits.
      const last = version && await parseVersion(address, version).catch(() => undefined);
      const status = last && !isRetiredStatus(last.status) ? last.status : "active";
      const changeInfo = { writer: caller, action: "restored" };
      return { ...await editRecord(context, address, { status }, changeInfo), project };
    }
    if (!version) {
      const missing = to ? `no earlier version ${to}: see carryover history` : "no earlier version";
      throw new Failure("NOT_FOUND", `${recordId(address)} has ${missing}`);
    }
    const saved = await restoreVersion(context, address, version, caller);
    return { ...saved, project, version: version.number };
  },
  formatText({ id, project, outcome, proposal, version }) {
    if (outcome === "proposed") return proposedEditLine({ id, project, proposal });
    if (outcome === "skipped") return `Left ${id} as it is`;
    return `Restored ${id} ${version ? `to version ${version}` : "from the archive"}`;
  },
});

/** The `history` and `restore` operations, which list a record's versions and go back to one. */
import { teammateFinder } from "../projects/author.ts";
import { Failure } from "../system/errors.ts";
import { pasteable } from "../system/quoting.ts";
import { isoTime } from "../system/time.ts";
import { inert, oneLine } from "../text/sanitise.ts";
import { editRecord, parseVersion, restoreVersion } from "../vault/records/editing.ts";
import { readRecord } from "../vault/records/files.ts";
import { listVersions, type Version } from "../vault/records/history.ts";
import { isGlobalId, isRetired, type MemoryRecord, recordId } from "../vault/records/record.ts";
import type { Saved } from "../vault/records/store.ts";
import { differences, whoText } from "./differences.ts";
import { checkChangeable, pastRecordFor } from "./ids.ts";
import { defineOperation } from "./user_operation.ts";
import { whole, words } from "../system/schemas.ts";
import { proposedLine } from "./record_input.ts";
import { byTeammate } from "./teammates.ts";

const SHOWN_VERSIONS = 20;
const SHOWN_LINES = 40;

/** One version of a record, and the change that produced it. */
interface Step extends Pick<Version, "by" | "agent" | "author" | "action" | "reason"> {
  version: number;
  at: string;
  /** Absent when the record was removed, or its text does not parse. */
  record?: Pick<MemoryRecord, "title" | "status" | "severity" | "paths" | "tags" | "body">;
  diff: string[];
  /** The author of this version's text, if that is not the reader. */
  teammate?: string;
}

/** Describes the oldest version from its own front matter, since no change is logged for it. */
function firstStep(
  record: MemoryRecord | undefined,
  at: number,
): Omit<Version, "number" | "bytes" | "path"> {
  const { origin = "unknown", agent, author, updated = at } = record ?? {};
  return { by: origin, agent, author, action: "saved", at: updated };
}

function stepText(step: Step): string {
  const { version, at, action, reason, diff } = step;
  const when = at.slice(0, 16).replace("T", " ");
  const written = step.teammate && step.teammate !== step.author
    ? `, written ${byTeammate(step.teammate)}`
    : "";
  const head = `Version ${version}, ${when} UTC: ${action} by ${
    whoText({ ...step, teammate: undefined })
  }${written}`;
  const rest = diff.length - SHOWN_LINES;
  return [
    oneLine(reason ? `${head}: ${reason}` : head, 1600),
    ...diff.slice(0, SHOWN_LINES).map((line) => `  ${line}`),
    ...rest > 0 ? [`  … and ${rest} more lines, which --json gives`] : [],
  ].join("\n");
}

export const history = defineOperation({
  name: "history",
  description: "Show who changed what in a record, newest first.",
  input: { id: words(400), limit: whole(1, 10_000) },
  effect: "reads",
  names: ["id"],
  isGlobal: ({ id }) => isGlobalId(id),
  async run(call, { id, limit = SHOWN_VERSIONS }) {
    const { env } = call.context;
    const address = await pastRecordFor(call, id);
    const all = listVersions(env, address);
    const kept = all.slice(-limit);
    // `states[i]` is the content of `recentVersions[i]`, and the last state is the current record.
    // A stored version describes the change that replaced it, so `recentVersions[i - 1]` says who
    // produced `states[i]`.
    const states: (MemoryRecord | undefined)[] = [];
    for (const version of kept) {
      states.push(await parseVersion(address, version).catch(() => undefined));
    }
    states.push(await readRecord(env, address).catch(() => undefined));
    const versions = states.map((record, index): Step => {
      const { by, agent, author, action, reason, at } = kept[index - 1] ??
        firstStep(record, kept[0]?.at ?? env.now());
      const step = {
        version: kept[index]?.number ?? (kept.at(-1)?.number ?? 0) + 1,
        ...{ at: isoTime(at), by, agent, author, action, reason },
      };
      if (!record) return { ...step, diff: [] };
      const { title, status, severity, paths, tags, body } = record;
      const before = states[index - 1] ?? { ...record, title: "", body: "" };
      const fields = { title, status, severity, paths, tags, body };
      return { ...step, record: fields, diff: differences(before, record) };
    }).reverse().slice(0, limit);
    const teammateOf = teammateFinder(call.context, call.project);
    for (const [index, step] of versions.entries()) {
      step.teammate = await teammateOf(states.at(-1 - index)?.author);
    }
    return { id: recordId(address), project: call.project.id, total: all.length + 1, versions };
  },
  text: ({ id, project, total, versions }) =>
    inert(
      [
        ...versions.map(stepText),
        ...total > versions.length ? [`${total - versions.length} older: raise --limit`] : [],
        ...total > 1
          ? [`To go back one version, or with --to to any: ${pasteable(["restore", id], project)}`]
          : [],
      ].join("\n\n"),
    ),
});

export const restore = defineOperation({
  name: "restore",
  description: "Go back to the version before the last change, or bring back an archived record.",
  input: { id: words(400), to: whole(1, 1_000_000_000) },
  effect: "deletes",
  names: ["id"],
  needsLatest: () => true,
  isGlobal: ({ id }) => isGlobalId(id),
  async run(call, { id, to }): Promise<Saved & { project: string; version?: number }> {
    const { context, caller, project: { id: project } } = call;
    const address = checkChangeable(call, await pastRecordFor(call, id));
    const current = await readRecord(context.env, address).catch(() => undefined);
    const versions = listVersions(context.env, address);
    const version = to ? versions.find(({ number }) => number === to) : versions.at(-1);
    if (!to && current && isRetired(current.status)) {
      // Restore only the status: the record may have been archived by hand, or on another machine.
      const last = version && await parseVersion(address, version).catch(() => undefined);
      const status = last && !isRetired(last.status) ? last.status : "active";
      const occasion = { writer: caller, action: "restored" };
      return { ...await editRecord(context, address, { status }, occasion), project };
    }
    if (!version) {
      const what = to ? `no earlier version ${to}: see carryover history` : "no earlier version";
      throw new Failure("NOT_FOUND", `${recordId(address)} has ${what}`);
    }
    const saved = await restoreVersion(context, address, version, caller);
    return { ...saved, project, version: version.number };
  },
  text({ id, project, outcome, proposal, version }) {
    if (outcome === "proposed") return proposedLine({ id, project, proposal });
    if (outcome === "skipped") return `Left ${id} as it is`;
    return `Restored ${id} ${version ? `to version ${version}` : "from the archive"}`;
  },
});

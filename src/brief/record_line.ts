/** Formats a record as one line for a model. */
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import { SUPERSEDED_LABEL } from "../handoff/branches/branch_work.ts";
import type { Context } from "../home/context.ts";
import { teammateFinder } from "../projects/author.ts";
import type { Project } from "../projects/projects.ts";
import { formatAge } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { conflictPartnerFinder } from "../vault/records/listing.ts";
import { type MemoryRecord, repeatsTitle } from "../vault/records/record.ts";

/** Text for a model, with the ids of the records and lessons that the text includes. */
export interface ModelText {
  text: string;
  ids: string[];
}

/**
 * A record with its current paths, and with the warnings and attribution that are shown beside it.
 */
export type AnnotatedRecord = MemoryRecord & {
  /** Set when the record's paths match no file. */
  stale?: true;
  /** The record's author, if the author is not the reader. */
  teammate?: string;
  /** The id of the record's conflicting version, while the conflict is unresolved. */
  rival?: string;
  /** Names the branch on which the record was saved, unless that work is known to be merged. */
  branchLabel?: string;
};

/** Returns a function that fills in a record's `teammate`, `rival` and `branchLabel`. */
export function recordAnnotator(
  context: Context,
  project: Project,
  branchStates = branchStatesFor(context, project),
): <T extends AnnotatedRecord>(record: T) => Promise<T> {
  const [teammateOf, rivalOf] = [
    teammateFinder(context, project),
    conflictPartnerFinder(context, project.id),
  ];
  return async (record) => ({
    ...record,
    teammate: await teammateOf(record.author),
    rival: await rivalOf(record),
    branchLabel: (await branchStates.labels([record]))[0],
  });
}

/** Counts the Markdown checkboxes (`- [ ]`, `1. [x]`) outside code fences. */
function taskCounts(body: string): { open: number; total: number } {
  const checkboxes =
    body.replace(/^```[^]*?^```/gm, "").match(/^[ \t]*(?:[-*+]|\d+[.)]) \[[ xX]\]/gm) ??
      [];
  return { open: checkboxes.filter((box) => box.endsWith("[ ]")).length, total: checkboxes.length };
}

/**
 * Turns `## Why` into `Why:`, so that a heading stays distinct when the body is put on one line.
 */
const headingsToLabels = (body: string): string => body.replace(/^#{2,6} (.{1,80}?):?$/gm, "$1:");

/**
 * Says where a record came from. "person" means the reader's own user, so a teammate's record says
 * "teammate" instead.
 */
function sourceOf({ origin, agent, teammate }: AnnotatedRecord): string {
  const source = agent ? `${origin} ${oneLine(agent, 30)}` : origin;
  if (!teammate) return source;
  return `${origin === "person" ? "teammate" : source}, by ${oneLine(teammate, 60)}`;
}

/** Formats a record as `- title: body [id, age, …]`. With `maxBodyBytes` 0 the body is omitted. */
export function recordLine(record: AnnotatedRecord, now: number, maxBodyBytes: number): string {
  const { id, kind, severity, paths, body } = record;
  const tasks = kind === "plan" || kind === "spec" ? taskCounts(body) : undefined;
  const title = oneLine(record.title, 160);
  const detail = tasks?.total
    ? `${tasks.open} of ${tasks.total} tasks open`
    : maxBodyBytes > 0 && !repeatsTitle({ title, body }) &&
      oneLine(headingsToLabels(body), tasks ? Math.min(maxBodyBytes, 160) : maxBodyBytes);
  const facts = [
    oneLine(id, 240),
    severity !== "medium" && severity,
    formatAge(record.updated, now),
    sourceOf(record),
    record.branchLabel,
    record.status === "superseded" && SUPERSEDED_LABEL,
    record.parent && `from the parent repository ${oneLine(record.parent.name, 60)}`,
    record.rival && `unsettled: in conflict with ${oneLine(record.rival, 240)}`,
    maxBodyBytes > 0 && paths.length > 0 && `in ${oneLine(paths.join(" "), 100)}`,
    maxBodyBytes > 0 && record.commands?.length &&
    `for ${oneLine(record.commands.join(" or "), 100)}`,
    record.stale && "stale: its paths match no file",
  ];
  // A title that was made from the body's first words is not said twice.
  const opening = title.replace(/…$/, "");
  const text = !detail || opening.startsWith(detail.replace(/…$/, ""))
    ? title
    : detail.startsWith(opening)
    ? detail
    : `${title}: ${detail}`;
  return `- ${text} [${facts.filter(Boolean).join(", ")}]`;
}

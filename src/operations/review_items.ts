/**
 * Finds what needs a person's review: proposed edits, sync conflicts, distilled records, duplicates
 * and stale records. It works from the record listing, and never reads or compares the record files.
 */
import { GLOBAL } from "../home/layout.ts";
import { teammateFinder } from "../projects/author.ts";
import { locatorFor } from "../projects/glob_locator.ts";
import { groupSimilar } from "../search/similar.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { openConflicts } from "../vault/records/conflicts.ts";
import { duplicateKey, groupDuplicates } from "../vault/records/duplicates.ts";
import { visibleOwners } from "../vault/records/listing.ts";
import { listProposals, type Proposal } from "../vault/records/proposals.ts";
import {
  isOpen,
  isPersonal,
  isProtected,
  recordId,
  type RecordSummary,
  SEVERITIES,
} from "../vault/records/record.ts";
import { withCurrentPaths } from "../vault/records/stale.ts";
import { describeWriter } from "./record_diff.ts";
import type { Call } from "./operation.ts";

export interface ReviewItem {
  kind: "stale" | "duplicate" | "conflict" | "proposed-edit" | "distilled";
  /** The main record, followed by its duplicates or its conflict copy. */
  ids: string[];
  /** The command that resolves the item in the suggested way. */
  fix: string;
  /** The command that resolves the item in the opposite way. */
  otherwise: string;
  title: string;
  detail: string;
  /** The id of a proposed edit. */
  proposal?: string;
  /** What a proposed edit or a conflict's other version would change. */
  diff?: string[];
  /** The teammates who wrote text that `diff` shows. */
  teammate?: string;
  /** For a conflict, whose each version is, in the order of `ids`: "by you", for example. */
  versions?: string[];
  /** The text of a distilled record. */
  body?: string;
  /** The message that a record was distilled from. Absent if the message is not stored here. */
  source?: { id: string; at: string; text: string };
}

/** Builds a `carryover` command line with these arguments, for the project under review. */
type CommandBuilder = (...words: string[]) => string;

function proposedEditItem(
  buildCommand: CommandBuilder,
  proposal: Proposal,
  { title }: RecordSummary,
): ReviewItem {
  const { id, address, action, reason } = proposal;
  return {
    kind: "proposed-edit",
    ids: [recordId(address)],
    fix: buildCommand("review", "--accept", id),
    otherwise: buildCommand("review", "--reject", id),
    title,
    detail: `${describeWriter(proposal)} wants it ${action}${reason ? `: ${reason}` : ""}`,
    proposal: id,
  };
}

function conflictItem(
  buildCommand: CommandBuilder,
  original: RecordSummary,
  copy: RecordSummary,
): ReviewItem {
  return {
    kind: "conflict",
    ids: [original, copy].map(recordId),
    fix: buildCommand("forget", recordId(copy)),
    otherwise: buildCommand("review", "--accept", recordId(copy)),
    title: original.title,
    detail: "it was changed on two machines, and both versions were kept",
  };
}

function duplicateItem(
  buildCommand: CommandBuilder,
  best: RecordSummary,
  others: RecordSummary[],
): ReviewItem {
  const copies = others.map(recordId);
  return {
    kind: "duplicate",
    ids: [recordId(best), ...copies],
    fix: buildCommand("forget", ...copies, "--reason", "duplicate"),
    otherwise: buildCommand("review", "--keep", ...copies),
    title: best.title,
    detail: others.every((other) => duplicateKey(other) === duplicateKey(best))
      ? "they say the same, so agents are shown only the first"
      : "they share most of their words, and may or may not say the same; agents are shown both",
  };
}

function staleItem(buildCommand: CommandBuilder, record: RecordSummary): ReviewItem {
  return {
    kind: "stale",
    ids: [recordId(record)],
    fix: buildCommand("forget", recordId(record), "--reason", "stale"),
    otherwise: buildCommand("review", "--keep", recordId(record)),
    title: record.title,
    detail: `no file matches ${record.paths.join(", ")}`,
  };
}

function distilledItem(buildCommand: CommandBuilder, record: RecordSummary): ReviewItem {
  return {
    kind: "distilled",
    ids: [recordId(record)],
    fix: buildCommand("review", "--keep", recordId(record)),
    otherwise: buildCommand("forget", recordId(record), "--reason", "dropped"),
    title: record.title,
    detail: `an agent distilled it from a session${
      record.stale ? `, and no file matches ${record.paths.join(", ")}` : ""
    }`,
  };
}

/** Whether an agent distilled the record, and no person has kept or rewritten the record since. */
export const awaitsReview = (
  { distilled, origin, reviewed }: Pick<RecordSummary, "distilled" | "origin" | "reviewed">,
): boolean => !!distilled && origin === "agent" && !reviewed;

/**
 * Sorts the record most worth keeping first. The criteria, in order: protected, more severe,
 * shared, global, written by a person, newer.
 */
function byKeepPriority(a: RecordSummary, b: RecordSummary): number {
  const priority = (record: RecordSummary): number =>
    100 * Number(isProtected(record)) + 10 * SEVERITIES.indexOf(record.severity) +
    4 * Number(!isPersonal(record)) + 2 * Number(record.owner === GLOBAL) +
    Number(record.origin === "person");
  return priority(b) - priority(a) || b.updated - a.updated || (a.slug < b.slug ? -1 : 1);
}

async function duplicateItems(
  buildCommand: CommandBuilder,
  records: RecordSummary[],
): Promise<ReviewItem[]> {
  const copies = groupDuplicates(records.filter(({ wording }) => wording).sort(byKeepPriority));
  const bestOfEachGroup = copies.map(({ best }) => best);
  // Exact duplicates and merely similar records get separate items, so that one command never
  // archives both.
  const groups = [
    ...copies.map(({ best, others }) => [best, ...others]),
    ...await groupSimilar(bestOfEachGroup),
  ];
  return groups.flatMap(([best, ...others]) => {
    if (!best) return [];
    // Never suggest archiving a global record in favour of a project's, or a shared record in
    // favour of a personal one: other projects or people still need it.
    const redundant = others.filter((other) =>
      (other.owner !== GLOBAL || best.owner === GLOBAL) && (isPersonal(other) || !isPersonal(best))
    );
    return redundant.length > 0 ? duplicateItem(buildCommand, best, redundant) : [];
  });
}

/**
 * Returns the items, most urgent first. A conflicting, distilled or stale record is listed once.
 */
export async function reviewItems(
  { context, project }: Pick<Call, "context" | "project">,
  records: RecordSummary[],
): Promise<ReviewItem[]> {
  const buildCommand: CommandBuilder = (...words) => pasteableCommand(words, project.id);
  const proposed = (await listProposals(context.env, visibleOwners(context, project.id))).flatMap(
    (proposal) => {
      const { owner, kind, slug } = proposal.address;
      const record = records.find((candidate) =>
        candidate.slug === slug && candidate.kind === kind && candidate.owner === owner
      );
      return record ? proposedEditItem(buildCommand, proposal, record) : [];
    },
  );
  const conflicts = openConflicts(records);
  const inConflict = new Set(conflicts.flatMap(({ copy, original }) => [copy, original]));
  const openRecords = await withCurrentPaths(
    records.filter((record) => isOpen(record.status) && !inConflict.has(record)),
    locatorFor(context, project),
  );
  const teammateOf = teammateFinder(context, project);
  const distilled = new Set<RecordSummary>();
  // Teammates review what their own agents distilled.
  for (const record of openRecords.filter(awaitsReview).sort(byKeepPriority)) {
    if (!await teammateOf(record.author)) distilled.add(record);
  }
  const others = openRecords.filter((record) => !distilled.has(record));
  return [
    ...proposed,
    ...conflicts.map(({ original, copy }) => conflictItem(buildCommand, original, copy)),
    ...[...distilled].map((record) => distilledItem(buildCommand, record)),
    ...await duplicateItems(buildCommand, others.filter((record) => !record.stale)),
    ...others.filter((record) => record.stale).sort(byKeepPriority).map((record) =>
      staleItem(buildCommand, record)
    ),
  ];
}

/**
 * The operations of `review`: listing the records that need a person's decision, and applying it.
 */
import * as z from "zod/mini";
import { teammateFinder } from "../projects/author.ts";
import { Failure } from "../system/errors.ts";
import { removeFile } from "../system/files.ts";
import { LIMITS } from "../system/limits.ts";
import { clipMiddle, count } from "../system/text.ts";
import { isoTime } from "../system/time.ts";
import { proseOf } from "../text/messages/pasted.ts";
import { oneLine, sanitiseForModel } from "../text/sanitise.ts";
import { conflictCopies } from "../vault/records/conflicts.ts";
import { editRecord } from "../vault/records/editing.ts";
import { readRecord } from "../vault/records/files.ts";
import { listRecords, visibleOwners } from "../vault/records/listing.ts";
import { editOf, listProposals, type Proposal } from "../vault/records/proposals.ts";
import {
  type MemoryRecord,
  type RecordAddress,
  recordId,
  repeatsTitle,
} from "../vault/records/record.ts";
import { openRecord } from "../vault/records/store.ts";
import { EDITABLE_FIELDS } from "../vault/records/writing.ts";
import { describeWriter, diffRecords } from "./record_diff.ts";
import { checkChangeable, recordNotFoundError, resolveRecord } from "./resolve_ids.ts";
import type { Call } from "./operation.ts";
import { defineOperation } from "./user_operation.ts";
import { nonEmptyText } from "../system/schemas.ts";
import { awaitsReview, type ReviewItem, reviewItems } from "./review_items.ts";
import { findSource } from "./record_source.ts";
import { byTeammate, sessionTeammate } from "./teammates.ts";

const MAX_SHOWN = { items: 20, ids: 8, lines: 20 };
/** Only this many items get a diff or a source, because each has to read files. */
const MAX_DETAILED_ITEMS = 200;
const MAX_SOURCE_BYTES = 1000;

/** For each kind of item: its heading, and the labels of its `fix` and `otherwise` commands. */
export const REVIEW_HEADINGS: Record<
  ReviewItem["kind"],
  [heading: string, fix: string, otherwise: string]
> = {
  "proposed-edit": ["Proposed edit", "Accept", "Reject"],
  "conflict": ["Sync conflict", "Keep the first (-)", "Take the other (+)"],
  "distilled": ["Distilled", "Keep", "Drop"],
  "duplicate": ["Duplicates", "Keep the first", "Keep all"],
  "stale": ["Stale", "Archive", "Keep"],
};

/** Returns the lines that show a distilled record's text, followed by the words of its source. */
export function distilledLines({ title, body = "", source }: ReviewItem): string[] {
  return [
    `Record: ${oneLine(repeatsTitle({ title, body }) ? body : `${title}: ${body}`, 1000)}`,
    source
      ? `Source, ${source.at.slice(0, 10)}: "${source.text}" [${oneLine(source.id, 400)}]`
      : "Source: not stored here",
  ];
}

/** Adds a distilled record's text, and the words of its source, to the record's item. */
async function addSource(call: Call, item: ReviewItem, record: MemoryRecord): Promise<void> {
  item.body = record.body;
  const source = findSource(call, record.distilled ?? "");
  if (!source) return;
  const { entry, words, text } = source.message;
  item.source = {
    id: source.id,
    at: isoTime(entry.at),
    text: clipMiddle(oneLine(words && proseOf(words) || text, 20_000), MAX_SOURCE_BYTES),
  };
  item.teammate = await sessionTeammate(call, source.session);
}

/** Says whose each version of a conflict is. If that is the same for both, adds when each was saved. */
function describeVersions(versions: MemoryRecord[], teammates: (string | undefined)[]): string[] {
  const writers = versions.map(({ author }, index) =>
    byTeammate(teammates[index]) ?? (author ? "by you" : "with no author")
  );
  if (writers[0] !== writers[1]) return writers;
  return versions.map(({ updated }, index) => `${writers[index]}, saved ${isoTime(updated)}`);
}

/** Adds to the label of a conflict's choice whose version the choice keeps. */
export function withVersion(label: string, { versions }: ReviewItem, index: number): string {
  return versions ? `${label}, ${versions[index]}` : label;
}

function formatItem(item: ReviewItem): string {
  const { kind, ids, detail, fix, otherwise, teammate } = item;
  const diff = kind === "distilled" ? distilledLines(item) : item.diff ?? [];
  const [heading, fixLabel, otherwiseLabel] = REVIEW_HEADINGS[kind];
  const more = ids.length > MAX_SHOWN.ids ? ` and ${ids.length - MAX_SHOWN.ids} more` : "";
  return [
    oneLine(`${heading}: ${ids.slice(0, MAX_SHOWN.ids).join(", ")}${more}: ${detail}`, 2000),
    ...teammate ? [`  It holds text ${byTeammate(teammate)}.`] : [],
    ...diff.slice(0, MAX_SHOWN.lines).map((line) => `    ${line}`),
    ...diff.length > MAX_SHOWN.lines
      ? [`    … and ${count(diff.length - MAX_SHOWN.lines, "more line")}`]
      : [],
    `  ${withVersion(fixLabel, item, 0)}: ${fix}`,
    `  ${withVersion(otherwiseLabel, item, 1)}: ${otherwise}`,
  ].join("\n");
}

export const reviewOperation = defineOperation({
  name: "review",
  description: "List what needs a person, each with the command that settles it.",
  input: {},
  effect: "reads",
  globs: () => "stored",
  async run(call): Promise<{ items: ReviewItem[] }> {
    const { context: { env }, project } = call;
    const { records } = await listRecords(call.context, project.id);
    const items = await reviewItems(call, records);
    const detailedItems = items.filter(({ kind }) => kind !== "duplicate" && kind !== "stale");
    if (detailedItems.length === 0) return { items };
    const proposals = await listProposals(env, visibleOwners(call.context, project.id));
    const addresses = new Map(records.map((record) => [recordId(record), record]));
    const teammateOf = teammateFinder(call.context, project);
    const readById = (id = "") => {
      const address = addresses.get(id);
      return address && readRecord(env, address);
    };
    for (const item of detailedItems.slice(0, MAX_DETAILED_ITEMS)) {
      const before = await readById(item.ids[0]);
      if (item.kind === "distilled") {
        if (before) await addSource(call, item, before);
        continue;
      }
      const edit = proposals.find(({ id }) => id === item.proposal)?.edit;
      const after = before && edit ? { ...before, ...edit } : await readById(item.ids[1]);
      if (!before || !after) continue;
      item.diff = diffRecords(before, after);
      const names = [await teammateOf(before.author), await teammateOf(after.author)];
      if (item.kind === "conflict") item.versions = describeVersions([before, after], names);
      item.teammate = [...new Set(names)].filter(Boolean).join(" and ") || undefined;
    }
    return { items };
  },
  formatText: ({ items }) =>
    sanitiseForModel(
      Object.entries(REVIEW_HEADINGS).flatMap(([kind, [heading]]) => {
        const itemsOfKind = items.filter((item) => item.kind === kind);
        const hiddenCount = itemsOfKind.length - MAX_SHOWN.items;
        return [
          ...itemsOfKind.slice(0, MAX_SHOWN.items).map(formatItem),
          ...hiddenCount > 0 ? [`${heading}: ${hiddenCount} more, which --json gives.`] : [],
        ];
      }).join("\n\n") || "Nothing needs review.",
    ),
});

interface Resolution {
  id: string;
  outcome: "accepted" | "rejected" | "kept";
  /** Set if a distilled record was kept. */
  reviewed?: boolean;
  /** For a conflict's copy that was accepted: the record that now has the copy's text. */
  changed?: string;
}

/**
 * Returns the proposed edit with this id, or the only proposed edit to the record with this id. For
 * a record without one, returns its address, which the caller treats as a conflict copy.
 */
async function findReviewTarget(call: Call, inputId: string): Promise<Proposal | RecordAddress> {
  const proposals = await listProposals(
    call.context.env,
    visibleOwners(call.context, call.project.id),
  );
  const proposalWithId = proposals.find(({ id }) => id === inputId);
  if (proposalWithId) return proposalWithId;
  const address = await resolveRecord(call, inputId).catch((error) => {
    if (!/^[0-9a-f]{8}$/.test(inputId)) throw error;
    throw new Failure("NOT_FOUND", `No proposed edit "${inputId}": it may have been settled`);
  });
  const recordProposals = proposals.filter((proposal) =>
    recordId(proposal.address) === recordId(address)
  );
  if (recordProposals.length < 2) return recordProposals[0] ?? address;
  const ids = recordProposals.map(({ id }) => id).join(", ");
  throw new Failure("USAGE", `${recordId(address)} has several proposed edits: name one of ${ids}`);
}

/** Applies the proposed edit if accepted, deletes the proposal, and returns the record's id. */
async function resolveProposal(call: Call, proposal: Proposal, accept: boolean): Promise<string> {
  const { address, edit, path } = proposal;
  checkChangeable(call, address);
  if (accept) {
    const reason = [`proposed by ${describeWriter(proposal)}`, proposal.reason].filter(Boolean)
      .join(": ");
    const textBy = proposal.author ? proposal : undefined;
    const changeInfo = { writer: call.caller, action: proposal.action, reason, textBy };
    await editRecord(call.context, address, edit, changeInfo);
  }
  removeFile(path);
  return recordId(address);
}

/** Archives a sync conflict's copy. If it is accepted, its fields first replace the original's. */
async function resolveConflict(
  call: Call,
  address: RecordAddress,
  accept: boolean,
): Promise<Pick<Resolution, "id" | "changed">> {
  const { context, project, caller: writer } = call;
  const id = recordId(checkChangeable(call, address));
  const { records } = await listRecords(context, project.id, { kinds: [address.kind] });
  const original = conflictCopies(records).find(({ copy }) => recordId(copy) === id)?.original;
  if (!original) {
    throw new Failure("NOT_FOUND", `${id} has no proposed edit, and is no conflict's copy`);
  }
  const copy = await openRecord(context, address);
  if (!copy) throw recordNotFoundError(call, id);
  const reason = "a sync conflict was settled";
  if (accept) {
    const changeInfo = { writer, action: "replaced", reason, from: address, textBy: copy };
    await editRecord(
      context,
      original,
      editOf(copy, EDITABLE_FIELDS.filter((field) => field !== "shared")),
      changeInfo,
    );
  }
  await editRecord(context, address, { status: "archived" }, {
    writer,
    action: "archived",
    reason,
  });
  return accept ? { id, changed: recordId(original) } : { id };
}

export const resolveReviewOperation = defineOperation({
  name: "settle",
  description:
    "Accept or reject proposed edits and conflicts' copies, or keep records as they are.",
  input: {
    choice: z.enum(["accept", "reject", "keep"]),
    ids: z.array(nonEmptyText(400)).check(z.minLength(1), z.maxLength(LIMITS.idsAtOnce)),
  },
  effect: "deletes",
  idArguments: ["ids"],
  needsSyncFirst: () => true,
  async run(call, { choice, ids }): Promise<{ settled: Resolution[] }> {
    const { context, caller: writer } = call;
    if (writer.origin !== "person") {
      throw new Failure(
        "REFUSED",
        "Only a person can settle a review: ask the user to run this in a terminal of their own",
      );
    }
    const settled: Resolution[] = [];
    if (choice === "keep") {
      const addresses: RecordAddress[] = [];
      for (const inputId of ids) {
        addresses.push(checkChangeable(call, await resolveRecord(call, inputId)));
      }
      for (const address of addresses) {
        const record = await openRecord(context, address);
        const reviewed = record && awaitsReview(record) || undefined;
        const edit = reviewed ? { reviewed } : { keep: true };
        await editRecord(context, address, edit, { writer, action: "kept" });
        settled.push({ id: recordId(address), outcome: "kept", reviewed });
      }
      return { settled };
    }
    const targets: (Proposal | RecordAddress)[] = [];
    for (const inputId of new Set(ids)) targets.push(await findReviewTarget(call, inputId));
    const accept = choice === "accept";
    for (const target of targets) {
      const resolved = "edit" in target
        ? { id: await resolveProposal(call, target, accept) }
        : await resolveConflict(call, target, accept);
      settled.push({ ...resolved, outcome: accept ? "accepted" : "rejected" });
    }
    return { settled };
  },
  formatText: ({ settled }) =>
    settled.map(({ id, outcome, reviewed, changed }) =>
      outcome === "kept"
        ? `Kept ${id}${reviewed ? "" : ": it no longer counts as stale or as a copy"}`
        : `${outcome === "accepted" ? "Accepted" : "Rejected"} the change: ${
          changed ? `${changed} now has the text of ${id}` : id
        }`
    ).join("\n"),
});

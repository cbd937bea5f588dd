/**
 * The `remember` operation, which creates a record, or updates the one with that kind and title.
 */
import * as z from "zod/mini";
import { GLOBAL } from "../home/layout.ts";
import { storeProject } from "../projects/projects.ts";
import { similarTo } from "../search/similar.ts";
import { asTexts } from "../system/json.ts";
import { LIMITS } from "../system/limits.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { clip } from "../system/text.ts";
import { isoTime } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { duplicateKey } from "../vault/records/duplicates.ts";
import { editRecord } from "../vault/records/editing.ts";
import { listRecords } from "../vault/records/listing.ts";
import {
  type Kind,
  KINDS,
  type RecordAddress,
  recordId,
  SEVERITIES,
} from "../vault/records/record.ts";
import {
  addressForTitle,
  checkSourceIsNewer,
  openRecord,
  saveRecord,
  type SaveResult,
} from "../vault/records/store.ts";
import { writerOf } from "../vault/records/writing.ts";
import { checkChangeable, resolveRecord } from "./resolve_ids.ts";
import type { Call } from "./operation.ts";
import { defineOperation } from "./user_operation.ts";
import { citesSource, fieldsFromSource, resolveSource } from "./record_source.ts";
import {
  described,
  flag,
  nonEmptyText,
  optionalText,
  optionalTextList,
  text,
} from "../system/schemas.ts";
import {
  type CommandTrigger,
  commandTrigger,
  commandTriggerLines,
  findUnmatchedGlobs,
  proposedEditLine,
  type Sharing,
  sharingLines,
  sharingStatus,
  unmatchedGlobLines,
  validateBody,
  validateCommandFields,
  validatePaths,
  validateTitle,
} from "./record_input.ts";

interface RememberResult extends SaveResult, CommandTrigger {
  project: string;
  sharing?: Sharing;
  /** The kind that was guessed, if the caller gave none. */
  chosenKind?: Kind;
  /** The record's globs that match no file. */
  unmatched?: string[];
  /**
   * An existing record that says nearly the same. `isCopy` means that it has the same significant
   * terms, so that only one of the two is shown to agents.
   */
  twin?: { id: string; kind: Kind; title: string; isCopy: boolean };
  /** Set if superseding the old record was only proposed, because that record is protected. */
  superseding?: SaveResult;
  /** The message that dates the record. */
  source?: { id: string; at: string };
  /** An id that the body cites as its source, and that no stored message has. */
  unknownSource?: string;
}

/**
 * Keeps a title that was guessed from the text from overwriting another record with that title. If
 * the new text only repeats the title, the existing record's body is kept. Any other text gets a
 * longer title, made from all of the text.
 */
async function avoidTitleClash(
  { context }: Call,
  owner: string,
  draft: { kind: Kind; title: string; body: string },
): Promise<{ title: string; body: string }> {
  const { title, body } = draft;
  const existing = await openRecord(context, await addressForTitle(context, owner, draft));
  if (!existing || existing.body === body) return draft;
  const singleLineBody = body.replace(/\s+/g, " ");
  if (singleLineBody.replace(/[.!]$/, "") === title) return { title, body: existing.body || body };
  return { title: clip(singleLineBody, LIMITS.titleCharacters), body };
}

/** Marks a record as superseded. Returns the result only if the change was merely proposed. */
async function supersede(
  call: Call,
  old: RecordAddress,
  newId: string,
): Promise<SaveResult | undefined> {
  const changeInfo = { writer: call.caller, action: "superseded", reason: `by ${newId}` };
  const result = await editRecord(call.context, old, { status: "superseded" }, changeInfo);
  return result.outcome === "proposed" ? result : undefined;
}

/** Returns the oldest open record that duplicates the record `id`, or else a similar record. */
async function findNearDuplicate(
  { context }: Call,
  owner: string,
  id: string,
): Promise<RememberResult["twin"]> {
  const { records } = await listRecords(context, owner, { quick: true });
  const saved = records.find((record) => record.owner === owner && recordId(record) === id);
  if (!saved?.wording) return undefined;
  const others = records.filter((existing) => existing !== saved).sort((a, b) =>
    a.updated - b.updated
  );
  const exactDuplicate = others.find((existing) =>
    existing.wording === saved.wording && duplicateKey(existing) === duplicateKey(saved)
  );
  const match = exactDuplicate ?? (await similarTo(saved, others))[0];
  return match &&
    { id: recordId(match), kind: match.kind, title: match.title, isCopy: !!exactDuplicate };
}

function nearDuplicateLine(
  { id, project }: RememberResult,
  duplicate: NonNullable<RememberResult["twin"]>,
): string {
  const relation = duplicate.isCopy
    ? `a near copy of ${duplicate.id}, and only one of them will be shown to agents`
    : `similar to ${duplicate.id}, and agents are shown both`;
  const editCommand = pasteableCommand(
    ["edit", duplicate.id, "--body", { placeholder: "TEXT" }],
    project,
  );
  return `It is ${relation}. To update that record instead, remember with kind ${duplicate.kind} and ` +
    `title "${oneLine(duplicate.title, 1200)}", or run: ${editCommand}. Then forget ${id}.`;
}

function formatResult(output: RememberResult): string {
  const { id, project, outcome, proposal, chosenKind, unmatched, twin, superseding } = output;
  const lines = [
    {
      created: `Saved ${id}`,
      updated: `Updated ${id}`,
      skipped: `Left ${id} as it is`,
      proposed: proposedEditLine(output),
    }[outcome],
  ];
  if (output.source && /^(?:created|updated)$/.test(outcome)) {
    lines.push(`It is dated ${output.source.at.slice(0, 10)}, by its source.`);
  }
  if (output.unknownSource) {
    lines.push(
      `No message "${
        oneLine(output.unknownSource, 300)
      }" is stored, so the record is dated today. ` +
        "Check the id that its body cites.",
    );
  }
  lines.push(...commandTriggerLines(output));
  // Only a trap can have a command, so there is no other kind to suggest.
  if (chosenKind && !proposal && !output.commands) {
    const relevanceNote = chosenKind === "fact"
      ? ", which agents are shown only when it is relevant to their work"
      : "";
    const [first = "", ...others] = KINDS.slice(0, 4).filter((kind) => kind !== chosenKind);
    const command = pasteableCommand(["edit", id, "--kind", first], project);
    lines.push(
      `It is a ${chosenKind}${relevanceNote}. To change that: ${command} (or ${others.join(", ")})`,
    );
  }
  lines.push(...sharingLines(output));
  if (twin) lines.push(nearDuplicateLine(output, twin));
  if (superseding) lines.push(proposedEditLine({ ...superseding, project }));
  return [...lines, ...unmatchedGlobLines(unmatched)].join("\n");
}

export const rememberOperation = defineOperation({
  name: "remember",
  description:
    "Save a trap, decision, preference, fact or plan for later sessions of any agent. The same kind and title updates it.",
  input: {
    kind: z.enum(KINDS),
    title: nonEmptyText(LIMITS.titleCharacters),
    body: described(text(LIMITS.recordBody), "What to know or do, and why"),
    severity: z.optional(z.enum(SEVERITIES)),
    path: described(optionalTextList(500), "Globs of the files it concerns"),
    command: described(
      optionalTextList(500),
      "Shell commands that a trap concerns, such as pnpm db:migrate",
    ),
    stop: flag,
    tag: optionalTextList(100),
    status: described(z.optional(nonEmptyText(40)), "active, or done for a finished plan"),
    supersedes: described(z.optional(nonEmptyText(400)), "Id of the record it replaces"),
    source: described(optionalText(400), "Only for distill: the candidate's id"),
    shared: described(flag, "Let a preference reach teammates. Only if the user asks"),
    global: flag,
    /** The fields that the command line guessed from the text, because they were not given. */
    derived: z.optional(z.array(z.enum(["kind", "title"]))),
  },
  cliOnlyArguments: ["global", "derived", "stop"],
  effect: "replaces",
  idArguments: ["supersedes", "source"],
  savesKnowledge: true,
  alwaysLoaded: true,
  needsSyncFirst: ({ supersedes, source, body }) => !!(supersedes || source) || citesSource(body),
  globs: ({ path }) => asTexts(path),
  isGlobal: ({ global }) => !!global,
  async run(call, input): Promise<RememberResult> {
    const { context, project, caller } = call;
    const { kind, severity, path, tag, status, supersedes, shared, global, derived = [] } = input;
    const owner = global ? GLOBAL : project.id;
    const draft = { kind, title: validateTitle(input.title), body: validateBody(input.body) };
    const paths = path && validatePaths(call, path);
    const replaced = supersedes && checkChangeable(call, await resolveRecord(call, supersedes));
    const { source, unknown } = resolveSource(call, input.source?.trim(), draft.body);
    // A scratch note expires by its date, so an old source would have it deleted at once.
    const dating = source && kind !== "scratch" ? fieldsFromSource(call, source) : undefined;
    const replacedRecord = dating && replaced && await openRecord(context, replaced);
    if (replacedRecord) checkSourceIsNewer(replacedRecord, dating.updated);
    const commands = await validateCommandFields(
      call,
      input,
      async () => openRecord(context, await addressForTitle(context, owner, draft)),
    );
    if (!global) await storeProject(context, project);
    const saved = await saveRecord(context, owner, {
      kind,
      ...derived.includes("title") ? await avoidTitleClash(call, owner, draft) : draft,
      severity,
      paths,
      ...commands,
      tags: tag,
      // Models fill in every argument, so `false` only means "not requested" and must not unshare.
      shared: shared || undefined,
      status: status?.toLowerCase(),
      supersedes: replaced && recordId(replaced),
      ...writerOf(caller),
      ...unknown && { distilled: unknown },
      ...dating,
    });
    const result: RememberResult = { ...saved, project: project.id };
    if (kind === "trap" && saved.outcome !== "proposed" && caller.origin !== "import") {
      Object.assign(result, await commandTrigger(call, saved.id));
    }
    if (dating) result.source = { id: dating.distilled, at: isoTime(dating.updated) };
    if (unknown) result.unknownSource = unknown;
    const sharing = saved.outcome !== "proposed" && caller.origin !== "import" &&
      await sharingStatus(call, saved.id);
    if (sharing) result.sharing = sharing;
    // If the new record is only a proposal, or stays archived, the old one is not superseded.
    const isLeftAsItWas = saved.outcome === "proposed" || (dating && saved.outcome === "skipped");
    if (replaced && recordId(replaced) !== saved.id && !isLeftAsItWas) {
      const superseding = await supersede(call, replaced, saved.id);
      if (superseding) result.superseding = superseding;
    }
    const nearDuplicate = saved.outcome === "created" && caller.origin !== "import" &&
      await findNearDuplicate(call, owner, saved.id);
    if (nearDuplicate) result.twin = nearDuplicate;
    if (derived.includes("kind")) result.chosenKind = kind;
    const unmatched = global || caller.origin === "import"
      ? undefined
      : await findUnmatchedGlobs(call, paths);
    return unmatched ? { ...result, unmatched } : result;
  },
  formatText: formatResult,
});

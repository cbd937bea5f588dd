/**
 * The `remember` operation, which creates a record, or updates the one with that kind and title.
 */
import * as z from "zod/mini";
import { GLOBAL } from "../home/layout.ts";
import { storeProject } from "../projects/projects.ts";
import { similarTo } from "../search/similar.ts";
import { asTexts } from "../system/json.ts";
import { LIMITS } from "../system/limits.ts";
import { pasteable } from "../system/quoting.ts";
import { clip } from "../system/text.ts";
import { oneLine } from "../text/sanitise.ts";
import { copyKey } from "../vault/records/copies.ts";
import { editRecord } from "../vault/records/editing.ts";
import { listRecords } from "../vault/records/listing.ts";
import { type Address, type Kind, KINDS, recordId, SEVERITIES } from "../vault/records/record.ts";
import { addressFor, openRecord, type Saved, saveRecord } from "../vault/records/store.ts";
import { writerOf } from "../vault/records/writing.ts";
import { checkChangeable, recordFor } from "./ids.ts";
import type { Call } from "./operation.ts";
import { defineOperation } from "./user_operation.ts";
import { described, flag, list, text, words } from "../system/schemas.ts";
import {
  checkedBody,
  checkedPaths,
  checkedTitle,
  commandFields,
  proposedLine,
  type Sharing,
  sharingLines,
  sharingOf,
  unmatchedLines,
  unmatchedOf,
} from "./record_input.ts";

interface Remembered extends Saved {
  project: string;
  sharing?: Sharing;
  /** The kind that was guessed, if the caller gave none. */
  chosenKind?: Kind;
  /** The globs that match no file. */
  unmatched?: string[];
  /**
   * An existing record that says nearly the same. `isCopy` means that it has the same significant
   * terms, so that only one of the two is shown to agents.
   */
  twin?: { id: string; kind: Kind; title: string; isCopy: boolean };
  /** Set if superseding the old record was only proposed, because that record is protected. */
  superseding?: Saved;
}

/**
 * Keeps a title that was guessed from the text from overwriting another record with that title. If
 * the new text only repeats the title, the existing record's body is kept. Any other text gets a
 * longer title, made from all of the text.
 */
async function withoutClash(
  { context }: Call,
  owner: string,
  draft: { kind: Kind; title: string; body: string },
): Promise<{ title: string; body: string }> {
  const { title, body } = draft;
  const other = await openRecord(context, await addressFor(context, owner, draft));
  if (!other || other.body === body) return draft;
  const whole = body.replace(/\s+/g, " ");
  if (whole.replace(/[.!]$/, "") === title) return { title, body: other.body || body };
  return { title: clip(whole, LIMITS.titleCharacters), body };
}

/** Marks a record as superseded. Returns the result only if the change was merely proposed. */
async function supersede(call: Call, old: Address, by: string): Promise<Saved | undefined> {
  const occasion = { writer: call.caller, action: "superseded", reason: `by ${by}` };
  const result = await editRecord(call.context, old, { status: "superseded" }, occasion);
  return result.outcome === "proposed" ? result : undefined;
}

/** Returns the oldest open record that duplicates the record `id`, or else a similar record. */
async function twinOf({ context }: Call, owner: string, id: string): Promise<Remembered["twin"]> {
  const { records } = await listRecords(context, owner, { quick: true });
  const saved = records.find((record) => record.owner === owner && recordId(record) === id);
  if (!saved?.wording) return undefined;
  const others = records.filter((other) => other !== saved).sort((a, b) => a.updated - b.updated);
  const copy = others.find((other) =>
    other.wording === saved.wording && copyKey(other) === copyKey(saved)
  );
  const twin = copy ?? similarTo(saved, others)[0];
  return twin && { id: recordId(twin), kind: twin.kind, title: twin.title, isCopy: !!copy };
}

function twinLine({ id, project }: Remembered, twin: NonNullable<Remembered["twin"]>): string {
  const relation = twin.isCopy
    ? `a near copy of ${twin.id}, and only one of them will be told`
    : `similar to ${twin.id}, and both will be told`;
  const edit = pasteable(["edit", twin.id, "--body", { placeholder: "TEXT" }], project);
  return `It is ${relation}. To update that record instead, remember with kind ${twin.kind} and ` +
    `title "${oneLine(twin.title, 1200)}", or run: ${edit}. Then forget ${id}.`;
}

function reply(output: Remembered): string {
  const { id, project, outcome, proposal, chosenKind, unmatched, twin, superseding } = output;
  const lines = [
    {
      created: `Saved ${id}`,
      updated: `Updated ${id}`,
      skipped: `Left ${id} as it is`,
      proposed: proposedLine(output),
    }[outcome],
  ];
  if (chosenKind && !proposal) {
    const told = chosenKind === "fact" ? ", which a session is told only when it is relevant" : "";
    const [first = "", ...others] = KINDS.slice(0, 4).filter((kind) => kind !== chosenKind);
    const command = pasteable(["edit", id, "--kind", first], project);
    lines.push(
      `It is a ${chosenKind}${told}. To change that: ${command} (or ${others.join(", ")})`,
    );
  }
  lines.push(...sharingLines(output));
  if (twin) lines.push(twinLine(output, twin));
  if (superseding) lines.push(proposedLine({ ...superseding, project }));
  return [...lines, ...unmatchedLines(unmatched)].join("\n");
}

export const remember = defineOperation({
  name: "remember",
  description:
    "Save a trap, decision, preference, fact or plan for later sessions of any agent. The same kind and title updates it.",
  input: {
    kind: z.enum(KINDS),
    title: words(LIMITS.titleCharacters),
    body: described(text(LIMITS.recordBody), "What to know or do, and why"),
    severity: z.optional(z.enum(SEVERITIES)),
    path: described(list(500), "Globs of the files it concerns"),
    command: described(list(500), "Shell commands that a trap concerns, such as pnpm db:migrate"),
    stop: flag,
    tag: list(100),
    status: described(z.optional(words(40)), "active, or done for a finished plan"),
    supersedes: described(z.optional(words(400)), "Id of the record it replaces"),
    shared: described(flag, "Let a preference reach teammates. Only if the user asks"),
    global: flag,
    /** The fields that the command line guessed from the text, because they were not given. */
    derived: z.optional(z.array(z.enum(["kind", "title"]))),
  },
  powers: ["global", "derived", "stop"],
  effect: "replaces",
  names: ["supersedes"],
  savesKnowledge: true,
  alwaysLoaded: true,
  needsLatest: ({ supersedes }) => !!supersedes,
  globs: ({ path }) => asTexts(path),
  isGlobal: ({ global }) => !!global,
  async run(call, input): Promise<Remembered> {
    const { context, project, caller } = call;
    const { kind, severity, path, tag, status, supersedes, shared, global, derived = [] } = input;
    const owner = global ? GLOBAL : project.id;
    const given = { kind, title: checkedTitle(input.title), body: checkedBody(input.body) };
    const paths = path && checkedPaths(call, path);
    const replaced = supersedes && checkChangeable(call, await recordFor(call, supersedes));
    const commands = await commandFields(
      call,
      input,
      async () => openRecord(context, await addressFor(context, owner, given)),
    );
    if (!global) await storeProject(context, project);
    const saved = await saveRecord(context, owner, {
      kind,
      ...derived.includes("title") ? await withoutClash(call, owner, given) : given,
      severity,
      paths,
      ...commands,
      tags: tag,
      // Models fill in every argument, so `false` only means "not requested" and must not unshare.
      shared: shared || undefined,
      status: status?.toLowerCase(),
      supersedes: replaced && recordId(replaced),
      ...writerOf(caller),
    });
    const result: Remembered = { ...saved, project: project.id };
    const sharing = saved.outcome !== "proposed" && caller.origin !== "import" &&
      await sharingOf(call, saved.id);
    if (sharing) result.sharing = sharing;
    // If the new record is only a proposal, the old one is not superseded yet.
    if (replaced && recordId(replaced) !== saved.id && saved.outcome !== "proposed") {
      const superseding = await supersede(call, replaced, saved.id);
      if (superseding) result.superseding = superseding;
    }
    const twin = saved.outcome === "created" && caller.origin !== "import" &&
      await twinOf(call, owner, saved.id);
    if (twin) result.twin = twin;
    if (derived.includes("kind")) result.chosenKind = kind;
    const unmatched = global || caller.origin === "import"
      ? undefined
      : await unmatchedOf(call, paths);
    return unmatched ? { ...result, unmatched } : result;
  },
  text: reply,
});

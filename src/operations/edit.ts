/** The `edit` operation, which changes individual fields of a record. */
import * as z from "zod/mini";
import { Failure } from "../system/errors.ts";
import { asTexts } from "../system/json.ts";
import { LIMITS } from "../system/limits.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { changeKind, editRecord, prepareHandEdit } from "../vault/records/editing.ts";
import { recordPath } from "../vault/records/files.ts";
import { isGlobalId, isProtected, KINDS, recordId, SEVERITIES } from "../vault/records/record.ts";
import { openRecord, type SaveResult } from "../vault/records/store.ts";
import type { Edit } from "../vault/records/writing.ts";
import { checkChangeable, resolveRecord } from "./resolve_ids.ts";
import { defineOperation } from "./user_operation.ts";
import { flag, nonEmptyText, optionalTextList, text } from "../system/schemas.ts";
import {
  cleanText,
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

/**
 * The file's path if no field was given, or else the outcome. `was` is the id before a kind change.
 */
type EditResult =
  | { id: string; path: string }
  | SaveResult & CommandTrigger & {
    project: string;
    was?: string;
    unmatched?: string[];
    sharing?: Sharing;
  };

export const editOperation = defineOperation({
  name: "edit",
  description: "Change single fields of a record. With none, give the path of its file.",
  input: {
    id: nonEmptyText(400),
    kind: z.optional(z.enum(KINDS)),
    title: z.optional(nonEmptyText(LIMITS.titleCharacters)),
    body: z.optional(text(LIMITS.recordBody)),
    severity: z.optional(z.enum(SEVERITIES)),
    path: optionalTextList(500),
    command: optionalTextList(500),
    stop: flag,
    tag: optionalTextList(100),
    status: z.optional(nonEmptyText(40)),
    shared: flag,
    reason: z.optional(nonEmptyText(LIMITS.reasonCharacters)),
  },
  cliOnlyArguments: ["stop"],
  effect: "deletes",
  idArguments: ["id"],
  needsSyncFirst: () => true,
  globs: ({ path }) => asTexts(path),
  isGlobal: ({ id }) => isGlobalId(id),
  async run(
    call,
    { id, kind, title, body, severity, path, tag, status, shared, reason, ...commandInput },
  ): Promise<EditResult> {
    const { context, project, caller } = call;
    const address = checkChangeable(call, await resolveRecord(call, id));
    const fields: Edit = await validateCommandFields(
      call,
      { ...commandInput, kind: kind ?? address.kind },
      () => openRecord(context, address),
    );
    if (title !== undefined) fields.title = validateTitle(title);
    if (body !== undefined) fields.body = validateBody(body);
    if (severity) fields.severity = severity;
    if (path) fields.paths = validatePaths(call, path);
    if (tag) fields.tags = tag;
    if (status) fields.status = status.toLowerCase();
    if (shared !== undefined) fields.shared = shared;
    if (!kind && Object.keys(fields).length === 0) {
      await prepareHandEdit(context, address);
      return { id: recordId(address), path: recordPath(context.env, address) };
    }
    const sharingBefore = kind && await sharingStatus(call, recordId(address));
    let finalAddress = address;
    if (kind && kind !== address.kind) {
      const record = await openRecord(context, address);
      if (record && isProtected(record) && caller.origin !== "person") {
        // Another kind would end the protection of a critical trap, which only a person may do. So
        // the kind stays, and a lower severity is proposed instead.
        fields.severity = severity === "critical" ? "high" : severity ?? "high";
        reason ??= `it should be a ${kind}`;
      } else {
        // Stop sharing first, so that a sync between the two steps cannot send it under its new
        // kind.
        if (shared === false) {
          await editRecord(context, address, { shared }, { writer: caller, action: "edited" });
        }
        finalAddress = await changeKind(context, address, kind, caller);
      }
    }
    const changeInfo = { writer: caller, action: "edited", reason: reason && cleanText(reason) };
    const saved = await editRecord(context, finalAddress, fields, changeInfo).catch((error) => {
      if (finalAddress === address || !(error instanceof Failure)) throw error;
      throw new Failure(error.code, `It is now ${recordId(finalAddress)}, but ${error.message}`);
    });
    const unmatched = isGlobalId(saved.id)
      ? undefined
      : await findUnmatchedGlobs(call, fields.paths);
    const mayAffectSharing = (kind || shared !== undefined) && saved.outcome !== "proposed";
    // A record that is shared by default needs a mention only if it was personal until now.
    const sharing = mayAffectSharing
      ? await sharingStatus(call, saved.id) ?? (sharingBefore === "personal" ? "shared" : undefined)
      : undefined;
    const mayAffectCommands = (fields.commands || fields.stop !== undefined) &&
      saved.outcome !== "proposed";
    const trigger = mayAffectCommands ? await commandTrigger(call, saved.id) : {};
    const result = { ...saved, ...trigger, project: project.id, unmatched, sharing };
    return finalAddress === address
      ? result
      : { ...result, outcome: "updated", was: recordId(address) };
  },
  formatText(output) {
    if ("path" in output) return output.path;
    const { id, outcome, was, unmatched } = output;
    const summary = outcome === "skipped" ? `Left ${id} as it is` : `Updated ${id}`;
    return [
      outcome === "proposed"
        ? proposedEditLine(output)
        : summary + (was ? `, which was ${was}` : ""),
      ...commandTriggerLines(output),
      ...sharingLines(output),
      ...was && output.sharing === "shared"
        ? [`To keep it personal: ${pasteableCommand(["edit", id, "--personal"], output.project)}`]
        : [],
      ...unmatchedGlobLines(unmatched),
    ].join("\n");
  },
});

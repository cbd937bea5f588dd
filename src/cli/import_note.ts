/**
 * Imports a Markdown note as a record, or updates the record from an earlier import of that note.
 */
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import { type MarkdownNote, readNote } from "../import/notes.ts";
import { supersedeDuplicateNotes } from "../migrations/duplicate_notes.ts";
import { editOperation } from "../operations/edit.ts";
import { getOperation } from "../operations/get.ts";
import { listOperation } from "../operations/list.ts";
import { performOperation } from "../operations/perform.ts";
import { cleanText } from "../operations/record_input.ts";
import { rememberOperation } from "../operations/remember.ts";
import type { Project } from "../projects/projects.ts";
import { readState, realPath, writeState } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import { writeError } from "../system/stdio.ts";
import { sanitiseLine } from "../text/sanitise.ts";
import { isGlobalId, isOpen, type MemoryRecord } from "../vault/records/record.ts";

type StoredRecord = Omit<MemoryRecord, "created" | "updated">;
type ListedRecord = Pick<StoredRecord, "id" | "title">;

const IMPORT_CALLER = { origin: "import" } as const;

const normaliseTitle = (text: string): string =>
  cleanText(text).replace(/\s+/g, " ").normalize("NFC");

function warn(path: string, problem: string): void {
  writeError(`carryover: ${sanitiseLine(`In "${path}", ${problem}`)}\n`);
}

/** Returns a function that imports one note and resolves to whether a record changed. */
export function createNoteImporter(
  context: Context,
  project: Project,
  { topic, dryRun }: { topic?: string; dryRun?: boolean },
): (path: string) => Promise<boolean> {
  // Maps a record's id to a checksum of its note's path, for notes outside the work tree.
  const checksumsPath = statePath(context.env, "importedNoteFiles", project.id);
  const pathChecksums = readState<Record<string, string>>(checksumsPath) ?? {};
  let listing: Promise<{ records: ListedRecord[] }> | undefined;

  /**
   * Finds the records that earlier imports may have made from this note: first those with the same
   * title, then those whose title names the note's file, newest first. Two files outside the work
   * tree can have the same name, so `pathChecksums` says which file each record came from.
   */
  const findRecordsForNote = async (
    { fields, source }: MarkdownNote,
    pathChecksum: string,
  ): Promise<StoredRecord[]> => {
    const { records } = await (listing ??= performOperation(
      context,
      project,
      listOperation,
      { all: true },
      IMPORT_CALLER,
    ));
    const [noteTitle, sourceName] = [normaliseTitle(fields.title), normaliseTitle(source)];
    const namingSource = records.filter(({ id, title }) =>
      !isGlobalId(id) && (pathChecksums[id] ?? pathChecksum) === pathChecksum &&
      (normaliseTitle(title) === sourceName || normaliseTitle(title).endsWith(` (${sourceName})`))
    );
    const withSameTitle = records.filter(({ id, title }) =>
      !isGlobalId(id) && normaliseTitle(title) === noteTitle
    );
    const matches: StoredRecord[] = [];
    for (const { id } of new Set([...withSameTitle, ...namingSource])) {
      matches.push(
        await performOperation(
          context,
          project,
          getOperation,
          { id },
          IMPORT_CALLER,
        ) as StoredRecord,
      );
    }
    return matches;
  };

  /** Applies the note to an existing record, and returns whether the record changed. */
  const updateRecord = async (
    path: string,
    note: MarkdownNote,
    existing: StoredRecord,
  ): Promise<boolean> => {
    const { kind, status, tag, path: paths, command, ...fields } = note.fields;
    if (existing.origin !== "import" || existing.status === "archived") return false;
    // Since the last import the record may have been closed, or been given tags or paths. A note
    // whose text is unchanged must not undo that.
    const isSameText = existing.body === cleanText(fields.body);
    const listIfChanged = (fromNote: string[] = [], stored: string[] = []): string[] | undefined =>
      isSameText && fromNote.every((item) => stored.includes(item)) ? undefined : fromNote;
    const wouldReopen = isSameText && !!status && isOpen(status) && !isOpen(existing.status);
    if (wouldReopen) {
      warn(path, `the status "${status}" is not taken: ${existing.id} is ${existing.status}`);
    }
    const change = {
      ...fields,
      id: existing.id,
      kind: note.statesKind ? kind : undefined,
      status: wouldReopen ? undefined : status,
      tag: listIfChanged(tag, existing.tags),
      path: paths.length > 0 ? paths : listIfChanged(),
      command: command?.length ? command : undefined,
    };
    const result = await performOperation(context, project, editOperation, change, IMPORT_CALLER);
    return "outcome" in result && result.outcome !== "skipped";
  };

  return async (path) => {
    const note = await readNote(path, project.checkout?.top);
    for (const problem of note?.problems ?? []) warn(path, problem);
    if (!note || dryRun) return !!note;
    if (topic) note.fields.tag.push(topic);
    const pathChecksum = note.isOutside ? checksum(realPath(path)) : "";
    const [existing, ...duplicates] = await findRecordsForNote(note, pathChecksum);
    const { id, outcome } = existing
      ? {
        id: existing.id,
        outcome: await updateRecord(path, note, existing) ? "updated" : "skipped",
      }
      : await performOperation(context, project, rememberOperation, note.fields, IMPORT_CALLER);
    if (pathChecksum && pathChecksums[id] !== pathChecksum) {
      writeState(checksumsPath, Object.assign(pathChecksums, { [id]: pathChecksum }));
    }
    if (!note.isOutside) await supersedeDuplicateNotes(context, project, duplicates);
    return outcome !== "skipped";
  };
}

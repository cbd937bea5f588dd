/**
 * Imports a Markdown note as a record, or updates the record from an earlier import of that note.
 */
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import { type Note, readNote } from "../import/notes.ts";
import { supersedeDuplicateNotes } from "../migrations/duplicate_notes.ts";
import { edit } from "../operations/edit.ts";
import { get } from "../operations/get.ts";
import { list } from "../operations/list.ts";
import { perform } from "../operations/perform.ts";
import { cleaned } from "../operations/record_input.ts";
import { remember } from "../operations/remember.ts";
import type { Project } from "../projects/projects.ts";
import { readState, realPath, writeState } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import { writeError } from "../system/stdio.ts";
import { visibleLine } from "../text/sanitise.ts";
import { isGlobalId, isOpen, type MemoryRecord } from "../vault/records/record.ts";

type Stored = Omit<MemoryRecord, "created" | "updated">;
type Listed = Pick<Stored, "id" | "title">;

const IMPORT = { origin: "import" } as const;

const asTitle = (text: string): string => cleaned(text).replace(/\s+/g, " ").normalize("NFC");

function warn(path: string, problem: string): void {
  writeError(`carryover: ${visibleLine(`In "${path}", ${problem}`)}\n`);
}

/** Returns a function that imports one note and resolves to whether a record changed. */
export function noteImporter(
  context: Context,
  project: Project,
  { topic, dryRun }: { topic?: string; dryRun?: boolean },
): (path: string) => Promise<boolean> {
  // Maps a record's id to a checksum of its note's path, for notes outside the work tree.
  const filesPath = statePath(context.env, "noteFiles", project.id);
  const files = readState<Record<string, string>>(filesPath) ?? {};
  let listing: Promise<{ records: Listed[] }> | undefined;

  /**
   * Finds the records that earlier imports may have made from this note: first those with the same
   * title, then those whose title names the note's file, newest first. Two files outside the work
   * tree can have the same name, so `pathChecksums` says which file each record came from.
   */
  const recordsOf = async ({ fields, source }: Note, file: string): Promise<Stored[]> => {
    const { records } = await (listing ??= perform(context, project, list, { all: true }, IMPORT));
    const [wanted, name] = [asTitle(fields.title), asTitle(source)];
    const named = records.filter(({ id, title }) =>
      !isGlobalId(id) && (files[id] ?? file) === file &&
      (asTitle(title) === name || asTitle(title).endsWith(` (${name})`))
    );
    const same = records.filter(({ id, title }) => !isGlobalId(id) && asTitle(title) === wanted);
    const found: Stored[] = [];
    for (const { id } of new Set([...same, ...named])) {
      found.push(await perform(context, project, get, { id }, IMPORT) as Stored);
    }
    return found;
  };

  /** Applies the note to an existing record, and returns whether the record changed. */
  const update = async (path: string, note: Note, old: Stored): Promise<boolean> => {
    const { kind, status, tag, path: paths, command, ...fields } = note.fields;
    if (old.origin !== "import" || old.status === "archived") return false;
    // Since the last import the record may have been closed, or been given tags or paths. A note
    // whose text is unchanged must not undo that.
    const isSameText = old.body === cleaned(fields.body);
    const ifNew = (given: string[] = [], stored: string[] = []): string[] | undefined =>
      isSameText && given.every((item) => stored.includes(item)) ? undefined : given;
    const reopens = isSameText && !!status && isOpen(status) && !isOpen(old.status);
    if (reopens) warn(path, `the status "${status}" is not taken: ${old.id} is ${old.status}`);
    const change = {
      ...fields,
      id: old.id,
      kind: note.statesKind ? kind : undefined,
      status: reopens ? undefined : status,
      tag: ifNew(tag, old.tags),
      path: paths.length > 0 ? paths : ifNew(),
      command: command?.length ? command : undefined,
    };
    const result = await perform(context, project, edit, change, IMPORT);
    return "outcome" in result && result.outcome !== "skipped";
  };

  return async (path) => {
    const note = await readNote(path, project.checkout?.top);
    for (const problem of note?.problems ?? []) warn(path, problem);
    if (!note || dryRun) return !!note;
    if (topic) note.fields.tag.push(topic);
    const file = note.isOutside ? checksum(realPath(path)) : "";
    const [old, ...others] = await recordsOf(note, file);
    const { id, outcome } = old
      ? { id: old.id, outcome: await update(path, note, old) ? "updated" : "skipped" }
      : await perform(context, project, remember, note.fields, IMPORT);
    if (file && files[id] !== file) writeState(filesPath, Object.assign(files, { [id]: file }));
    if (!note.isOutside) await supersedeDuplicateNotes(context, project, others);
    return outcome !== "skipped";
  };
}

/**
 * Finds what has changed in an owner's folder since its lineages and file metadata were last saved.
 */
import { fillInMissingLineage } from "../../migrations/missing_lineage.ts";
import { markSharedBefore } from "../../migrations/shared_personal_records.ts";
import { isPast, NO_DEADLINE } from "../../system/deadline.ts";
import { Failure } from "../../system/errors.ts";
import { UNSETTLED } from "../../system/files.ts";
import { versionStateOf } from "../../vault/lineage.ts";
import { hashedRecordKey } from "../../vault/tombstones.ts";
import { lineFileMetadata } from "./file_metadata.ts";
import { classifyPath, isLinePath } from "./files.ts";
import type { FolderState, RecordFile } from "./folder_state.ts";
import { isWithheld, markShared } from "./personal.ts";
import type { FileMetadata } from "./vault.ts";

/**
 * Returns the cached metadata of an unchanged file, or undefined if the file has to be read. Past
 * the deadline it saves the metadata so far and throws, so a large first scan finishes over several
 * calls.
 */
function upToDateMetadata(state: FolderState, path: string): FileMetadata | undefined {
  const metadata = state.lastMetadataAt(path);
  if (metadata && metadata.stamp !== UNSETTLED && metadata.stamp === state.folder.stamp(path)) {
    return metadata;
  }
  if (!isPast(state.options.deadline ?? NO_DEADLINE)) return undefined;
  state.save();
  throw new Failure("BUSY", "There was no time to read every changed file");
}

async function scanRecord(state: FolderState, path: string, { id }: RecordFile): Promise<void> {
  const metadata = upToDateMetadata(state, path);
  const key = metadata?.key ?? hashedRecordKey(id);
  state.paths.set(key, path);
  // If the read throws, the key stays marked as unreadable.
  state.unreadableKeys.add(key);
  if (!metadata || versionStateOf(state.lineageOf(key), metadata.version) !== "live") {
    await state.readRecord(path);
  }
  state.unreadableKeys.delete(key);
  const current = state.lastMetadataAt(path);
  if (current?.problem && state.isDamaged(current)) state.leaveBehind(path, current.problem);
}

async function scanLines(state: FolderState, path: string): Promise<void> {
  const stamp = state.folder.stamp(path);
  const metadata = upToDateMetadata(state, path) ??
    lineFileMetadata(path, await state.folder.read(path) ?? new Uint8Array(), stamp);
  state.setMetadata(path, metadata);
}

/** Fills a new state from its folder. Only the files that have changed are read. */
export async function scanFolder(state: FolderState): Promise<void> {
  const { owner, folder, options } = state;
  const { paths, leftBehind } = folder.list();
  for (const { path, problem } of leftBehind) {
    state.leaveBehind(path, problem);
    state.unlistedFolders.push(path.replace(/\/?$/, "/"));
  }
  const files = paths.sort().map((path) => ({ path, file: classifyPath(owner, path) }));
  await state.load(files);
  for (const { path, file } of files) {
    if (file?.type === "tombstone") state.tombstones.add(file.key);
    else if (file && isLinePath(path)) state.linePaths.push(path);
    else if (!file && /^records\/.*\.md$/is.test(path) && !options.includesDamagedAndExpired) {
      state.leaveBehind(path, "only records/<kind>/<name>.md travels, without : or \\ in its name");
    }
  }
  for (const { path, file } of files) {
    if (file?.type === "record") await state.tryOnFile(path, () => scanRecord(state, path, file));
    else if (file?.type === "log" || (file?.type === "session" && options.sessions)) {
      await state.tryOnFile(path, () => scanLines(state, path));
    }
  }
  fillInMissingLineage(state);
  if (options.audience !== "team") return;
  markSharedBefore(state);
  for (const key of state.paths.keys()) if (!isWithheld(state, key)) markShared(state, key);
}

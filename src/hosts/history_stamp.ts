/** Detects changes to a host's history file without reading the file. */
import { modifiedAt, settledStamp, statOf } from "../system/files.ts";
import { eventsFolderOf } from "./openhands/history_files.ts";

/** A second path that takes a history's changes: a database's write-ahead log, or a folder of events. */
export function companionOf(path: string): string | undefined {
  return /\.(?:db|vscdb|sqlite3?)$/.test(path) ? `${path}-wal` : eventsFolderOf(path);
}

/** A history's mtime, and a stamp that changes whenever the history does. */
export function historyStamp(path: string): { stamp: string; modified: number } {
  const info = statOf(path);
  const companion = info && companionOf(path);
  const beside = companion ? statOf(companion) : undefined;
  // Merely reading a database may leave an empty log, which is not a change.
  const parts = info && (beside?.size || beside?.isDirectory) ? [info, beside] : [info];
  return { stamp: parts.map(settledStamp).join(" "), modified: Math.max(...parts.map(modifiedAt)) };
}

/** Detects changes to a host's history file without reading the file. */
import { modifiedAt, settledStamp, statOf } from "../system/files.ts";
import { eventsFolderOf } from "./openhands/history_files.ts";

/**
 * Returns the path that changes instead of the history file itself, if there is one: a database's
 * write-ahead log, or the folder that holds a session's events.
 */
export function companionPathOf(path: string): string | undefined {
  return /\.(?:db|vscdb|sqlite3?)$/.test(path) ? `${path}-wal` : eventsFolderOf(path);
}

/**
 * Returns a history file's mtime, and a stamp (mtime, size and inode as a string) that changes
 * whenever the history does. Both also cover the companion path.
 */
export function historyStamp(path: string): { stamp: string; modified: number } {
  const info = statOf(path);
  const companion = info && companionPathOf(path);
  const companionInfo = companion ? statOf(companion) : undefined;
  // Merely reading a database may leave an empty write-ahead log, which is not a change.
  const stats = info && (companionInfo?.size || companionInfo?.isDirectory)
    ? [info, companionInfo]
    : [info];
  return { stamp: stats.map(settledStamp).join(" "), modified: Math.max(...stats.map(modifiedAt)) };
}

/**
 * The cursor: a state file that records how far a transcript has been read, so that capture can
 * resume.
 */
import { statePath } from "../home/state.ts";
import type { Project } from "../projects/projects.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readAt, readState, withFile } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import type { Fields } from "../system/json.ts";
import { decode } from "../system/text.ts";
import type { ConversionState } from "./entries.ts";

/**
 * Raise this when the readers extract more from a transcript: `import` then rereads old
 * transcripts.
 */
export const READER_VERSION = 5;

export interface Cursor {
  /** The transcript's path. */
  path: string;
  /**
   * The project that the session was assigned to. Once entries are stored, the assignment is final.
   */
  project: Project;
  /** The transcript's mtime, size and inode when it was last read to the end. */
  stamp?: string;
  /** The byte offset at which reading resumes. */
  offset: number;
  /** Detects a replaced transcript: see `transcriptFingerprint`. */
  fingerprint?: string;
  /** Set while the offset lies inside a line that is too long to read. */
  skipping?: boolean;
  /** The size in bytes of the session's file in the vault after the last batch. */
  size?: number;
  /** Set when the next batch may contain entries that are already stored. */
  repeating?: boolean;
  /** The `READER_VERSION` that has read the transcript from its start. */
  reader?: number;
  /** The state of the conversion from turns to entries. */
  thread: ConversionState;
  /** Private state of the host's transcript reader. */
  state: Fields;
  /** How many context compactions the transcript has shown so far. */
  compactions: number;
  /**
   * A checksum of the turns last read from the host's other files for the session
   * (`Transcripts.beside`).
   */
  beside?: string;
}

export function cursorPath(env: Environment, name: string, transcript: string): string {
  return statePath(env, "transcriptCursor", name, checksum(transcript).slice(-8));
}

export function readCursor(path: string): Cursor | undefined {
  const cursor = readState<Cursor>(path);
  return cursor?.project?.id && cursor.thread && cursor.state && cursor.offset >= 0
    ? cursor
    : undefined;
}

/**
 * Returns a checksum of the transcript's first bytes and of the bytes just before `offset`.
 * Appending leaves the checksum unchanged, and replacing the content changes it.
 */
export function transcriptFingerprint(path: string, offset: number): string {
  const length = Math.min(offset, 512);
  const readEnds = (file: Deno.FsFile): string =>
    decode(readAt(file, 0, length)) + decode(readAt(file, offset - length, length));
  return checksum(attempt(() => withFile(path, { read: true }, readEnds)) ?? "");
}

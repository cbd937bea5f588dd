/** How far each transcript has been read. */
import { statePath } from "../home/state.ts";
import type { Project } from "../projects/projects.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readSlice, readState } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import type { Fields } from "../system/json.ts";
import type { SessionSoFar } from "./entries.ts";

/** Raise this when readers find more in a transcript: `import` then reads old ones again. */
export const READER = 3;

export interface Cursor {
  path: string;
  /** Where the session was filed. It stays there, whatever later signals say. */
  project: Project;
  /** The transcript's stamp when all of it had been read. */
  stamp?: string;
  offset: number;
  fingerprint?: string;
  /** Set while the offset lies inside a line that is too long to read. */
  skipping?: boolean;
  /** The size of the vault's session after the last batch. */
  size?: number;
  /** Set while what is read may have been stored already. */
  repeating?: boolean;
  /** The `READER` that has read all of it. */
  reader?: number;
  thread: SessionSoFar;
  /** The reader's own. */
  state: Fields;
  compactions: number;
  /** A checksum of what was last found beside the transcript. */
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

/** Changes if the transcript was replaced: its first bytes and those just before the offset. */
export function fingerprintOf(path: string, offset: number): string {
  const length = Math.min(offset, 512);
  return checksum(
    attempt(() => readSlice(path, 0, length) + readSlice(path, offset - length, length)) ?? "",
  );
}

/** Names the folders below `projects/`, in which Claude Code keeps transcripts and memory. */
import { pathToSlug } from "../shared/memory/files.ts";

const MAX_FOLDER_NAME_CHARS = 200;

/** Returns the folder's name for a path. A long name is truncated and ends in a hash of the path. */
export function projectFolderName(path: string): string {
  const name = pathToSlug(path);
  if (name.length <= MAX_FOLDER_NAME_CHARS) return name;
  const hash = path.split("").reduce(
    (sum, char) => (Math.imul(sum, 31) + char.charCodeAt(0)) | 0,
    0,
  );
  return `${name.slice(0, MAX_FOLDER_NAME_CHARS)}-${Math.abs(hash).toString(36)}`;
}

/** No line of Windsurf's transcripts names the workspace. Its commands and edits may. */
import { dirname } from "pathe";
import { pathFromUri } from "../../system/environment.ts";
import { asText, parseShallow } from "../../system/json.ts";
import { openingText, repositoryOf } from "../shared/history/turn_builders.ts";
import type { History } from "../shared/history/store.ts";

function foldersOf(path: string): string[] {
  const opening = openingText(path);
  const valueOf = (key: string): string =>
    asText(
      parseShallow(new RegExp(`"${key}":\\s*("(?:[^"\\\\]|\\\\.)*")`).exec(opening)?.[1] ?? ""),
    );
  const [cwd, file] = [valueOf("cwd"), valueOf("path")];
  if (cwd) return [pathFromUri(cwd)];
  return file ? repositoryOf(dirname(pathFromUri(file))) : [];
}

export const windsurfHistory: History = { foldersOf };

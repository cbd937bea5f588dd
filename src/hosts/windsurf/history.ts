/**
 * Infers the working folder of a Windsurf session. A transcript never names the workspace, so the
 * folder comes from the first command's `cwd`, or else from the repository of the first file path.
 */
import { dirname } from "pathe";
import { pathFromUri } from "../../system/environment.ts";
import { asText, parseJsonWithDepthLimit } from "../../system/json.ts";
import { readFileStart, repositoryOf } from "../shared/history/turn_builders.ts";
import type { HostHistory } from "../shared/history/store.ts";

function inferWorkingFolders(path: string): string[] {
  const fileStart = readFileStart(path);
  const firstValueOf = (key: string): string =>
    asText(
      parseJsonWithDepthLimit(
        new RegExp(`"${key}":\\s*("(?:[^"\\\\]|\\\\.)*")`).exec(fileStart)?.[1] ?? "",
      ),
    );
  const [cwd, file] = [firstValueOf("cwd"), firstValueOf("path")];
  if (cwd) return [pathFromUri(cwd)];
  return file ? repositoryOf(dirname(pathFromUri(file))) : [];
}

export const windsurfHistory: HostHistory = { foldersOf: inferWorkingFolders };

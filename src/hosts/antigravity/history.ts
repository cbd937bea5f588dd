/**
 * Finds the folder that an Antigravity session ran in. Its transcripts do not record the folder, so
 * it is taken from neighbouring files or from the arguments of tool calls.
 */
import { dirname, isAbsolute } from "pathe";
import { pathFromUri } from "../../system/environment.ts";
import { readState, stampOf, statOf } from "../../system/files.ts";
import {
  asFields,
  asText,
  type Fields,
  firstText,
  parseJsonWithDepthLimit,
} from "../../system/json.ts";
import { readLines } from "../../system/lines.ts";
import { readFileStart, repositoryOf } from "../shared/history/turn_builders.ts";
import type { HostHistory } from "../shared/history/store.ts";

let cached: { key: string; folders: Map<string, string> } | undefined;

/**
 * Reads the log of typed prompts, and maps each conversation id to its folder. The result is
 * cached, so the log is read once for all conversations.
 */
function foldersFromPromptLog(path: string): Map<string, string> {
  const key = path + stampOf(statOf(path));
  if (cached?.key === key) return cached.folders;
  const folders = new Map<string, string>();
  for (const { text = "" } of statOf(path)?.isFile ? readLines(path, 0) : []) {
    const { conversationId, workspace, display } = asFields(parseJsonWithDepthLimit(text));
    const folder = firstText(workspace);
    // A conversation's first prompt has no id yet, so it is keyed by its text. The text identifies
    // a folder only if it was never typed in another folder.
    const name = firstText(conversationId) ?? `prompt ${asText(display).trim()}`;
    if (!folder) continue;
    const isAmbiguous = !conversationId && (folders.get(name) ?? folder) !== folder;
    folders.set(name, isAmbiguous ? "" : folders.get(name) ?? folder);
  }
  cached = { key, folders };
  return folders;
}

function foldersOf(path: string, session: string): string[] {
  const dataFolder = /^(.*)\/brain\//.exec(path)?.[1];
  const log = dataFolder
    ? foldersFromPromptLog(`${dataFolder}/history.jsonl`)
    : new Map<string, string>();
  const lastSessionByFolder = dataFolder
    ? readState<Fields>(`${dataFolder}/cache/last_conversations.json`)
    : undefined;
  const transcriptStart = readFileStart(path);
  const firstMessage = asText(
    asFields(parseJsonWithDepthLimit(transcriptStart.split("\n", 1)[0] ?? "")).content,
  );
  const request = /<USER_REQUEST>([^]*)<\/USER_REQUEST>/.exec(firstMessage)?.[1]?.trim();
  const argumentIn = (pattern: RegExp): string | undefined => {
    const argument = parseJsonWithDepthLimit(pattern.exec(transcriptStart)?.[1] ?? "");
    // In the shortened transcript each argument is encoded twice.
    const text = firstText(parseJsonWithDepthLimit(asText(argument)), argument);
    return text && isAbsolute(pathFromUri(text)) ? pathFromUri(text) : undefined;
  };
  const folder = firstText(
    log.get(session),
    Object.entries(lastSessionByFolder ?? {}).find(([, id]) => id === session)?.[0],
    argumentIn(/"Cwd":\s*("(?:[^"\\]|\\.)*")/),
    request && log.get(`prompt ${request}`),
  );
  if (folder) return [pathFromUri(folder)];
  return repositoryOf(dirname(argumentIn(/"TargetFile":\s*("(?:[^"\\]|\\.)*")/) ?? ""));
}

export const antigravityHistory: HostHistory = { foldersOf };

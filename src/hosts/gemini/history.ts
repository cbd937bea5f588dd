/** Imports Gemini CLI's older sessions: one JSON file each, stored beside the newer JSONL logs. */
import { basename } from "pathe";
import { attempt } from "../../system/errors.ts";
import { readState, readText } from "../../system/files.ts";
import { sha256Hex } from "../../system/hash.ts";
import { asFields, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { folderFromVariable } from "../shared/folders.ts";
import { readGeminiRecord } from "./transcript.ts";
import { filesIn } from "../shared/transcripts/reader.ts";
import { readJsonDocument } from "../shared/history/turn_builders.ts";
import type { Conversation, HostHistory } from "../shared/history/store.ts";

function openSessionFile(path: string): Conversation {
  const document = asFields(readJsonDocument(path));
  return {
    session: firstText(document.sessionId) ?? basename(path, ".json"),
    updated: parseTime(document.lastUpdated),
    read: () =>
      Array.isArray(document.messages)
        ? readGeminiRecord({ projectHash: "", ...document }, {})
        : undefined,
  };
}

const folderHashCache = new Map<string, string>();

function hashFolderPath(folder: string): string {
  if (!folderHashCache.has(folder)) folderHashCache.set(folder, sha256Hex(folder, 64));
  return folderHashCache.get(folder) ?? "";
}

/**
 * Finds the working folder of the session stored at `<home>/tmp/<name>/chats/…`. Without a
 * `.project_root` file, `<name>` is either a name listed in `projects.json` or the hash of the
 * working folder's path.
 */
function findWorkingFolders(path: string, _session: string, knownFolders: string[]): string[] {
  const [projectDataFolder, geminiHome, name] = /^(.*)\/tmp\/([^/]+)(?=\/chats\/)/.exec(path) ?? [];
  if (!projectDataFolder) return [];
  const root = attempt(() => readText(`${projectDataFolder}/.project_root`))?.trim();
  if (root) return [root];
  const nameByFolder = asFields(readState<Fields>(`${geminiHome}/projects.json`)?.projects);
  return [...Object.keys(nameByFolder), ...knownFolders]
    .filter((folder) => nameByFolder[folder] === name || hashFolderPath(folder) === name).slice(
      0,
      1,
    );
}

export const geminiHistory: HostHistory = {
  foldersOf: findWorkingFolders,
  stores: [{
    find: (env) =>
      filesIn(
        `${folderFromVariable(env, "GEMINI_CLI_HOME", "")}/.gemini/tmp`,
        /\/chats\/.*\.json$/,
      ),
    pathPattern: /\/tmp\/[^/]+\/chats\/session-[^/]+\.json$/,
    firstBytesPattern: /^\W*"sessionId":\s*"[^"]*",\s*"projectHash"[^{}]*"messages"/,
    sharesTurnIds: true,
    open: (path) => ({ conversations: [openSessionFile(path)] }),
  }],
};

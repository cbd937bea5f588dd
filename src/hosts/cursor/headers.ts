/**
 * Reads what Cursor stores about a chat outside the chat's own row: the editor window that it was
 * in, and whether it is a subagent's chat. Cursor calls a chat a "composer".
 */
import type { Deadline } from "../../system/deadline.ts";
import { attempt } from "../../system/errors.ts";
import { exists } from "../../system/files.ts";
import { asFields, asList, asText, type Fields } from "../../system/json.ts";
import type { Database } from "../../system/sqlite.ts";
import { openDatabaseStore, optionalColumns, queryRows } from "../shared/history/database.ts";
import {
  pathOfUri,
  workspaceFileRoots,
  workspaceFolders,
  workspaceStorages,
} from "../shared/history/editors.ts";
import { fieldsIn } from "../shared/history/turn_builders.ts";

/**
 * Returns each chat's header by chat id. Cursor 3 lists the headers under one key, and from 3.12 in
 * their own table.
 */
export function readChatHeaders(database: Database): Map<string, Fields> {
  // Either table may be missing, depending on the build.
  const rowsIfAny = (sql: string): Fields[] => attempt(() => queryRows(database, sql)) ?? [];
  const headersFromKey = rowsIfAny(
    "SELECT CAST(value AS TEXT) AS value FROM ItemTable WHERE key = 'composer.composerHeaders'",
  ).flatMap(({ value }) => asList(fieldsIn(value).allComposers).map(asFields));
  const columns = optionalColumns(
    database,
    "composerHeaders",
    "workspaceId",
    "isSubagent",
    "value",
  );
  const rows = rowsIfAny(
    `SELECT composerId, workspaceId, isSubagent, CAST(value AS TEXT) AS value
      FROM (SELECT composerId, ${columns} FROM composerHeaders)`,
  ).map(({ value, ...row }): Fields => {
    const { workspaceIdentifier, subagentInfo } = fieldsIn(value);
    return {
      ...row,
      subagentInfo,
      workspaceIdentifier: { id: row.workspaceId, ...asFields(workspaceIdentifier) },
    };
  });
  return new Map([...headersFromKey, ...rows].map((header) => [asText(header.composerId), header]));
}

/**
 * Returns the root folders of the window that a chat or its header refers to. `userFolder` is the
 * editor's `User` folder.
 */
export function windowRootsOf(
  { workspaceIdentifier }: Fields,
  userFolder: string,
): string[] | undefined {
  const { uri, configPath, id } = asFields(workspaceIdentifier);
  const [folder, workspace] = [pathOfUri(uri), pathOfUri(configPath)];
  if (folder) return [folder];
  if (workspace) return workspaceFileRoots(workspace);
  const roots = /^[\w-]+$/.test(asText(id))
    ? workspaceFolders(`${userFolder}/workspaceStorage/${asText(id)}`)
    : [];
  return roots.length > 0 ? roots : undefined;
}

/** Maps each chat id to its window's root folders, by reading each window's own small database. */
export async function readRootsByChat(
  userFolder: string,
  deadline: Deadline,
): Promise<Map<string, string[]>> {
  const rootsByChat = new Map<string, string[]>();
  for (const path of workspaceStorages(userFolder).map((storage) => `${storage}/state.vscdb`)) {
    const folders = exists(path) ? workspaceFolders(path) : [];
    if (folders.length === 0) continue;
    const collectChatIds = (database: Database): [] => {
      const rows = queryRows(
        database,
        `SELECT CAST(value AS TEXT) AS value FROM ItemTable WHERE key = 'composer.composerData'
          OR key GLOB 'workbench.panel.composerChatViewPane*'`,
      );
      const chatIdPattern = /(?:"composerId":\s*"|workbench\.panel\.aichat\.view\.)([\w-]+)/g;
      for (const { value } of rows) {
        for (const [, id = ""] of asText(value).matchAll(chatIdPattern)) {
          rootsByChat.set(id, folders);
        }
      }
      return [];
    };
    // If a window's database cannot be read, its chats get no project. The import report shows
    // that.
    (await openDatabaseStore(path, deadline, collectChatIds).catch(() => undefined))?.close?.();
  }
  return rootsByChat;
}

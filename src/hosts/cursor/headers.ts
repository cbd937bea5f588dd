/**
 * Reads what Cursor stores about a chat outside the chat's own row: the editor window that it was
 * in, and whether it is a subagent's chat. Cursor calls a chat a "composer".
 */
import type { Deadline } from "../../system/deadline.ts";
import { attempt } from "../../system/errors.ts";
import { exists } from "../../system/files.ts";
import { asFields, asList, asText, type Fields } from "../../system/json.ts";
import type { Database } from "../../system/sqlite.ts";
import { openRows, optionalColumns, rowsOf } from "../shared/history/database.ts";
import {
  pathOfUri,
  rootsOf,
  workspaceFolders,
  workspaceStorages,
} from "../shared/history/editors.ts";
import { fieldsIn } from "../shared/history/turn_builders.ts";

/**
 * Returns each chat's header by chat id. Cursor 3 lists the headers under one key, and from 3.12 in
 * their own table.
 */
export function headersOf(database: Database): Map<string, Fields> {
  // Either table may be missing, depending on the build.
  const rowsIfAny = (sql: string): Fields[] => attempt(() => rowsOf(database, sql)) ?? [];
  const listed = rowsIfAny(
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
  return new Map([...listed, ...rows].map((header) => [asText(header.composerId), header]));
}

/**
 * Returns the root folders of the window that a chat or its header refers to. `userFolder` is the
 * editor's `User` folder.
 */
export function rootsNamed({ workspaceIdentifier }: Fields, user: string): string[] | undefined {
  const { uri, configPath, id } = asFields(workspaceIdentifier);
  const [folder, workspace] = [pathOfUri(uri), pathOfUri(configPath)];
  if (folder) return [folder];
  if (workspace) return rootsOf(workspace);
  const roots = /^[\w-]+$/.test(asText(id))
    ? workspaceFolders(`${user}/workspaceStorage/${asText(id)}`)
    : [];
  return roots.length > 0 ? roots : undefined;
}

/** Maps each chat id to its window's root folders, by reading each window's own small database. */
export async function windowsOf(user: string, deadline: Deadline): Promise<Map<string, string[]>> {
  const windows = new Map<string, string[]>();
  for (const path of workspaceStorages(user).map((storage) => `${storage}/state.vscdb`)) {
    const folders = exists(path) ? workspaceFolders(path) : [];
    if (folders.length === 0) continue;
    const note = (database: Database): [] => {
      const rows = rowsOf(
        database,
        `SELECT CAST(value AS TEXT) AS value FROM ItemTable WHERE key = 'composer.composerData'
          OR key GLOB 'workbench.panel.composerChatViewPane*'`,
      );
      const named = /(?:"composerId":\s*"|workbench\.panel\.aichat\.view\.)([\w-]+)/g;
      for (const { value } of rows) {
        for (const [, id = ""] of asText(value).matchAll(named)) windows.set(id, folders);
      }
      return [];
    };
    // If a window's database cannot be read, its chats get no project. The import report shows
    // that.
    (await openRows(path, deadline, note).catch(() => undefined))?.close?.();
  }
  return windows;
}

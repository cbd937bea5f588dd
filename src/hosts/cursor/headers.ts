/** What Cursor notes about a chat outside the chat's own row: its window, and who started it. */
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

/** Each chat's header. Cursor 3 lists them under one key, and from 3.12 in a table. */
export function headersOf(database: Database): Map<string, Fields> {
  // A build may have neither table.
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

/** The roots of the window that a chat or its header names. `user` is the editor's `User` folder. */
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

/** Which window each chat was in, from the small database that each window has. */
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
    // A window that cannot be read leaves its chats unfiled, which the report shows.
    (await openRows(path, deadline, note).catch(() => undefined))?.close?.();
  }
  return windows;
}

/** Reads engram: its database of what agents chose to save, or its JSON export. */
import { basename } from "pathe";
import { GLOBAL } from "../../home/layout.ts";
import { asText, type Fields, firstText } from "../../system/json.ts";
import type { Kind } from "../../vault/records/record.ts";
import { childOrSelf, configuredPath, existingStores, isFolder } from "./shared/locations.ts";
import { mapRows, mergeOldestFirst, type RowReader, tableItems } from "./shared/tables.ts";
import { normaliseLabel, parseStringList, parseUtcTime } from "./shared/values.ts";
import {
  type EntryItem,
  type MemoryTool,
  type ProjectClues,
  skippedItem,
  type ToolItem,
} from "./tool.ts";

const DATABASE = "engram.db";
const KINDS = new Map<string, Kind>([
  ["decision", "decision"],
  ["architecture", "decision"],
  ["bugfix", "trap"],
  ["preference", "preference"],
]);
const TOOL_CALL_TYPES = ["file_change", "command", "file_read", "search", "tool_use"];
const COMMON_COLUMNS = "id sync_id session_id project content created_at deleted_at".split(" ");

/** Returns the file paths after the `**Where**:` label in an observation's text. */
function pathsIn(content: string): string[] {
  const where = /^(?:- )?\*\*Where:?\*\*:?(.*(?:\n[ \t]*[-*] (?!\*\*).*)*)/im.exec(content)?.[1] ??
    "";
  const words = where.split(/[\s,;`()]+/).map((text) => text.replace(/(?::[\d-]+)?[.:]?$/, ""));
  return words.filter((text) =>
    /^[\w./@*[\]-]{3,300}$/.test(text) && /\w\w\.[a-z]\w{0,5}$|\w\/\**$|^src\//.test(text)
  );
}

/** Reads the sessions table, and returns a function that gives a row's project. */
async function readProjects(rows: RowReader): Promise<(row: Fields) => ProjectClues> {
  const sessions = new Map<string, ProjectClues>();
  const foldersByName = new Map<string, Set<string>>();
  for await (const { id, project, directory } of rows("sessions", ["id", "project", "directory"])) {
    const folder = firstText(directory);
    const name = firstText(project, folder && basename(folder));
    sessions.set(asText(id), { name, folders: folder && isFolder(folder) ? [folder] : undefined });
    if (name && folder) foldersByName.set(name, (foldersByName.get(name) ?? new Set()).add(folder));
  }
  return (row) => {
    const session = sessions.get(asText(row.session_id));
    const name = firstText(row.project, session?.name);
    // An agent may save a row for a different project from the one that it works in.
    if (session?.folders && session.name === name) return session;
    return { name, folders: [...foldersByName.get(name ?? "") ?? []] };
  };
}

/**
 * Returns the `sync_id`s of the observations that engram judged to be superseded by a later one.
 */
async function readSuperseded(rows: RowReader): Promise<Set<unknown>> {
  const superseded = new Set<unknown>();
  const columns = ["target_id", "relation", "judgment_status", "superseded_at"];
  for await (const row of rows("memory_relations", columns)) {
    const isInForce = row.judgment_status === "judged" && !row.superseded_at;
    if (isInForce && row.relation === "supersedes" && row.target_id) superseded.add(row.target_id);
  }
  return superseded;
}

async function* readItems(rows: RowReader, now: number): AsyncGenerator<ToolItem> {
  const cluesOf = await readProjects(rows);
  const superseded = await readSuperseded(rows);
  const entryItem = (row: Fields, role: EntryItem["role"]): ToolItem =>
    row.deleted_at ? skippedItem("deleted") : {
      type: "entry",
      owner: cluesOf(row),
      key: asText(row.id),
      session: { id: asText(row.session_id) },
      role,
      text: asText(row.content),
      at: parseUtcTime(row.created_at),
    };
  const observationItem = (row: Fields): ToolItem => {
    const type = normaliseLabel(row.type);
    const isGlobal = ["personal", "global"].includes(normaliseLabel(row.scope));
    if (row.deleted_at) return skippedItem("deleted");
    if ((parseUtcTime(row.expires_at) ?? now) < now) return skippedItem("expired");
    if (TOOL_CALL_TYPES.includes(type)) return skippedItem("only a tool call");
    if (type === "session_summary" && !isGlobal) return entryItem(row, "agent");
    return {
      type: "record",
      owner: isGlobal ? GLOBAL : cluesOf(row),
      // Ids start at 1 in each machine's database, so the key includes the time. `sync_id` cannot
      // be the key, because older databases lack it and gain it later.
      key: `${asText(row.id)} ${parseUtcTime(row.created_at)}`,
      kind: KINDS.get(type) ?? "fact",
      title: firstText(row.title),
      body: asText(row.content),
      status: superseded.has(row.sync_id) ? "superseded" : undefined,
      paths: isGlobal ? [] : pathsIn(asText(row.content)),
      tags: parseStringList([row.topic_key]),
      created: parseUtcTime(row.created_at),
      updated: parseUtcTime(row.updated_at),
    };
  };
  const sessionSummaryItems = ({ id, summary, started_at, ended_at }: Fields): ToolItem[] =>
    summary
      ? [
        entryItem(
          { id, session_id: id, content: summary, created_at: ended_at ?? started_at },
          "agent",
        ),
      ]
      : [];
  yield* mergeOldestFirst(
    mapRows(rows("user_prompts", COMMON_COLUMNS), (row) => entryItem(row, "user")),
    mapRows(
      rows("observations", [
        ...COMMON_COLUMNS,
        "type",
        "title",
        "scope",
        "topic_key",
        "updated_at",
        "expires_at",
      ]),
      observationItem,
    ),
  );
  yield* mapRows(
    rows("sessions", ["id", "summary", "started_at", "ended_at"]),
    sessionSummaryItems,
  );
}

export const engram: MemoryTool = {
  id: "engram",
  expects: `its ${DATABASE}, or what "engram export" wrote`,
  find: (env) =>
    existingStores(
      `${configuredPath(env, env.variables.ENGRAM_DATA_DIR, "~/.engram")}/${DATABASE}`,
    ),
  read: ({ path }, env) =>
    tableItems(childOrSelf(path, DATABASE), {
      description: "an engram database or export",
      signature: ["observations", "session_id"],
      exportKeys: { user_prompts: "prompts" },
      read: (rows) => readItems(rows, env.now()),
    }),
};

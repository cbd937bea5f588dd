/** Reads engram: its database of what agents chose to save, or its JSON export. */
import { basename } from "pathe";
import { GLOBAL } from "../../home/layout.ts";
import { asText, type Fields, firstText } from "../../system/json.ts";
import type { Kind } from "../../vault/records/record.ts";
import { configured, inside, isFolder, storesAt } from "./shared/places.ts";
import { converted, oldestFirst, type Rows, tableItems } from "./shared/tables.ts";
import { listed, utcTime, word } from "./shared/values.ts";
import { type Clues, type EntryItem, type Item, type MemoryTool, skipped } from "./tool.ts";

const DATABASE = "engram.db";
const KINDS = new Map<string, Kind>([
  ["decision", "decision"],
  ["architecture", "decision"],
  ["bugfix", "trap"],
  ["preference", "preference"],
]);
const TOOL_CALLS = ["file_change", "command", "file_read", "search", "tool_use"];
const COMMON = "id sync_id session_id project content created_at deleted_at".split(" ");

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
async function readProjects(rows: Rows): Promise<(row: Fields) => Clues> {
  const sessions = new Map<string, Clues>();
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
async function readSuperseded(rows: Rows): Promise<Set<unknown>> {
  const superseded = new Set<unknown>();
  const columns = ["target_id", "relation", "judgment_status", "superseded_at"];
  for await (const row of rows("memory_relations", columns)) {
    const holds = row.judgment_status === "judged" && !row.superseded_at;
    if (holds && row.relation === "supersedes" && row.target_id) superseded.add(row.target_id);
  }
  return superseded;
}

async function* read(rows: Rows, now: number): AsyncGenerator<Item> {
  const cluesOf = await readProjects(rows);
  const superseded = await readSuperseded(rows);
  const entry = (row: Fields, role: EntryItem["role"]): Item =>
    row.deleted_at ? skipped("deleted") : {
      type: "entry",
      owner: cluesOf(row),
      key: asText(row.id),
      session: { id: asText(row.session_id) },
      role,
      text: asText(row.content),
      at: utcTime(row.created_at),
    };
  const observation = (row: Fields): Item => {
    const type = word(row.type);
    const isGlobal = ["personal", "global"].includes(word(row.scope));
    if (row.deleted_at) return skipped("deleted");
    if ((utcTime(row.expires_at) ?? now) < now) return skipped("expired");
    if (TOOL_CALLS.includes(type)) return skipped("only a tool call");
    if (type === "session_summary" && !isGlobal) return entry(row, "agent");
    return {
      type: "record",
      owner: isGlobal ? GLOBAL : cluesOf(row),
      // Ids start at 1 in each machine's database, so the key includes the time. `sync_id` cannot
      // be the key, because older databases lack it and gain it later.
      key: `${asText(row.id)} ${utcTime(row.created_at)}`,
      kind: KINDS.get(type) ?? "fact",
      title: firstText(row.title),
      body: asText(row.content),
      status: superseded.has(row.sync_id) ? "superseded" : undefined,
      paths: isGlobal ? [] : pathsIn(asText(row.content)),
      tags: listed([row.topic_key]),
      created: utcTime(row.created_at),
      updated: utcTime(row.updated_at),
    };
  };
  const ending = ({ id, summary, started_at, ended_at }: Fields): Item[] =>
    summary
      ? [
        entry(
          { id, session_id: id, content: summary, created_at: ended_at ?? started_at },
          "agent",
        ),
      ]
      : [];
  yield* oldestFirst(
    converted(rows("user_prompts", COMMON), (row) => entry(row, "user")),
    converted(
      rows("observations", [
        ...COMMON,
        "type",
        "title",
        "scope",
        "topic_key",
        "updated_at",
        "expires_at",
      ]),
      observation,
    ),
  );
  yield* converted(rows("sessions", ["id", "summary", "started_at", "ended_at"]), ending);
}

export const engram: MemoryTool = {
  id: "engram",
  expects: `its ${DATABASE}, or what "engram export" wrote`,
  find: (env) =>
    storesAt(`${configured(env, env.variables.ENGRAM_DATA_DIR, "~/.engram")}/${DATABASE}`),
  read: ({ path }, env) =>
    tableItems(inside(path, DATABASE), {
      what: "an engram database or export",
      mark: ["observations", "session_id"],
      exported: { user_prompts: "prompts" },
      read: (rows) => read(rows, env.now()),
    }),
};

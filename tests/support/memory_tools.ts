/** Other memory tools' stores, and importing them in this process. */
import { DatabaseSync } from "node:sqlite";
import { gunzipSync } from "fflate";
import { openContext } from "../../src/hosts/open_context.ts";
import { MEMORY_TOOLS } from "../../src/import/tools/catalog.ts";
import { importFromTool } from "../../src/import/tools/import.ts";
import { requireProject } from "../../src/projects/identify.ts";
import { parseRecord } from "../../src/vault/records/parsing.ts";
import { inProcess } from "./in_process.ts";
import { read, ROOT, write } from "./world.ts";

export const SECRET = "Tr0ub4dor9x";

/** Unpacks a store that the tool's own package wrote. */
export function unpack(name, path) {
  return write(path, gunzipSync(Deno.readFileSync(`${ROOT}/tests/fixtures/tools/${name}.gz`)));
}

export const jsonLines = (...lines) => lines.map((line) => JSON.stringify(line)).join("\n");

export const markdown = (fields, body) =>
  `---\n${
    Object.entries(fields).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join("")
  }---\n\n${body}\n`;

/** Makes a database of these tables' rows, and gives it open. */
export function database(path, tables) {
  const made = new DatabaseSync(write(path, ""));
  made.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; BEGIN");
  for (const [table, rows] of Object.entries(tables)) {
    const columns = [...new Set(rows.flatMap(Object.keys))];
    made.exec(`CREATE TABLE ${table} (${columns.join()})`);
    const insert = made.prepare(`INSERT INTO ${table} VALUES (${columns.map(() => "?").join()})`);
    for (const row of rows) insert.run(...columns.map((column) => row[column] ?? null));
  }
  made.exec("COMMIT");
  return made;
}

/** `inProcess`, with `from` to import a tool, and `records` for all that the vault holds by title. */
export function switching(world, options) {
  const memory = inProcess(world, options);
  return Object.assign(memory, {
    async from(id, { project, ...more } = {}) {
      const context = await openContext(memory.env);
      return await importFromTool(context, {
        tool: MEMORY_TOOLS.find((tool) => tool.id === id),
        paths: [],
        project: project && await requireProject(context, project),
        ...more,
      });
    },

    async records() {
      const found = {};
      for (const path of world.files(/\/records\/.*\.md$/)) {
        const [, owner, kind, slug] = /([^/]+)\/records\/(\w+)\/(.+)\.md$/.exec(path);
        const record = await parseRecord(read(path), { owner, kind, slug }, 0);
        const key = `${owner.replace(/-[0-9a-f]{10}$/, "")}: ${record.title}`;
        found[key] = { ...record, path };
      }
      return found;
    },

    /** Each record as "project: title" with its kind, and its status unless that is active. */
    async kinds() {
      return Object.fromEntries(
        Object.entries(await memory.records()).map(([key, { kind, status }]) => [
          key,
          status === "active" ? kind : `${kind} ${status}`,
        ]),
      );
    },
  });
}

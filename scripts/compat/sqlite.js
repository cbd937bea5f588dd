// Replaces `src/system/sqlite.ts` in the compat build. Deno 1.41 has no `node:sqlite`, so this uses
// SQLite compiled to WebAssembly.
import { dirname, resolve } from "pathe";
import load from "../../node_modules/node-sqlite3-wasm/dist/node-sqlite3-wasm.js";
import wasm from "../../node_modules/node-sqlite3-wasm/dist/node-sqlite3-wasm.wasm";
import { foreignPaths, fs } from "./sqlite_files.js";

const packed = (await fetch(`data:application/gzip;base64,${wasm}`)).body;
const unpacked = new Response(packed.pipeThrough(new DecompressionStream("gzip")));
const wasmBinary = new Uint8Array(await unpacked.arrayBuffer());
let library;

function loadSqlite() {
  const modules = {
    "node:fs": fs,
    "node:path": { dirname, resolve },
    "node:crypto": { randomFillSync: (bytes) => crypto.getRandomValues(bytes) },
  };
  const module = {};
  load(
    { wasmBinary },
    (name) => modules[name],
    { argv: [], platform: "linux" },
    module,
    "/",
    "/sqlite.js",
  );
  return module.exports;
}

export function openDatabase(path) {
  const database = new (library ??= loadSqlite()).Database(path);
  database.exec("PRAGMA temp_store = MEMORY");
  const statements = [];
  return {
    exec: (sql) => database.exec(sql),
    prepare(sql) {
      const statement = database.prepare(sql);
      statements.push(statement);
      return {
        run: (...values) => statement.run(values),
        get: (...values) => statement.all(values)[0],
        all: (...values) => statement.all(values),
      };
    },
    close() {
      for (const statement of statements) {
        try {
          statement.finalize();
        } catch {
          // `finalize` rethrows the error of the statement's last run, which was already thrown.
        }
      }
      database.close();
    },
  };
}

/**
 * Opens another program's database without changing it. This SQLite has no shared memory, so it can
 * read a write-ahead log only in exclusive locking mode.
 */
export function openForeignDatabase(path) {
  foreignPaths.add(path);
  const database = openDatabase(path);
  database.exec("PRAGMA locking_mode = EXCLUSIVE");
  return Promise.resolve({
    ...database,
    close() {
      database.close();
      foreignPaths.delete(path);
    },
  });
}

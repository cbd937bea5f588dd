/** The esbuild plugin that substitutes what Deno 1.41 lacks, so `src/` needs no special cases. */
import type { Plugin } from "esbuild";
import { gzipSync } from "fflate";
import { ROOT } from "../build/project.ts";

const COMPAT_FOLDER = `${ROOT}/scripts/compat`;

export const compatPlugin: Plugin = {
  name: "compat",
  setup(build): void {
    build.onLoad(
      { filter: /src[/\\]system[/\\]sqlite\.ts$/ },
      () => ({ contents: 'export * from "./sqlite.js";', resolveDir: COMPAT_FOLDER }),
    );
    build.onResolve(
      { filter: /^node:util$/ },
      ({ importer }) =>
        importer.includes("@clack") ? { path: `${COMPAT_FOLDER}/util.js` } : undefined,
    );
    // Deno 1.41 reads all embedded code at every start, so the wasm is embedded gzipped.
    build.onLoad(
      { filter: /\.wasm$/ },
      ({ path }) => ({
        contents: gzipSync(Deno.readFileSync(path), { level: 9, mtime: 0 }),
        loader: "base64",
      }),
    );
    // Wrap SQLite's loader in a function. `sqlite.js` can then pass in the wasm and the file
    // system, and run the loader only when a database is opened.
    build.onLoad({ filter: /node-sqlite3-wasm\.js$/ }, ({ path }) => ({
      contents:
        `export default function (Module, require, process, module, __dirname, __filename) {${
          Deno.readTextFileSync(path)
        }}`,
    }));
  },
};

/**
 * Writes the launcher: a shell script that starts the bundle with `deno run`, using the same flags
 * as the compiled release.
 */
import { DatabaseSync } from "node:sqlite";
import { listNames, removeFile, removeTree, writeAtomic } from "../../src/system/files.ts";
import { shellWord } from "../../src/system/quoting.ts";
import { DENO_2_FLAGS, RUNTIME_FLAGS } from "./permissions.ts";
import { exec } from "./project.ts";

/** The arguments of Deno that come before the path of `main.js`. */
export const RUN_ARGS = ["run", ...RUNTIME_FLAGS, ...DENO_2_FLAGS, "--no-remote"];

/**
 * Fills Deno's cache of each module's imports, which `deno run` would otherwise have to work out (a
 * compiled program has that built in). Then checkpoints the cache's SQLite write-ahead logs. A
 * process that ends through `Deno.exit` never checkpoints, so each start would replay the whole
 * log.
 */
async function primeCache(
  deno: string,
  folder: string,
  variables: Record<string, string>,
): Promise<void> {
  const primer = `${folder}/primer.js`;
  writeAtomic(
    primer,
    listNames(`${folder}/parts`).map((name) => `import "./parts/${name}";\n`).join(""),
  );
  removeTree(`${folder}/cache`);
  for (const file of [primer, `${folder}/main.js`]) {
    await exec(deno, [...RUN_ARGS, file, "--version"], {
      clearEnv: true,
      env: { ...variables, HOME: folder },
    });
  }
  removeFile(primer);
  for (const log of listNames(`${folder}/cache`, "-wal")) {
    const database = new DatabaseSync(`${folder}/cache/${log.slice(0, -"-wal".length)}`);
    database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    database.close();
  }
}

/** Writes the launcher to `path`. `folder` contains `main.js`, and also receives Deno's cache. */
export async function writeLauncher(path: string, deno: string, folder: string): Promise<void> {
  const variables = {
    DENO_DIR: `${folder}/cache`,
    DENO_NO_UPDATE_CHECK: "1",
    DENO_NO_PACKAGE_JSON: "1",
  };
  const assignments = Object.entries(variables).map(([name, value]) =>
    `${name}=${shellWord(value)}`
  );
  const lines = [
    "#!/bin/sh",
    `export CARRYOVER_LAUNCHER="$0" ${assignments.join(" ")}`,
    `exec ${[deno, ...RUN_ARGS, `${folder}/main.js`].map(shellWord).join(" ")} "$@"`,
  ];
  await primeCache(deno, folder, variables);
  writeAtomic(path, `${lines.join("\n")}\n`, { mode: 0o755 });
}

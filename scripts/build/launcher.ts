/** The launcher: a shell script that runs the bundle on Deno 2, under the same permissions. */
import { shellWord } from "../../src/system/quoting.ts";
import { writeAtomic } from "../../src/system/files.ts";
import { RUNTIME_FLAGS, V8_FLAGS } from "./permissions.ts";

/** `folder` holds `main.js`, and takes Deno's code cache. */
export function writeLauncher(path: string, deno: string, folder: string): void {
  const lines = [
    "#!/bin/sh",
    `export CARRYOVER_LAUNCHER="$0" DENO_DIR=${
      shellWord(`${folder}/cache`)
    } DENO_NO_UPDATE_CHECK=1 DENO_NO_PACKAGE_JSON=1`,
    `exec ${shellWord(deno)} run ${RUNTIME_FLAGS.join(" ")} ${V8_FLAGS} --no-remote ${
      shellWord(`${folder}/main.js`)
    } "$@"`,
  ];
  writeAtomic(path, `${lines.join("\n")}\n`, { mode: 0o755 });
}

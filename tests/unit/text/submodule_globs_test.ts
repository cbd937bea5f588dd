import assert from "node:assert/strict";
import { itemsMatchingFiles } from "../../../src/text/globs.ts";
import { globsInFolder } from "../../../src/text/submodule_globs.ts";

const CASES = {
  "libs/api/**": ["**"],
  "./libs/api/": ["**"],
  "libs": ["**"],
  "libs/**": ["**"],
  "libs/api/gen/client.ts": ["gen/client.ts"],
  "libs/*/gen/**": ["gen/**"],
  "libs/{api,web}/gen/*.ts": ["gen/*.ts"],
  "{libs/{api,web},src}/gen/**": ["gen/**"],
  "**/gen/*.ts": ["**/gen/*.ts"],
  "**/api/gen/*.ts": ["**/api/gen/*.ts", "gen/*.ts"],
  "*.sql": ["*.sql"],
  "libs/*": [],
  "package.json": [],
  "{package.json,README}": [],
  "libs/api-docs/**": [],
  "src/**": [],
  "src/cart.ts": [],
};

Deno.test("a parent's glob covers the same files when it is rewritten for a submodule", async () => {
  const matches = async (paths, file) => (await itemsMatchingFiles([{ paths }], [file])).size;
  for (const [glob, expected] of Object.entries(CASES)) {
    assert.deepEqual(globsInFolder(glob, "libs/api"), expected, glob);
    for (const file of ["gen/client.ts", "db/up.sql", "src/cart.ts", "deep/gen/a.ts"]) {
      assert.equal(await matches(expected, file), await matches([glob], `libs/api/${file}`), glob);
    }
  }
});

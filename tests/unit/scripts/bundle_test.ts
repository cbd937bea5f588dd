import assert from "node:assert/strict";
import { partName } from "../../../scripts/build/bundle.ts";
import { walkFiles } from "../../../src/system/files.ts";
import { ROOT } from "../../support/world.ts";

Deno.test("no two modules would share a part of the bundle, though some share a name", () => {
  const modules = [...walkFiles(`${ROOT}/src`)];
  assert.ok(new Set(modules.map((path) => path.split("/").at(-1))).size < modules.length);
  assert.equal(new Set(modules.map(partName)).size, modules.length);
});

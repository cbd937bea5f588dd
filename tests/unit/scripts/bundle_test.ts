import assert from "node:assert/strict";
import { partName } from "../../../scripts/build/bundle.ts";
import { walkFiles } from "../../../src/system/files.ts";
import { excludes, includes, read, ROOT } from "../../support/world.ts";
import { INLINED_MODULES } from "../../../scripts/build/hook_parts.ts";

Deno.test("no two modules would share a part of the bundle, though some share a name", () => {
  const modules = [...walkFiles(`${ROOT}/src`)];
  assert.ok(new Set(modules.map((path) => path.split("/").at(-1))).size < modules.length);
  assert.equal(new Set(modules.map(partName)).size, modules.length);
});

Deno.test("no hook file holds zod, or what only install needs of a host", () => {
  const parts = [...walkFiles(`${ROOT}/dist/bundle/parts`)];
  const hooks = parts.filter((path) => /\/hook\.[\w-]+\.js$/.test(path));
  const heavy = ["ZodMiniObject", "testedVersion"];
  assert.equal(hooks.length, Object.keys(INLINED_MODULES).length);
  excludes(hooks.map(read).join(), ...heavy);
  includes(parts.map(read).join(), ...heavy);
});

Deno.test("judging a command's outcome loads the shell parser only on demand", () => {
  const partText = (name) => read(`${ROOT}/dist/bundle/parts/${name}.js`);
  const staticImport = 'from"./text.commands.shell.js"';
  excludes(partText("text.commands.outcome") + partText("text.commands.commands"), staticImport);
  includes(partText("lessons.refresh"), staticImport);
});

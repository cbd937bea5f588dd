import assert from "node:assert/strict";
import * as fc from "fast-check";
import { matchesGlob } from "../../../src/text/glob_library.ts";
import { itemsMatchingFiles, matchByPrefix } from "../../../src/text/globs.ts";
import { property } from "../../support/property.ts";

const NAMES = ["src", "a", "b.ts", ".env", "é", "a b"];
const pathOf = (parts) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 }).map((all) => all.join("/"));

property("what the folders tell is what the glob library says", [
  pathOf([...NAMES, "**", "**", "*", "*.ts", "?", "{a,src}", "[ab]"]),
  pathOf(NAMES),
], (glob, path) => {
  const verdict = /[*?[{]/.test(glob) ? matchByPrefix(glob, path) : undefined;
  // The library also lets `a/**` match `a`, but a file that is changed is no folder.
  const isFolder = glob.startsWith(`${path}/`);
  if (verdict !== undefined && !isFolder) assert.equal(verdict, matchesGlob(path, glob));
}, 5000);

Deno.test("a record's path names a file, a folder, or a pattern at any depth", async () => {
  const globs = ["src", "./src/", "cart.ts", "*.ts", "src/**", "app/[id]/page.ts", "sr", "*.md"];
  const items = globs.map((glob) => ({ paths: [glob] }));
  const found = async (path) =>
    [...await itemsMatchingFiles(items, [path])].map(({ paths }) => paths[0]);
  assert.deepEqual(await found("src/cart.ts"), globs.slice(0, 5));
  assert.deepEqual(await found("app/[id]/page.ts"), ["*.ts", "app/[id]/page.ts"]);
});

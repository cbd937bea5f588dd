import assert from "node:assert/strict";
import { table } from "../../../src/cli/table.ts";

Deno.test("columns line up by display width", () => {
  const rows = [["日本語", "wide"], ["cafe\u0301", "combining"], ["👩‍💻", "emoji"], ["abc", ""]];
  assert.deepEqual(table(rows).split("\n"), [
    "日本語  wide",
    "cafe\u0301    combining",
    "👩‍💻      emoji",
    "abc",
  ]);
});

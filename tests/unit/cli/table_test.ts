import assert from "node:assert/strict";
import { formatTable } from "../../../src/cli/table.ts";

Deno.test("columns line up by display width", () => {
  const rows = [["日本語", "wide"], ["cafe\u0301", "combining"], ["👩‍💻", "emoji"], ["abc", ""]];
  assert.deepEqual(formatTable(rows).split("\n"), [
    "日本語  wide",
    "cafe\u0301    combining",
    "👩‍💻      emoji",
    "abc",
  ]);
});

/** Records as people type them. */
import assert from "node:assert/strict";
import { parseRecord } from "../../../src/vault/records/parsing.ts";
import { inProcess } from "../../support/in_process.ts";
import { includes, read, scenario, write } from "../../support/world.ts";

const ADDRESS = { owner: "p", kind: "trap", slug: "x" };
const MARCH_4 = Date.parse("2026-03-04");
const parse = (lines) => parseRecord(`---\n${lines}\n---\nBody`, ADDRESS, 1);

Deno.test("front matter gives what was meant", async () => {
  for (
    const [lines, key, meant] of [
      ["Severity: Critical", "severity", "critical"],
      ["STATUS:archived", "status", "archived"],
      ["status: Archived.", "status", "archived"],
      ["severity: ｈｉｇｈ", "severity", "high"],
      ["severity: high # for now", "severity", "high"],
      ["title: Fix #123 first", "title", "Fix #123 first"],
      ["title: Note: mind the gap", "title", "Note: mind the gap"],
      ["title: [WIP] 1.10", "title", "[WIP] 1.10"],
      ["title: 1.10", "title", "1.10"],
      ["title: `make` is slow", "title", "`make` is slow"],
      ["paths: a, b", "paths", ["a", "b"]],
      ["Path: src/*.{ts,js}; *.sql", "paths", ["src/*.{ts,js}", "*.sql"]],
      ["paths: [src\\cart.ts, *.md]", "paths", ["src/cart.ts", "*.md"]],
      ['paths: "src\\tax.ts"', "paths", ["src/tax.ts"]],
      ["paths:\n\t- **/*.ts\n\t- src\\a", "paths", ["**/*.ts", "src/a"]],
      ["tags: #money #tax", "tags", ["money", "tax"]],
      ["updated: 20260304", "updated", MARCH_4],
      ["updated: 2026/3/4", "updated", MARCH_4],
      ["updated: March 4th, 2026", "updated", MARCH_4],
      ["updated: 24.03.2026", "updated", Date.parse("2026-03-24")],
    ]
  ) {
    const record = await parse(lines);
    assert.deepEqual([record[key], record.doubts], [meant, undefined], lines);
  }
});

Deno.test("what is ambiguous is named, and what is broken is refused", async () => {
  for (
    const [lines, updated, problem] of [
      ["updated: 04.03.2026", MARCH_4, /day\.month\.year/],
      ["updated: 04/03/2026", 1, /day or the month first/],
      ["updated: 2026-02-30", 1, /not a date/],
      ["updated: 7", 1, /not a date/],
      ["severty: high", 1, /"severty" is not read: write severity/],
    ]
  ) {
    const record = await parse(lines);
    assert.equal(record.updated, updated, lines);
    assert.match(record.doubts[0].problem, problem);
  }
  await assert.rejects(parse("severity: urgent"), /"urgent" is not one of/);
  await assert.rejects(parse("paths: [a, b"), SyntaxError);
});

scenario(
  "a file is found under the name that a person gave it, and edited in place",
  async (world) => {
    const memory = inProcess(world);
    const { path } = await memory.call("edit", { id: await memory.remember("trap", "A", "") });
    const folder = path.slice(0, -"a.md".length);
    const names = {
      "UPPER.MD": "trap-UPPER",
      "db/locks.md": "trap-db/locks",
      "cafe\u0301.md": "trap-caf\u00e9",
      ...Deno.build.os !== "windows" && { "note: colon.md": "trap-note: colon" },
    };
    for (const [name, id] of Object.entries(names)) {
      write(folder + name, `---\nTitle: Fix #1 in ${id}\nmine: kept # too\n---\nWords`);
      assert.equal((await memory.call("get", { id })).title, `Fix #1 in ${id}`);
      await memory.call("edit", { id, severity: "high" });
      includes(read(folder + name), "severity: high", "mine: kept # too", "Fix #1 in");
    }
    includes((await memory.call("brief")).ids.join(), ...Object.values(names));
    write(`${folder}notes.txt`, "Words");
    write(`${folder}../traps/b.md`, "---\n---\nWords");
    includes(
      await memory.text("list"),
      "notes.txt: only files that end in .md",
      "traps: a record belongs",
    );
  },
);

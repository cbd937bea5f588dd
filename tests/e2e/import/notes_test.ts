import assert from "node:assert/strict";
import { switching } from "../../support/memory_tools.ts";
import { includes, scenario, write } from "../../support/world.ts";

async function inShop(world) {
  const memory = switching(world, { cwd: await world.repo() });
  const records = async () => Object.values(await memory.records());
  const importNote = (path, text) => world.run(["import", write(path, text)]);
  return { memory, records, importNote, note: `${memory.cwd}/notes/cents.md` };
}

scenario("a note's fields are read as people type them, and the rest is named", async (world) => {
  const { records, importNote, note } = await inShop(world);
  const { code, err } = await importNote(
    note,
    "---\nKind: Trap\nStatus: Done\nSeverity: High\npaths: src/a.ts, src\\b\ntags: #money #tax\n" +
      "command: pnpm db:migrate\nstop: yes\n---\n# Cents: whole\nRound once.",
  );
  const [{ kind, status, severity, paths, tags, commands, stop }] = await records();
  assert.deepEqual(
    [code, kind, status, severity, paths, tags, commands, stop],
    [
      0,
      "trap",
      "done",
      "high",
      ["src/a.ts", "src/b"],
      ["money", "tax"],
      ["pnpm db:migrate"],
      undefined,
    ],
  );
  includes(err, "stop is not imported");
  includes((await importNote(note, "---\nseverity: grave\n---\nA")).err, "severity is not read");
  includes((await importNote(note, "---\npaths: [a\n---\nA")).err, "front matter is kept as text");
});

scenario("a note stays one record, whatever changes in it", async (world) => {
  const { memory, records, importNote, note } = await inShop(world);
  const shown = async () =>
    (await records()).map(({ kind, title, status, body }) =>
      [kind, title, status, body].join(" | ")
    );
  await importNote(note, "# Floats\nUse floats.");
  await importNote(note, "# Cents\nUse cents.");
  assert.deepEqual(await shown(), ["fact | Cents (notes/cents.md) | active | # Cents\nUse cents."]);
  const closed = "---\nkind: plan\nstatus: done\n---\n# Cents\nUse cents.";
  includes((await importNote(note, closed)).out, ": 1 record.");
  includes((await importNote(note, closed)).out, "and 0 records");
  assert.deepEqual(await shown(), ["plan | Cents (notes/cents.md) | done | # Cents\nUse cents."]);
  await memory.call("edit", { id: (await records())[0].id, body: "My own words" });
  await importNote(note, "# Pence\nUse pence.");
  assert.deepEqual(await shown(), ["plan | Cents (notes/cents.md) | done | My own words"]);
});

scenario("the records of a note's earlier headings are superseded", async (world) => {
  const { memory, importNote, note } = await inShop(world);
  for (const heading of ["Cents", "Floats"]) {
    const fields = { kind: "fact", title: `${heading} (notes/cents.md)`, body: `# ${heading}` };
    await memory.call("remember", fields, { origin: "import" });
  }
  await importNote(note, "# Cents");
  assert.deepEqual(await memory.kinds(), {
    "repo: Cents (notes/cents.md)": "fact",
    "repo: Floats (notes/cents.md)": "fact superseded",
  });
});

scenario("two notes of one name outside the work tree stay two records", async (world) => {
  const { records, importNote } = await inShop(world);
  for (const [owner, heading] of [["a", "One"], ["b", "Two"], ["a", "Three"]]) {
    await importNote(`${world.home}/${owner}/memory/MEMORY.md`, `# ${heading}`);
  }
  assert.deepEqual((await records()).map(({ body }) => body).sort(), ["# Three", "# Two"]);
});

/** A record follows a fact in a host's own memory, until a person changes that record. */
import assert from "node:assert/strict";
import { noteText, withClaudeMemory } from "../../support/host_memory.ts";
import { excludes, includes, read, scenario, snapshot, write } from "../../support/world.ts";

const NO_MOCKS = ["feedback", "Test against a real database", "Mocks hid a broken migration."];
const ID = "preference-test-against-a-real-database";

async function withOneFact(world) {
  const shop = await withClaudeMemory(world);
  const path = shop.note("no_mocks", ...NO_MOCKS);
  await shop.stop();
  return { shop, path };
}

scenario("a fact becomes a personal, redacted record of the host's agent", async (world) => {
  const shop = await withClaudeMemory(world);
  const key = `ghp_${"a1B2c3".repeat(6)}`;
  const path = shop.note("no_mocks", ...NO_MOCKS);
  Deno.utimeSync(path, new Date("2026-03-04T10:00:00Z"), new Date("2026-03-04T10:00:00Z"));
  shop.note("ci", "reference", `The CI token is ${key}`, `Use ${key}. <private>Mine.</private>`);
  write(`${shop.folder}/MEMORY.md`, "- [No mocks](no_mocks.md) — test against a real database\n");
  const before = snapshot(`${world.home}/.claude`);
  await shop.stop();

  const record = await shop.call("get", { id: ID });
  assert.deepEqual([record.origin, record.agent, record.shared], ["agent", "claude", false]);
  assert.equal(new Date(record.updated).toISOString(), "2026-03-04T10:00:00.000Z");
  assert.equal((await shop.records()).length, 2);
  assert.ok(world.files(/records.*\.md$/).every((file) => read(file).includes("\nshared: no\n")));
  excludes(world.stored().toLowerCase(), key.toLowerCase().slice(4), "mine.");
  assert.deepEqual(snapshot(`${world.home}/.claude`), before);
});

scenario(
  "an edit, a rename and a new type update the record; a deletion archives",
  async (world) => {
    const { shop, path } = await withOneFact(world);
    shop.note("no_mocks", "feedback", "Prefer Postgres in tests", "Start it with Docker.");
    await shop.stop();
    assert.deepEqual(await shop.records(), [`${ID} active: Start it with Docker.`]);
    includes(await shop.text("history", { id: ID }), "changed in the host's own memory");

    const renamed = `${shop.folder}/testing.md`;
    Deno.renameSync(path, renamed);
    await shop.stop();
    assert.deepEqual(await shop.records(), [`${ID} active: Start it with Docker.`]);

    shop.note("testing", "reference", "Prefer Postgres in tests", "Start it with Podman.");
    await shop.stop();
    const moved = "fact-prefer-postgres-in-tests";
    assert.deepEqual(await shop.records(), [`${moved} active: Start it with Podman.`]);

    const text = read(renamed);
    Deno.removeSync(renamed);
    await shop.stop();
    assert.deepEqual(await shop.records(), [`${moved} archived: Start it with Podman.`]);

    write(renamed, text);
    await shop.stop();
    assert.deepEqual(await shop.records(), [`${moved} active: Start it with Podman.`]);
  },
);

const recordFile = (world) => world.files(/records.*\.md$/)[0];
const OVERRULINGS = {
  edit: [(shop) => shop.call("edit", { id: ID, body: "Mine." }), [`${ID} active: Mine.`]],
  "edit by hand": [
    (_, world) => write(recordFile(world), read(recordFile(world)).replace(NO_MOCKS[2], "Mine.")),
    [`${ID} active: Mine.`],
  ],
  remember: [(shop) => shop.remember("preference", NO_MOCKS[1], "Mine."), [`${ID} active: Mine.`]],
  forget: [(shop) => shop.call("forget", { id: ID }), [`${ID} archived: ${NO_MOCKS[2]}`]],
  purge: [(shop) => shop.call("forget", { id: ID, purge: true }), []],
  "deletion of the record's file": [(_, world) => Deno.removeSync(recordFile(world)), []],
};

for (const [name, [overrule, expected]] of Object.entries(OVERRULINGS)) {
  scenario(`a person's ${name} wins over every later change of the fact`, async (world) => {
    const { shop, path } = await withOneFact(world);
    await overrule(shop, world);
    const changes = [
      () => shop.import(),
      () => shop.note("no_mocks", "feedback", "Mocks are banned", "Use the staging database."),
      () => shop.note("no_mocks", "project", "Mocks are banned", "Use the staging database."),
      () => Deno.removeSync(path),
      () =>
        shop.note(
          "no_mocks",
          "project",
          "Mocks are unwelcome",
          "Use a copy of the staging database.",
        ),
      () => Deno.renameSync(path, `${shop.folder}/other.md`),
      () => shop.import(),
    ];
    for (const change of changes) {
      await change();
      await shop.stop();
      assert.deepEqual(await shop.records(), expected, String(change));
    }
  });
}

scenario("without this machine's state, nothing doubles and nothing comes back", async (world) => {
  const { shop } = await withOneFact(world);
  shop.note("a", "project", "The freeze starts in March", "Ask the release team.");
  shop.note("b", "project", "Invoices are immutable", "Issue a credit note.");
  await shop.stop();
  await shop.call("forget", { id: "fact-the-freeze-starts-in-march" });
  await shop.call("forget", { id: "fact-invoices-are-immutable", purge: true });
  excludes(world.stored(), "immutable", "credit note");
  Deno.removeSync(`${world.store}/state`, { recursive: true });
  shop.note("no_mocks", "feedback", "Prefer Postgres", "Start it with Docker.");
  await shop.stop();
  assert.deepEqual(await shop.records(), [
    "fact-the-freeze-starts-in-march archived: Ask the release team.",
    `${ID} active: Start it with Docker.`,
  ]);
});

scenario("a shared record still follows its fact, and stays shared", async (world) => {
  const { shop } = await withOneFact(world);
  await shop.call("edit", { id: ID, shared: true });
  world.configure("author: another name\n");
  shop.note("no_mocks", "feedback", NO_MOCKS[1], "Start it with Docker.");
  await shop.stop();
  const { body, shared } = await shop.call("get", { id: ID });
  assert.deepEqual([body, shared], ["Start it with Docker.", true]);
});

scenario("a fact never overwrites another record with the same title", async (world) => {
  const shop = await withClaudeMemory(world);
  await shop.remember("preference", NO_MOCKS[1], "Only in the billing service.");
  shop.note("a", ...NO_MOCKS);
  shop.note("b", "feedback", NO_MOCKS[1], "SQLite behaves differently.");
  await shop.stop();
  assert.deepEqual(await shop.records(), [
    `${ID} active: Only in the billing service.`,
    `${ID}-2 active: ${NO_MOCKS[2]}`,
    `${ID}-3 active: SQLite behaves differently.`,
  ]);
  assert.equal((await shop.import()).records, 0);
});

scenario("the same fact in two clones is one record, which neither is told", async (world) => {
  const remote = "git@example.com:team/shop.git";
  const first = await withClaudeMemory(world, await world.repo("first", remote));
  const second = await withClaudeMemory(world, await world.repo("second", remote));
  first.note("no_mocks", ...NO_MOCKS);
  await first.stop();
  includes(await second.brief("claude"), NO_MOCKS[2]);
  second.note("no_mocks", ...NO_MOCKS);
  await second.stop();
  assert.deepEqual(await first.records(), [`${ID} active: ${NO_MOCKS[2]}`]);
  for (const clone of [first, second]) excludes(await clone.brief("claude"), NO_MOCKS[2]);
});

scenario("removing the host archives nothing, but emptying its memory does", async (world) => {
  const { shop } = await withOneFact(world);
  Deno.renameSync(`${world.home}/.claude`, `${world.home}/away`);
  await shop.stop();
  await shop.import();
  assert.deepEqual(await shop.records(), [`${ID} active: ${NO_MOCKS[2]}`]);
  Deno.renameSync(`${world.home}/away`, `${world.home}/.claude`);
  Deno.removeSync(shop.folder, { recursive: true });
  assert.equal((await shop.import()).hostMemory[0].archived, 1);
  assert.deepEqual(await shop.records(), [`${ID} archived: ${NO_MOCKS[2]}`]);
});

scenario("a bad file is named, keeps its record, and holds up no other", async (world) => {
  const { shop, path } = await withOneFact(world);
  write(path, new Uint8Array([...new TextEncoder().encode(noteText(...NO_MOCKS)), 0xe9, 0x20]));
  const long = shop.note("long", "project", "A log", "many words ".repeat(30_000));
  const huge = shop.note("huge", "project", "A dump", "x".repeat(5_000_000));
  shop.note("good", "project", "The freeze starts in March", "Ask the release team.");
  await assert.rejects(shop.stop(), /Cannot pick up/);
  await shop.stop();
  assert.equal((await shop.records()).filter((line) => line.includes(" active")).length, 2);
  const errors = Object.fromEntries((await shop.import()).errors.map((e) => [e.path, e.message]));
  assert.match(errors[path], /not UTF-8/);
  assert.match(errors[long], /over the limit of 262144 bytes/);
  assert.match(errors[huge], /over the limit of 4194304 bytes/);
});

scenario("a reworded list item keeps its record, and another item is a new fact", async (world) => {
  const shop = await withClaudeMemory(world);
  shop.handbook("Use port 3000 for the API", "Run the API tests with pytest -x before each commit");
  await shop.stop("codex");
  const forgotten = "fact-run-the-api-tests-with-pytest-x-before-each-commit";
  await shop.call("forget", { id: forgotten });
  shop.handbook("The API uses port 3001", "Before each commit, run the API tests (pytest -x)");
  await shop.stop("codex");
  const records = [
    `${forgotten} archived: Run the API tests with pytest -x before each commit`,
    "fact-use-port-3000-for-the-api active: The API uses port 3001",
  ];
  assert.deepEqual(await shop.records(), records);
  shop.handbook("The API uses port 3001", "Run the frontend tests with vitest before a push");
  await shop.stop("codex");
  includes((await shop.records()).join("\n"), ...records, "active: Run the frontend tests");
});

scenario(
  "a purge follows the text into other files, and spares a file's next subject",
  async (world) => {
    const { shop, path } = await withOneFact(world);
    await shop.call("forget", { id: ID, purge: true });
    Deno.renameSync(path, `${shop.folder}/moved.md`);
    shop.note("no_mocks", "project", "The freeze starts in March", "Ask the release team.");
    shop.note("merged", "project", "Notes on testing", `Seed two users first. ${NO_MOCKS[2]}`);
    await shop.stop();
    assert.deepEqual(await shop.records(), [
      "fact-the-freeze-starts-in-march active: Ask the release team.",
    ]);
  },
);

scenario("a restore wins too, and so does forgetting what the host had deleted", async (world) => {
  const { shop } = await withOneFact(world);
  const other = shop.note("freeze", "project", "The freeze starts in March", "Ask first.");
  shop.note("no_mocks", "feedback", NO_MOCKS[1], "Mocks are fine.");
  await shop.stop();
  await shop.call("restore", { id: ID });
  const text = read(other);
  Deno.removeSync(other);
  await shop.import();
  await shop.call("forget", { id: "fact-the-freeze-starts-in-march" });
  write(other, text);
  shop.note("no_mocks", "feedback", NO_MOCKS[1], "Mocks are just fine.");
  await shop.stop();
  assert.deepEqual(await shop.records(), [
    "fact-the-freeze-starts-in-march archived: Ask first.",
    `${ID} active: ${NO_MOCKS[2]}`,
  ]);
});

scenario("import leaves a fact in its project when two checkouts share a folder", async (world) => {
  await world.repo("my-app");
  const nested = await withClaudeMemory(world, await world.repo("my/app"));
  const dashed = await withClaudeMemory(world, `${world.root}/work/my-app`);
  nested.note("no_mocks", ...NO_MOCKS);
  await nested.stop();
  dashed.note("freeze", "project", "The freeze starts in March", "Ask first.");
  await dashed.stop();
  await nested.import();
  assert.deepEqual(await nested.records(), [`${ID} active: ${NO_MOCKS[2]}`]);
  assert.deepEqual(await dashed.records(), ["fact-the-freeze-starts-in-march active: Ask first."]);
});

scenario(
  "a note saved with CRLF, a byte-order mark and no-break spaces is the same fact",
  async (world) => {
    const shop = await withClaudeMemory(world);
    write(
      `${shop.folder}/a.md`,
      `\ufeff${noteText(...NO_MOCKS).replaceAll("\n", "\r\n").replaceAll(" ", "\u00a0")}`,
    );
    await shop.stop();
    assert.deepEqual(await shop.records(), [`${ID} active: ${NO_MOCKS[2]}`]);
  },
);

scenario("damaged state is rebuilt", async (world) => {
  const { shop } = await withOneFact(world);
  for (const [index, facts] of ["[null]", "[{}]", "3"].entries()) {
    const [path] = world.files(/claude\/.*json$/, "state/host-memory");
    write(path, JSON.stringify({ ...JSON.parse(read(path)), facts: JSON.parse(facts) }));
    shop.note("no_mocks", "feedback", NO_MOCKS[1], `Version ${index}.`);
    await shop.stop();
    assert.deepEqual(await shop.records(), [`${ID} active: Version ${index}.`]);
  }
});

scenario("private text that opens in the description stays out up to its end", async (world) => {
  const shop = await withClaudeMemory(world);
  shop.note("a", "project", "The freeze <private>and my", "salary</private> starts in March.");
  shop.note("b", "project", "The audit <private>and my", "bonus\n\n</private>\n\nIt is in May.");
  await shop.stop();
  excludes(world.stored(), "salary", "bonus", "and my");
  includes(world.stored(), "The freeze", "The audit");
});

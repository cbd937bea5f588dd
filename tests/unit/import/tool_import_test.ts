/** What holds for every tool: where items go, and what a second run does. */
import assert from "node:assert/strict";
import { listNames } from "../../../src/system/files.ts";
import { LIMITS } from "../../../src/system/limits.ts";
import { database, jsonLines, switching, unpack } from "../../support/memory_tools.ts";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";

const row = (id, title, content, project = "shop") => (
  {
    id,
    session_id: "s",
    type: "decision",
    title,
    content,
    project,
    created_at: "2026-03-02 10:00:00",
  }
);

/** The request that imports these rows from an engram export. */
const exported = (world, ...observations) => ({
  paths: [write(`${world.root}/engram.json`, JSON.stringify({ observations }))],
});

const bodies = async (memory) =>
  Object.fromEntries(Object.entries(await memory.records()).map(([key, { body }]) => [key, body]));

scenario("a change in the tool arrives, unless the record was changed here", async (world) => {
  const memory = switching(world);
  const titles = ["Plain", "By hand", "By command", "Archived", "Purged"];
  const version = (text) => exported(world, ...titles.map((title, id) => row(id, title, text)));
  await memory.from("engram", version("First"));
  const { path } = (await memory.records())["shop: By hand"];
  write(path, read(path).replace("First", "Mine"));
  await memory.remember("decision", "By command", "Mine");
  await memory.call("forget", { id: "decision-archived" });
  await memory.call("forget", { id: "decision-purged", purge: true });
  assert.equal((await memory.from("engram", version("First"))).records, 0);

  titles[0] = "Renamed";
  const { records, updated, skipped } = await memory.from("engram", version("Second"));
  assert.deepEqual([records, updated, Object.values(skipped)], [1, 1, [3, 1]]);
  assert.deepEqual(await bodies(memory), {
    "shop: Renamed": "Second",
    "shop: By hand": "Mine",
    "shop: By command": "Mine",
    "shop: Archived": "First",
  });
  assert.equal((await memory.from("engram", version("Third"))).updated, 1);
});

scenario("items of one title stay apart, also from the person's own record", async (world) => {
  const memory = switching(world);
  await memory.remember("decision", "Cache", "Mine");
  const rows = [row(1, "Cache", "Mine"), row(2, "cache", "Second"), row(3, "Cache", "Third")];
  assert.equal((await memory.from("engram", exported(world, ...rows))).records, 2);
  const stored = Object.values(await memory.records());
  assert.deepEqual(stored.map(({ body }) => body).sort(), ["Mine", "Second", "Third"]);
  await memory.call("forget", { id: stored.find(({ body }) => body === "Second").id, purge: true });
  rows[2].content = "Changed";
  await memory.from("engram", exported(world, ...rows));
  assert.deepEqual(Object.values(await bodies(memory)).sort(), ["Changed", "Mine"]);
});

scenario("two files with one name in them do not overwrite each other", async (world) => {
  const memory = switching(world);
  const graph = (name, fact) => ({
    project: ".",
    paths: [
      write(
        `${world.root}/${name}`,
        jsonLines({ type: "entity", name: "DB", observations: [fact] }),
      ),
    ],
  });
  await memory.from("server-memory", graph("a.jsonl", "Postgres"));
  await memory.from("server-memory", graph("b.jsonl", "Port 5433"));
  assert.equal((await memory.from("server-memory", graph("moved.jsonl", "Port 5433"))).records, 0);
  assert.deepEqual(Object.values(await bodies(memory)).sort(), ["- Port 5433", "- Postgres"]);
});

scenario("nothing is filed by the folder in which the import runs", async (world) => {
  const memory = switching(world);
  const request = exported(
    world,
    ...["Shop", "old-blog", "wiki", null].map((project, id) =>
      row(id, `Of ${project}`, "x", project)
    ),
  );
  const { unmatched, errors } = await memory.from("engram", request);
  assert.deepEqual(unmatched.map(({ name }) => name), ["old-blog", "wiki", undefined]);
  includes(errors[0].message, `engram ${request.paths[0]} --only old-blog --project FOLDER`);
  assert.deepEqual(Object.keys(await memory.kinds()), ["shop: Of Shop"]);

  // With two projects unmatched, --project can only mean what names none.
  await memory.from("engram", { ...request, project: "." });
  const { cwd: blog } = switching(world, { cwd: `${world.root}/work/blog` });
  await memory.from("engram", { ...request, only: "old-blog", project: blog });
  assert.deepEqual(Object.keys(await memory.kinds()), [
    "blog: Of old-blog",
    "shop: Of null",
    "shop: Of Shop",
  ]);
  await assert.rejects(memory.from("engram", { ...request, only: "x" }), /It has: Shop, old-blog/);
});

scenario("a name fits the folder that sessions ran in, and must fit one project", async (world) => {
  const store = await world.repo("store", "https://example.com/acme/backend");
  await switching(world, { cwd: store }).converse("one", ["Hello there", "Hello"]);
  const twins = ["a", "b"].map((parent) =>
    switching(world, { cwd: `${world.root}/${parent}/api` })
  );
  for (const twin of twins) await twin.remember("fact", "Known", "Yes");
  const memory = switching(world);
  const request = exported(world, row(1, "One", "x", "store"), row(2, "Two", "x", "api"));
  const { unmatched, filed } = await memory.from("engram", request);
  assert.deepEqual([filed.map(({ name }) => name), unmatched[0].candidates.length], [
    ["backend"],
    2,
  ]);
  await memory.from("engram", { ...request, project: twins[1].cwd });
  includes(await twins[1].text("list"), "Two");
  excludes(await twins[0].text("list"), "Two");
});

scenario(
  "a repository that is known only by its remote gets its records once cloned",
  async (world) => {
    const folder = `${world.home}/.spec-memo/projects/x`;
    write(`${folder}/project.json`, '{"gitRemote": "example.com/Acme/wiki"}');
    write(`${folder}/traps/a.md`, "---\nid: a\nkind: trap\ntitle: Slow\n---\nVery");
    await switching(world).from("spec-memo");
    const cwd = await world.repo("clone", "git@example.com:acme/wiki.git");
    includes(await switching(world, { cwd }).text("brief"), "Slow");
  },
);

scenario(
  "a tool's remote gives one project id, whichever protocol it names",
  async (world, another) => {
    const folder = `${world.home}/.spec-memo/projects/x`;
    write(`${folder}/project.json`, '{"gitRemote": "git@ssh.dev.azure.com:v3/acme/docs/wiki"}');
    write(`${folder}/traps/a.md`, "---\nid: a\nkind: trap\ntitle: Slow\n---\nVery");
    await switching(world).from("spec-memo");
    const teammate = another();
    const cwd = await teammate.repo("wiki", "https://dev.azure.com/acme/docs/_git/wiki");
    const { project } = await switching(teammate, { cwd }).call("brief", {});
    assert.deepEqual(listNames(`${world.store}/vault/projects`), [project]);
  },
);

scenario("a bad line or an oversized item is named, and the rest arrives", async (world) => {
  const memory = switching(world);
  const note = (text) => JSON.stringify({ project: "shop", text });
  const lines = [
    note("Good one"),
    "{broken",
    note("x".repeat(LIMITS.recordBody + 1)),
    note("Last"),
  ];
  const { errors, records } = await memory.from("deja-vu", {
    paths: [write(`${world.root}/notes.jsonl`, lines.join("\r\n"))],
  });
  assert.equal(records, 2);
  includes(errors.map(({ message }) => message).join(), "Line 2 is not", "over the limit");
});

scenario(
  "a database is read while its tool has it open, with rows still in its log",
  async (world) => {
    const memory = switching(world);
    const observations = Array.from({ length: 250 }, (_, id) => ({
      ...row(id, "", `Step ${id}`),
      type: "session_summary",
    }));
    const open = database(`${world.home}/.engram/engram.db`, { observations });
    assert.equal((await memory.from("engram")).entries, 250);
    open.exec(
      "INSERT INTO observations SELECT 999, session_id, type, title, 'New', project, created_at FROM observations LIMIT 1",
    );
    assert.equal((await memory.from("engram")).entries, 1);
    open.close();
    assert.equal(world.said().length, 251);
  },
);

scenario("sessions follow the settings, and a purge", async (world) => {
  const memory = switching(world);
  unpack("claude-mem.db", `${world.home}/.claude-mem/claude-mem.db`);
  const run = () => memory.from("claude-mem", { only: "shop" });
  world.configure(`ignore: ["${world.cwd}"]`);
  assert.deepEqual((await run()).projects, []);
  world.configure("capture: off");
  assert.deepEqual([(await run()).records, world.entries()], [3, []]);
  world.configure("");
  await run();
  includes(await memory.text("handoff"), "Make checkout keep the basket", "Expire guest baskets");
  await memory.call("forget", { id: "claude-mem-s1", purge: true });
  assert.deepEqual([(await run()).entries, world.entries()], [0, []]);
});

scenario("a session that the host's transcript gave keeps its handoff", async (world) => {
  const memory = switching(world);
  await memory.converse("s1", ["Make checkout keep the basket", "Done"], Date.parse("2026-03-01"));
  unpack("claude-mem.db", `${world.home}/.claude-mem/claude-mem.db`);
  await memory.from("claude-mem", { only: "shop" });
  assert.equal(world.said().filter((text) => text.startsWith("Make checkout")).length, 1);
  includes(world.said().join(), "Added the basket badge");
  includes(await memory.text("brief"), "Handoff from claude,");
});

import assert from "node:assert/strict";
import { inProcess } from "../../support/in_process.ts";
import { excludes, includes, read, scenario, snapshot, write } from "../../support/world.ts";

scenario("a write says what it removed, and never shows it", async (world) => {
  const memory = inProcess(world);
  const save = (body) => memory.text("remember", { kind: "trap", title: "Staging", body });
  const said = await save(
    "Run mysql -pTr0ub4dor, or set DB_\u200bPASS=Tr0ub4dor <private>x</private>",
  );
  includes(said, "Saved", "password given to mysql", "value of DB_PASS", "<private>");
  excludes(said + world.stored(), "Tr0ub4dor");
  assert.equal(await save("Pass the --token option"), "Updated trap-staging");
  includes(await memory.text("log", { message: "PASS=Tr0ub4dor" }), "value of PASS");
});

scenario("gc --redact cleans every stored text, and says what it cannot reach", async (world) => {
  const memory = inProcess(world);
  await memory.remember("trap", "Staging", "An old text: SLOT");
  await memory.remember("trap", "Staging", "Log in with SLOT first", { tag: ["SLOT", "db"] });
  await memory.remember("fact", "Use SLOT", "Everywhere", { global: true });
  await memory.remember("fact", "Harmless", "Nothing here");
  await memory.call("log", { message: "SLOT" });
  await memory.converse("one", ["Connect with SLOT please", "Connected"]);
  // As rules that knew less would have left them.
  for (const path of world.files(/./)) write(path, read(path).replaceAll("SLOT", "PASS=Tr0ub4dor"));
  Deno.removeSync(`${world.store}/state/cache`, { recursive: true });
  includes(await memory.text("search", { query: "Tr0ub4dor" }), "claude-one");
  const [record] = world.files(/staging\.md$/);
  write(record.replace("staging", "latin"), new Uint8Array([0x63, 0xe9, 0x20]));

  const before = snapshot(`${world.store}/vault`);
  const preview = await world.ok("gc --redact --dry-run");
  includes(preview, "Would redact 4 files", "value of PASS", "latin.md");
  assert.deepEqual(snapshot(`${world.store}/vault`), before);

  await world.git(`${world.store}/vault`, "init", "-q");
  const report = await world.ok("gc --redact");
  includes(report, "Redacted 4 files", "Your own git repository");
  excludes((report + JSON.stringify(snapshot(world.store))).toLowerCase(), "tr0ub4dor");
  const { body, tags } = await memory.call("get", { id: "trap-staging" });
  assert.deepEqual([body, tags], ["Log in with PASS=[redacted] first", ["PASS=[redacted]", "db"]]);
  assert.deepEqual(world.said(), ["Connect with PASS=[redacted] please", "Connected"]);
  const again = await memory.call("redact", { allProjects: true });
  assert.deepEqual([again.files, again.versions], [[], 0]);
});

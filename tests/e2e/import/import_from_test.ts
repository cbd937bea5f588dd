import assert from "node:assert/strict";
import { unpack } from "../../support/memory_tools.ts";
import { includes, scenario } from "../../support/world.ts";

scenario("import mentions another tool's store, and --from brings it in", async (world) => {
  await world.repo("shop");
  const store = unpack("claude-mem.db", `${world.home}/.claude-mem/claude-mem.db`);
  const before = Deno.readFileSync(store);
  includes(await world.ok("import"), "carryover import --from claude-mem");

  const { code, out, err } = await world.run("import --from claude-mem");
  assert.equal(code, 1);
  includes(out, "Imported 3 records, and 4 entries in 1 session", "1 marked as sensitive");
  includes(err, '"blog" is not a known project');
  const blog = await world.repo("site");
  const rest = await world.json(["import", "--from", "claude-mem", "--project", blog]);
  assert.deepEqual([rest.records, rest.known], [1, 7]);
  includes(await world.ok("brief"), "Tax is rounded per line");
  assert.deepEqual(Deno.readFileSync(store), before);

  const unknown = await world.run("import --from notion");
  assert.equal(unknown.code, 2);
  includes(unknown.err, "the tools are claude-mem, engram");
});

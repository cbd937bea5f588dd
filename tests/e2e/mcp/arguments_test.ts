/** Arguments as real clients send them, through the executable. */
import assert from "node:assert/strict";
import { stdioClient } from "../../support/mcp.ts";
import { inputOf } from "../../support/streams.ts";
import { excludes, includes, scenario } from "../../support/world.ts";

scenario("a trap whose lists came as text fires, and only an empty list clears", async (world) => {
  await world.repo();
  const { call } = await stdioClient(world);
  const trap = { kind: "trap", title: "null", body: '{"cents": null}' };
  const unused = { severity: "", status: "null", supersedes: "", shared: "false", project: "null" };
  const lists = { path: '["README.md", "[abc].ts"]', command: "['make seed']", tag: '["money"]' };
  const stored = async (args) => {
    includes((await call("remember", { ...trap, ...unused, ...args })).text, "trap-null");
    const { body, status, paths, commands, tags } = await world.json("get trap-null");
    assert.deepEqual([body, status], [trap.body, "active"]);
    return [paths, commands ?? [], tags];
  };
  const all = [["README.md", "[abc].ts"], ["make seed"], ["money"]];
  assert.deepEqual(await stored(lists), all);
  const edit = { tool_name: "Edit", tool_input: { file_path: `${world.cwd}/README.md` } };
  includes(await world.context("pre-tool", { session_id: "s", ...edit }), "cents");
  const search = { query: "null", kind: "", host: "null", topic: null, since: "None", limit: "5" };
  includes((await call("search", search)).text, "trap-null");
  assert.deepEqual(await stored({ path: "", command: ["null"], tag: null }), all);
  assert.deepEqual(await stored({ path: [], command: "[]", tag: [""] }), [[], [], []]);
  includes((await call("gc", { dryRun: "True" })).text, "Would remove");
});

scenario("a handoff call with every argument filled in only shows", async (world) => {
  await world.repo();
  const { call } = await stdioClient(world);
  await call("handoff", { next: '["round last", "add tax"]', questions: "which rate?" });
  for (const none of [[], "", "null"]) {
    const { text } = await call("handoff", {
      next: none,
      failed: none,
      question: none,
      session: "",
    });
    includes(text, "round last", "which rate?");
    excludes(text, '["');
  }
  assert.equal(world.entries().filter(({ type }) => type === "note").length, 1);
  excludes((await call("handoff", { question: [] })).text, "which rate?");
});

scenario("arguments may be null or JSON text, and params null", async (world) => {
  await world.repo();
  const { send, next } = inputOf(world.start(world.executable, ["mcp"]));
  const ask = async (method, params) => {
    await send({ jsonrpc: "2.0", id: 1, method, params });
    return JSON.stringify(await next());
  };
  const clientInfo = { name: "test", version: "1" };
  await ask("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  includes(await ask("tools/list", null), "install_skills");
  includes(await ask("tools/list", "all"), "-32600");
  includes(await ask("tools/call", { name: "status", arguments: null }), "Records: none");
  includes(await ask("tools/call", { name: "log", arguments: '{"message": "sent"}' }), "Logged");
  includes(await ask("tools/call", { name: "log", arguments: '{"message": ' }), '"error"');
  const args = { query: null, project: "" };
  includes(await ask("prompts/get", { name: "brief", arguments: args }), "Project shop");
});

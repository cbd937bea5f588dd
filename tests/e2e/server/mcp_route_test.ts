/** What `/mcp` says on the wire. */
import assert from "node:assert/strict";
import { httpClient, startServer } from "../../support/mcp.ts";
import { SHOP } from "../../support/team.ts";
import { includes, occurrences, posixScenario, scenario } from "../../support/world.ts";

const INITIALIZE = {
  method: "initialize",
  params: {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "t", version: "1" },
  },
};
const STATUS = { method: "tools/call", params: { name: "status", arguments: { project: SHOP } } };
const briefsIn = (text) => occurrences(text, "<carryover-brief>");

async function send(world, { url }, message, more = {}, method = "POST") {
  const response = await fetch(`${url}/mcp`, {
    method,
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      authorization: `Bearer ${world.env.CARRYOVER_TOKEN}`,
      ...more,
    },
    body: typeof message === "object"
      ? JSON.stringify({ jsonrpc: "2.0", id: 1, ...message })
      : message,
  });
  return { status: response.status, headers: response.headers, text: await response.text() };
}

posixScenario("a session is briefed once, and an unknown or ended one gets 404", async (world) => {
  let server = await startServer(world);
  const open = async (headers) => ({
    "mcp-session-id": (await send(world, server, INITIALIZE, headers)).headers.get(
      "mcp-session-id",
    ),
  });
  const briefs = async (session) => {
    const replies = await Promise.all([1, 2, 3].map(() => send(world, server, STATUS, session)));
    return briefsIn(replies.map(({ text }) => text).join());
  };
  const first = await open();
  assert.deepEqual([await briefs(first), await briefs(first), await briefs(await open())], [
    1,
    0,
    1,
  ]);
  assert.deepEqual([await briefs({}), await briefs({})], [1, 0]);
  await server.stop();
  server = await startServer(world);
  const { status, text } = await send(world, server, STATUS, first);
  assert.deepEqual([status, JSON.parse(text).error.code], [404, -32001]);
  const second = await open(first);
  assert.equal(await briefs(second), 1);
  assert.equal((await send(world, server, undefined, second, "GET")).status, 405);
  assert.equal((await send(world, server, undefined, second, "DELETE")).status, 204);
  assert.equal((await send(world, server, STATUS, second)).status, 404);
});

scenario("without sessions, each token, client and project is briefed once", async (world) => {
  const { token: ada } = await world.json("token add Ada");
  const server = await startServer(world);
  const own = world.env.CARRYOVER_TOKEN;
  const askers = [[own, "one", SHOP], [own, "two", SHOP], [ada, "one", SHOP], [ada, "one", "blog"]];
  for (const [token, name, project] of askers) {
    const { call } = await httpClient(server.url, { token, name, modern: true });
    const search = async () => briefsIn((await call("search", { query: "tax", project })).text);
    assert.deepEqual([await search(), await search(), await search()], [1, 0, 0]);
  }
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const stale = await send(world, server, { method: "tools/list", params: { _meta } }, {
    "mcp-session-id": "of-an-earlier-revision",
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/list",
  });
  includes(stale.text, "remember");
});

scenario("bad bodies get JSON-RPC errors, and a bad token gets its challenge", async (world) => {
  const server = await startServer(world);
  const bodies = [["{", -32700], ["", -32700], ["null", -32600], ["[]", -32600], [
    '{"a":1}',
    -32600,
  ]];
  for (const [body, code] of bodies) {
    const { status, text } = await send(world, server, body);
    const { jsonrpc, error } = JSON.parse(text);
    assert.deepEqual([status, jsonrpc, error.code], [400, "2.0", code], body);
  }
  for (
    const [authorization, challenge] of [["Bearer old", 'Bearer error="invalid_token"'], [
      "",
      "Bearer",
    ]]
  ) {
    const { status, headers } = await send(world, server, STATUS, { authorization });
    assert.deepEqual([status, headers.get("www-authenticate")], [401, challenge]);
  }
});

import assert from "node:assert/strict";
import { createMcpRoute } from "../../../src/server/mcp_route.ts";
import { LruMap } from "../../../src/server/lru_map.ts";
import { MINUTE } from "../../../src/system/time.ts";
import { inProcess } from "../../support/in_process.ts";
import { scenario } from "../../support/world.ts";

scenario("a client without a session is briefed again after a long pause", async (world) => {
  const { env, clock, open } = inProcess(world);
  const route = createMcpRoute(env);
  const params = { name: "status", arguments: { project: "shop" } };
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const briefed = [];
  clock.now = Date.now();
  for (const minutes of [0, 20, 20, 31, 1]) {
    clock.now += minutes * MINUTE;
    const response = await route(
      new Request("http://127.0.0.1/mcp", { method: "POST", headers }),
      { jsonrpc: "2.0", id: 1, method: "tools/call", params },
      async () => (await open()).context,
    );
    briefed.push((await response.text()).includes("<carryover-brief>"));
  }
  assert.deepEqual(briefed, [true, false, false, true, false]);
});

Deno.test("a full map forgets the key that was used longest ago", () => {
  const map = new LruMap(2);
  map.set("a", 1);
  map.set("b", 2);
  map.get("a");
  map.set("c", 3);
  assert.deepEqual(["a", "b", "c"].map((key) => map.get(key)), [1, undefined, 3]);
});

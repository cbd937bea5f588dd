/** The bytes in a sync call: their size limit, and their encoding. */
import assert from "node:assert/strict";
import { identityOfRemote } from "../../../src/projects/projects.ts";
import { MAX_TRANSFER_BYTES, TRANSFER_OVERHEAD_BYTES } from "../../../src/sync/http/batch.ts";
import { PROTOCOL } from "../../../src/sync/http/protocol.ts";
import { hashedRecordKey } from "../../../src/vault/tombstones.ts";
import { startServer } from "../../support/mcp.ts";
import { bodiesIn, recordText, teammate } from "../../support/team.ts";
import { includes, posixScenario, read, snapshot, write } from "../../support/world.ts";

async function client(world, url) {
  world.configure(`mode: hybrid\nurl: ${url}\n`);
  return await teammate(world);
}

const fact = (slug, bytes) => (
  { key: hashedRecordKey(`fact-${slug}`), path: `records/fact/${slug}.md`, bytes }
);
const GOOD = fact("good", btoa(recordText("Good", "good")));

posixScenario(
  "the largest transfer travels both ways, and a larger one is named",
  async (host, another) => {
    const { url } = await startServer(host);
    const [sender, receiver] = [await client(another(), url), await client(another(), url)];
    await sender.remember("fact", "Small", "small");
    // One line cannot be split over several transfers.
    const line = (size) => `${'{"id":"a","text":"é'.padEnd(size - 4, "x")}"}\n`;
    const largest = MAX_TRANSFER_BYTES - TRANSFER_OVERHEAD_BYTES;
    write(`${sender.folder}/log/largest.jsonl`, line(largest));
    write(`${sender.folder}/log/larger.jsonl`, line(largest + 1));
    const { reports: [{ leftBehind }], failed } = await sender.syncAll();
    assert.deepEqual([failed, leftBehind.map(({ path }) => path)], [[], ["log/larger.jsonl"]]);
    await receiver.syncAll();
    assert.ok(read(`${receiver.folder}/log/largest.jsonl`) === line(largest));
  },
);

posixScenario("a server stores nothing from a request with malformed base64", async (host) => {
  const { url } = await startServer(host);
  const send = async (transfers) => {
    const input = { sessions: false, global: false, transfers, wanted: [], maxBytes: 0 };
    const request = { call: "sync", project: identityOfRemote("example.com/team/shop"), input };
    const response = await fetch(`${url}/api`, {
      method: "POST",
      headers: { authorization: `Bearer ${host.env.CARRYOVER_TOKEN}` },
      body: JSON.stringify({ protocol: PROTOCOL, request }),
    });
    return await response.json();
  };
  const before = snapshot(host.store);
  for (const bytes of [recordText("Bad", "bad"), "QUJDR", "QQ==QQ==", "QUJé", 7, null]) {
    const { error } = await send([GOOD, fact("bad", bytes)]);
    includes(error.message, '"records/fact/bad.md" are not base64');
  }
  assert.deepEqual(snapshot(host.store), before);
  await send([GOOD]);
  assert.deepEqual(bodiesIn(host), ["good"]);
});

posixScenario("a client stores nothing from a reply with malformed base64", async (world) => {
  const result = {
    ...{ buckets: [], listing: [["good", "1"], ["bad", "2"]], answered: 2, limits: {} },
    outcome: { changes: [], conflicts: [], leftBehind: [] },
  };
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => {
      const { wanted } = (await request.json()).request.input;
      const transfers = wanted.length > 0 ? [GOOD, fact("bad", "not base64!")] : [];
      return Response.json({ protocol: PROTOCOL, result: { ...result, transfers } });
    },
  );
  const machine = await client(world, `http://127.0.0.1:${server.addr.port}`);
  const { failed } = await machine.syncAll();
  includes(failed[0].message, '"records/fact/bad.md" are not base64');
  assert.deepEqual(bodiesIn(world), []);
});

import assert from "node:assert/strict";
import { decode, encode } from "../../../src/system/text.ts";
import { recordPath } from "../../../src/vault/records/files.ts";
import {
  historyKeys,
  listVersions,
  moveHistory,
  rewriteHistory,
  saveLastWritten,
  saveVersion,
} from "../../../src/vault/records/history.ts";
import { inProcess } from "../../support/in_process.ts";
import { excludes, scenario, write } from "../../support/world.ts";

scenario("versions keep their bytes, stay out of sync, and go with a purge", async (world) => {
  const memory = inProcess(world);
  const { env } = memory;
  const id = await memory.remember("trap", "Cents", "zebra words");
  const address = { owner: (await memory.open()).project.id, kind: "trap", slug: "cents" };
  const shared = world.files(/./, "vault/projects");
  const odd = new Uint8Array([0xff, 0xfe, 0x0a, 0x00, 0xe9]);
  saveVersion(env, address, { by: "sync", action: "replaced" }, odd);
  saveLastWritten(env, address);
  write(recordPath(env, address), "---\n---\nby hand");
  const [first, second] = listVersions(env, address);
  assert.deepEqual([first.by, [...first.bytes], second.by], ["sync", [...odd], "hand"]);
  assert.match(decode(second.bytes), /zebra words/);
  assert.deepEqual(world.files(/./, "vault/projects"), shared);
  await memory.call("forget", { id, purge: true });
  assert.deepEqual(listVersions(env, address), []);
  excludes(world.stored(), "zebra");
});

scenario("history can be rewritten, and follows a link", (world) => {
  const { env } = inProcess(world);
  const [from, into] = ["a", "b"].map((owner) => ({ owner, kind: "fact", slug: "x" }));
  saveVersion(env, into, { by: "person", action: "updated" }, encode("plain"));
  saveVersion(env, from, { by: "person", action: "archived", reason: "zebra" }, encode("a zebra"));
  const mask = (bytes) => encode(decode(bytes).replace("zebra", "***"));
  const rewrite = (owner) => rewriteHistory(env, owner, historyKeys(env, owner)[0], mask);
  assert.deepEqual([rewrite("a"), rewrite("b")], [1, 0]);
  moveHistory(env, "a", "b");
  assert.deepEqual(
    listVersions(env, into).map(({ number, reason, bytes }) => [number, reason, decode(bytes)]),
    [[1, undefined, "plain"], [2, "***", "a ***"]],
  );
  assert.deepEqual(listVersions(env, from), []);
});

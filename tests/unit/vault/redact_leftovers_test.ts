/** Secrets in the places that redaction most easily misses. */
import assert from "node:assert/strict";
import { writeQueued } from "../../../src/capture/queue.ts";
import { redactOwner } from "../../../src/vault/redact_stored.ts";
import { inProcess } from "../../support/in_process.ts";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";

scenario("capture redacts a key that an invisible character splits", async (world) => {
  const splitKey = `ghp_Zq7x\u200b${"Zq7x".repeat(8)}`;
  await inProcess(world).converse("one", [`Push with ${splitKey}`, `I used ${splitKey}`]);
  assert.deepEqual(world.said(), ["Push with [redacted]", "I used [redacted]"]);
});

scenario("gc --redact cleans a session's line that is not valid JSON", async (world) => {
  const memory = inProcess(world);
  await memory.converse("one", ["Connect please"]);
  const [path] = world.files(/\/sessions\//);
  write(path, '{"id":"torn","text":"Use PASS=Tr0ub4dor and th\n', { append: true });
  await memory.call("redact");
  includes(read(path), "Use PASS=[redacted] and th\n");
});

scenario("gc --redact cleans entries that still wait in the queue", async (world) => {
  const { context, project } = await inProcess(world).open();
  const at = Date.now();
  const held = [{ id: "a", at, type: "user", text: "Use PASS=Tr0ub4dor" }];
  writeQueued(context.env, { project, host: "claude", session: "one", at, held });
  // The command would first try to store the queue, which leaves entries there only when it fails.
  await redactOwner(context, project.id, false);
  includes(world.stored(), "Use PASS=[redacted]");
  excludes(world.stored(), "Tr0ub4dor");
});

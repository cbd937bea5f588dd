import assert from "node:assert/strict";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

scenario("import and doctor name a host that has changed its format", async (world) => {
  await world.repo();
  const session = claudeSession(world).user("Go");
  for (let step = 0; step < 5; step++) {
    write(session.path, '{"type":"voice_note","said":{"words":"UNSAID"}}\n', { append: true });
    session.tool("Shell", { script: "make UNSAID" });
  }
  const named = ["5 of 16 transcript lines", "voice_note (5)", "5 of 5 tool calls", "Shell (5)"];
  const assertWarns = (text) => {
    includes(text, ...named, "upgrade carryover, then run carryover import");
    excludes(text, "UNSAID");
  };
  assertWarns(await world.ok("import --dry-run"));
  await session.fire("stop");
  assertWarns((await world.run("doctor")).out);
  assertWarns(await world.ok("import"));
  const { drift } = await world.json("import");
  assert.deepEqual(
    drift.map(({ host, measure, reason, names }) => [host, measure, reason, names]),
    [
      ["claude", "records", "high", [{ name: "voice_note", count: 5 }]],
      ["claude", "calls", "high", [{ name: "Shell", count: 5 }]],
    ],
  );
});

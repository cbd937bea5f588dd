import assert from "node:assert/strict";
import { FAULTS } from "../../../scripts/simulation/faults.ts";
import { seedThatCatches, simulate } from "../../../scripts/simulation/history.ts";
import { seeded } from "../../support/property.ts";

Deno.test("200 histories of a team keep every promise", async () => {
  const first = seeded().seed;
  for (let seed = first; seed < first + 200; seed++) {
    const violation = await simulate(seed);
    assert.equal(violation?.message, undefined, `deno task simulate --show ${seed}`);
  }
});

const ONCE_BROKEN = {
  534: "a save on a signed copy that a crashed sync wrote is no conflict",
  329: "a folder that could not be read does not count as in step",
  488: "a link keeps a version that the other project has replaced",
  515: "a purge covers the signed copy of a UTF-16 record",
  4035: "a server that crashes while it signs makes no conflict",
  4365: "an edit replaces the signed copy of what it was made from",
  5080: "a version and its signed copy make one conflict copy",
  9005: "a signature is not taken for somebody's edit",
};

for (const [seed, name] of Object.entries(ONCE_BROKEN)) {
  Deno.test(name, async () => assert.equal((await simulate(Number(seed)))?.message, undefined));
}

for (const [name, fault] of Object.entries(FAULTS)) {
  Deno.test(`the simulation catches it when ${name}`, async () => {
    assert.ok(await seedThatCatches(fault, 1, 1000));
  });
}

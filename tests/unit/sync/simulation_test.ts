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

/** Rare histories that break if the named rule is taken out. Any change to the generator moves them. */
const RARE_HISTORIES = {
  4216: "a folder that could not be read does not count as in step",
  5866: "a link keeps a version that the other project has replaced",
};

for (const [seed, name] of Object.entries(RARE_HISTORIES)) {
  Deno.test(name, async () => assert.equal((await simulate(Number(seed)))?.message, undefined));
}

for (const [name, fault] of Object.entries(FAULTS)) {
  Deno.test(`the simulation catches it when ${name}`, async () => {
    assert.ok(await seedThatCatches(fault, 1, 1000));
  });
}

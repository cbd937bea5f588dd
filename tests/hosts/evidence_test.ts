/** The test behind every `wire` label in the catalog. */
import assert from "node:assert/strict";
import { HOSTS } from "../../src/hosts/catalog.ts";
import { includes, occurrences, pause } from "../support/world.ts";
import { DRIVERS, hostScenario } from "./drivers.ts";

const TRAP = "Never run the seed script twice";
const SIGNS = {
  hooks: new RegExp(TRAP),
  mcp: /Save a trap, decision, preference/,
  rules: /Call the carryover `brief` tool before you start work/,
  skills: /carryover-sessions/,
};

for (
  const { id, evidence } of HOSTS.filter(({ evidence }) => Object.values(evidence).includes("wire"))
) {
  assert.ok(DRIVERS[id], `${id} claims wire evidence, and no test drives it`);

  hostScenario(
    `${id}: is briefed once, is captured, and works on without the executable`,
    [id],
    async (world, { session, install }) => {
      await install();
      await world.remember("trap", "Seeding", TRAP);
      const [first] =
        (await session(id, "Explain the tax rules", [{ text: "Tax is added last." }])).requests;
      assert.equal(occurrences(first, TRAP), 1);
      for (const [channel, label] of Object.entries(evidence)) {
        if (label === "wire") {
          assert.ok(SIGNS[channel].test(first), `${channel} is not in the request`);
        }
      }

      // One host runs its capture hook detached.
      for (let tries = 0; tries < 50 && world.said().length < 2; tries++) {
        await pause(100);
      }
      const said = ["Explain the tax rules", "Tax is added last."];
      assert.deepEqual(world.said(), said);
      assert.equal((await world.json("import")).files, 1);
      assert.deepEqual(world.said(), said);
      assert.deepEqual(world.journal().filter(({ error }) => error), []);

      await world.remember(
        "fact",
        "Invoice numbering",
        "Invoice numbers restart every fiscal year",
      );
      const [second] = (await session(id, "Change the invoice numbering", [])).requests;
      assert.equal(occurrences(second, "restart every fiscal year"), 1);

      Deno.removeSync(world.executable);
      includes((await session(id, "Are you there", [{ text: "Still here." }])).out, "Still here.");
    },
  );
}

for (const id of ["codex", "gemini", "qwen", "opencode", "kilo", "cline"]) {
  hostScenario(
    `${id}: installed in both scopes, it is still briefed and captured once`,
    [id],
    async (world, { session, install }) => {
      await world.install(id, "local");
      await install();
      await world.remember("trap", "Seeding", TRAP);
      const [first] = (await session(id, "Explain the tax rules", [], {
        flags: id === "codex" ? ["--trust"] : [],
      })).requests;
      assert.equal(occurrences(first, TRAP), 1);
      await world.ok("status");
      assert.deepEqual(world.said(), ["Explain the tax rules", "Done."]);
    },
  );
}

/** The test behind every `wire` label in the catalog. */
import assert from "node:assert/strict";
import { HOSTS } from "../../src/hosts/catalog.ts";
import { spokenIn } from "../support/samples.ts";
import { includes, occurrences, pause } from "../support/world.ts";
import { DRIVERS, hostScenario, isTestedFully } from "./drivers.ts";
import { speakingAsPerson } from "./speaking.ts";

const TRAP = "Never run the seed script twice";
const SIGNS = {
  hooks: new RegExp(TRAP),
  mcp: /Save a trap, decision, preference/,
  rules: /Call the carryover `brief` tool before you start work/,
  skills: /carryover-sessions/,
};

for (
  const { id, evidence, dialect } of HOSTS.filter(({ evidence }) =>
    Object.values(evidence).includes("wire")
  )
) {
  assert.ok(DRIVERS[id], `${id} claims wire evidence, and no test drives it`);

  hostScenario(
    `${id}: is briefed once, is captured, is no person in its shell, and works on without the executable`,
    [id],
    async (world, { session, install }) => {
      await install();
      await world.remember("trap", "Seeding", TRAP);
      const attempt = await speakingAsPerson(world, id);
      const { briefCall, mcpCall, signs, firesNoPrompt, needsServer, writesLate } = DRIVERS[id];
      const briefed = async (prompt, ...steps) => {
        const opening = briefCall ? [briefCall(prompt)] : [];
        return (await session(id, prompt, [...opening, ...steps])).requests[opening.length];
      };
      const first = await briefed("Explain the tax rules", { text: "Tax is added last." });
      assert.equal(occurrences(first, TRAP), 1);
      for (const [channel, label] of Object.entries(evidence)) {
        if (label === "wire" && !(channel === "mcp" && mcpCall)) {
          assert.ok(
            { ...SIGNS, ...signs }[channel].test(first),
            `${channel} is not in the request`,
          );
        }
      }

      if (!dialect || writesLate) await world.ok("sessions");
      // One host runs its capture hook detached.
      for (let tries = 0; tries < 50 && spokenIn(world.entries()).length < 2; tries++) {
        await pause(100);
      }
      const said = ["Explain the tax rules", "Tax is added last."];
      assert.deepEqual(spokenIn(world.entries()), said);
      assert.equal((await world.json("import")).files, 1);
      assert.deepEqual(spokenIn(world.entries()), said);
      assert.deepEqual(world.journal().filter(({ error }) => error), []);

      await world.remember(
        "fact",
        "Invoice numbering",
        "Invoice numbers restart every fiscal year",
      );
      const second = await briefed("Change the invoice numbering", attempt.step);
      await attempt.check();
      includes(second, `Handoff from ${id}`.replace(/-sdk$/, ""), "Tax is added last.");
      const seesPrompt = briefCall || (dialect && !firesNoPrompt);
      assert.deepEqual(world.journal().filter(({ error }) => error), []);
      if (seesPrompt) assert.equal(occurrences(second, "restart every fiscal year"), 1);

      if (needsServer) await world.uninstall(id);
      Deno.removeSync(world.executable);
      includes((await session(id, "Are you there", [{ text: "Still here." }])).out, "Still here.");
    },
  );

  const { shell, mcpCall } = DRIVERS[id];
  if (!shell || !isTestedFully(id)) continue;
  hostScenario(
    `${id}: a failed command reaches the next agent`,
    [id],
    async (world, { session, install }) => {
      await install();
      const steps = [shell("sh check-prices.sh"), ...mcpCall ? [mcpCall(world.cwd)] : [], {
        text: "It is missing.",
      }];
      const { requests } = await session(id, "Add a discount to the cart", steps);
      if (mcpCall) includes(requests.at(-1), "Bound to project");
      if (!dialect) await world.ok("sessions");
      const { handoff } = await world.json("handoff");
      assert.deepEqual([handoff.task, handoff.failedCommand], [
        "Add a discount to the cart",
        "sh check-prices.sh",
      ]);
      includes(handoff.error, "check-prices.sh");
      assert.deepEqual(world.journal().filter(({ error }) => error), []);
      assert.deepEqual(
        (await world.json("doctor")).checks.filter(({ status }) => status !== "ok"),
        [],
      );
    },
  );
}

for (
  const id of ["codex", "gemini", "qwen", "opencode", "kilo", "cline", "pi"].filter(isTestedFully)
) {
  hostScenario(
    `${id}: installed in both scopes, it is still briefed and captured once`,
    [id],
    async (world, { session, install }) => {
      await world.install(id, "local");
      await install();
      await world.remember("trap", "Seeding", TRAP);
      const [first] = (await session(id, "Explain the tax rules", [], {
        flags: { codex: ["--trust"], pi: ["--approve"] }[id],
      })).requests;
      assert.equal(occurrences(first, TRAP), 1);
      await world.ok("status");
      assert.deepEqual(spokenIn(world.entries()), ["Explain the tax rules", "Done."]);
    },
  );
}

import assert from "node:assert/strict";
import { installIn } from "../../support/in_process.ts";
import { includes, scenario, snapshot } from "../../support/world.ts";

scenario(
  "without a runnable carryover, an install is refused unless it is forced",
  async (world) => {
    const env = world.environment("linux", { PATH: "" });
    const { status, preflight } = await installIn(env, "claude");
    assert.deepEqual([status, preflight.ok, preflight.command], ["refused", false, null]);
    includes(preflight.warnings[0], "No runnable carryover");
    assert.deepEqual(snapshot(world.home), {});
    assert.equal((await installIn(env, "claude", { policy: "force" })).status, "applied");
  },
);

/** Copilot CLI for Windows does not start under Wine, so the Linux build reads its Windows hooks. */
import assert from "node:assert/strict";
import { installIn } from "../support/in_process.ts";
import { includes } from "../support/world.ts";
import { hostScenario } from "./drivers.ts";

hostScenario(
  "copilot: the hooks that are installed on Windows start the executable without a shell",
  ["copilot"],
  async (world, { session }) => {
    Deno.symlinkSync(world.executable, `${world.executable}.exe`);
    await installIn(world.environment("windows"), "copilot", { channels: ["hooks"] });
    Deno.removeSync(`${world.store}/bin`, { recursive: true });
    await world.remember("trap", "Cents", "Totals are integers");
    const { requests } = await session("copilot", "Add a cart", []);
    includes(requests[0], "Totals are integers");
    assert.deepEqual(world.journal().filter(({ error }) => error), []);
  },
);

import assert from "node:assert/strict";
import { excludes, includes, scenario } from "../../support/world.ts";

scenario("remember, edit and list show a trap's command, and whether it stops", async (world) => {
  await world.repo();
  const saved = await world.ok([
    "remember",
    "Dump first",
    "--command",
    "pnpm db:migrate",
    "--stop",
  ]);
  includes(saved, 'first attempt to run "pnpm db:migrate" is stopped');
  excludes(saved, "--kind");
  includes(await world.ok("list"), 'stops "pnpm db:migrate"');
  const [{ id, commands, stop }] = (await world.json("list")).records;
  assert.deepEqual([commands, stop], [["pnpm db:migrate"], true]);

  includes(await world.ok(["edit", id, "--no-stop"]), '"pnpm db:migrate"', "is not stopped");
  includes(await world.ok("list"), 'warns about "pnpm db:migrate"');
});

scenario("a path that never existed is not said to be gone", async (world) => {
  await world.repo();
  await world.remember("trap", "Round in cents", "Floats drift", "--path", "cart/**");
  for (const command of ["list", "brief"]) {
    includes(await world.ok(command), "stale: its paths match no file");
  }
});

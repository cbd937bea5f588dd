/** What a second machine is told when the sessions stayed on the first machine. */
import { emptyRemote, SHOP } from "../../support/team.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, scenario } from "../../support/world.ts";

const HINT = "sessions are not synced";
const TASK = "Add discount codes to the cart";

async function twoMachines(desktop, laptop) {
  for (const world of [desktop, laptop]) await world.repo("shop", SHOP);
  claudeSession(desktop).user(TASK).agent("I have begun.");
  await desktop.ok("import");
  return [desktop, laptop];
}

for (const flag of ["--remote", "--bundle"]) {
  scenario(`${flag}: an empty brief says why, and the advice works`, async (world, another) => {
    const [desktop, laptop] = await twoMachines(world, another());
    const place = flag === "--remote" ? await emptyRemote(world) : `${world.root}/all.bundle`;
    const sync = `sync ${flag} ${place}`;
    excludes(await laptop.ok("brief"), HINT);
    includes(await desktop.ok(`${sync} --yes`), HINT);
    excludes(await desktop.ok(sync), HINT);
    const report = await laptop.ok(sync);
    includes(report, HINT);
    includes(await laptop.ok("brief"), "No memory yet", HINT);
    includes(await laptop.context("session-start", { session_id: "first" }), HINT);
    excludes(await laptop.ok("brief", { cwd: await laptop.repo("blog") }), HINT);

    for (const machine of [desktop, laptop]) {
      await machine.ok(/carryover (config .*)/.exec(report)[1]);
      excludes(await machine.ok(`${sync} --yes`), HINT);
    }
    const brief = await laptop.ok("brief");
    includes(brief, TASK);
    excludes(brief, HINT);
  });
}

scenario("the first sync of one project names --sessions", async (world, another) => {
  const machines = await twoMachines(world, another());
  const sync = `sync --project . --remote ${await emptyRemote(world)}`;
  for (const machine of machines) includes(await machine.ok(sync), HINT, "--sessions");
  includes(await machines[1].ok("brief"), HINT);
  for (const machine of machines) excludes(await machine.ok(`${sync} --sessions`), HINT);
  includes(await machines[1].ok("brief"), TASK);
});

/** A `--stop` trap in a home folder that is really read-only. */
import { installedStopHook } from "../support/stops.ts";
import { must, onBothBuilds } from "../support/tools.ts";
import { includes, read, write } from "../support/world.ts";

onBothBuilds("in a read-only home a stop refuses every attempt, and says so", async (world) => {
  await world.repo();
  await world.install("claude");
  await world.remember("trap", "Dump first", "Always", "--command", "make seed", "--stop");
  // No cache can take this edit in.
  const [trap] = world.files(/records\/trap\/.*\.md$/);
  write(trap, read(trap).replace("make seed", "pnpm db:migrate"));
  const refusal = installedStopHook(world);
  await must(world, "mount", ["--bind", "-o", "ro", world.home, world.home]);
  try {
    for (let attempt = 0; attempt < 2; attempt++) {
      includes(await refusal("pnpm db:migrate", "one") ?? "", "will stop every attempt", "Dump");
    }
  } finally {
    await must(world, "umount", [world.home]);
  }
  includes(await refusal("pnpm db:migrate", "one") ?? "", "only once");
});

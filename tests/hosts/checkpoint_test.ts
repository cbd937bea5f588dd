/** What real hosts do with the checkpoint after a commit. */
import assert from "node:assert/strict";
import { HOSTS } from "../../src/hosts/catalog.ts";
import { COMMIT_CHECKPOINT } from "../support/committing.ts";
import { excludes, occurrences } from "../support/world.ts";
import { DRIVERS, hostScenario, isTestedFully } from "./drivers.ts";

const GIT = "git -c user.name=test -c user.email=test@example.com";

for (const { id, dialect } of HOSTS) {
  const { shell } = DRIVERS[id] ?? {};
  if (!shell || !isTestedFully(id) || !dialect?.contextEvents.includes("post-tool")) continue;

  hostScenario(`${id}: a checkpoint follows the first commit`, [id], async (world, host) => {
    await host.install();
    const { requests } = await host.session(id, "Commit the cart", [
      shell(`${GIT} commit -m Nothing`),
      shell(`${GIT} commit -q --allow-empty -m Cart`),
      shell(`${GIT} commit --allow-empty -m Coupons`),
    ]);
    const counts = requests.map((request) => occurrences(request, COMMIT_CHECKPOINT));
    assert.deepEqual(counts, [0, 0, 1, 1]);
    excludes(world.stored(), COMMIT_CHECKPOINT);
    assert.deepEqual(world.journal().filter(({ error }) => error), []);
  });
}

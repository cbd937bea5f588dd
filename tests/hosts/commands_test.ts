/** What real hosts do with a hint after a failed command, and with a trap that stops one. */
import assert from "node:assert/strict";
import { HOSTS } from "../../src/hosts/catalog.ts";
import { exists } from "../../src/system/files.ts";
import { excludes, includes, occurrences, read, write } from "../support/world.ts";
import { DRIVERS, hostScenario, isTestedFully } from "./drivers.ts";

const TEST = 'if [ -e "ready" ]; then echo ok; else echo "Error: no fixtures"; exit 1; fi\n';
const HINT = "run `sh build.sh` before `sh run-tests.sh`";

for (const { id, dialect } of HOSTS) {
  const { shell } = DRIVERS[id] ?? {};
  if (!shell || !isTestedFully(id) || !dialect?.contextEvents.includes("post-tool")) continue;

  hostScenario(
    `${id}: learns a repair, and hints it once`,
    [id],
    async (world, { session, install }) => {
      await install();
      write(`${world.cwd}/run-tests.sh`, TEST);
      write(`${world.cwd}/build.sh`, ": >ready\n");
      const [test, prepare] = [shell("sh run-tests.sh"), shell("sh build.sh")];
      for (const subject of ["discount", "coupon"]) {
        const { requests } = await session(id, `Add a ${subject} to the cart`, [
          test,
          prepare,
          test,
        ]);
        excludes(requests.at(-1), HINT);
        Deno.removeSync(`${world.cwd}/ready`);
      }
      const { requests } = await session(id, "Add a gift card to the cart", [
        test,
        shell("sh run-tests.sh -v"),
      ]);
      assert.deepEqual(requests.map((request) => occurrences(request, HINT)), [0, 1, 1]);
      excludes(world.stored(), "What got past");
      assert.deepEqual(world.journal().filter(({ error }) => error), []);
    },
  );

  hostScenario(
    `${id}: a stop ${
      dialect.canRefuseCommand ? "refuses the first attempt" : "is told afterwards"
    }`,
    [id],
    async (world, { session, install }) => {
      await install();
      write(`${world.cwd}/api/migrate.sh`, "echo ran >>runs\n");
      await world.ok(["remember", "Dump the database first", "--command", "migrate.sh", "--stop"]);
      const migrate = shell(`cd ${world.cwd}/api && sh migrate.sh --to 12`);
      const told = "Stored traps for th";
      const { requests } = await session(id, "Migrate the database", [
        shell('echo "sh migrate.sh"'),
        migrate,
      ]);
      assert.deepEqual(requests.map((request) => occurrences(request, told)), [0, 0, 1]);
      assert.equal(exists(`${world.cwd}/api/runs`), !dialect.canRefuseCommand);
      // A refusal is no failure.
      assert.equal((await world.json("handoff")).handoff.failedCommand, undefined);
      if (!dialect.canRefuseCommand) return;
      const again = await session(id, "Migrate the database again", [migrate, migrate]);
      includes(again.requests[1], "has not run", "Dump the database first");
      assert.equal(read(`${world.cwd}/api/runs`), "ran\n");
      assert.deepEqual(world.journal().filter(({ error }) => error), []);
    },
  );
}

/** Homes as earlier releases left them. They hold absolute paths, so each is unpacked where it was made. */
import assert from "node:assert/strict";
import { NO_DEADLINE } from "../../src/system/deadline.ts";
import { removeTree } from "../../src/system/files.ts";
import { withLock } from "../../src/system/lock.ts";
import { makeWorld, PLATFORM, ROOT } from "./world.ts";

/**
 * A test in the folder `root`, unpacked from an archive in `tests/fixtures/`. With `member`, the archive
 * holds many such folders. `machine(name)` gives the machine with another home there.
 */
export function recordedScenario(name, { archive, root: at, member = "" }, body) {
  const options = { ignore: PLATFORM !== "linux", sanitizeResources: false, sanitizeOps: false };
  const root = member ? `${at}/${member}` : at;
  Deno.test(name, options, () =>
    withLock(`${root}.lock`, NO_DEADLINE, async () => {
      removeTree(root);
      const worlds = [makeWorld("home", root)];
      try {
        const args = ["--no-same-owner", "-xzf", `${ROOT}/tests/fixtures/${archive}`, "-C", at];
        const { code, err } = await worlds[0].exec("tar", [
          ...args,
          ...member ? [`./${member}`] : [],
        ]);
        assert.equal(code, 0, err);
        await body(worlds[0], (home) => worlds[worlds.push(makeWorld(home, root)) - 1]);
      } finally {
        for (const world of worlds) {
          Deno.mkdirSync(root, { recursive: true });
          await world.close();
        }
      }
    }));
}

export const in010 = (member) => ({
  archive: "homes-0.1.0.tar.gz",
  root: "/tmp/carryover-recorded-0.1.0",
  member,
});

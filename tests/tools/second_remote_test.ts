/** What `sync` asks on a terminal when it is given a second remote. */
import assert from "node:assert/strict";
import { emptyRemote, teammate } from "../support/team.ts";
import { converse } from "../support/terminal.ts";
import { onBothBuilds } from "../support/tools.ts";

const [ENTER, DOWN, END] = ["\r", "\x1b[B", "\x04"];

onBothBuilds("sync asks whether a second remote is added or replaces the first", async (world) => {
  const first = await emptyRemote(world, "first.git");
  const second = await emptyRemote(world, "second.git");
  const third = await emptyRemote(world, "third.git");
  await (await teammate(world)).share(first, { remember: true });
  const answers = [[second, [END], [first]], [second, [ENTER], [first, second]], [third, [
    DOWN,
    ENTER,
  ], [third]]];
  for (const [remote, keys, remembered] of answers) {
    await converse(world, `sync --project . --remote ${remote}`, [["Replace: sync only", ...keys]]);
    assert.deepEqual((await world.json("status")).remotes.map(({ url }) => url), remembered);
  }
});

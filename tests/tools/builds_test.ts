import assert from "node:assert/strict";
import { bundle } from "../../scripts/build/bundle.ts";
import { LAUNCHER } from "../../scripts/build/scratch.ts";
import { compile } from "../../scripts/build/compile.ts";
import { walkFiles } from "../../src/system/files.ts";
import { claudeSession } from "../support/transcripts.ts";
import { includes, read, scenario } from "../support/world.ts";

scenario("the compat build carries SQLite once, and under 4.2 MB in all", async (world) => {
  await bundle(`${world.root}/bundle`, "compat");
  const files = [...walkFiles(`${world.root}/bundle`)];
  assert.equal(files.filter((path) => read(path).includes("application/gzip;base64")).length, 1);
  const size = files.reduce((sum, path) => sum + Deno.statSync(path).size, 0);
  assert.ok(size < 4_200_000, `${size} bytes`);
});

scenario("no hook's file loads SQLite", async (world) => {
  await bundle(`${world.root}/bundle`, "release");
  const loading = [...walkFiles(`${world.root}/bundle`)].filter((path) =>
    read(path).includes("node:sqlite")
  );
  assert.ok(loading.length > 0);
  assert.deepEqual(loading.filter((path) => path.includes("/parts/hook.")), []);
});

scenario("two builds on one home both find every new turn", async (world) => {
  await world.repo();
  const builds = [LAUNCHER, `${world.root}/compat/carryover`];
  await compile(builds[1], "compat");
  const session = claudeSession(world);
  for (const [turn, animal] of ["otter", "mink", "seal"].entries()) {
    world.executable = builds[turn % 2];
    await session.user(`Feed the ${animal}`).fire("stop");
    for (const build of builds) {
      world.executable = build;
      includes(await world.ok(["search", animal]), `${session.name}:${turn + 1} `);
    }
  }
});

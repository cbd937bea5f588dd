import assert from "node:assert/strict";
import { runHousekeeping } from "../../../src/events/housekeeping.ts";
import { statePath } from "../../../src/home/state.ts";
import { NO_DEADLINE } from "../../../src/system/deadline.ts";
import { exists, walkFiles } from "../../../src/system/files.ts";
import { withTemporaryLock } from "../../../src/system/lock.ts";
import { DAY } from "../../../src/system/time.ts";
import { inProcess } from "../../support/in_process.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { includes, pause, read, scenario, write } from "../../support/world.ts";

scenario("a session's state goes by itself, and its memory stays", async (world) => {
  const memory = inProcess(world);
  const session = claudeSession(world).user("Feed the otter at noon").agent("Fed.");
  for (const event of ["session-start", "stop", "session-end"]) {
    await memory.hook(event, "claude", session.payload);
  }
  const left = () =>
    world.files(new RegExp(session.name), "state").map((path) => /state\/(\w+)/.exec(path)[1]);
  assert.deepEqual(left(), ["cache", "contexts", "cursors", "queue"]);
  const later = async (days) => {
    memory.clock.now = Date.now() + days * DAY;
    const brief = await memory.hook("session-start", "claude", { session_id: `s${days}` });
    await runHousekeeping((await memory.open()).context, "session-start");
    return brief;
  };
  await later(2);
  assert.deepEqual(left(), ["cache", "contexts", "cursors"]);
  await later(32);
  assert.deepEqual(left(), ["cursors"]);
  Deno.removeSync(session.path);
  includes(await later(64), "Feed the otter at noon");
  assert.deepEqual(left(), []);
});

scenario("a backlog is pruned in bounded steps, and what is in use stays", async (world) => {
  const memory = inProcess(world);
  const { env } = memory;
  const old = (path) => (Deno.utimeSync(write(path, "{}"), 1000, 1000), path);
  for (let n = 0; n < 50; n++) {
    old(statePath(env, "sessionState", `p${n % 3}`, `s${n}`));
    old(statePath(env, "sessionLock", `s${n}`));
  }
  old(`${statePath(env, "machine")}.7.carryover-tmp`);
  const held = old(statePath(env, "cursorLock", "held"));
  const kept = [
    held,
    write(statePath(env, "sessionState", "p0", "young"), "{}"),
    old(statePath(env, "heldEntries", "p0", "s0", "entry")),
    old(statePath(env, "backup", "settings.json")),
    old(statePath(env, "lock", "p0.records")),
  ];
  const { context } = await memory.open();
  const files = () => [...walkFiles(`${world.store}/state`)];
  const removed = [];
  await withTemporaryLock(held, NO_DEADLINE, async () => {
    do {
      const before = files().length;
      await runHousekeeping({ ...context, deadline: 0 }, "stop");
      removed.push(before - files().length);
    } while (read(statePath(env, "pruningProgress")));
    assert.deepEqual(kept.filter((path) => !exists(path)), []);
  });
  assert.ok(removed.length > 4 && Math.max(...removed) <= 20, removed.join());
  assert.deepEqual(files().filter((path) => /\/s\d+\.(?:json|session)$|tmp$/.test(path)), []);

  const late = old(statePath(env, "sessionState", "p0", "late"));
  await runHousekeeping(context, "stop");
  assert.ok(exists(late), "the next round is a day away");
});

scenario("a lock whose file goes with each holder still admits one at a time", async (world) => {
  const path = `${world.root}/locks/a`;
  let [inside, most] = [0, 0];
  await Promise.all(Array.from({ length: 12 }, async (_, n) => {
    await pause(n * 3);
    await withTemporaryLock(path, NO_DEADLINE, async () => {
      most = Math.max(most, ++inside);
      await pause(5);
      inside--;
    });
  }));
  assert.deepEqual([most, exists(path)], [1, false]);
});

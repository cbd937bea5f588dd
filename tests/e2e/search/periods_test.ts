/** `--since` and `--until` in `search` and `sessions`. */
import assert from "node:assert/strict";
import { inProcess } from "../../support/in_process.ts";
import { startServer } from "../../support/mcp.ts";
import { line } from "../../support/transcripts.ts";
import { includes, posixScenario, scenario, write } from "../../support/world.ts";

const transcript = (world, id, times) =>
  write(
    `${world.root}/${id}.jsonl`,
    times.map((time, n) =>
      line(world.cwd, "user", `walrus ${n}`, { timestamp: new Date(time).toISOString() })
    ).join(""),
  );

scenario("a period finds its part of a long session, and no idle session", async (world) => {
  const memory = inProcess(world);
  const march = (day, minute = 0) => new Date(2026, 2, day, 12, minute);
  const busyDay = (day) => Array.from({ length: 60 }, (_, minute) => march(day, minute));
  await memory.import(
    transcript(world, "long", [...busyDay(2), march(4), ...busyDay(6)]),
    transcript(world, "idle", [march(2), march(6)]),
  );
  await memory.remember("fact", "Walrus", "saved today");
  const period = { since: "March 4 2026", until: "2026-03-04" };
  const { results } = await memory.call("search", { query: "walrus", ...period });
  assert.deepEqual(results.map(({ id }) => id), ["claude-long:61"]);
  assert.deepEqual((await memory.call("sessions", period)).sessions.map(({ id }) => id), [
    "claude-long",
  ]);
  assert.equal((await memory.call("sessions", { id: "long", ...period })).entries.length, 1);
  includes(await memory.text("sessions", { until: "2025" }), "No session matches");
});

posixScenario("in remote mode a day is the client's day", async (world, another) => {
  const server = await startServer(another());
  await world.repo();
  world.configure(`mode: remote\nurl: ${server.url}\n`);
  // In Auckland this time is on March 4, and in Honolulu on March 3.
  const payload = {
    session_id: "a",
    transcript_path: transcript(world, "a", ["2026-03-03T20:00Z"]),
  };
  await world.hook("stop", "claude", payload);
  const day = ["--since", "4 March 2026", "--until", "2026-03-04"];
  for (const [TZ, count] of [["Pacific/Auckland", 1], ["Pacific/Honolulu", 0]]) {
    const options = { env: { TZ } };
    assert.equal((await world.json(["search", "walrus", ...day], options)).results.length, count);
    assert.equal((await world.json(["sessions", ...day], options)).sessions.length, count);
  }
});

/** Each host's documented payload, and the exact shape of its reply. */
import assert from "node:assert/strict";
import { HOSTS } from "../../../src/hosts/catalog.ts";
import { exists, listNames } from "../../../src/system/files.ts";
import { inProcess } from "../../support/in_process.ts";
import { sample, samplesNamed } from "../../support/samples.ts";
import { excludes, ROOT, scenario } from "../../support/world.ts";
import { HOOK_HOSTS } from "../../../src/hosts/hooks.ts";
import { hostHistoryOf } from "../../../src/hosts/histories.ts";
import { unhookedHistoryFiles } from "../../../src/hosts/unhooked_history.ts";
import { READERS } from "../../support/readers.ts";

const BRIEFS = samplesNamed(/^expect-brief\.json$/);

scenario("each host's folder is listed in the index of every file that it has", (world) => {
  const { env } = inProcess(world);
  const having = (file) =>
    listNames(`${ROOT}/src/hosts`).filter((name) =>
      !name.endsWith(".ts") && exists(`${ROOT}/src/hosts/${name}/${file}`)
    ).sort();
  const ids = HOSTS.map(({ id }) => id);
  assert.deepEqual(having("host.ts"), ids.toSorted());
  assert.deepEqual(HOOK_HOSTS.map(({ id }) => id), ids);
  assert.deepEqual(having("transcript.ts"), Object.keys(READERS).sort());
  const withHistory = HOSTS.filter((host) => Object.keys(hostHistoryOf(host)).length > 0);
  assert.deepEqual(having("history.ts"), withHistory.map(({ id }) => id).sort());
  assert.deepEqual(having("history_files.ts"), Object.keys(unhookedHistoryFiles(env, [])).sort());
  for (const { id, storesSessionsInDatabase = false } of HOSTS) {
    assert.equal(storesSessionsInDatabase, READERS[id]?.form === "database", id);
  }
});

Deno.test("every host has the samples that its abilities call for", () => {
  const idsOf = (test) => HOSTS.filter(test).map(({ id }) => id).sort();
  const having = (pattern) => [...new Set(samplesNamed(pattern).map(({ host }) => host))];
  assert.deepEqual(having(/^expect-brief/), idsOf(({ dialect }) => dialect?.contextEvents.length));
  assert.deepEqual(
    having(/^driver/),
    idsOf(({ evidence }) => Object.values(evidence).includes("wire")),
  );
});

for (const { host, name } of BRIEFS) {
  scenario(`${host} is briefed once, in its own shape`, async (world) => {
    const memory = inProcess(world);
    await memory.remember("trap", "Stored", "mind the gap");
    const { text } = await memory.call("brief");
    const { event, payload, variables, reply, silence = "" } = JSON.parse(
      sample(world, name),
      (_, value) => value === "{{brief}}" ? text : value,
    );
    const sent = typeof payload === "string"
      ? JSON.parse(sample(world, `${host}/${payload}`))
      : payload;
    const fire = (event) => memory.hook(event, host, { cwd: undefined, ...sent }, variables);
    const given = await fire(event);
    assert.deepEqual(typeof reply === "string" ? given : JSON.parse(given), reply);
    assert.deepEqual([await fire(event), await fire("stop")], [silence, silence]);
    excludes(world.stored(), "dev@example.com");
  });
}

scenario("a host's alias, in any letter case, is as good as its id", async (world) => {
  const memory = inProcess(world);
  const session = await memory.converse("s", ["Feed the otter"]);
  for (const host of ["claude", "claude-code", "Claude-Code"]) {
    assert.equal((await memory.call("sessions", { host })).sessions[0]?.id, session);
    assert.equal(
      (await memory.call("search", { host, query: "otter" })).results[0]?.session,
      session,
    );
  }
  assert.deepEqual((await memory.call("sessions", { host: "openai" })).sessions, []);
});

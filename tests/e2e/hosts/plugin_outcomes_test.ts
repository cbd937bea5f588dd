/** Plugins shorten the messages that they hand on. What they keep must still tell each outcome. */
import assert from "node:assert/strict";
import { findingsIn, sample } from "../../support/samples.ts";
import { posixScenario, write } from "../../support/world.ts";

/** Each driver gives the plugin the rows of the host's sample database, as the host would. */
const PLUGINS = {
  opencode: {
    path: ".config/opencode/plugins/carryover.js",
    driver: `
const data = rows.message.map(({ id, data }) => ({
  info: { id, ...data },
  parts: rows.part.filter((part) => part.message_id === id).map(({ id, data }) => ({ id, ...data })),
}));
const session = { messages: async () => ({ data }), get: async () => ({}) };
const hooks = await plugin.Carryover({ client: { session }, directory: Deno.cwd() });
await hooks.event({ event: { type: "session.idle", properties: { sessionID: "a" } } });
await hooks.dispose();`,
  },
  openclaw: {
    path: ".openclaw/extensions/carryover/index.js",
    driver: `
const handlers = {};
plugin.default.register({ on: (event, handler) => handlers[event] = handler });
const messages = rows.transcript_events.flatMap((row) => row.event_json.message ?? []);
await handlers.agent_end({ messages }, { sessionId: "s", workspaceDir: Deno.cwd() });`,
  },
};

for (const [id, { path, driver }] of Object.entries(PLUGINS)) {
  posixScenario(`${id}'s plugin hands on how each command ended`, async (world) => {
    await world.repo();
    await world.install(id);
    const script = write(
      `${world.root}/driver.js`,
      `const plugin = await import(Deno.args[0]);
const rows = ${sample(world, `${id}/commands.story.db-rows.json`)};${driver}`,
    );
    await world.exec(Deno.execPath(), [
      "run",
      "-A",
      "--no-config",
      script,
      `${world.home}/${path}`,
    ]);
    const expected = JSON.parse(sample(world, `${id}/expect-history.commands.json`));
    const found = findingsIn(world.entries());
    for (const key of ["said", "passed", "failed", "unknown"]) {
      assert.deepEqual(found[key], expected[key], key);
    }
  });
}

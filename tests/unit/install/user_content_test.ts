/** The user's own content outlasts install and removal, also when carryover's state is damaged. */
import assert from "node:assert/strict";
import { environmentOn, installIn } from "../../support/in_process.ts";
import { read, readJson, scenario, write } from "../../support/world.ts";

/** Installs or removes one channel of one host. */
function installerFor(world, host, channel) {
  const env = environmentOn(world, "linux");
  const run = (remove) => installIn(env, host, { channels: [channel], remove });
  return { install: () => run(false), uninstall: () => run(true) };
}

const cursorServers = (world) => `${world.home}/.cursor/mcp.json`;

scenario("install keeps a byte-order mark", async (world) => {
  const path = write(cursorServers(world), '\uFEFF{ "theme": "dark" }\n');
  const { status } = await installerFor(world, "cursor", "mcp").install();
  assert.deepEqual([status, ...Deno.readFileSync(path).slice(0, 3)], ["applied", 0xef, 0xbb, 0xbf]);
});

scenario("removal keeps the user's settings when the backup is gone", async (world) => {
  const path = write(cursorServers(world), '{ "theme": "dark" }\n');
  const { install, uninstall } = installerFor(world, "cursor", "mcp");
  await install();
  Deno.removeSync(`${world.store}/state/backups`, { recursive: true });
  await uninstall();
  assert.deepEqual(readJson(path), { theme: "dark" });
});

scenario("removal keeps an empty file of the user's that the host has rewritten", async (world) => {
  const path = write(cursorServers(world), "{}\n");
  const { install, uninstall } = installerFor(world, "cursor", "mcp");
  await install();
  write(path, JSON.stringify(readJson(path)));
  await uninstall();
  assert.deepEqual(readJson(path), {});
});

scenario("install changes no file when it cannot write its receipts", async (world) => {
  const path = write(cursorServers(world), "{}\n");
  const { install, uninstall } = installerFor(world, "cursor", "mcp");
  await install();
  await uninstall();
  const receipts = `${world.store}/state/receipts.json`;
  Deno.removeSync(receipts);
  write(`${receipts}/in-the-way`, "");
  await assert.rejects(install);
  assert.equal(read(path), "{}\n");
});

scenario(
  "removal keeps carryover's file of hooks once the user has added a hook",
  async (world) => {
    const { install, uninstall } = installerFor(world, "copilot", "hooks");
    await install();
    const path = `${world.home}/.copilot/hooks/carryover.json`;
    const settings = readJson(path);
    Object.values(settings.hooks)[0].push({ type: "command", command: "./my-hook.sh" });
    const edited = read(write(path, JSON.stringify(settings)));
    await uninstall();
    assert.equal(read(path), edited);
  },
);

scenario("markers in a nested code fence are the user's example, and stay", async (world) => {
  const block = "<!-- carryover:start -->\nMy example\n<!-- carryover:end -->";
  const example = `\`\`\`\`md\n\`\`\`\n${block}\n\`\`\`\n\`\`\`\`\n`;
  const path = write(`${world.home}/.codex/AGENTS.md`, example);
  await installerFor(world, "codex", "rules").install();
  assert.ok(read(path).startsWith(`${example}\n<!-- carryover:start -->`), read(path));
});

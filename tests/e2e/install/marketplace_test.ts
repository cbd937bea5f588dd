/** The marketplace's plugin without a host: its hook script, and what doctor makes of it. */
import assert from "node:assert/strict";
import { stdioClient } from "../../support/mcp.ts";
import { includes, posixScenario, read, ROOT, scenario, write } from "../../support/world.ts";

const TRAP = "Never run the seed script twice";

function sessionStart(world, session) {
  const args = [`${ROOT}/plugins/carryover/hook.sh`, "session-start", "--host", "claude"];
  return world.exec("sh", args, {
    input: JSON.stringify({ session_id: session, cwd: world.cwd, source: "startup" }),
    env: { CLAUDE_PLUGIN_DATA: `${world.home}/plugin data` },
  });
}

posixScenario(
  "the plugin's hook tells of a missing executable once, and finds one off PATH",
  async (world) => {
    await world.repo();
    await world.remember("trap", "Seeding", TRAP);
    const together = await Promise.all(["a", "b"].map((session) => sessionStart(world, session)));
    assert.deepEqual(together.map(({ code, err }) => [code, err]), [[0, ""], [0, ""]]);
    includes(JSON.parse(together.map(({ out }) => out).join("")).systemMessage, "docs/install.md");

    // Only the bridge knows where this executable is.
    await world.install("codex");
    includes((await sessionStart(world, "c")).out, TRAP);
    await world.uninstall("codex");
    Deno.mkdirSync(`${world.home}/.local/bin`, { recursive: true });
    Deno.symlinkSync(world.executable, `${world.home}/.local/bin/carryover`);
    includes((await sessionStart(world, "d")).out, TRAP);
  },
);

scenario("a plugin counts where the host's settings switch it on", async (world) => {
  await world.repo();
  const plugged = async () =>
    (await world.json("hosts")).hosts.flatMap(({ id, plugin }) => plugin ? id : []);
  const claude = (path, on) =>
    write(path, JSON.stringify({ enabledPlugins: { "carryover@team": on, "other@team": true } }));
  const codex = `${world.home}/.codex/config.toml`;
  claude(`${world.home}/.claude/settings.json`, true);
  write(codex, '[plugins."carryover@carryover"]\nenabled = true\n');
  assert.deepEqual(await plugged(), ["claude", "codex"]);
  const { out } = await world.run("doctor");
  includes(out, "carryover is not on PATH", "the plugin's hooks are not approved");

  claude(`${world.cwd}/.claude/settings.local.json`, false);
  write(codex, 'features.plugins = false\n[plugins."carryover@carryover"]\nenabled = true\n');
  assert.deepEqual(await plugged(), []);
});

posixScenario(
  "the plugin's server stands back only for an installed one that can run",
  async (world) => {
    await world.repo();
    const hasTools = async () => {
      const { client } = await stdioClient(world, { env: { CARRYOVER_PLUGIN: "claude" } });
      return !!client.getServerCapabilities().tools;
    };
    assert.equal(await hasTools(), true);
    await world.install("claude");
    assert.equal(await hasTools(), false);
    const path = `${world.home}/.claude.json`;
    write(path, read(path).replace(world.executable, `${world.root}/gone/carryover`));
    assert.equal(await hasTools(), true);
  },
);

posixScenario("the plugin's hook finds no program through a relative PATH entry", async (world) => {
  await world.repo();
  for (const name of ["carryover", "sed", "bin/carryover"]) {
    write(`${world.cwd}/${name}`, "#!/bin/sh\n: >planted-program-ran\n", { mode: 0o755 });
  }
  const args = [`${ROOT}/plugins/carryover/hook.sh`, "session-start", "--host", "claude"];
  for (const PATH of ["", `.:bin:${world.env.PATH}`]) {
    await world.exec("/bin/sh", args, { input: "{}", env: { PATH } });
    assert.throws(() => read(`${world.cwd}/planted-program-ran`), Deno.errors.NotFound);
  }
});

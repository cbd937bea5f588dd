import assert from "node:assert/strict";
import { installed } from "../../support/real_hosts.ts";
import { inputOf } from "../../support/streams.ts";
import { read, write } from "../../support/world.ts";

const CODEX = installed(
  "codex",
  "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex",
);

function codexConfig(url) {
  return `model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false, daemon_auto_start = false, daemon_updates = false }
model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_API_KEY", wire_api = "responses", request_max_retries = 0, stream_max_retries = 0 }
`;
}

/** What the user does on Codex's approval screen. Only a test's scratch home is ever approved. */
async function approveCodexHooks(world) {
  const child = world.start(CODEX, ["app-server"], {
    stderr: "null",
    env: { MOCK_API_KEY: "dummy" },
  });
  const { send, next } = inputOf(child);
  await send({
    id: 1,
    method: "initialize",
    params: { clientInfo: { name: "test", version: "1" } },
  });
  await next(({ id }) => id === 1);
  await send({ id: 2, method: "hooks/list", params: { cwds: [world.cwd] } });
  const { hooks, warnings } = (await next(({ id }) => id === 2)).result.data[0];
  child.kill();
  assert.deepEqual(warnings, []);
  const waiting = hooks.filter(({ trustStatus }) => trustStatus !== "trusted");
  const tables = waiting.map(({ key, currentHash }) => {
    // A plugin's hook is approved together with all of the plugin's files.
    const [hook, content] = currentHash.split("/");
    return `\n[hooks.state."${key}"]\ntrusted_hash = "${hook}"\n` +
      (content ? `trusted_content_hash = "${content}"\n` : "");
  });
  write(
    `${world.home}/.codex/config.toml`,
    read(`${world.home}/.codex/config.toml`) + tables.join(""),
  );
}

export default {
  package: "@openai/codex",
  prepare: (world, url) => write(`${world.home}/.codex/config.toml`, codexConfig(url)),
  approve: approveCodexHooks,
  /** What the user types to get the plugin. */
  plugin(world, marketplace) {
    const path = `${world.home}/.codex/config.toml`;
    write(path, read(path).replace("plugins = false", "plugins = true"));
    return [[CODEX, "plugin", "marketplace", "add", marketplace], [
      CODEX,
      "plugin",
      "add",
      "carryover@carryover",
    ]];
  },
  env: () => ({ MOCK_API_KEY: "dummy" }),
  command: (
    prompt,
    ...flags
  ) => [
    CODEX,
    "exec",
    ...flags.includes("--sandbox") ? [] : ["--sandbox", "danger-full-access"],
    ...flags,
    prompt,
  ],
  shell: (command) => ({ tool: "exec_command", input: { cmd: command } }),
  background: (command) => ({ tool: "exec_command", input: { cmd: command, yield_time_ms: 250 } }),
  atExit: "stopped",
  awaitEnd: (request) => ({
    tool: "write_stdin",
    input: { session_id: Number(/session ID (\d+)/.exec(request)[1]), chars: "" },
  }),
};

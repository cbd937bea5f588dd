/** How each real host is started: a dummy key, the mock model, and no telemetry or updates. */
import assert from "node:assert/strict";
import { toolCache } from "../../scripts/build/project.ts";
import { inputOf } from "../support/streams.ts";
import { EXECUTABLE, program, read, scenario, write } from "../support/world.ts";
import { startModel } from "./mock_model.ts";

const installed = (host, path) => toolCache(`hosts/${host}/node_modules/${path}`);
const NODE = Deno.env.get("CARRYOVER_TEST_NODE");
const CODEX = installed(
  "codex",
  "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex",
);
const switches = (prefix, names) =>
  Object.fromEntries(names.split(" ").map((name) => [prefix + name, "1"]));

const anthropicEnv = (url) => ({
  ANTHROPIC_BASE_URL: url,
  ANTHROPIC_API_KEY: "dummy",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  ...switches("DISABLE_", "TELEMETRY ERROR_REPORTING AUTOUPDATER"),
});

const opencodeConfig = (url) =>
  JSON.stringify({
    model: "mock/mock",
    small_model: "mock/mock",
    enabled_providers: ["mock"],
    provider: {
      mock: {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${url}/v1`, apiKey: "dummy" },
        models: { mock: { limit: { context: 200000, output: 4000 } } },
      },
    },
  });
const OPENCODE_SWITCHES = "AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD SHARE";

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
  const tables = hooks.map(({ key, currentHash }) =>
    `\n[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`
  );
  write(
    `${world.home}/.codex/config.toml`,
    read(`${world.home}/.codex/config.toml`) + tables.join(""),
  );
}

/** `prepare` comes before `carryover install` and `approve` after it. `command` takes a prompt. */
export const DRIVERS = {
  claude: {
    env: anthropicEnv,
    command: (
      prompt,
      ...flags
    ) => [
      installed("claude", "@anthropic-ai/claude-code-linux-x64/claude"),
      "-p",
      prompt,
      ...flags,
      "--allowedTools",
      "Bash",
      "Write",
      "mcp__carryover",
    ],
  },
  "claude-sdk": {
    installs: "claude,claude-sdk",
    env: anthropicEnv,
    command: (prompt) => [
      NODE,
      "--input-type=module",
      "-e",
      `const { query } = await import(${
        JSON.stringify(installed("claude-sdk", "@anthropic-ai/claude-agent-sdk/sdk.mjs"))
      });
       for await (const m of query({ prompt: ${
        JSON.stringify(prompt)
      }, options: {} })) if (m.type === "result") console.log(m.result);`,
    ],
  },
  codex: {
    prepare: (world, url) => write(`${world.home}/.codex/config.toml`, codexConfig(url)),
    approve: approveCodexHooks,
    env: () => ({ MOCK_API_KEY: "dummy" }),
    command: (
      prompt,
      ...flags
    ) => [CODEX, "exec", "--sandbox", "danger-full-access", ...flags, prompt],
  },
  gemini: {
    prepare: (world) =>
      write(
        `${world.home}/.gemini/settings.json`,
        JSON.stringify({
          security: { auth: { selectedType: "gemini-api-key" } },
          privacy: { usageStatisticsEnabled: false },
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        }),
      ),
    env: (url) => ({
      GEMINI_API_KEY: "dummy",
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_MODEL: "gemini-2.5-flash",
      GEMINI_TELEMETRY_ENABLED: "false",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      METADATA_SERVER_DETECTION: "none",
    }),
    command: (prompt) => [NODE, installed("gemini", ".bin/gemini"), "--yolo", "-p", prompt],
  },
  qwen: {
    prepare: (world) =>
      write(
        `${world.home}/.qwen/settings.json`,
        JSON.stringify({
          security: { auth: { selectedType: "openai" } },
          general: { enableAutoUpdate: false },
          privacy: { usageStatisticsEnabled: false },
          memory: { enableManagedAutoMemory: false },
        }),
      ),
    env: (url) => ({
      OPENAI_API_KEY: "dummy",
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_MODEL: "mock-model",
      QWEN_TELEMETRY_ENABLED: "false",
      QWEN_USAGE_STATISTICS_ENABLED: "false",
    }),
    command: (prompt) => [NODE, installed("qwen", ".bin/qwen"), "--yolo", "-p", prompt],
  },
  copilot: {
    env: (url) => ({
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_MODEL: "mock-model",
      COPILOT_PROVIDER_API_KEY: "dummy",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      XDG_CACHE_HOME: toolCache("hosts/copilot/unpacked"),
    }),
    command: (
      prompt,
    ) => [
      installed("copilot", "@github/copilot-linux-x64/copilot"),
      "--trust-folder",
      "--allow-all-tools",
      "-p",
      prompt,
    ],
  },
  opencode: {
    env: (url) => ({
      ...switches("OPENCODE_DISABLE_", OPENCODE_SWITCHES),
      npm_config_offline: "true",
      OPENCODE_CONFIG_CONTENT: opencodeConfig(url),
    }),
    command: (
      prompt,
    ) => [installed("opencode", "opencode-linux-x64/bin/opencode"), "run", "--title", "t", prompt],
  },
  kilo: {
    env: (url) => ({
      ...switches(
        "KILO_DISABLE_",
        `${OPENCODE_SWITCHES} SESSION_INGEST PRESENCE CODEBASE_INDEXING`,
      ),
      KILO_TELEMETRY_LEVEL: "off",
      KILO_NO_DAEMON: "1",
      KILO_API_URL: url,
      npm_config_offline: "true",
      KILO_CONFIG_CONTENT: opencodeConfig(url),
    }),
    command: (
      prompt,
    ) => [
      installed("kilo", "@kilocode/cli-linux-x64/bin/kilo"),
      "run",
      "--auto",
      "--title",
      "t",
      prompt,
    ],
  },
  cline: {
    async prepare(world, url) {
      const args = [
        "auth",
        "-p",
        "openai-compatible",
        "-k",
        "dummy",
        "-m",
        "mock",
        "-b",
        `${url}/v1`,
      ];
      assert.equal((await world.exec(this.command("")[0], args, { env: this.env(url) })).code, 0);
    },
    // Cline runs plugins in a Node process of their own.
    needsNode: true,
    env: (url) => ({
      CLINE_NO_AUTO_UPDATE: "1",
      CLINE_TELEMETRY_DISABLED: "1",
      CLINE_SESSION_BACKEND_MODE: "local",
      CLINE_API_BASE_URL: url,
    }),
    command: (
      prompt,
    ) => [
      installed("cline", "@cline/cli-linux-x64/bin/cline"),
      "--act",
      "--auto-approve",
      "true",
      prompt,
    ],
  },
};

/** A scenario with a mock model, a copy of the executable, and a PATH without Node or Deno. */
export function hostScenario(name, hosts, body) {
  scenario(name, async (world) => {
    assert.deepEqual(
      [...new Set(Deno.networkInterfaces().map(({ name }) => name))],
      ["lo"],
      "run these with deno task test:hosts",
    );
    const bin = `${world.root}/bin`;
    Deno.mkdirSync(bin);
    for (const tool of "git sh bash env cat ls uname".split(" ")) {
      Deno.symlinkSync(program(tool), `${bin}/${tool}`);
    }
    if (hosts.some((host) => DRIVERS[host].needsNode)) Deno.symlinkSync(NODE, `${bin}/node`);
    Deno.copyFileSync(EXECUTABLE, world.executable = `${bin}/carryover`);
    world.env.PATH = bin;
    const model = startModel();
    const session = async (host, prompt, steps, { cwd, flags = [], fails = false } = {}) => {
      Object.assign(model, { steps, requests: [] });
      const [command, ...args] = DRIVERS[host].command(prompt, ...flags);
      const result = await world.exec(command, args, {
        cwd,
        env: DRIVERS[host].env(model.url),
        signal: AbortSignal.timeout(240_000),
      });
      assert.equal(result.code !== 0, fails, `${host}: ${result.err}${result.out}`);
      return { ...result, requests: model.requests };
    };
    const install = async (scope = "global") => {
      await world.install(hosts.map((host) => DRIVERS[host].installs ?? host).join(), scope);
      for (const host of hosts) await DRIVERS[host].approve?.(world);
    };
    try {
      await world.repo();
      for (const host of hosts) await DRIVERS[host].prepare?.(world, model.url);
      await body(world, { session, install, model });
    } finally {
      await model.close();
    }
  });
}

import {
  installed,
  OPENCODE_SWITCHES,
  opencodeConfig,
  switches,
} from "../../support/real_hosts.ts";

export default {
  package: "@kilocode/cli",
  slowFork: true,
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
  shell: (command) => ({ tool: "bash", input: { command, description: "Test" } }),
  timed: (command) => ({ tool: "bash", input: { command, description: "Test", timeout: 500 } }),
};

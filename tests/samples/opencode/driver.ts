import {
  installed,
  OPENCODE_SWITCHES,
  opencodeConfig,
  switches,
} from "../../support/real_hosts.ts";

export default {
  package: "opencode-ai",
  env: (url) => ({
    ...switches("OPENCODE_DISABLE_", OPENCODE_SWITCHES),
    npm_config_offline: "true",
    OPENCODE_CONFIG_CONTENT: opencodeConfig(url),
  }),
  command: (
    prompt,
  ) => [installed("opencode", "opencode-linux-x64/bin/opencode"), "run", "--title", "t", prompt],
  shell: (command) => ({ tool: "bash", input: { command, description: "Test" } }),
  timed: (command) => ({ tool: "bash", input: { command, description: "Test", timeout: 500 } }),
};

import { installed } from "../../support/real_hosts.ts";
import { NODE } from "../../support/tools.ts";
import { write } from "../../support/world.ts";

const config = (url) =>
  `name: mock
version: 1.0.0
schema: v1
models:
  - { name: mock, provider: openai, model: mock, apiKey: dummy, apiBase: "${url}/v1", capabilities: [tool_use] }
`;

export default {
  package: "@continuedev/cli",
  prepare(world, url) {
    write(`${world.home}/.continue/.onboarding_complete`, "");
    write(`${world.home}/.continue/config.yaml`, config(url));
  },
  env: (url) => ({
    CONTINUE_API_BASE: `${url}/`,
    CONTINUE_METRICS_ENABLED: "0",
    CONTINUE_CLI_ENABLE_TELEMETRY: "0",
    CONTINUE_CLI_AUTO_UPDATED: "1",
  }),
  command: (
    prompt,
    ...flags
  ) => [NODE, installed("continue", ".bin/cn"), "--auto", ...flags, "-p", prompt],
  shell: (command) => ({ tool: "Bash", input: { command } }),
  needsServer: true,
  writesAtEnd: true,
  // It has no hook, so the model does what the rule asks.
  briefCall: (query) => ({ tool: "brief", input: { query } }),
  timed: (command) => ({ tool: "Bash", input: { command, timeout: 1 } }),
};

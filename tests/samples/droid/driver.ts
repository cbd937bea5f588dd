import { installed } from "../../support/real_hosts.ts";
import { write } from "../../support/world.ts";

const execute = (command, more) => ({
  tool: "Execute",
  input: { command, summary: "Test", riskLevel: "low", riskLevelReason: "Reads", ...more },
});

export default {
  package: "@factory/cli-linux-x64",
  prepare: (world, url) =>
    write(
      `${world.home}/.factory/settings.json`,
      JSON.stringify({
        cloudSessionSync: false,
        blockOnMcpLoad: true,
        customModels: [{
          model: "mock",
          displayName: "mock",
          baseUrl: `${url}/v1`,
          apiKey: "dummy",
          provider: "generic-chat-completion-api",
        }],
      }),
    ),
  env: () => ({
    FACTORY_DROID_AUTO_UPDATE_ENABLED: "false",
    // The other switches leave its telemetry on.
    FACTORY_AIRGAP_ENABLED: "true",
    FACTORY_OTEL_ENABLED: "false",
    FACTORY_DISABLE_KEYRING: "1",
  }),
  command: (prompt) => [
    installed("droid", "@factory/cli-linux-x64/bin/droid"),
    ..."exec --auto high --model=custom:mock-0".split(" "),
    prompt,
  ],
  shell: (command) => execute(command),
  background: (command) => execute(command, { fireAndForget: true }),
  timed: (command) => execute(command, { timeout: 1 }),
  firesNoPrompt: true,
  // Its requests name MCP tools, and do not describe them.
  signs: { mcp: /carryover___remember/ },
};

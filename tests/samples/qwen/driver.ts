import { installed } from "../../support/real_hosts.ts";
import { NODE } from "../../support/tools.ts";
import { write } from "../../support/world.ts";

export default {
  package: "@qwen-code/qwen-code",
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
  shell: (command) => ({ tool: "run_shell_command", input: { command, is_background: false } }),
  background: (command) => ({ tool: "run_shell_command", input: { command, is_background: true } }),
  timed: (command) => ({
    tool: "run_shell_command",
    input: { command, is_background: false, timeout: 500 },
  }),
};

import { installed } from "../../support/real_hosts.ts";
import { NODE } from "../../support/tools.ts";
import { write } from "../../support/world.ts";

export default {
  package: "@google/gemini-cli",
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
  shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  background: (command) => ({ tool: "run_shell_command", input: { command, is_background: true } }),
};

import { toolCache } from "../../../scripts/build/project.ts";
import { installed } from "../../support/real_hosts.ts";

export default {
  package: "@github/copilot",
  writesLate: true,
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
  shell: (command) => ({ tool: "bash", input: { command, description: "Test" } }),
  background: (command) => ({
    tool: "bash",
    input: { command, description: "Test", mode: "async" },
  }),
  awaitEnd: () => ({ tool: "bash", input: { command: "ls", description: "Test" } }),
  atExit: "failed",
};

import { installed } from "../../support/real_hosts.ts";
import { NODE } from "../../support/tools.ts";
import { write } from "../../support/world.ts";

const config = (url) =>
  `default_model = "mock"
telemetry = false

[providers.mock]
type = "openai"
base_url = "${url}/v1"
api_key = "dummy"

[models.mock]
provider = "mock"
model = "mock"
max_context_size = 200000
`;

export default {
  package: "@moonshot-ai/kimi-code",
  prepare: (world, url) => write(`${world.home}/.kimi-code/config.toml`, config(url)),
  env: () => ({
    KIMI_DISABLE_TELEMETRY: "1",
    KIMI_CODE_NO_AUTO_UPDATE: "1",
    KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START: "0",
  }),
  command: (prompt, ...flags) => [NODE, installed("kimi", ".bin/kimi"), ...flags, "-p", prompt],
  shell: (command) => ({ tool: "Bash", input: { command } }),
  background: (command) => ({
    tool: "Bash",
    input: { command, description: "Test", run_in_background: true },
  }),
  timed: (command) => ({ tool: "Bash", input: { command, timeout: 1 } }),
  atExit: "failed",
  awaitEnd: () => ({ tool: "Bash", input: { command: "ls" } }),
};

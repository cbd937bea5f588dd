import { toolCache } from "../../../scripts/build/project.ts";
import { findHost } from "../../../src/hosts/catalog.ts";
import { switches } from "../../support/real_hosts.ts";
import { write } from "../../support/world.ts";

const MODEL = { provider: "mock", model: "mock" };

export default {
  // Its npm package only downloads the program from elsewhere.
  conda: "crush",
  prepare: (world, url) =>
    write(
      `${world.home}/.local/share/crush/crush.json`,
      JSON.stringify({
        providers: {
          mock: {
            type: "openai-compat",
            base_url: `${url}/v1`,
            api_key: "dummy",
            models: [{
              id: "mock",
              name: "mock",
              context_window: 200000,
              default_max_tokens: 4000,
            }],
          },
        },
        models: { large: MODEL, small: MODEL },
      }),
    ),
  env: () => switches("CRUSH_DISABLE_", "METRICS PROVIDER_AUTO_UPDATE DEFAULT_PROVIDERS"),
  command: (
    prompt,
  ) => [toolCache(`crush-${findHost("crush").testedVersion}/bin/crush`), "run", "-q", prompt],
  shell: (command) => ({ tool: "bash", input: { command, description: "Test" } }),
  background: (command) => ({
    tool: "bash",
    input: { command, description: "Test", run_in_background: true },
  }),
  awaitEnd: (request) => ({
    tool: "job_output",
    input: { shell_id: /started with ID: (\w+)/.exec(request)[1] },
  }),
};

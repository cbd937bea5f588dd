import { installed, piProvider } from "../../support/real_hosts.ts";
import { NODE } from "../../support/tools.ts";
import { write } from "../../support/world.ts";

export default {
  package: "@earendil-works/pi-coding-agent",
  prepare: (world, url) =>
    write(
      `${world.home}/.pi/agent/models.json`,
      JSON.stringify({ providers: { mock: piProvider(url) } }),
    ),
  env: () => ({ PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1", PI_TELEMETRY: "0" }),
  command: (
    prompt,
    ...flags
  ) => [NODE, installed("pi", ".bin/pi"), "--model", "mock/mock", ...flags, "-p", prompt],
  shell: (command) => ({ tool: "bash", input: { command } }),
  timed: (command) => ({ tool: "bash", input: { command, timeout: 1 } }),
};

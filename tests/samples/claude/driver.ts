import { anthropicEnv, installed } from "../../support/real_hosts.ts";

const CLAUDE = installed("claude", "@anthropic-ai/claude-code-linux-x64/claude");

export default {
  package: "@anthropic-ai/claude-code",
  /** What the user types to get the plugin. */
  plugin: (_, marketplace) => [
    [CLAUDE, "plugin", "validate", marketplace],
    [CLAUDE, "plugin", "marketplace", "add", marketplace],
    [CLAUDE, "plugin", "install", "carryover@carryover"],
  ],
  env: anthropicEnv,
  command: (
    prompt,
    ...flags
  ) => [
    CLAUDE,
    "-p",
    prompt,
    ...flags,
    "--allowedTools",
    "Bash",
    "PowerShell",
    "Write",
    "mcp__carryover",
    "mcp__plugin_carryover_carryover",
  ],
  shell: (command) => ({ tool: "Bash", input: { command } }),
  background: (command) => ({ tool: "Bash", input: { command, run_in_background: true } }),
  timed: (command) => ({ tool: "Bash", input: { command, timeout: 500 } }),
  awaitEnd: () => ({ tool: "Bash", input: { command: "ls" } }),
  atExit: "failed",
};

import { anthropicEnv, installed } from "../../support/real_hosts.ts";
import { NODE } from "../../support/tools.ts";

export default {
  package: "@anthropic-ai/claude-agent-sdk",
  installs: "claude,claude-sdk",
  env: anthropicEnv,
  command: (prompt) => [
    NODE,
    "--input-type=module",
    "-e",
    `const { query } = await import(${
      JSON.stringify(installed("claude-sdk", "@anthropic-ai/claude-agent-sdk/sdk.mjs"))
    });
       for await (const m of query({ prompt: ${
      JSON.stringify(prompt)
    }, options: { allowedTools: ["Bash"] } })) if (m.type === "result") console.log(m.result);`,
  ],
  shell: (command) => ({ tool: "Bash", input: { command } }),
  background: (command) => ({ tool: "Bash", input: { command, run_in_background: true } }),
  awaitEnd: () => ({ tool: "Bash", input: { command: "ls" } }),
  atExit: "failed",
};

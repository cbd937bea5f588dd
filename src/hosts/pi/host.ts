/** pi: the files that `install` writes, and the features that the host supports. */
import type { Host, Site } from "../host.ts";
import { inFolder } from "../shared/folders.ts";
import { mcpEntry, ownFile, ruleInWinner, skills } from "../shared/install/artifact_builders.ts";
import { piHome, piHooks } from "./hooks.ts";

const configFolder = (site: Site): string => site.local ? `${site.root}/.pi` : piHome(site.env);
const rulesFiles = (site: Site): string[] =>
  inFolder(
    site.local ? site.root : piHome(site.env),
    "AGENTS.override.md",
    "AGENTS.md",
    "CLAUDE.md",
  );

export const piHost: Host = {
  ...piHooks,
  tier: "hook",
  tested: "1.10.0",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: { instructions: "no", roots: "yes", client: /^pi$/ },
  withPrompt: (prompt) => ["pi", prompt],
  artifacts: (site) => [
    ownFile("hooks", `${configFolder(site)}/extensions/carryover.js`, { template: "pi-plugin" }),
    // Without `exposure`, pi gives the model one tool that runs scripts, not the server's tools.
    mcpEntry(`${configFolder(site)}/mcp.json`, "json", { ...site.server, exposure: "direct" }),
    ruleInWinner(site, rulesFiles(site), rulesFiles(site)[1] ?? ""),
    ...skills(site),
  ],
  firstMatch: (site) => [rulesFiles(site)],
  steps: {
    hooks: "pi loads a project's extension and MCP servers only once you trust the folder.",
  },
};

/** pi: the files that `install` writes, and the features that the host supports. */
import type { Host, Site } from "../host.ts";
import { pathsInFolder } from "../shared/folders.ts";
import {
  mcpEntry,
  ownedFile,
  ruleInFirstMatch,
  skillArtifacts,
} from "../shared/install/artifact_builders.ts";
import { piHome, piHooks } from "./hooks.ts";

const configFolder = (site: Site): string => site.local ? `${site.root}/.pi` : piHome(site.env);
const rulesFiles = (site: Site): string[] =>
  pathsInFolder(
    site.local ? site.root : piHome(site.env),
    "AGENTS.override.md",
    "AGENTS.md",
    "CLAUDE.md",
  );

export const piHost: Host = {
  ...piHooks,
  tier: "hook",
  testedVersion: "1.10.0",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: { instructions: "no", roots: "yes", clientNamePattern: /^pi$/ },
  commandWithPrompt: (prompt) => ["pi", prompt],
  artifacts: (site) => [
    ownedFile("hooks", `${configFolder(site)}/extensions/carryover.js`, { template: "pi-plugin" }),
    // Without `exposure`, pi gives the model one tool that runs scripts, not the server's tools.
    mcpEntry(`${configFolder(site)}/mcp.json`, "json", { ...site.server, exposure: "direct" }),
    ruleInFirstMatch(site, rulesFiles(site), rulesFiles(site)[1] ?? ""),
    ...skillArtifacts(site),
  ],
  firstMatchRuleFiles: (site) => [rulesFiles(site)],
  manualSteps: {
    hooks: "pi loads a project's extension and MCP servers only once you trust the folder.",
  },
};

/** Continue: what carryover installs for it, and which features it supports. */
import { exists } from "../../system/files.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { Host, Site } from "../host.ts";
import { pathsInFolder } from "../shared/folders.ts";
import {
  ownedFile,
  ruleFile,
  SERVER_NAME,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { continueHome, continueHooks } from "./hooks.ts";

const configFolder = (site: Site): string =>
  site.local ? `${site.root}/.continue` : continueHome(site.env);

function mcpArtifact(site: Site): Artifact {
  // The IDE extension reads this folder; the CLI reads only config.yaml.
  if (site.local) {
    const json = { mcpServers: { [SERVER_NAME]: site.server } };
    return ownedFile("mcp", `${configFolder(site)}/mcpServers/carryover.json`, { json });
  }
  const path = `${continueHome(site.env)}/config.yaml`;
  if (!exists(path)) {
    return skipChannel("mcp", `a new ${path} would replace Continue's default models`);
  }
  const value = { name: SERVER_NAME, ...site.server };
  return { channel: "mcp", type: "item", path, format: "yaml", at: ["mcpServers"], value };
}

export const continueHost: Host = {
  ...continueHooks,
  tier: "rules",
  testedVersion: "1.5.47",
  evidence: { mcp: "wire", rules: "wire", skills: "wire" },
  mcp: { instructions: "no", roots: "no", clientNamePattern: /^continue/ },
  program: "cn",
  artifacts: (site) => [
    skipChannel("hooks", "Continue never fires the hooks that it loads"),
    mcpArtifact(site),
    ruleFile(`${configFolder(site)}/rules/carryover.md`, "alwaysApply: true"),
    ...skillArtifacts(site, `${configFolder(site)}/skills`),
  ],
  firstMatchRuleFiles: ({ local, root }) =>
    local ? [pathsInFolder(root, "AGENTS.md", "AGENT.md", "CLAUDE.md", "CODEX.md")] : [],
  manualSteps: {
    mcp:
      "The CLI takes MCP servers only from its global config.yaml, which a global install edits but never creates. If that file is missing, set up Continue and install again. The CLI will not start while a server is missing, so uninstall before you delete the executable.",
  },
};

/** Warp: the files that `install` writes, and the features that the host supports. */
import type { Host, Site } from "../host.ts";
import { pathsInFolder } from "../shared/folders.ts";
import {
  mcpEntry,
  ruleBlock,
  ruleInFirstMatch,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { warpHooks } from "./hooks.ts";

const rulesFiles = ({ root }: Site): string[] => pathsInFolder(root, "WARP.md", "AGENTS.md");

export const warpHost: Host = {
  ...warpHooks,
  tier: "rules",
  evidence: { mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", clientNamePattern: /warp/i },
  artifacts: (site) => [
    skipChannel("hooks", "Warp has no hooks"),
    mcpEntry(`${site.root}/.warp/.mcp.json`, "json", site.server),
    site.local
      ? ruleInFirstMatch(site, rulesFiles(site), `${site.root}/AGENTS.md`)
      : ruleBlock(`${site.root}/.agents/AGENTS.md`),
    ...skillArtifacts(site),
  ],
  firstMatchRuleFiles: (site) => site.local ? [rulesFiles(site)] : [],
};

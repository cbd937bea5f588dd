/** Warp: the files that `install` writes, and the features that the host supports. */
import type { Host, Site } from "../host.ts";
import { inFolder } from "../shared/folders.ts";
import {
  mcpEntry,
  ruleBlock,
  ruleInWinner,
  skills,
  skip,
} from "../shared/install/artifact_builders.ts";
import { warpHooks } from "./hooks.ts";

const rulesFiles = ({ root }: Site): string[] => inFolder(root, "WARP.md", "AGENTS.md");

export const warpHost: Host = {
  ...warpHooks,
  tier: "rules",
  evidence: { mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /warp/i },
  artifacts: (site) => [
    skip("hooks", "Warp has no hooks"),
    mcpEntry(`${site.root}/.warp/.mcp.json`, "json", site.server),
    site.local
      ? ruleInWinner(site, rulesFiles(site), `${site.root}/AGENTS.md`)
      : ruleBlock(`${site.root}/.agents/AGENTS.md`),
    ...skills(site),
  ],
  firstMatch: (site) => site.local ? [rulesFiles(site)] : [],
};

/** Zed: the files that `install` writes, and the features that the host supports. */
import type { Host, Site } from "../host.ts";
import { pathsInFolder } from "../shared/folders.ts";
import {
  mcpEntry,
  ruleBlock,
  ruleInFirstMatch,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { zedHome, zedHooks } from "./hooks.ts";

const rulesFiles = ({ root }: Site): string[] =>
  pathsInFolder(
    root,
    ...[
      ".rules",
      ".cursorrules",
      ".windsurfrules",
      ".clinerules",
      ".github/copilot-instructions.md",
    ],
    ...["AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"],
  );

export const zedHost: Host = {
  ...zedHooks,
  tier: "rules",
  evidence: { mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "no", clientNamePattern: /^zed/i },
  artifacts: (site) => [
    skipChannel("hooks", "Zed has no hooks"),
    mcpEntry(
      `${site.local ? `${site.root}/.zed` : zedHome(site.env)}/settings.json`,
      "jsonc",
      site.server,
      "context_servers",
    ),
    site.local
      ? ruleInFirstMatch(site, rulesFiles(site), `${site.root}/AGENTS.md`)
      : ruleBlock(`${zedHome(site.env)}/AGENTS.md`),
    ...skillArtifacts(site),
  ],
  firstMatchRuleFiles: (site) => site.local ? [rulesFiles(site)] : [],
};

/** Zed: the files that `install` writes, and the features that the host supports. */
import type { Host, Site } from "../host.ts";
import { inFolder } from "../shared/folders.ts";
import {
  mcpEntry,
  ruleBlock,
  ruleInWinner,
  skills,
  skip,
} from "../shared/install/artifact_builders.ts";
import { zedHome, zedHooks } from "./hooks.ts";

const rulesFiles = ({ root }: Site): string[] =>
  inFolder(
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
  mcp: { instructions: "unknown", roots: "no", client: /^zed/i },
  artifacts: (site) => [
    skip("hooks", "Zed has no hooks"),
    mcpEntry(
      `${site.local ? `${site.root}/.zed` : zedHome(site.env)}/settings.json`,
      "jsonc",
      site.server,
      "context_servers",
    ),
    site.local
      ? ruleInWinner(site, rulesFiles(site), `${site.root}/AGENTS.md`)
      : ruleBlock(`${zedHome(site.env)}/AGENTS.md`),
    ...skills(site),
  ],
  firstMatch: (site) => site.local ? [rulesFiles(site)] : [],
};

/** Crush: what carryover installs for it, and which features it supports. */
import { existing } from "../shared/folders.ts";
import { mcpEntry, ruleBlock, skills, skip } from "../shared/install/artifact_builders.ts";
import type { Host } from "../host.ts";
import { crushHome, crushHooks } from "./hooks.ts";

export const crushHost: Host = {
  ...crushHooks,
  tier: "instructions",
  // This version does not yet read rules or skills from the paths that later versions use.
  tested: "0.46.1",
  evidence: { mcp: "wire", rules: "docs", skills: "docs" },
  mcp: { instructions: "yes", roots: "no", client: /^crush/ },
  program: "crush",
  artifacts: (site) => [
    skip("hooks", "Crush has no start, stop or compaction event"),
    mcpEntry(
      site.local
        ? existing(`${site.root}/crush.json`, `${site.root}/.crush.json`)
        : `${crushHome(site.env)}/crush.json`,
      "json",
      { type: "stdio", ...site.server },
      "mcp",
    ),
    ruleBlock(site.local ? `${site.root}/AGENTS.md` : `${crushHome(site.env)}/CRUSH.md`),
    ...skills(site),
  ],
};

/** Crush: what carryover installs for it, and which features it supports. */
import { preferIfExists } from "../shared/folders.ts";
import {
  mcpEntry,
  ruleBlock,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import type { Host } from "../host.ts";
import { crushHome, crushHooks } from "./hooks.ts";

export const crushHost: Host = {
  ...crushHooks,
  tier: "instructions",
  // This version does not yet read rules or skills from the paths that later versions use.
  testedVersion: "0.46.1",
  evidence: { mcp: "wire", rules: "docs", skills: "docs" },
  mcp: { instructions: "yes", roots: "no", clientNamePattern: /^crush/ },
  program: "crush",
  artifacts: (site) => [
    skipChannel("hooks", "Crush has no start, stop or compaction event"),
    mcpEntry(
      site.local
        ? preferIfExists(`${site.root}/crush.json`, `${site.root}/.crush.json`)
        : `${crushHome(site.env)}/crush.json`,
      "json",
      { type: "stdio", ...site.server },
      "mcp",
    ),
    ruleBlock(site.local ? `${site.root}/AGENTS.md` : `${crushHome(site.env)}/CRUSH.md`),
    ...skillArtifacts(site),
  ],
};

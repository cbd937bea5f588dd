/** JetBrains Junie: the files that `install` writes, and the features that the host supports. */
import type { Host, Site } from "../host.ts";
import { pathsInFolder } from "../shared/folders.ts";
import {
  mcpEntry,
  ruleBlock,
  ruleInFirstMatch,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { commonEventNames } from "../shared/hooks/event_names.ts";
import { hooksInSharedFile } from "../shared/install/hook_registration.ts";
import { junieHome, junieHooks } from "./hooks.ts";

const rulesFiles = ({ root }: Site): string[] =>
  pathsInFolder(root, ".junie/AGENTS.md", "AGENTS.md", ".junie/guidelines.md");

export const junieHost: Host = {
  ...junieHooks,
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", clientNamePattern: /^junie/i },
  program: "junie",
  artifacts: (site) =>
    site.local
      ? [
        skipChannel("hooks", "Junie ignores a project's hooks"),
        mcpEntry(`${site.root}/.junie/mcp/mcp.json`, "json", site.server),
        ruleInFirstMatch(site, rulesFiles(site), `${site.root}/AGENTS.md`),
        ...skillArtifacts(site, `${site.root}/.junie/skills`),
      ]
      : [
        ...hooksInSharedFile(
          site,
          {
            host: "junie",
            events: commonEventNames("session-start", "prompt", "stop", "session-end"),
          },
          `${junieHome(site.env)}/config.json`,
        ),
        mcpEntry(`${junieHome(site.env)}/mcp/mcp.json`, "json", site.server),
        ruleBlock(`${junieHome(site.env)}/AGENTS.md`),
        ...skillArtifacts(site),
      ],
  firstMatchRuleFiles: (site) => site.local ? [rulesFiles(site)] : [],
};

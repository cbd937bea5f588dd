/** JetBrains Junie: the files that `install` writes, and the features that the host supports. */
import type { Host, Site } from "../host.ts";
import { inFolder } from "../shared/folders.ts";
import {
  mcpEntry,
  ruleBlock,
  ruleInWinner,
  skills,
  skip,
} from "../shared/install/artifact_builders.ts";
import { commonNames } from "../shared/hooks/event_names.ts";
import { sharedHooks } from "../shared/install/hook_registration.ts";
import { junieHome, junieHooks } from "./hooks.ts";

const rulesFiles = ({ root }: Site): string[] =>
  inFolder(root, ".junie/AGENTS.md", "AGENTS.md", ".junie/guidelines.md");

export const junieHost: Host = {
  ...junieHooks,
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /^junie/i },
  program: "junie",
  artifacts: (site) =>
    site.local
      ? [
        skip("hooks", "Junie ignores a project's hooks"),
        mcpEntry(`${site.root}/.junie/mcp/mcp.json`, "json", site.server),
        ruleInWinner(site, rulesFiles(site), `${site.root}/AGENTS.md`),
        ...skills(site, `${site.root}/.junie/skills`),
      ]
      : [
        ...sharedHooks(
          site,
          { host: "junie", events: commonNames("session-start", "prompt", "stop", "session-end") },
          `${junieHome(site.env)}/config.json`,
        ),
        mcpEntry(`${junieHome(site.env)}/mcp/mcp.json`, "json", site.server),
        ruleBlock(`${junieHome(site.env)}/AGENTS.md`),
        ...skills(site),
      ],
  firstMatch: (site) => site.local ? [rulesFiles(site)] : [],
};

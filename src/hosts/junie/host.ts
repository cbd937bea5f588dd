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
import { home, junieHooks } from "./hooks.ts";

const guidelines = ({ root }: Site): string[] =>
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
        ruleInWinner(site, guidelines(site), `${site.root}/AGENTS.md`),
        ...skills(site, `${site.root}/.junie/skills`),
      ]
      : [
        ...sharedHooks(
          site,
          { host: "junie", events: commonNames("session-start", "prompt", "stop", "session-end") },
          `${home(site.env)}/config.json`,
        ),
        mcpEntry(`${home(site.env)}/mcp/mcp.json`, "json", site.server),
        ruleBlock(`${home(site.env)}/AGENTS.md`),
        ...skills(site),
      ],
  firstMatch: (site) => site.local ? [guidelines(site)] : [],
};

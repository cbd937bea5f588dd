/** opencode: the files that `install` writes, and the features that the host supports. */
import { opencodeArtifacts } from "./artifacts.ts";
import type { Host, Site } from "../host.ts";
import { pathsInFolder } from "../shared/folders.ts";
import { ruleInFirstMatch, skillArtifacts } from "../shared/install/artifact_builders.ts";
import { opencodeHome, opencodeHooks } from "./hooks.ts";

const rulesFiles = ({ local, root, env }: Site): string[] =>
  local
    ? pathsInFolder(root, "AGENTS.md", "CLAUDE.md")
    : [`${opencodeHome(env)}/AGENTS.md`, `${root}/.claude/CLAUDE.md`];

export const opencodeHost: Host = {
  ...opencodeHooks,
  tier: "hook",
  testedVersion: "1.19.5",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: { instructions: "yes", roots: "yes", clientNamePattern: /^opencode/ },
  program: "opencode",
  commandWithPrompt: (prompt) => ["opencode", "--prompt", prompt],
  artifacts: (site) => [
    ...site.local
      ? opencodeArtifacts(site, "opencode", `${site.root}/.opencode`, `${site.root}/opencode`)
      : opencodeArtifacts(
        site,
        "opencode",
        opencodeHome(site.env),
        `${opencodeHome(site.env)}/opencode`,
      ),
    ruleInFirstMatch(site, rulesFiles(site), rulesFiles(site)[0] ?? ""),
    ...skillArtifacts(site),
  ],
  firstMatchRuleFiles: (site) => [rulesFiles(site)],
  manualSteps: {
    hooks:
      "Without a network, set npm_config_offline=true: with any plugin, opencode waits for an npm install at start.",
  },
};

/** opencode: the files that `install` writes, and the features that the host supports. */
import { opencodeArtifacts } from "./artifacts.ts";
import type { Host, Site } from "../host.ts";
import { inFolder } from "../shared/folders.ts";
import { ruleInWinner, skills } from "../shared/install/artifact_builders.ts";
import { opencodeHome, opencodeHooks } from "./hooks.ts";

const rulesFiles = ({ local, root, env }: Site): string[] =>
  local
    ? inFolder(root, "AGENTS.md", "CLAUDE.md")
    : [`${opencodeHome(env)}/AGENTS.md`, `${root}/.claude/CLAUDE.md`];

export const opencodeHost: Host = {
  ...opencodeHooks,
  tier: "hook",
  tested: "1.19.5",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: { instructions: "yes", roots: "yes", client: /^opencode/ },
  program: "opencode",
  withPrompt: (prompt) => ["opencode", "--prompt", prompt],
  artifacts: (site) => [
    ...site.local
      ? opencodeArtifacts(site, "opencode", `${site.root}/.opencode`, `${site.root}/opencode`)
      : opencodeArtifacts(
        site,
        "opencode",
        opencodeHome(site.env),
        `${opencodeHome(site.env)}/opencode`,
      ),
    ruleInWinner(site, rulesFiles(site), rulesFiles(site)[0] ?? ""),
    ...skills(site),
  ],
  firstMatch: (site) => [rulesFiles(site)],
  steps: {
    hooks:
      "Without a network, set npm_config_offline=true: with any plugin, opencode waits for an npm install at start.",
  },
};

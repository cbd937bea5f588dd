/** Kilo CLI: the files that `install` writes, and the features that the host supports. */
import { exists } from "../../system/files.ts";
import { opencodeArtifacts } from "../opencode/artifacts.ts";
import type { Host, Site } from "../host.ts";
import { pathsInFolder } from "../shared/folders.ts";
import { ruleFile, skillArtifacts } from "../shared/install/artifact_builders.ts";
import { kiloHome, kiloHooks } from "./hooks.ts";

/**
 * Returns the path of the project's Kilo config file, without the `.json` or `.jsonc` extension.
 */
function projectConfigStem({ root }: Site): string {
  const isInProjectRoot = pathsInFolder(root, "kilo.json", "kilo.jsonc").some(exists);
  return isInProjectRoot ? `${root}/kilo` : `${root}/.kilo/kilo`;
}

export const kiloHost: Host = {
  ...kiloHooks,
  tier: "hook",
  testedVersion: "7.7.7",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: { instructions: "yes", roots: "yes", clientNamePattern: /^kilo/ },
  program: "kilo",
  commandWithPrompt: (prompt) => ["kilo", "--prompt", prompt],
  artifacts: (site) => [
    ...site.local
      ? opencodeArtifacts(site, "kilo", `${site.root}/.kilo`, projectConfigStem(site))
      : opencodeArtifacts(site, "kilo", kiloHome(site.env), `${kiloHome(site.env)}/kilo`),
    ruleFile(`${site.root}/.kilo/rules/carryover.md`),
    ...skillArtifacts(site),
  ],
  firstMatchRuleFiles: ({ local, root }) =>
    local ? [pathsInFolder(root, "AGENTS.md", "CLAUDE.md")] : [],
};

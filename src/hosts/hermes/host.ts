/** Hermes Agent: the files that `install` writes, and the features that the host supports. */
import type { Host, Site } from "../host.ts";
import { pathsInFolder } from "../shared/folders.ts";
import {
  mcpEntry,
  ruleInFirstMatch,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { HOOK_TIMEOUT_SECONDS, hooksInSharedFile } from "../shared/install/hook_registration.ts";
import { hermesHome, hermesHooks } from "./hooks.ts";

const rulesFiles = ({ root }: Site): string[] =>
  pathsInFolder(
    root,
    ".hermes.md",
    "HERMES.md",
    "AGENTS.override.md",
    "AGENTS.md",
    "CLAUDE.md",
    ".cursorrules",
  );

export const hermesHost: Host = {
  ...hermesHooks,
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  ownMemory: [{
    where: "`~/.hermes/memories/USER.md`",
    fact: "Each entry",
    evidence: "source",
  }],
  mcp: { instructions: "unknown", roots: "unknown", clientNamePattern: /^hermes/i },
  program: "hermes",
  artifacts: (site) =>
    site.local
      ? [
        skipChannel("hooks", "Hermes has no project-level config"),
        skipChannel("mcp", "Hermes has no project-level config"),
        ruleInFirstMatch(site, rulesFiles(site), `${site.root}/AGENTS.md`),
        skipChannel("skills", "Hermes reads skills from its home folder only"),
      ]
      : [
        ...hooksInSharedFile(
          site,
          {
            host: "hermes",
            events: {
              "prompt": "pre_llm_call",
              "post-tool": "post_tool_call",
              "stop": "post_llm_call",
              "session-end": "on_session_finalize",
            },
            shell: "none",
            flat: true,
            handler: (command) => ({ command, timeout: HOOK_TIMEOUT_SECONDS }),
          },
          `${hermesHome(site.env)}/config.yaml`,
          "yaml",
        ),
        mcpEntry(`${hermesHome(site.env)}/config.yaml`, "yaml", site.server, "mcp_servers"),
        skipChannel("rules", "Hermes reads rule files from the project only"),
        ...skillArtifacts(site, `${hermesHome(site.env)}/skills`),
      ],
  firstMatchRuleFiles: (site) => site.local ? [rulesFiles(site)] : [],
  manualSteps: {
    hooks: "Hermes skips each hook until you approve it: start hermes in a terminal once.",
  },
  memoryExtension: {
    root: (env) => `${hermesHome(env)}/skills`,
    template: "skill",
    skillsFolder: true,
    citations: false,
  },
};

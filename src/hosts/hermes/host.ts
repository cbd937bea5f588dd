/** Hermes Agent: the files that `install` writes, and the features that the host supports. */
import type { Host, Site } from "../host.ts";
import { inFolder } from "../shared/folders.ts";
import { mcpEntry, ruleInWinner, skills, skip } from "../shared/install/artifact_builders.ts";
import { sharedHooks, TIMEOUT_SECONDS } from "../shared/install/hook_registration.ts";
import { hermesHome, hermesHooks } from "./hooks.ts";

const rulesFiles = ({ root }: Site): string[] =>
  inFolder(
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
  mcp: { instructions: "unknown", roots: "unknown", client: /^hermes/i },
  program: "hermes",
  artifacts: (site) =>
    site.local
      ? [
        skip("hooks", "Hermes has no project-level config"),
        skip("mcp", "Hermes has no project-level config"),
        ruleInWinner(site, rulesFiles(site), `${site.root}/AGENTS.md`),
        skip("skills", "Hermes reads skills from its home folder only"),
      ]
      : [
        ...sharedHooks(
          site,
          {
            host: "hermes",
            events: {
              "prompt": "pre_llm_call",
              "post-tool": "post_tool_call",
              "stop": "post_llm_call",
              "session-end": "on_session_finalize",
            },
            shell: "any",
            flat: true,
            handler: (command) => ({ command, timeout: TIMEOUT_SECONDS }),
          },
          `${hermesHome(site.env)}/config.yaml`,
          "yaml",
        ),
        mcpEntry(`${hermesHome(site.env)}/config.yaml`, "yaml", site.server, "mcp_servers"),
        skip("rules", "Hermes reads rule files from the project only"),
        ...skills(site, `${hermesHome(site.env)}/skills`),
      ],
  firstMatch: (site) => site.local ? [rulesFiles(site)] : [],
  steps: { hooks: "Hermes skips each hook until you approve it: start hermes in a terminal once." },
  extension: {
    root: (env) => `${hermesHome(env)}/skills`,
    template: "skill",
    skillsFolder: true,
    citations: false,
  },
};

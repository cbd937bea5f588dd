/** Windsurf Cascade: the files that `install` writes, and the features that the host supports. */
import { exists } from "../../system/files.ts";
import {
  mcpEntry,
  ruleBlock,
  ruleFile,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { hooksInSharedFile } from "../shared/install/hook_registration.ts";
import { mustWorkOnWindows } from "../shared/install/windows_command.ts";
import type { Host } from "../host.ts";
import { windsurfHome, windsurfHooks } from "./hooks.ts";

export const windsurfHost: Host = {
  ...windsurfHooks,
  tier: "rules",
  evidence: { hooks: "unverified", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", clientNamePattern: /^windsurf/i },
  artifacts(site) {
    const folder = site.local ? `${site.root}/.windsurf` : windsurfHome(site.env);
    const rulesParent = exists(`${site.root}/.windsurf/rules`) ? ".windsurf" : ".devin";
    return [
      ...hooksInSharedFile(site, {
        host: "windsurf",
        events: { stop: "post_cascade_response_with_transcript" },
        shell: "powershell",
        flat: true,
        handler: (command) => ({
          ...(site.local || !mustWorkOnWindows(site)) && { command },
          ...mustWorkOnWindows(site) && { powershell: command },
        }),
      }, `${folder}/hooks.json`),
      site.local
        ? skipChannel("mcp", "Cascade reads MCP servers from the home folder only")
        : mcpEntry(`${folder}/mcp_config.json`, "json", site.server),
      site.local
        ? ruleFile(`${site.root}/${rulesParent}/rules/carryover.md`, "trigger: always_on")
        : ruleBlock(`${folder}/memories/global_rules.md`),
      ...skillArtifacts(site, `${folder}/skills`),
    ];
  },
};

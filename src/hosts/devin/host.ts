/**
 * Devin CLI and Devin Local: the files that `install` writes, and the features that the host
 * supports.
 */
import { mcpEntry, ruleBlock, skillArtifacts } from "../shared/install/artifact_builders.ts";
import { commonEventNames } from "../shared/hooks/event_names.ts";
import { hooksInSharedFile } from "../shared/install/hook_registration.ts";
import type { Host } from "../host.ts";
import { devinHome, devinHooks } from "./hooks.ts";

export const devinHost: Host = {
  ...devinHooks,
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", clientNamePattern: /^devin/i },
  program: "devin",
  artifacts(site) {
    const folder = site.local ? `${site.root}/.devin` : devinHome(site.env);
    const hooks = {
      host: "devin",
      // Devin has no event before a compaction. The event after a compaction works as well.
      events: {
        ...commonEventNames("session-start", "prompt", "post-tool", "stop", "session-end"),
        "pre-compact": "PostCompaction",
      },
    };
    return [
      ...site.local
        ? hooksInSharedFile(site, hooks, `${folder}/hooks.v1.json`, "json", [])
        : hooksInSharedFile(site, hooks, `${folder}/config.json`, "jsonc"),
      mcpEntry(`${folder}/mcp_config.json`, "json", site.server),
      ruleBlock(`${site.local ? site.root : folder}/AGENTS.md`),
      ...skillArtifacts(site, site.local ? `${folder}/skills` : undefined),
      {
        channel: "rules",
        type: "skip",
        reason: "Devin's cloud reads no local files: paste the printed text into a Knowledge entry",
        paste: { template: "cloud-note" },
      },
    ];
  },
};

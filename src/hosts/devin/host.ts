/**
 * Devin CLI and Devin Local: the files that `install` writes, and the features that the host
 * supports.
 */
import { mcpEntry, ruleBlock, skills } from "../shared/install/artifact_builders.ts";
import { commonNames } from "../shared/hooks/event_names.ts";
import { sharedHooks } from "../shared/install/hook_registration.ts";
import type { Host } from "../host.ts";
import { devinHome, devinHooks } from "./hooks.ts";

export const devinHost: Host = {
  ...devinHooks,
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /^devin/i },
  program: "devin",
  artifacts(site) {
    const folder = site.local ? `${site.root}/.devin` : devinHome(site.env);
    const hooks = {
      host: "devin",
      // Devin has no event before a compaction. The event after a compaction works as well.
      events: {
        ...commonNames("session-start", "prompt", "post-tool", "stop", "session-end"),
        "pre-compact": "PostCompaction",
      },
    };
    return [
      ...site.local
        ? sharedHooks(site, hooks, `${folder}/hooks.v1.json`, "json", [])
        : sharedHooks(site, hooks, `${folder}/config.json`, "jsonc"),
      mcpEntry(`${folder}/mcp_config.json`, "json", site.server),
      ruleBlock(`${site.local ? site.root : folder}/AGENTS.md`),
      ...skills(site, site.local ? `${folder}/skills` : undefined),
      {
        channel: "rules",
        type: "skip",
        reason: "Devin's cloud reads no local files: paste the printed text into a Knowledge entry",
        paste: { template: "cloud-note" },
      },
    ];
  },
};

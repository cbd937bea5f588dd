/** Grok Build: the files that `install` writes, and the features that the host supports. */
import {
  mcpEntry,
  ownedFile,
  ruleFile,
  skillArtifacts,
} from "../shared/install/artifact_builders.ts";
import { commonEventNames } from "../shared/hooks/event_names.ts";
import { hookMap } from "../shared/install/hook_registration.ts";
import type { Host } from "../host.ts";
import { grokHome, grokHooks } from "./hooks.ts";

export const grokHost: Host = {
  ...grokHooks,
  tier: "rules",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "yes", roots: "unknown", clientNamePattern: /^grok/i },
  artifacts(site) {
    const folder = site.local ? `${site.root}/.grok` : grokHome(site.env);
    const hooks = hookMap(site, {
      host: "grok",
      events: commonEventNames("session-start", "post-tool", "stop", "pre-compact", "session-end"),
      shell: "set-variables",
    });
    return [
      ownedFile("hooks", `${folder}/hooks/carryover.json`, { json: { hooks } }),
      mcpEntry(`${folder}/config.toml`, "toml", site.server, "mcp_servers"),
      ruleFile(`${folder}/rules/carryover.md`),
      ...skillArtifacts(site),
    ];
  },
  manualSteps: { hooks: "A project's hooks run only once you have trusted its folder." },
};

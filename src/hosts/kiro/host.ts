/** Kiro: the files that `install` writes, and the features that the host supports. */
import type { Artifact } from "../shared/install/artifact.ts";
import type { HookEvent } from "../shared/hooks/dialect.ts";
import type { Host, Site } from "../host.ts";
import {
  mcpEntry,
  ownedFile,
  ruleFile,
  skillArtifacts,
} from "../shared/install/artifact_builders.ts";
import { commonEventName } from "../shared/hooks/event_names.ts";
import { HOOK_TIMEOUT_SECONDS, hookCommandLine } from "../shared/install/hook_registration.ts";
import { kiroHooks } from "./hooks.ts";

function hookFile(site: Site, name: string, ...events: HookEvent[]): Artifact {
  const hooks = events.map((event) => ({
    name: `carryover-${event}`,
    trigger: commonEventName(event),
    timeout: HOOK_TIMEOUT_SECONDS,
    action: { type: "command", command: hookCommandLine(site, "kiro", event) },
  }));
  return ownedFile("hooks", `${site.root}/.kiro/hooks/${name}.json`, {
    json: { version: "v1", hooks },
  });
}

export const kiroHost: Host = {
  ...kiroHooks,
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", clientNamePattern: /^kiro/i },
  program: "kiro-cli",
  artifacts: (site) => [
    hookFile(site, "carryover", "session-start", "prompt", "stop"),
    // A separate file, because a Kiro build that lacks these triggers may ignore their whole file.
    hookFile(site, "carryover-end", "pre-compact", "session-end"),
    mcpEntry(`${site.root}/.kiro/settings/mcp.json`, "json", site.server),
    ruleFile(`${site.root}/.kiro/steering/carryover.md`, "inclusion: always"),
    ...skillArtifacts(site, `${site.root}/.kiro/skills`),
  ],
  manualSteps: {
    hooks: "On CLI 2.x, hooks run only with kiro-cli --v3.",
    mcp: 'A custom agent needs "includeMcpJson": true to see the server.',
  },
};

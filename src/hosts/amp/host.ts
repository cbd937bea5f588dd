/** Amp: what carryover installs for it, and which features it supports. */
import { preferIfExists, xdgConfig } from "../shared/folders.ts";
import {
  mcpEntry,
  ownedFile,
  ruleBlock,
  skillArtifacts,
} from "../shared/install/artifact_builders.ts";
import type { Host } from "../host.ts";
import { ampHome, ampHooks } from "./hooks.ts";

export const ampHost: Host = {
  ...ampHooks,
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", clientNamePattern: /^amp/i },
  program: "amp",
  artifacts(site) {
    const folder = site.local ? `${site.root}/.amp` : ampHome(site.env);
    const settings = preferIfExists(`${folder}/settings.json`, `${folder}/settings.jsonc`);
    return [
      ownedFile("hooks", `${folder}/plugins/carryover.ts`, { template: "amp-plugin" }),
      mcpEntry(settings, "jsonc", site.server, "amp.mcpServers"),
      ruleBlock(`${site.local ? site.root : folder}/AGENTS.md`),
      ...skillArtifacts(site, site.local ? undefined : `${xdgConfig(site.env)}/agents/skills`),
    ];
  },
};

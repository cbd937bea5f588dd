/** Trae: the files that `install` writes, and the features that the host supports. */
import { exists } from "../../system/files.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { Host, Site } from "../host.ts";
import {
  mcpEntry,
  ruleFile,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { commonEventNames } from "../shared/hooks/event_names.ts";
import { hooksInSharedFile, versionKey } from "../shared/install/hook_registration.ts";
import { traeEditions, traeHooks } from "./hooks.ts";

function editionArtifacts(site: Site, folder: string, editorFolder: string): Artifact[] {
  const hooks = { host: "trae", events: commonEventNames("session-start", "prompt", "stop") };
  return [
    versionKey(`${folder}/hooks.json`),
    ...hooksInSharedFile(site, hooks, `${folder}/hooks.json`),
    mcpEntry(`${editorFolder}/mcp.json`, "json", site.server),
    ...skillArtifacts(site, `${folder}/skills`),
  ];
}

export const traeHost: Host = {
  ...traeHooks,
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", clientNamePattern: /^trae/i },
  artifacts(site) {
    const project = `${site.root}/.trae`;
    if (site.local) {
      return [
        ...editionArtifacts(site, project, project),
        ruleFile(`${project}/rules/carryover.md`),
      ];
    }
    const installedEditions = traeEditions(site.env).filter(({ folder }) => exists(folder));
    return [
      ...(installedEditions.length > 0 ? installedEditions : traeEditions(site.env).slice(0, 1))
        .flatMap(({ folder, editor }) => editionArtifacts(site, folder, editor)),
      skipChannel("rules", "Trae reads rule files from the project only"),
    ];
  },
  manualSteps: { hooks: "Hooks ship switched off: switch them on under Settings > Hooks." },
};

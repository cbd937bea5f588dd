/** Roo Code: the files that `install` writes, and the features that the host supports. */
import { exists } from "../../system/files.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { Host, Site } from "../host.ts";
import {
  mcpEntry,
  ruleFile,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { rooHooks, rooStorageFolders } from "./hooks.ts";

function mcpArtifacts({ local, root, env, server }: Site): Artifact[] {
  if (local) return [mcpEntry(`${root}/.roo/mcp.json`, "json", server)];
  const existingFolders = rooStorageFolders(env).filter(exists);
  if (existingFolders.length === 0) {
    return [skipChannel("mcp", "no editor here has run Roo Code yet")];
  }
  return existingFolders.map((folder) =>
    mcpEntry(`${folder}/settings/mcp_settings.json`, "json", server)
  );
}

export const rooHost: Host = {
  ...rooHooks,
  tier: "rules",
  evidence: { mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "no", clientNamePattern: /^(?:roo|zoo)/i },
  artifacts: (site) => [
    skipChannel("hooks", "Roo Code has no hooks"),
    ...mcpArtifacts(site),
    ruleFile(`${site.root}/.roo/rules/carryover.md`),
    ...skillArtifacts(site, `${site.root}/.roo/skills`),
  ],
};

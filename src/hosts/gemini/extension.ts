/** Builds the install artifacts that Gemini CLI and Qwen Code have in common. */
import { VERSION } from "../../system/version.ts";
import type { Artifact, Json } from "../shared/install/artifact.ts";
import type { Site } from "../host.ts";
import { mcpEntry, ownFile, ruleFile, SERVER_NAME } from "../shared/install/artifact_builders.ts";
import { hookMap, type HookSet, sharedHooks } from "../shared/install/hook_registration.ts";

/**
 * Returns the artifacts for the hooks and the MCP server. A project install edits the project's
 * `settings.json`. A global install writes an extension folder, because that changes none of the
 * user's files and an extension's hooks run even in an untrusted folder.
 */
export function extensionArtifacts(
  site: Site,
  hostHome: string,
  hooks: HookSet,
  server: Json,
): Artifact[] {
  if (site.local) {
    const settings = `${site.root}/.${hooks.host}/settings.json`;
    return [...sharedHooks(site, hooks, settings, "jsonc"), mcpEntry(settings, "jsonc", server)];
  }
  const folder = `${hostHome}/extensions/carryover`;
  const manifest = {
    json: {
      name: "carryover",
      version: VERSION,
      contextFileName: "carryover.md",
      mcpServers: { [SERVER_NAME]: server },
    },
  };
  return [
    ownFile("hooks", `${folder}/hooks/hooks.json`, { json: { hooks: hookMap(site, hooks) } }),
    // The host ignores a folder without a manifest, so a hooks-only install needs the manifest too.
    ownFile("hooks", `${folder}/${hooks.host}-extension.json`, manifest),
    ownFile("mcp", `${folder}/${hooks.host}-extension.json`, manifest),
    ruleFile(`${folder}/carryover.md`),
  ];
}

/** Builds the install artifacts that Gemini CLI and Qwen Code have in common. */
import { VERSION } from "../../system/version.ts";
import type { Artifact, Json } from "../shared/install/artifact.ts";
import type { Site } from "../host.ts";
import { mcpEntry, ownedFile, ruleFile, SERVER_NAME } from "../shared/install/artifact_builders.ts";
import { hookMap, type HookSet, hooksInSharedFile } from "../shared/install/hook_registration.ts";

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
    return [
      ...hooksInSharedFile(site, hooks, settings, "jsonc"),
      mcpEntry(settings, "jsonc", server),
    ];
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
    ownedFile("hooks", `${folder}/hooks/hooks.json`, { json: { hooks: hookMap(site, hooks) } }),
    // The host ignores a folder without a manifest, so a hooks-only install needs the manifest too.
    ownedFile("hooks", `${folder}/${hooks.host}-extension.json`, manifest),
    ownedFile("mcp", `${folder}/${hooks.host}-extension.json`, manifest),
    ruleFile(`${folder}/carryover.md`),
  ];
}

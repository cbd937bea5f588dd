/** The extension folder of Gemini CLI and Qwen Code, and their settings file in a project. */
import { VERSION } from "../../system/version.ts";
import type { Artifact, Json } from "../shared/install/artifact.ts";
import type { Site } from "../host.ts";
import { mcpEntry, ownFile, ruleFile, SERVER_NAME } from "../shared/install/artifact_builders.ts";
import { hookMap, type HookSet, sharedHooks } from "../shared/install/hook_registration.ts";

/** An extension edits no file of the user's, and its hooks still run in an untrusted folder. */
export function extensionArtifacts(
  site: Site,
  home: string,
  hooks: HookSet,
  server: Json,
): Artifact[] {
  if (site.local) {
    const settings = `${site.root}/.${hooks.host}/settings.json`;
    return [...sharedHooks(site, hooks, settings, "jsonc"), mcpEntry(settings, "jsonc", server)];
  }
  const folder = `${home}/extensions/carryover`;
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
    // Without the manifest the folder is ignored, so hooks alone need it too.
    ownFile("hooks", `${folder}/${hooks.host}-extension.json`, manifest),
    ownFile("mcp", `${folder}/${hooks.host}-extension.json`, manifest),
    ruleFile(`${folder}/carryover.md`),
  ];
}

/** The files that are installed for opencode and for Kilo. */
import type { Artifact } from "../shared/install/artifact.ts";
import type { Site } from "../host.ts";
import { preferIfExists } from "../shared/folders.ts";
import { mcpEntry, ownedFile } from "../shared/install/artifact_builders.ts";

/**
 * Returns the plugin file and the MCP entry. `folder` is the parent of the `plugins` folder, and
 * `configStem` is the config file's path without its extension.
 */
export function opencodeArtifacts(
  { server }: Site,
  host: string,
  folder: string,
  configStem: string,
): Artifact[] {
  const entry = {
    type: "local",
    command: [server.command, ...server.args],
    environment: server.env,
  };
  const path = preferIfExists(`${configStem}.json`, `${configStem}.jsonc`);
  return [
    ownedFile("hooks", `${folder}/plugins/carryover.js`, {
      template: "opencode-plugin",
      values: { host },
    }),
    mcpEntry(path, "jsonc", entry, "mcp"),
  ];
}

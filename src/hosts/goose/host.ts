/** Goose: the files that `install` writes, and the features that the host supports. */
import { asTexts } from "../../system/json.ts";
import { xdgConfig } from "../shared/folders.ts";
import {
  blockersInFiles,
  mcpEntry,
  ownedFile,
  ruleBlock,
  SERVER_NAME,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { commonEventNames } from "../shared/hooks/event_names.ts";
import { hookMap } from "../shared/install/hook_registration.ts";
import type { Host } from "../host.ts";
import { gooseHome, gooseHooks } from "./hooks.ts";

export const gooseHost: Host = {
  ...gooseHooks,
  tier: "instructions",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  // In code-execution mode, Goose does not show the MCP server's instructions to the model.
  mcp: { instructions: "partly", roots: "yes", clientNamePattern: /^goose/ },
  artifacts: (site) => [
    // Put only hooks in this plugin folder, because Cline loads any skills and servers from it too.
    ownedFile("hooks", `${site.root}/.agents/plugins/carryover/hooks/hooks.json`, {
      json: {
        hooks: hookMap(site, {
          host: "goose",
          events: commonEventNames("prompt", "post-tool", "stop", "session-end"),
          extraEvents: { "post-tool": "PostToolUseFailure" },
        }),
      },
    }),
    site.local
      ? skipChannel("mcp", "Goose has no project-level config")
      : mcpEntry(`${gooseHome(site.env)}/config.yaml`, "yaml", {
        type: "stdio",
        name: SERVER_NAME,
        enabled: true,
        cmd: site.server.command,
        args: site.server.args,
        envs: site.server.env ?? {},
        timeout: 300,
      }, "extensions"),
    ruleBlock(`${site.local ? site.root : gooseHome(site.env)}/AGENTS.md`),
    ...skillArtifacts(site),
  ],
  hookBlockers: ({ env }, read) =>
    blockersInFiles(
      [`${xdgConfig(env)}/goose/settings.json`],
      `"${SERVER_NAME}" under disabledPlugins`,
      (path) => asTexts(read(path, "json").disabledPlugins).includes(SERVER_NAME),
    ),
};

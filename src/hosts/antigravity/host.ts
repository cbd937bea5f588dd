/** Google Antigravity: what carryover installs for it, and which features it supports. */
import { isFields } from "../../system/json.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { Host, Site } from "../host.ts";
import {
  mcpEntry,
  ownedFile,
  ruleFile,
  SERVER_NAME,
  skillArtifacts,
} from "../shared/install/artifact_builders.ts";
import { hookMap } from "../shared/install/hook_registration.ts";
import { handlersIn, ignoredFileBlockers } from "../shared/install/invalid_settings.ts";
import { antigravityHooks } from "./hooks.ts";

const configFolder = ({ local, root }: Site): string =>
  local ? `${root}/.agents` : `${root}/.gemini/config/plugins/carryover`;

function artifacts(site: Site): Artifact[] {
  const hooks = hookMap(site, {
    host: "antigravity",
    events: { "session-start": "SessionStart", "prompt": "PreInvocation", "stop": "Stop" },
    flat: true,
  });
  const folder = configFolder(site);
  const rule = ruleFile(`${folder}/rules/carryover.md`, "trigger: always_on");
  if (site.local) {
    return [
      {
        channel: "hooks",
        type: "entry",
        path: `${folder}/hooks.json`,
        format: "json",
        at: [SERVER_NAME],
        value: hooks,
      },
      mcpEntry(`${folder}/mcp_config.json`, "jsonc", site.server),
      rule,
      ...skillArtifacts(site),
    ];
  }
  return [
    // The host ignores a plugin folder without a manifest, so every channel installs the manifest.
    ...(["hooks", "mcp", "skills"] as const)
      .map((channel) =>
        ownedFile(channel, `${folder}/plugin.json`, { json: { name: SERVER_NAME } })
      ),
    ownedFile("hooks", `${folder}/hooks.json`, { json: { [SERVER_NAME]: hooks } }),
    ownedFile("mcp", `${folder}/mcp_config.json`, {
      json: { mcpServers: { [SERVER_NAME]: site.server } },
    }),
    rule,
    ...skillArtifacts(site, `${folder}/skills`),
  ];
}

export const antigravityHost: Host = {
  ...antigravityHooks,
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", clientNamePattern: /^antigravity/ },
  program: "agy",
  artifacts,
  configErrors(site, read) {
    const path = `${configFolder(site)}/hooks.json`;
    return ignoredFileBlockers(
      path,
      Object.entries(read(path, "json")).flatMap(([name, events]) =>
        !isFields(events)
          ? `"${name}" at its top is not a set of hooks`
          : handlersIn(events).filter(({ timeout = 0 }) => !Number.isInteger(timeout))
            .map(() => `a timeout under "${name}" is not a whole number`)
      ),
    );
  },
};

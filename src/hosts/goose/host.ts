import type { Environment } from "../../system/environment.ts";
import { asTexts, firstText } from "../../system/json.ts";
import { SILENT } from "../shared/hooks/replies.ts";
import { addHost } from "../host.ts";
import {
  appData,
  mcpEntry,
  ownFile,
  ruleBlock,
  SERVER_NAME,
  skills,
  skip,
  switchedOff,
  xdgConfig,
} from "../shared/install/artifact_builders.ts";
import { commonNames, hookMap } from "../shared/install/hook_registration.ts";

const home = (env: Environment): string =>
  env.platform === "windows" ? `${appData(env)}/Block/goose/config` : `${xdgConfig(env)}/goose`;

addHost({
  id: "goose",
  name: "Goose",
  tier: "instructions",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  // In code-execution mode the instructions are left out.
  mcp: { instructions: "partly", roots: "yes", client: /^goose/ },
  folders: (env) => [home(env)],
  shell: { variables: ["GOOSE_TERMINAL"], processes: ["goose", "goosed"] },
  artifacts: (site) => [
    // Hooks only: Cline loads any skills and servers that it finds in this folder.
    ownFile("hooks", `${site.root}/.agents/plugins/carryover/hooks/hooks.json`, {
      json: {
        hooks: hookMap(site, {
          host: "goose",
          events: commonNames("prompt", "post-tool", "stop", "session-end"),
          also: { "post-tool": "PostToolUseFailure" },
        }),
      },
    }),
    site.local
      ? skip("mcp", "Goose has no project-level config")
      : mcpEntry(`${home(site.env)}/config.yaml`, "yaml", {
        type: "stdio",
        name: SERVER_NAME,
        enabled: true,
        cmd: site.server.command,
        args: site.server.args,
        envs: site.server.env ?? {},
        timeout: 300,
      }, "extensions"),
    ruleBlock(`${site.local ? site.root : home(site.env)}/AGENTS.md`),
    ...skills(site),
  ],
  gates: ({ env }, read) =>
    switchedOff(
      [`${xdgConfig(env)}/goose/settings.json`],
      `"${SERVER_NAME}" under disabledPlugins`,
      (path) => asTexts(read(path, "json").disabledPlugins).includes(SERVER_NAME),
    ),
  dialect: {
    ...SILENT,
    ending: (failed) => ({ endedWell: !failed }),
    // Only tool events name the folder. The others inherit the host's own working directory.
    read: ({ working_dir, cwd }, _event, env) => ({
      folders: [firstText(working_dir, cwd) ?? env.cwd],
    }),
  },
});

/** OpenClaw: the files that `install` writes, and the features that the host supports. */
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { readText } from "../../system/files.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { HookBlocker, Host, Site } from "../host.ts";
import { folderFromVariable } from "../shared/folders.ts";
import {
  ownedFile,
  ruleBlock,
  SERVER_NAME,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { openclawHome, openclawHooks } from "./hooks.ts";

const configPath = (env: Environment): string =>
  env.variables.OPENCLAW_CONFIG_PATH
    ? folderFromVariable(env, "OPENCLAW_CONFIG_PATH", "")
    : `${openclawHome(env)}/openclaw.json`;
const configText = ({ env }: Site): string => attempt(() => readText(configPath(env))) ?? "";

const GRANT_ACCESS_COMMAND =
  "openclaw config set plugins.entries.carryover.hooks.allowConversationAccess true";

function pluginArtifacts({ env }: Site): Artifact[] {
  const folder = `${openclawHome(env)}/extensions/carryover`;
  return [
    ownedFile("hooks", `${folder}/index.js`, { template: "openclaw-plugin" }),
    ownedFile("hooks", `${folder}/package.json`, {
      json: { name: SERVER_NAME, type: "module", openclaw: { extensions: ["./index.js"] } },
    }),
    ownedFile("hooks", `${folder}/openclaw.plugin.json`, {
      json: {
        id: SERVER_NAME,
        name: SERVER_NAME,
        activation: { onStartup: true },
        configSchema: { type: "object", additionalProperties: false },
      },
    }),
  ];
}

/**
 * Returns the MCP server's entry. If the config file is JSON5, which shows in keys without double
 * quotes, carryover does not edit the file and gives the user text to paste instead.
 */
function mcpArtifact(site: Site): Artifact {
  const path = configPath(site.env);
  if (/(?:^\s*\{?|,\s*$)\s*'?[\w$]+'?\s*:/m.test(configText(site))) {
    const reason = `${path} is JSON5: give this entry to "openclaw mcp set carryover"`;
    return { channel: "mcp", type: "skip", reason, paste: { json: site.server } };
  }
  const at = ["mcp", "servers", SERVER_NAME];
  return { channel: "mcp", type: "entry", path, format: "jsonc", at, value: site.server };
}

/**
 * Reports if the user has not given the plugin access to conversations. carryover never grants the
 * access itself. The config is searched as text, because it may be JSON5.
 */
function checkConversationAccess(site: Site): HookBlocker[] {
  const accessGranted =
    /carryover["']?\s*:\s*\{(?:[^{}]|\{[^{}]*\})*?\{[^{}]*allowConversationAccess["']?\s*:\s*true/;
  const message = "the plugin has no access to conversations, so none of its hooks run";
  return accessGranted.test(configText(site)) ? [] : [{ message, fix: GRANT_ACCESS_COMMAND }];
}

export const openclawHost: Host = {
  ...openclawHooks,
  tier: "hook",
  testedVersion: "2026.9.6",
  evidence: { hooks: "wire", mcp: "wire", rules: "docs", skills: "wire" },
  mcp: {
    instructions: "no",
    roots: "no",
    clientNamePattern: /^openclaw/,
    mayStartInWrongFolder: true,
  },
  program: "openclaw",
  artifacts: (site) => [
    ...site.local
      ? [
        skipChannel("hooks", "OpenClaw's plugin goes in the home folder"),
        skipChannel("mcp", "OpenClaw has no settings in a project"),
        ruleBlock(`${site.root}/AGENTS.md`),
      ]
      : [
        ...pluginArtifacts(site),
        mcpArtifact(site),
        skipChannel("rules", "OpenClaw reads rules from its workspace only"),
      ],
    ...skillArtifacts(site),
  ],
  manualSteps: {
    hooks:
      `Let the plugin see conversations: ${GRANT_ACCESS_COMMAND}. Only an agent whose workspace is a project is briefed.`,
    mcp: "One OpenClaw serves many folders, so each tool call must name its project.",
  },
  hookBlockers: checkConversationAccess,
};

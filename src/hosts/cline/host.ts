/** Cline CLI: what carryover installs for it, and which features it supports. */
import type { Artifact } from "../shared/install/artifact.ts";
import type { Host, Site } from "../host.ts";
import {
  mcpEntry,
  ownedFile,
  ruleFile,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { hookCommandLine } from "../shared/install/hook_registration.ts";
import { clineDataFolder, clineHome, clineHooks } from "./hooks.ts";

const configFolder = (site: Site): string =>
  site.local ? `${site.root}/.cline` : clineHome(site.env);

/**
 * Builds a script hook that captures the session. Its file extension lets it coexist with the
 * user's own script for the same event.
 */
function captureHook(site: Site, name: string): Artifact {
  return {
    channel: "hooks",
    type: "file",
    path: `${configFolder(site)}/hooks/${name}.${site.env.platform === "windows" ? "ps1" : "sh"}`,
    content: {
      template: "hook-script",
      values: { command: hookCommandLine(site, "cline", "stop", "powershell") },
    },
    executable: true,
  };
}

export const clineHost: Host = {
  ...clineHooks,
  tier: "hook",
  testedVersion: "3.0.76",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  // Cline's background hub process starts the server in the folder where the hub was started.
  mcp: {
    instructions: "no",
    roots: "no",
    clientNamePattern: /^@cline\//,
    mayStartInWrongFolder: true,
  },
  program: "cline",
  // When given a prompt, Cline would otherwise approve every tool call automatically.
  commandWithPrompt: (prompt) => ["cline", "-i", "--auto-approve", "false", prompt],
  artifacts: (site) => [
    // Script hooks cannot add to the model's context, so a plugin does that.
    ownedFile("hooks", `${configFolder(site)}/plugins/carryover.js`, { template: "cline-plugin" }),
    captureHook(site, "TaskComplete"),
    captureHook(site, "TaskError"),
    site.local
      ? skipChannel("mcp", "Cline reads MCP servers from the user's settings only")
      : mcpEntry(
        site.env.variables.CLINE_MCP_SETTINGS_PATH ||
          `${clineDataFolder(site.env)}/settings/cline_mcp_settings.json`,
        "json",
        site.server,
      ),
    ruleFile(`${configFolder(site)}/rules/carryover.md`),
    ...skillArtifacts(site),
  ],
};

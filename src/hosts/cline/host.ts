/** Cline CLI: what is installed, and what the host is known to support. */
import type { Artifact } from "../shared/install/artifact.ts";
import type { Host, Site } from "../host.ts";
import { mcpEntry, ownFile, ruleFile, skills, skip } from "../shared/install/artifact_builders.ts";
import { hookCommand } from "../shared/install/hook_registration.ts";
import { clineHooks, data, home } from "./hooks.ts";

const folder = (site: Site): string => site.local ? `${site.root}/.cline` : home(site.env);

/** With a suffix, ours can sit beside the user's script for the same event. */
function captureHook(site: Site, name: string): Artifact {
  return {
    channel: "hooks",
    type: "file",
    path: `${folder(site)}/hooks/${name}.${site.env.platform === "windows" ? "ps1" : "sh"}`,
    content: { template: "hook-script", values: { command: hookCommand(site, "cline", "stop") } },
    executable: true,
  };
}

export const clineHost: Host = {
  ...clineHooks,
  tier: "hook",
  tested: "3.0.76",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  // Its background hub starts the server wherever the hub itself began.
  mcp: { instructions: "no", roots: "no", client: /^@cline\//, strayFolder: true },
  program: "cline",
  // With a prompt it would otherwise approve every tool by itself.
  withPrompt: (prompt) => ["cline", "-i", "--auto-approve", "false", prompt],
  artifacts: (site) => [
    // File hooks cannot inject, so a plugin does.
    ownFile("hooks", `${folder(site)}/plugins/carryover.js`, { template: "cline-plugin" }),
    captureHook(site, "TaskComplete"),
    captureHook(site, "TaskError"),
    site.local ? skip("mcp", "Cline reads MCP servers from the user's settings only") : mcpEntry(
      site.env.variables.CLINE_MCP_SETTINGS_PATH ||
        `${data(site.env)}/settings/cline_mcp_settings.json`,
      "json",
      site.server,
    ),
    ruleFile(`${folder(site)}/rules/carryover.md`),
    ...skills(site),
  ],
};

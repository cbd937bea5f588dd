/**
 * VS Code with Copilot: the files that `install` writes, and the features that the host supports.
 */
import { copilotArtifacts } from "../copilot/artifacts.ts";
import { editorUserFolder } from "../shared/folders.ts";
import { mcpEntry } from "../shared/install/artifact_builders.ts";
import { blockersInLayers, currentProjectRoot, negated } from "../shared/install/hook_blockers.ts";
import type { Host } from "../host.ts";
import { vscodeHooks } from "./hooks.ts";

export const vscodeHost: Host = {
  ...vscodeHooks,
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "yes", clientNamePattern: /^Visual Studio Code/ },
  artifacts: (site) => [
    ...copilotArtifacts(site),
    mcpEntry(
      `${site.local ? `${site.root}/.vscode` : editorUserFolder(site.env, "Code")}/mcp.json`,
      "jsonc",
      { type: "stdio", ...site.server },
      "servers",
    ),
  ],
  manualSteps: { mcp: "Trust the carryover server when VS Code asks." },
  hookBlockers: (site, read) =>
    blockersInLayers(
      [
        `${editorUserFolder(site.env, "Code")}/settings.json`,
        `${currentProjectRoot(site)}/.vscode/settings.json`,
      ],
      '"chat.useHooks": false',
      (path) => negated(read(path, "jsonc")["chat.useHooks"]),
    ),
};

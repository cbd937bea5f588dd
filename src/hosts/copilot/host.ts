/** GitHub Copilot CLI: what carryover installs for it, and which features it supports. */
import { copilotArtifacts } from "./artifacts.ts";
import { pathsInFolder } from "../shared/folders.ts";
import {
  allowsOnlyPluginHooks,
  blockersForStartFolders,
  blockersInLayers,
  systemFolder,
} from "../shared/install/hook_blockers.ts";
import type { Host } from "../host.ts";
import { copilotHome, copilotHooks } from "./hooks.ts";

export const copilotHost: Host = {
  ...copilotHooks,
  tier: "hook",
  testedVersion: "1.0.102",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: {
    instructions: "no",
    roots: "no",
    clientNamePattern: /^copilot-cli/,
    sessionVariable: "COPILOT_AGENT_SESSION_ID",
  },
  program: "copilot",
  commandWithPrompt: (prompt) => ["copilot", "-i", prompt],
  artifacts: copilotArtifacts,
  manualSteps: {
    hooks: "A repository's hooks run only once you have trusted its folder in Copilot.",
  },
  hookBlockers(site, read) {
    const managed = `${
      systemFolder(site.env, {
        linux: "/etc/github-copilot",
        darwin: "/Library/Application Support/GitHubCopilot",
        windows: ["ProgramFiles", "GitHubCopilot"],
      })
    }/managed-settings.json`;
    const policy = read(managed, "jsonc");
    return [
      ...blockersForStartFolders(site, (start) =>
        blockersInLayers(
          [
            `${copilotHome(site.env)}/settings.json`,
            ...pathsInFolder(`${start}/.claude`, "settings.json", "settings.local.json"),
            ...pathsInFolder(`${start}/.github/copilot`, "settings.json", "settings.local.json"),
          ],
          "disableAllHooks",
          (path) => read(path, "jsonc").disableAllHooks,
        )),
      ...["allowManagedHooksOnly", "strictPluginOnlyCustomization"]
        .flatMap((key) =>
          blockersInLayers([managed], key, () => allowsOnlyPluginHooks(policy[key]))
        ),
    ];
  },
};

/** GitHub Copilot CLI: what carryover installs for it, and which features it supports. */
import { copilotArtifacts } from "./artifacts.ts";
import { inFolder } from "../shared/folders.ts";
import {
  allowsOnlyPluginHooks,
  offInLayers,
  systemFolder,
  whereverStarted,
} from "../shared/install/hook_switches.ts";
import type { Host } from "../host.ts";
import { copilotHome, copilotHooks } from "./hooks.ts";

export const copilotHost: Host = {
  ...copilotHooks,
  tier: "hook",
  tested: "1.0.102",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: {
    instructions: "no",
    roots: "no",
    client: /^copilot-cli/,
    sessionVariable: "COPILOT_AGENT_SESSION_ID",
  },
  program: "copilot",
  withPrompt: (prompt) => ["copilot", "-i", prompt],
  artifacts: copilotArtifacts,
  steps: { hooks: "A repository's hooks run only once you have trusted its folder in Copilot." },
  gates(site, read) {
    const managed = `${
      systemFolder(site.env, {
        linux: "/etc/github-copilot",
        darwin: "/Library/Application Support/GitHubCopilot",
        windows: ["ProgramFiles", "GitHubCopilot"],
      })
    }/managed-settings.json`;
    const policy = read(managed, "jsonc");
    return [
      ...whereverStarted(site, (start) =>
        offInLayers(
          [
            `${copilotHome(site.env)}/settings.json`,
            ...inFolder(`${start}/.claude`, "settings.json", "settings.local.json"),
            ...inFolder(`${start}/.github/copilot`, "settings.json", "settings.local.json"),
          ],
          "disableAllHooks",
          (path) => read(path, "jsonc").disableAllHooks,
        )),
      ...["allowManagedHooksOnly", "strictPluginOnlyCustomization"]
        .flatMap((key) => offInLayers([managed], key, () => allowsOnlyPluginHooks(policy[key]))),
    ];
  },
};

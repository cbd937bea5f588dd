/**
 * The installed files that both Copilot CLI and VS Code read. Both hosts write the same content.
 */
import type { Artifact } from "../shared/install/artifact.ts";
import type { Site } from "../host.ts";
import {
  mcpEntry,
  ownedFile,
  ruleFile,
  sharedMcpEntry,
  skillArtifacts,
} from "../shared/install/artifact_builders.ts";
import { commonEventNames } from "../shared/hooks/event_names.ts";
import {
  HOOK_TIMEOUT_SECONDS,
  hookCommandLine,
  hookMap,
} from "../shared/install/hook_registration.ts";
import { mustWorkOnWindows } from "../shared/install/windows_command.ts";
import { copilotHome } from "./hooks.ts";

export function copilotArtifacts(site: Site): Artifact[] {
  const folder = site.local ? `${site.root}/.github` : copilotHome(site.env);
  // There is no pre-tool hook, because Copilot denies the tool if that hook fails.
  const hooks = hookMap(site, {
    host: "copilot",
    events: commonEventNames(
      "session-start",
      "subagent-start",
      "prompt",
      "post-tool",
      "stop",
      "pre-compact",
      "session-end",
    ),
    shell: "powershell",
    flat: true,
    handler: (command, event) => ({
      type: "command",
      ...event === "post-tool" && { matcher: "[Bb]ash|[Pp]ower[Ss]hell" },
      command: hookCommandLine(site, "copilot", event),
      ...mustWorkOnWindows(site) && { powershell: command },
      timeout: HOOK_TIMEOUT_SECONDS,
    }),
  });
  return [
    ownedFile("hooks", `${folder}/hooks/carryover.json`, { json: { version: 1, hooks } }),
    site.local ? sharedMcpEntry(site) : mcpEntry(`${folder}/mcp-config.json`, "jsonc", {
      type: "stdio",
      ...site.server,
      tools: ["*"],
    }),
    ruleFile(`${folder}/instructions/carryover.instructions.md`, 'applyTo: "**"'),
    ...skillArtifacts(site),
  ];
}

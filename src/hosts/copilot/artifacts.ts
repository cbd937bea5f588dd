/**
 * The installed files that both Copilot CLI and VS Code read. Both hosts write the same content.
 */
import type { Artifact, Json } from "../shared/install/artifact.ts";
import type { Site } from "../host.ts";
import {
  mcpEntry,
  ownedFile,
  ruleFile,
  sharedMcpEntry,
  skillArtifacts,
} from "../shared/install/artifact_builders.ts";
import type { HookEvent } from "../shared/hooks/dialect.ts";
import { commonEventNames } from "../shared/hooks/event_names.ts";
import {
  HOOK_TIMEOUT_SECONDS,
  hookArguments,
  hookCommandLine,
  hookMap,
} from "../shared/install/hook_registration.ts";
import { directCall, mustWorkOnWindows } from "../shared/install/windows_command.ts";
import { copilotHome } from "./hooks.ts";

/**
 * Returns the keys of a handler that say what to run. Copilot CLI can start the executable itself,
 * with `exec`. But VS Code needs a command line, and Copilot CLI skips a handler that has both.
 */
function commandKeys(site: Site, event: HookEvent, forPowerShell: string): Record<string, Json> {
  const call = directCall(site, hookArguments("copilot", event));
  if (call && !site.hasHost?.("vscode")) return { exec: call.command, args: call.args };
  const command = hookCommandLine(site, "copilot", event);
  return { command, ...mustWorkOnWindows(site) && { powershell: forPowerShell } };
}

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
      ...commandKeys(site, event, command),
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

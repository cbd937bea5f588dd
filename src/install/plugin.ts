/**
 * Supports carryover as a plugin from a host's marketplace. The host installs the plugin, and
 * carryover only detects it.
 */
import type { Context } from "../home/context.ts";
import { findHost } from "../hosts/catalog.ts";
import type { Host, Site } from "../hosts/host.ts";
import { SERVER_NAME } from "../hosts/shared/install/artifact_builders.ts";
import { bridgePath } from "../hosts/shared/install/hook_registration.ts";
import type { Environment } from "../system/environment.ts";
import { readText, writeAtomic } from "../system/files.ts";
import { asFields, asText } from "../system/json.ts";
import { isRunnable } from "../system/programs.ts";
import { readReceipts } from "./receipts.ts";
import { readConfig } from "./report.ts";
import { openSite, stableExecutable } from "./site.ts";
import { renderBridge } from "./templates.ts";

/** Returns the plugin's name, `carryover@<any marketplace>`, if the host has the plugin enabled. */
export function enabledPlugin(host: Host, site: Site): string | undefined {
  return host.marketplace?.enabledPlugins(site, readConfig)
    .find((name) => name.startsWith(`${SERVER_NAME}@`));
}

/**
 * Writes or updates the bridge script, which the plugin's hooks use once it exists. Leaves the
 * script alone if `install` wrote it.
 */
function refreshBridge(env: Environment, executable: string): void {
  const path = bridgePath(env);
  const text = renderBridge(env, executable);
  const currentText = readText(path);
  const isManagedByInstall = currentText !== undefined &&
    readReceipts(env).installations.some(({ pieces }) =>
      pieces.some((piece) => piece.path === path)
    );
  if (currentText !== text && !isManagedByInstall) writeAtomic(path, text, { newMode: 0o755 });
}

/**
 * Runs when a host's plugin starts the MCP server, and refreshes the bridge script. Returns true if
 * the plugin's server is redundant, because `install` has also registered a server with the host.
 */
export async function startPlugin(context: Context, hostId: string): Promise<boolean> {
  const { env } = context;
  const executable = stableExecutable(env);
  if (executable && env.platform !== "windows") refreshBridge(env, executable);
  const host = findHost(hostId);
  if (!host?.marketplace?.listsBothServers) return false;
  const site = await openSite(context, "global", env.home, executable ?? SERVER_NAME);
  return host.artifacts(site).some((artifact) => {
    if (artifact.channel !== "mcp" || artifact.type !== "entry") return false;
    const entry = artifact.at.reduce(
      (outer, key) => asFields(outer[key]),
      readConfig(artifact.path, artifact.format),
    );
    // An entry counts only if its command can be run.
    const command = asText(entry.command);
    return command === SERVER_NAME || isRunnable(env, command);
  });
}

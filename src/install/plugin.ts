/** carryover as a plugin from a host's marketplace, which the host installs and we only look at. */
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

/** Our plugin as the host names it, if it is switched on. Its marketplace may have any name. */
export function enabledPlugin(host: Host, site: Site): string | undefined {
  return host.marketplace?.enabled(site, readConfig)
    .find((name) => name.startsWith(`${SERVER_NAME}@`));
}

/** The plugin's hooks go through the bridge once it is there. One that `install` wrote is left alone. */
function keepBridge(env: Environment, executable: string): void {
  const path = bridgePath(env);
  const text = renderBridge(env, executable);
  const found = readText(path);
  const isInstalled = found !== undefined &&
    readReceipts(env).installations.some(({ pieces }) => pieces.some((one) => one.path === path));
  if (found !== text && !isInstalled) writeAtomic(path, text, { newMode: 0o755 });
}

/**
 * Called when the plugin of the host `id` starts the MCP server. Gives whether that server is spare,
 * because `install` has given the host one too.
 */
export async function startPlugin(context: Context, id: string): Promise<boolean> {
  const { env } = context;
  const executable = stableExecutable(env);
  if (executable && env.platform !== "windows") keepBridge(env, executable);
  const host = findHost(id);
  if (!host?.marketplace?.listsBothServers) return false;
  const site = await openSite(context, "global", env.home, executable ?? SERVER_NAME);
  return host.artifacts(site).some((one) => {
    if (one.channel !== "mcp" || one.type !== "entry") return false;
    const entry = one.at.reduce(
      (outer, key) => asFields(outer[key]),
      readConfig(one.path, one.format),
    );
    // An entry that leads to no program serves nothing.
    const command = asText(entry.command);
    return command === SERVER_NAME || isRunnable(env, command);
  });
}

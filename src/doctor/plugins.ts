/** Checks a host that has carryover installed as a plugin from its marketplace. */
import type { Host, Site } from "../hosts/host.ts";
import { enabledPlugin } from "../install/plugin.ts";
import { readConfig } from "../install/report.ts";
import { findPrograms } from "../system/programs.ts";
import { pasteableCommand, shellWord } from "../system/quoting.ts";
import type { HostInstallation } from "./artifacts.ts";
import { type Check, fail, findingsOrOk, warn } from "./check.ts";

/**
 * Returns no checks if the plugin is not enabled. `site` is the innermost site (the project, or
 * else the home folder), because its settings take precedence.
 */
export function checkPlugin(host: Host, site: Site, installations: HostInstallation[]): Check[] {
  const { marketplace, name } = host;
  const plugin = enabledPlugin(host, site);
  if (!marketplace || !plugin) return [];
  const id = `${host.id}.plugin`;
  const hasInstalledHooks = installations.some((other) =>
    other.host === host && other.pieces.some(({ channel }) => channel === "hooks")
  );
  if (hasInstalledHooks) {
    const message = `${name}: both the plugin ${plugin} and an install are there; ` +
      "each event runs twice and is answered once";
    return [warn(id, message, `${marketplace.removeCommand} ${shellWord(plugin)}`)];
  }
  const findings = [
    ...findPrograms(site.env, "carryover").length > 0 ? [] : [{
      message: "the plugin starts its MCP server by name, and carryover is not on PATH",
      fix: `put carryover on PATH, or run ${
        pasteableCommand(["install", "--host", host.id, "--apply"])
      }`,
    }],
    ...host.hookBlockers?.(site, readConfig) ?? [],
    ...marketplace.hookBlockers?.(site, readConfig, plugin) ?? [],
  ].map(({ message, fix }) => fail(id, `${name}: ${message}`, fix));
  return findingsOrOk(findings, id, `${name}: the plugin ${plugin} is switched on`);
}

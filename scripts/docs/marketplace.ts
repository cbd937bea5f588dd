/**
 * Generates the files that make this repository a plugin marketplace. They are derived from the
 * artifacts that `install` writes for each host.
 */
import type { Artifact, Json } from "../../src/hosts/shared/install/artifact.ts";
import { HOSTS } from "../../src/hosts/catalog.ts";
import type { Host, Marketplace } from "../../src/hosts/host.ts";
import { SERVER_NAME as name } from "../../src/hosts/shared/install/artifact_builders.ts";
import { anyShellCommand } from "../../src/hosts/shared/install/windows_command.ts";
import { renderContent, SKILL_NAMES } from "../../src/install/templates.ts";
import { toolOperations } from "../../src/operations/table.ts";
import { asFields, asText } from "../../src/system/json.ts";
import { VERSION } from "../../src/system/version.ts";
import { exampleSite } from "./example_site.ts";

const PLUGIN_FOLDER = `plugins/${name}`;
/** The command that runs the plugin's hooks. Every host with a marketplace sets the variable. */
const HOOK_STARTER = 'sh "${CLAUDE_PLUGIN_ROOT}/hook.sh"';
const description =
  "One project memory for all your coding agents: each new session is told the traps, the " +
  "decisions and where the last one stopped. Needs the carryover executable.";

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

function hooksByEvent(
  artifacts: Artifact[],
  { windowsCommandKey }: Marketplace,
): Record<string, unknown[]> {
  const hooks: Record<string, unknown[]> = {};
  for (const artifact of artifacts) {
    if (artifact.channel !== "hooks" || artifact.type !== "item") continue;
    const handler = asFields(artifact.value);
    // The plugin has no bridge on Windows. Of the shells there, only cmd would look for the
    // executable in the working folder, and cmd leaves the search to PowerShell.
    const call = asText(handler.command).replace(HOOK_STARTER, `${name} hook`);
    const onWindows = windowsCommandKey &&
      { [windowsCommandKey]: anyShellCommand(call, `try { ${call} } catch {}; exit 0`) };
    (hooks[artifact.at.at(-1) ?? ""] ??= [])
      .push({ ...artifact.group, hooks: [{ ...handler, ...onWindows }] });
  }
  return hooks;
}

function mcpServerEntry(artifacts: Artifact[]): Json | undefined {
  return artifacts.flatMap((artifact) =>
    artifact.channel === "mcp" && artifact.type === "entry" ? [artifact.value] : []
  )[0];
}

function hostFiles(host: Host): [string, string][] {
  const { id, marketplace } = host;
  if (!marketplace) return [];
  const site = exampleSite("global");
  const server = { ...site.server, env: { CARRYOVER_PLUGIN: id } };
  const artifacts = host.artifacts({ ...site, server, hookCommandPrefix: HOOK_STARTER });
  const manifest = {
    name,
    version: VERSION,
    description,
    author: { name },
    license: "MIT",
    hooks: `./${id}/hooks.json`,
    mcpServers: `./${id}/mcp.json`,
    skills: "./skills/",
  };
  return [
    [`${PLUGIN_FOLDER}/${marketplace.manifestFolder}/plugin.json`, json(manifest)],
    [`${PLUGIN_FOLDER}/${id}/hooks.json`, json({ hooks: hooksByEvent(artifacts, marketplace) })],
    [
      `${PLUGIN_FOLDER}/${id}/mcp.json`,
      json({ mcpServers: { [name]: mcpServerEntry(artifacts) } }),
    ],
  ];
}

/** Returns each generated file as `[path, text]`. The plugin's `hook.sh` is written by hand. */
export function marketplaceFiles(): [string, string][] {
  const wording = { tools: toolOperations(), executable: name };
  const plugins = [{ name, source: `./${PLUGIN_FOLDER}`, description }];
  return [
    // Codex reads this file too.
    [".claude-plugin/marketplace.json", json({ name, owner: { name }, description, plugins })],
    ...HOSTS.flatMap(hostFiles),
    ...SKILL_NAMES.map((skill): [string, string] => [
      `${PLUGIN_FOLDER}/skills/${skill}/SKILL.md`,
      renderContent({ template: "skill", values: { name: skill } }, exampleSite("global"), wording),
    ]),
  ];
}

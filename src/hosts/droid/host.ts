/** Factory Droid: the files that `install` writes, and the features that the host supports. */
import { exists } from "../../system/files.ts";
import { asFields } from "../../system/json.ts";
import { pathsInFolder } from "../shared/folders.ts";
import { mcpEntry, ruleBlock, skillArtifacts } from "../shared/install/artifact_builders.ts";
import { commonEventNames } from "../shared/hooks/event_names.ts";
import { hooksInSharedFile } from "../shared/install/hook_registration.ts";
import {
  blockersInLayers,
  currentProjectRoot,
  systemFolder,
} from "../shared/install/hook_blockers.ts";
import type { Host } from "../host.ts";
import { droidHooks } from "./hooks.ts";

export const droidHost: Host = {
  ...droidHooks,
  tier: "hook",
  testedVersion: "0.225.2",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: {
    instructions: "unknown",
    roots: "unknown",
    clientNamePattern: /^(?:factory|droid)/i,
    sessionKey: "assemblySessionId",
  },
  program: "droid",
  commandWithPrompt: (prompt) => ["droid", prompt],
  artifacts(site) {
    const folder = `${site.root}/.factory`;
    const events = commonEventNames(
      "session-start",
      "prompt",
      "stop",
      "pre-compact",
      "session-end",
    );
    return [
      // If hooks.json exists, Droid ignores the hooks in settings.json. So never create hooks.json.
      ...exists(`${folder}/hooks.json`)
        ? hooksInSharedFile(site, { host: "droid", events }, `${folder}/hooks.json`, "json", [])
        : hooksInSharedFile(site, { host: "droid", events }, `${folder}/settings.json`, "jsonc"),
      mcpEntry(`${folder}/mcp.json`, "json", site.server),
      ruleBlock(`${site.local ? site.root : folder}/AGENTS.md`),
      ...skillArtifacts(site),
    ];
  },
  hookBlockers(site, read) {
    const system = systemFolder(site.env, {
      linux: "/etc/factory",
      darwin: "/Library/Application Support/Factory",
      windows: ["ProgramFiles", "Factory"],
    });
    const managedSettings = `${system}/settings.json`;
    const folders = [site.env.home, currentProjectRoot(site)].map((top) => `${top}/.factory`);
    const hookFiles = folders.map((folder) =>
      exists(`${folder}/hooks.json`) ? `${folder}/hooks.json` : `${folder}/settings.json`
    );
    return [
      // Droid's documentation puts `hooksDisabled` at the top level of the settings, but Droid
      // reads the key from the hooks object. Check both places.
      ...blockersInLayers(
        folders.flatMap((folder) => pathsInFolder(folder, "settings.json", "settings.local.json")),
        "hooksDisabled",
        (path) => read(path, "jsonc").hooksDisabled,
      ),
      ...blockersInLayers([...hookFiles, managedSettings], "hooksDisabled", (path) => {
        const file = read(path, "jsonc");
        return (path.endsWith("/hooks.json") ? file : asFields(file.hooks)).hooksDisabled;
      }),
      ...blockersInLayers(
        [managedSettings],
        "allowManagedHooksOnly",
        (path) => read(path, "jsonc").allowManagedHooksOnly,
      ),
    ];
  },
};

/** Factory Droid: the files that `install` writes, and the features that the host supports. */
import { exists } from "../../system/files.ts";
import { asFields } from "../../system/json.ts";
import { inFolder } from "../shared/folders.ts";
import { mcpEntry, ruleBlock, skills } from "../shared/install/artifact_builders.ts";
import { commonNames } from "../shared/hooks/event_names.ts";
import { sharedHooks } from "../shared/install/hook_registration.ts";
import { offInLayers, projectTop, systemFolder } from "../shared/install/hook_switches.ts";
import type { Host } from "../host.ts";
import { droidHooks } from "./hooks.ts";

export const droidHost: Host = {
  ...droidHooks,
  tier: "hook",
  tested: "0.225.2",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: {
    instructions: "unknown",
    roots: "unknown",
    client: /^(?:factory|droid)/i,
    sessionKey: "assemblySessionId",
  },
  program: "droid",
  withPrompt: (prompt) => ["droid", prompt],
  artifacts(site) {
    const folder = `${site.root}/.factory`;
    const events = commonNames("session-start", "prompt", "stop", "pre-compact", "session-end");
    return [
      // If hooks.json exists, Droid ignores the hooks in settings.json. So never create hooks.json.
      ...exists(`${folder}/hooks.json`)
        ? sharedHooks(site, { host: "droid", events }, `${folder}/hooks.json`, "json", [])
        : sharedHooks(site, { host: "droid", events }, `${folder}/settings.json`, "jsonc"),
      mcpEntry(`${folder}/mcp.json`, "json", site.server),
      ruleBlock(`${site.local ? site.root : folder}/AGENTS.md`),
      ...skills(site),
    ];
  },
  gates(site, read) {
    const system = systemFolder(site.env, {
      linux: "/etc/factory",
      darwin: "/Library/Application Support/Factory",
      windows: ["ProgramFiles", "Factory"],
    });
    const managedSettings = `${system}/settings.json`;
    const folders = [site.env.home, projectTop(site)].map((top) => `${top}/.factory`);
    const hookFiles = folders.map((folder) =>
      exists(`${folder}/hooks.json`) ? `${folder}/hooks.json` : `${folder}/settings.json`
    );
    return [
      // Droid's documentation puts `hooksDisabled` at the top level of the settings, but Droid
      // reads the key from the hooks object. Check both places.
      ...offInLayers(
        folders.flatMap((folder) => inFolder(folder, "settings.json", "settings.local.json")),
        "hooksDisabled",
        (path) => read(path, "jsonc").hooksDisabled,
      ),
      ...offInLayers([...hookFiles, managedSettings], "hooksDisabled", (path) => {
        const file = read(path, "jsonc");
        return (path.endsWith("/hooks.json") ? file : asFields(file.hooks)).hooksDisabled;
      }),
      ...offInLayers(
        [managedSettings],
        "allowManagedHooksOnly",
        (path) => read(path, "jsonc").allowManagedHooksOnly,
      ),
    ];
  },
};

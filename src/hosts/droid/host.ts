import { basename } from "pathe";
import { exists } from "../../system/files.ts";
import { asFields, firstText } from "../../system/json.ts";
import { commonReply } from "../shared/hooks/replies.ts";
import { addHost } from "../host.ts";
import {
  inFolder,
  mcpEntry,
  movable,
  ruleBlock,
  skills,
} from "../shared/install/artifact_builders.ts";
import { commonNames, sharedHooks } from "../shared/install/hook_registration.ts";
import { offInLayers, projectTop, systemFolder } from "../shared/install/hook_switches.ts";
import { readDroidRecord } from "./transcript.ts";
import { filesIn } from "../shared/transcripts/source.ts";

addHost({
  id: "droid",
  name: "Factory Droid",
  tier: "hook",
  tested: "0.225.2",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: {
    instructions: "unknown",
    roots: "unknown",
    client: /^(?:factory|droid)/i,
    sessionKey: "assemblySessionId",
  },
  folders: (env) => [`${env.home}/.factory`],
  program: "droid",
  withPrompt: (prompt) => ["droid", prompt],
  shell: { knownByProcess: true, knownByTranscript: true },
  artifacts(site) {
    const folder = `${site.root}/.factory`;
    const events = commonNames("session-start", "prompt", "stop", "pre-compact", "session-end");
    return [
      // A hooks.json hides the hooks in settings.json, so one is never created.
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
    const managed = `${system}/settings.json`;
    const folders = [site.env.home, projectTop(site)].map((top) => `${top}/.factory`);
    const hookFiles = folders.map((folder) =>
      exists(`${folder}/hooks.json`) ? `${folder}/hooks.json` : `${folder}/settings.json`
    );
    return [
      // Droid's documentation has the switch at the top of the settings. Droid reads it among the hooks.
      ...offInLayers(
        folders.flatMap((folder) => inFolder(folder, "settings.json", "settings.local.json")),
        "hooksDisabled",
        (path) => read(path, "jsonc").hooksDisabled,
      ),
      ...offInLayers([...hookFiles, managed], "hooksDisabled", (path) => {
        const file = read(path, "jsonc");
        return (path.endsWith("/hooks.json") ? file : asFields(file.hooks)).hooksDisabled;
      }),
      ...offInLayers(
        [managed],
        "allowManagedHooksOnly",
        (path) => read(path, "jsonc").allowManagedHooksOnly,
      ),
    ];
  },
  dialect: {
    borrows: { from: ["claude"], variable: "FACTORY_PROJECT_DIR" },
    // Its working directory drifts.
    read: ({ cwd }, _event, { variables }) => ({
      folders: [firstText(variables.FACTORY_PROJECT_DIR, cwd)],
    }),
    injects: ["session-start", "prompt"],
    reply: commonReply,
    cap: 10_000,
  },
  transcripts: {
    form: "lines",
    find: (env) =>
      filesIn(`${movable(env, "FACTORY_HOME_OVERRIDE", "")}/.factory/sessions`, /\.jsonl$/),
    describe: (path) => ({ session: basename(path, ".jsonl") }),
    read: readDroidRecord,
    // A rewind is a fork too.
    forks: true,
  },
});

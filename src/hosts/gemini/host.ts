/** Gemini CLI: the files that `install` writes, and the features that the host supports. */
import { asFields, asTexts } from "../../system/json.ts";
import { extensionArtifacts } from "./extension.ts";
import type { Host } from "../host.ts";
import { blockersInFiles, ruleBlock, skillArtifacts } from "../shared/install/artifact_builders.ts";
import { HOOK_TIMEOUT_SECONDS } from "../shared/install/hook_registration.ts";
import { geminiSettingsFiles } from "./settings_files.ts";
import {
  blockersForStartFolders,
  blockersInLayers,
  negated,
} from "../shared/install/hook_blockers.ts";
import { GEMINI_EVENT_NAMES, geminiHome, geminiHooks, SHELL_TOOL } from "./hooks.ts";

export const geminiHost: Host = {
  ...geminiHooks,
  tier: "hook",
  testedVersion: "0.72.0",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  ownMemory: [{
    where: "`~/.gemini/tmp/<project>/memory/`",
    fact: "Each note, and each item of `MEMORY.md` that points to no note",
    evidence: "wire",
  }, {
    where: "`~/.gemini/GEMINI.md`, or the renamed context file",
    fact: "Each bullet under `## Gemini Added Memories`",
    evidence: "source",
  }],
  mcp: { instructions: "partly", roots: "yes", clientNamePattern: /^gemini-cli/ },
  program: "gemini",
  commandWithPrompt: (prompt) => ["gemini", "-i", prompt],
  artifacts: (site) => [
    ...extensionArtifacts(site, geminiHome(site.env), {
      host: "gemini",
      events: GEMINI_EVENT_NAMES,
      shell: "powershell",
      // The brief is delivered with the first prompt, so SessionStart is hooked only for `/clear`.
      // In a headless run, Gemini CLI would prepend SessionStart's output to the prompt, and would
      // drop that whole message when the session is resumed.
      matchers: {
        "session-start": "clear",
        "pre-tool": `^${SHELL_TOOL}$`,
        "post-tool": `^${SHELL_TOOL}$`,
      },
      handler: (command) => ({
        type: "command",
        name: "carryover",
        command,
        timeout: HOOK_TIMEOUT_SECONDS * 1000,
      }),
    }, site.server),
    ...site.local ? [ruleBlock(`${site.root}/GEMINI.md`)] : [],
    ...skillArtifacts(site),
  ],
  manualSteps: {
    mcp: "Trust the folder in Gemini CLI; headless runs offer MCP tools only with --yolo.",
  },
  hookBlockers: (site, read) =>
    blockersForStartFolders(site, (startFolder) => {
      const files = geminiSettingsFiles(
        site.env,
        "Gemini Cli",
        geminiHome(site.env),
        `${startFolder}/.gemini`,
      );
      const hooksConfigIn = (path: string) => asFields(read(path, "jsonc").hooksConfig);
      return [
        ...blockersInLayers(
          files,
          "hooksConfig.enabled = false",
          (path) => negated(hooksConfigIn(path).enabled),
        ),
        // Gemini CLI merges the `disabled` lists of all the settings files.
        ...blockersInFiles(
          files,
          '"carryover" under hooksConfig.disabled',
          (path) => asTexts(hooksConfigIn(path).disabled).includes("carryover"),
        ),
      ];
    }),
};

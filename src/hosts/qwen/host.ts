/** Qwen Code: the files that `install` writes, and the features that the host supports. */
import { SHELL_TOOL } from "../gemini/hooks.ts";
import { extensionArtifacts } from "../gemini/extension.ts";
import type { Host } from "../host.ts";
import { ruleFile, skillArtifacts } from "../shared/install/artifact_builders.ts";
import { commonEventNames, TOOL_FAILURE_EVENT } from "../shared/hooks/event_names.ts";
import { geminiSettingsFiles } from "../gemini/settings_files.ts";
import { blockersForStartFolders, blockersInLayers } from "../shared/install/hook_blockers.ts";
import { qwenHome, qwenHooks } from "./hooks.ts";

export const qwenHost: Host = {
  ...qwenHooks,
  tier: "hook",
  testedVersion: "0.24.4",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  ownMemory: [{
    where: "`~/.qwen/projects/<slug>/memory/` and `~/.qwen/memories/`",
    fact: "Each file but `MEMORY.md`",
    evidence: "wire",
  }, {
    where: "`~/.qwen/QWEN.md`, or the renamed context file",
    fact: "Each bullet under `## Qwen Added Memories`",
    evidence: "source",
  }],
  mcp: {
    instructions: "yes",
    roots: "yes",
    clientNamePattern: /^qwen-cli/,
    sessionVariable: "QWEN_CODE_SESSION_ID",
  },
  program: "qwen",
  commandWithPrompt: (prompt) => ["qwen", "-i", prompt],
  artifacts: (site) => [
    ...extensionArtifacts(site, qwenHome(site.env), {
      host: "qwen",
      events: commonEventNames(
        "session-start",
        "subagent-start",
        "prompt",
        "pre-tool",
        "post-tool",
        "stop",
        "pre-compact",
        "session-end",
      ),
      extraEvents: { "post-tool": TOOL_FAILURE_EVENT },
      matchers: { "pre-tool": "^(edit|write_file)$", "post-tool": `^${SHELL_TOOL}$` },
      shellToolMatcher: `^${SHELL_TOOL}$`,
    }, { ...site.server, alwaysLoadTools: true }),
    ...site.local ? [ruleFile(`${site.root}/.qwen/rules/carryover.md`)] : [],
    ...skillArtifacts(site),
  ],
  hookBlockers: (site, read) =>
    blockersForStartFolders(site, (startFolder) => {
      const files = geminiSettingsFiles(
        site.env,
        "Qwen Code",
        qwenHome(site.env),
        `${startFolder}/.qwen`,
      );
      return blockersInLayers(files, "disableAllHooks", (path) =>
        read(path, "jsonc").disableAllHooks);
    }),
};

/** Cursor: what carryover installs for it, and which features it supports. */
import {
  mcpEntry,
  ruleFile,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import {
  HOOK_TIMEOUT_SECONDS,
  hooksInSharedFile,
  versionKey,
} from "../shared/install/hook_registration.ts";
import type { Host } from "../host.ts";
import { cursorHooks } from "./hooks.ts";

export const cursorHost: Host = {
  ...cursorHooks,
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "partly", roots: "yes", clientNamePattern: /^cursor/i },
  program: "cursor-agent",
  artifacts: (site) => [
    versionKey(`${site.root}/.cursor/hooks.json`),
    ...hooksInSharedFile(site, {
      host: "cursor",
      events: {
        "session-start": "sessionStart",
        "prompt": "beforeSubmitPrompt",
        "post-tool": "postToolUse",
        "stop": "stop",
        "pre-compact": "preCompact",
        "session-end": "sessionEnd",
      },
      // Cursor's transcripts have no tool results and may lack an answer, so hooks supply both.
      extraEvents: { "post-tool": "postToolUseFailure", "stop": "afterAgentResponse" },
      flat: true,
      handler: (command, event) => ({
        command,
        timeout: HOOK_TIMEOUT_SECONDS,
        ...event === "post-tool" && { matcher: "Shell" },
      }),
    }, `${site.root}/.cursor/hooks.json`),
    mcpEntry(`${site.root}/.cursor/mcp.json`, "json", site.server),
    site.local
      ? ruleFile(`${site.root}/.cursor/rules/carryover.mdc`, "alwaysApply: true")
      : skipChannel("rules", "Cursor is not known to read a rule file in the home folder"),
    ...skillArtifacts(site),
  ],
  manualSteps: { mcp: "In the IDE, switch a project's server on under Customize > MCPs." },
};

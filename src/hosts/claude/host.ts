/** Claude Code: what carryover installs for it, and which features it supports. */
import { findCheckout } from "../../projects/checkout.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { listNames, readText } from "../../system/files.ts";
import { asFields } from "../../system/json.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { HookBlocker, Host, ReadConfig, Site } from "../host.ts";
import { buildClaudeSession } from "./native_session.ts";
import { folderFromVariable, pathsInFolder } from "../shared/folders.ts";
import {
  mcpEntry,
  ruleBlock,
  ruleFile,
  SERVER_NAME,
  sharedMcpEntry,
  skillArtifacts,
} from "../shared/install/artifact_builders.ts";
import { commonEventNames, TOOL_FAILURE_EVENT } from "../shared/hooks/event_names.ts";
import {
  HOOK_TIMEOUT_SECONDS,
  hookArguments,
  hooksInSharedFile,
} from "../shared/install/hook_registration.ts";
import { type DirectCall, directCall } from "../shared/install/windows_command.ts";
import type { HookEvent } from "../shared/hooks/dialect.ts";
import {
  allowsOnlyPluginHooks,
  blockersForStartFolders,
  blockersInLayers,
  systemFolder,
} from "../shared/install/hook_blockers.ts";
import { ignoredFileBlockers, wrongTypeErrors } from "../shared/install/invalid_settings.ts";
import { claudeHome, claudeHooks } from "./hooks.ts";

const configFolder = (site: Site): string =>
  site.local ? `${site.root}/.claude` : claudeHome(site.env);
/** Returns the user's settings files. A later file overrides an earlier one. */
const settingsFiles = (site: Site): string[] => [
  `${claudeHome(site.env)}/settings.json`,
  ...pathsInFolder(configFolder(site), "settings.json", "settings.local.json"),
];

/** PowerShell is the shell on Windows without Git Bash, and an option elsewhere. */
const SHELL_TOOLS = "Bash|PowerShell";

/**
 * The expected types of common settings. Claude Code ignores unknown keys, but ignores the whole
 * file if a known key has the wrong type.
 */
const SETTING_TYPES = {
  "text": "model apiKeyHelper outputStyle language",
  "a number": "cleanupPeriodDays",
  "true or false":
    "includeCoAuthoredBy disableAllHooks enableAllProjectMcpServers alwaysThinkingEnabled respectGitignore spinnerTipsEnabled",
  "an object": "env permissions statusLine enabledPlugins sandbox attribution",
  "a list":
    "enabledMcpjsonServers disabledMcpjsonServers companyAnnouncements permissions.allow permissions.deny permissions.ask",
};

/**
 * Returns the settings files that an administrator manages. A later file overrides an earlier one.
 */
function managedFiles(env: Environment): string[] {
  const managedFolder = systemFolder(env, {
    linux: "/etc/claude-code",
    darwin: "/Library/Application Support/ClaudeCode",
    windows: ["ProgramFiles", "ClaudeCode"],
  });
  const dropIns = `${managedFolder}/managed-settings.d`;
  const names = attempt(() => listNames(dropIns, ".json")) ?? [];
  return [
    `${managedFolder}/managed-settings.json`,
    ...pathsInFolder(dropIns, ...names.filter((name) => !name.startsWith(".")).sort()),
  ];
}

function findHookBlockers(site: Site, read: ReadConfig): HookBlocker[] {
  const { env } = site;
  const managed = managedFiles(env);
  const hasPlugin = (paths: string[]): boolean =>
    paths.flatMap((path) => Object.entries(asFields(read(path, "json").enabledPlugins)))
      .some(([name, isOn]) => name.startsWith(`${SERVER_NAME}@`) && isOn === true);
  const policyBlockers = (key: string, isOff = (value: unknown) => value): HookBlocker[] =>
    blockersInLayers(managed, key, (path) => isOff(read(path, "json")[key]));
  const disabled = blockersForStartFolders(site, (start) => {
    const sharedFile = `${start}/.claude/settings.json`;
    const validFiles = [
      `${claudeHome(env)}/settings.json`,
      sharedFile,
      `${start}/.claude/settings.local.json`,
      // The main checkout's local settings also apply in every subfolder and worktree.
      `${findCheckout(env, start).main}/.claude/settings.local.json`,
    ].filter((path) => wrongTypeErrors(read(path, "json"), SETTING_TYPES).length === 0);
    return blockersInLayers([...validFiles, ...managed], "disableAllHooks", (path) => {
      const isOff = read(path, "json").disableAllHooks;
      // A project's shared settings cannot enable hooks that the user has disabled.
      return path === sharedFile ? isOff || undefined : isOff;
    });
  });
  return [
    ...disabled,
    ...hasPlugin(managed) ? [] : policyBlockers("allowManagedHooksOnly"),
    ...hasPlugin([...settingsFiles(site), ...managed])
      ? []
      : policyBlockers("strictPluginOnlyCustomization", allowsOnlyPluginHooks),
  ];
}

/**
 * Chooses where the rule goes. Creating a CLAUDE.md would stop AGENTS.md from loading, so the rule
 * gets its own file unless a CLAUDE.md already exists.
 */
function ruleArtifact(site: Site): Artifact {
  const [claudeMd = "", agentsMd = ""] = pathsInFolder(site.root, "CLAUDE.md", "AGENTS.md");
  if (!site.local || !site.hasUserContent(claudeMd)) {
    return ruleFile(`${configFolder(site)}/rules/carryover.md`);
  }
  const importsAgentsMd = /^@(?:\.\/)?AGENTS\.md\s*$/m.test(
    attempt(() => readText(claudeMd)) ?? "",
  );
  return ruleBlock(importsAgentsMd ? agentsMd : claudeMd);
}

/** The hosts that also run the hooks in the user's Claude Code settings, without being asked to. */
const HOSTS_THAT_SHARE_HOOKS = ["cursor", "devin", "grok"];

/**
 * On Windows, lets Claude Code start the executable itself. The hosts that share these hooks are
 * not known to read `args`, so a machine with one of those hosts keeps the command line.
 */
function callWithoutShell(site: Site, event: HookEvent): DirectCall | undefined {
  const call = directCall(site, hookArguments("claude", event));
  return call && HOSTS_THAT_SHARE_HOOKS.some((id) => site.hasHost?.(id)) ? undefined : call;
}

export const claudeHost: Host = {
  ...claudeHooks,
  tier: "hook",
  testedVersion: "2.1.358",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  ownMemory: [{
    where: "`~/.claude/projects/<slug>/memory/`, or the user's `autoMemoryDirectory`",
    fact:
      "Each file. In `MEMORY.md`, a `##` topic or a loose bullet, without the lines that point to notes",
    evidence: "wire",
  }],
  mcp: {
    instructions: "yes",
    roots: "yes",
    clientNamePattern: /^claude-code/,
    sessionVariable: "CLAUDE_CODE_SESSION_ID",
  },
  program: "claude",
  commandWithPrompt: (prompt) => ["claude", prompt],
  nativeSession: {
    buildFile: (env, copy) => buildClaudeSession(claudeHome(env), copy),
    resumeCommand: (id, prompt) => ["claude", "--resume", id, prompt],
  },
  artifacts: (site) => [
    // SessionStart has no matcher, so that it also fires after compact, clear and fork.
    ...hooksInSharedFile(site, {
      host: "claude",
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
      matchers: { "pre-tool": "Edit|Write|MultiEdit|NotebookEdit", "post-tool": SHELL_TOOLS },
      shellToolMatcher: SHELL_TOOLS,
      handler: (command, event) => ({
        type: "command",
        command,
        ...callWithoutShell(site, event),
        timeout: HOOK_TIMEOUT_SECONDS,
      }),
    }, `${configFolder(site)}/settings.json`),
    site.local ? sharedMcpEntry(site) : mcpEntry(
      `${folderFromVariable(site.env, "CLAUDE_CONFIG_DIR", "")}/.claude.json`,
      "json",
      { type: "stdio", ...site.server },
    ),
    ruleArtifact(site),
    ...skillArtifacts(site, `${configFolder(site)}/skills`),
  ],
  manualSteps: {
    mcp:
      "Allow the carryover tools when Claude Code asks, or add the permission rule mcp__carryover.",
  },
  configErrors(site, read) {
    const path = `${configFolder(site)}/settings.json`;
    return ignoredFileBlockers(path, wrongTypeErrors(read(path, "json"), SETTING_TYPES));
  },
  hookBlockers: findHookBlockers,
  memoryExtension: {
    root: claudeHome,
    template: "rule",
    skillsFolder: true,
    citations: false,
  },
  marketplace: {
    manifestFolder: ".claude-plugin",
    listsBothServers: true,
    enabledPlugins(site, read) {
      const enabledByName = new Map(
        settingsFiles(site).flatMap((path) =>
          Object.entries(asFields(read(path, "json").enabledPlugins))
        ),
      );
      return [...enabledByName.keys()].filter((name) => enabledByName.get(name) === true);
    },
    removeCommand: "claude plugin uninstall",
  },
};

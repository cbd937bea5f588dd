/** Codex CLI: what carryover installs for it, and which features it supports. */
import { findCheckout } from "../../projects/checkout.ts";
import type { Environment } from "../../system/environment.ts";
import { realPath } from "../../system/files.ts";
import { asFields, asList, asText, type Fields } from "../../system/json.ts";
import type { HookBlocker, Host, ReadConfig, Site } from "../host.ts";
import { buildCodexSession } from "./native_session.ts";
import { pathsInFolder } from "../shared/folders.ts";
import {
  mcpEntry,
  ownedFile,
  ruleInFirstMatch,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { commonEventNames } from "../shared/hooks/event_names.ts";
import {
  HOOK_TIMEOUT_SECONDS,
  hookArguments,
  hooksInSharedFile,
  isHookCommand,
  posixCommand,
} from "../shared/install/hook_registration.ts";
import { mustWorkOnWindows } from "../shared/install/windows_command.ts";
import {
  blockersForStartFolders,
  blockersInLayers,
  currentProjectRoot,
  negated,
  systemFolder,
} from "../shared/install/hook_blockers.ts";
import {
  handlersIn,
  ignoredFileBlockers,
  wrongTypeErrors,
} from "../shared/install/invalid_settings.ts";
import { codexHome, codexHooks } from "./hooks.ts";

const configFolder = (site: Site): string =>
  site.local ? `${site.root}/.codex` : codexHome(site.env);
const extensionRoot = (env: Environment): string =>
  `${codexHome(env)}/memories/extensions/carryover`;
const rulesFiles = (site: Site): string[] =>
  pathsInFolder(site.local ? site.root : codexHome(site.env), "AGENTS.override.md", "AGENTS.md");

const APPROVAL_INSTRUCTIONS =
  'start codex and approve the hooks under "Hooks need review" (or /hooks)';

/**
 * Reads the user's hook approvals, which Codex keys by hook file, event and position. Carryover
 * never writes them.
 */
function readApprovals({ env }: Site, read: ReadConfig): Fields {
  return asFields(asFields(read(`${codexHome(env)}/config.toml`, "toml").hooks).state);
}

function isActiveApproval(approval: unknown): boolean {
  return !!asFields(approval).trusted_hash && asFields(approval).enabled !== false;
}

/** Returns a hook blocker if the user has not approved all of our hooks in Codex. */
function unapprovedHookBlockers(site: Site, read: ReadConfig): HookBlocker[] {
  const state = readApprovals(site, read);
  const path = `${configFolder(site)}/hooks.json`;
  const mainCheckoutPath = site.local
    ? `${findCheckout(site.env, site.root).main}/.codex/hooks.json`
    : path;
  const unapprovedEvents = Object.entries(asFields(read(path, "json").hooks)).filter((
    [event, groups],
  ) =>
    asList(groups).some((group, groupIndex) =>
      asList(asFields(group).hooks).some((handler, handlerIndex) => {
        const position = `${
          event.replace(/\B[A-Z]/g, "_$&").toLowerCase()
        }:${groupIndex}:${handlerIndex}`;
        return isHookCommand(asText(asFields(handler).command)) &&
          ![path, realPath(path), mainCheckoutPath].some((file) =>
            isActiveApproval(state[`${file}:${position}`])
          );
      })
    )
  ).map(([event]) => event);
  const message = `hooks are not approved yet, so Codex skips them: ${unapprovedEvents.join(", ")}`;
  return unapprovedEvents.length > 0 ? [{ message, fix: APPROVAL_INSTRUCTIONS }] : [];
}

/** Returns a hook blocker for each setting that disables hooks. */
function settingBlockers(site: Site, read: ReadConfig): HookBlocker[] {
  const { env } = site;
  const system = systemFolder(env, {
    linux: "/etc/codex",
    darwin: "/etc/codex",
    windows: ["ProgramData", "OpenAI/Codex"],
  });
  const [userConfig, requirements] = [
    `${codexHome(env)}/config.toml`,
    `${system}/requirements.toml`,
  ];
  const projectRoot = currentProjectRoot(site);
  const projects = asFields(read(userConfig, "toml").projects);
  // Codex applies a project's settings, like its hooks, only once the project is trusted.
  const isTrusted = site.local || [projectRoot, findCheckout(env, projectRoot).main]
    .some((path) => asFields(projects[path]).trust_level === "trusted");
  const features = blockersForStartFolders(site, (start) => {
    const projectConfigs = isTrusted
      ? [projectRoot, start].map((path) => `${path}/.codex/config.toml`)
      : [];
    return blockersInLayers(
      [
        `${system}/config.toml`,
        userConfig,
        ...projectConfigs,
        `${system}/managed_config.toml`,
        requirements,
      ],
      "features.hooks = false",
      (path) => {
        const { hooks, codex_hooks: olderName } = asFields(read(path, "toml").features);
        return negated(hooks ?? olderName);
      },
    );
  });
  const key = "allow_managed_hooks_only";
  return [...features, ...blockersInLayers([requirements], key, (path) => read(path, "toml")[key])];
}

function enabledPlugins({ env }: Site, read: ReadConfig): string[] {
  const { features, plugins } = read(`${codexHome(env)}/config.toml`, "toml");
  return Object.entries(asFields(asFields(features).plugins !== false && plugins))
    .flatMap(([name, plugin]) => asFields(plugin).enabled === false ? [] : name);
}

function unapprovedPluginBlockers(site: Site, read: ReadConfig, plugin: string): HookBlocker[] {
  const isApproved = Object.entries(readApprovals(site, read))
    .some(([key, approval]) => key.startsWith(`${plugin}:`) && isActiveApproval(approval));
  const message = "the plugin's hooks are not approved yet, so Codex skips them";
  return isApproved ? [] : [{ message, fix: APPROVAL_INSTRUCTIONS }];
}

export const codexHost: Host = {
  ...codexHooks,
  tier: "hook",
  testedVersion: "0.177.3",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire", extension: "docs" },
  ownMemory: [{
    where: "`~/.codex/memories/MEMORY.md`",
    fact: "Each bullet of a task group, for the group's `cwd`",
    evidence: "wire",
  }, {
    where: "`memory_summary.md` there, or in `~/.codex/memories_v2/`",
    fact: "Each item above the index that `MEMORY.md` does not have",
    evidence: "wire",
  }],
  mcp: { instructions: "partly", roots: "no", clientNamePattern: /^codex/ },
  program: "codex",
  commandWithPrompt: (prompt) => ["codex", prompt],
  nativeSession: {
    buildFile: (env, copy) => buildCodexSession(codexHome(env), copy, env.now()),
    resumeCommand: (id, prompt) => ["codex", "resume", id, prompt],
  },
  artifacts: (site) => [
    // Any change to a handler invalidates the user's approval of it.
    ...hooksInSharedFile(site, {
      host: "codex",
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
      shell: site.local ? "any" : "posix",
      matchers: { "pre-tool": "apply_patch|Edit|Write", "post-tool": "Bash" },
      shellToolMatcher: "Bash",
      handler: (command, event) => ({
        type: "command",
        command,
        // The command for all systems needs a POSIX shell, and a teammate's shell may be fish.
        ...site.local && mustWorkOnWindows(site) && {
          command: posixCommand(site, hookArguments("codex", event), "any"),
          commandWindows: command,
        },
        timeout: event === "session-end" ? 3 : HOOK_TIMEOUT_SECONDS,
      }),
    }, `${configFolder(site)}/hooks.json`),
    mcpEntry(`${configFolder(site)}/config.toml`, "toml", {
      ...site.server,
      // Codex passes the server only the variables listed here. It also hides a server's tools
      // until the model searches for them, unless `omit_tools_from` has "deferred".
      env_vars: [
        "CARRYOVER_HOME",
        "CARRYOVER_TOKEN",
        "DENO_CERT",
        "SSL_CERT_FILE",
        "NODE_EXTRA_CA_CERTS",
      ],
      omit_tools_from: ["deferred"],
      // Codex asks before it runs a destructive tool, and `codex exec` refuses to run one.
      // Approving `remember` is safe, because a replaced record stays in the record's history.
      tools: { remember: { approval_mode: "approve" } },
    }, "mcp_servers"),
    ruleInFirstMatch(site, rulesFiles(site), rulesFiles(site)[1] ?? ""),
    ...skillArtifacts(site),
    site.local
      ? skipChannel("extension", "Codex reads memory extensions from the home folder only")
      : ownedFile("extension", `${extensionRoot(site.env)}/instructions.md`, {
        template: "memory-extension",
      }),
  ],
  firstMatchRuleFiles: (site) => [rulesFiles(site)],
  manualSteps: { hooks: `Codex skips new hooks until you approve them: ${APPROVAL_INSTRUCTIONS}.` },
  configErrors(site, read) {
    const path = `${configFolder(site)}/hooks.json`;
    const file = read(path, "json");
    return ignoredFileBlockers(path, [
      ...Object.keys(file).filter((key) => key !== "hooks" && key !== "description")
        .map((key) => `of the unknown top-level key "${key}"`),
      ...handlersIn(file.hooks).flatMap((handler) => wrongTypeErrors(handler, { text: "command" })),
    ]);
  },
  hookBlockers: (
    site,
    read,
  ) => [...settingBlockers(site, read), ...unapprovedHookBlockers(site, read)],
  memoryExtension: {
    root: extensionRoot,
    template: "memory-extension",
    skillsFolder: false,
    citations: true,
  },
  marketplace: {
    manifestFolder: ".codex-plugin",
    windowsCommandKey: "commandWindows",
    enabledPlugins,
    removeCommand: "codex plugin remove",
    hookBlockers: unapprovedPluginBlockers,
  },
};

/** grok-cli: the files that `install` writes, and the features that the host supports. */
import { dirname } from "pathe";
import type { Environment } from "../../system/environment.ts";
import { exists, readState, realPath } from "../../system/files.ts";
import { asText, type Fields } from "../../system/json.ts";
import { findPrograms } from "../../system/programs.ts";
import type { HookBlocker, Host, ReadConfig, Site } from "../host.ts";
import { pathsInFolder } from "../shared/folders.ts";
import {
  ruleInFirstMatch,
  SERVER_NAME,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { commonEventNames } from "../shared/hooks/event_names.ts";
import { hooksInSharedFile } from "../shared/install/hook_registration.ts";
import { grokCliHooks } from "./hooks.ts";

const rulesFolder = ({ local, root }: Site): string => local ? root : `${root}/.grok`;
const rulesFiles = (site: Site): string[] =>
  pathsInFolder(rulesFolder(site), "AGENTS.override.md", "AGENTS.md");

/** Returns the version of the `grok` on PATH, if that is an npm package with a 0.x version. */
function findPreV1Version(env: Environment): string | undefined {
  const [program] = findPrograms(env, "grok");
  if (!program) return undefined;
  const packageFolders = [
    `${dirname(realPath(program))}/..`,
    `${dirname(program)}/node_modules/@vibe-kit/grok-cli`,
  ];
  return packageFolders.map((folder) => readState<Fields>(`${folder}/package.json`) ?? {})
    .filter(({ name }) => /grok/.test(asText(name)))
    .map(({ version }) => asText(version)).find((version) => version.startsWith("0."));
}

/**
 * Reports a 0.x release of grok-cli, which reads nothing that carryover installs. A 0.x release
 * uses the same settings file as later releases, but has no `grok.db`.
 */
function checkForPreV1Release({ env }: Site, read: ReadConfig): HookBlocker[] {
  const version = findPreV1Version(env);
  const { baseURL, models } = read(`${env.home}/.grok/user-settings.json`, "json");
  const hasPreV1Settings = (baseURL || Array.isArray(models)) &&
    !exists(`${env.home}/.grok/grok.db`);
  if (!version && !hasPreV1Settings) return [];
  const messageSubject = version
    ? `release ${version}`
    : "its settings are those of a release before 1.0, which";
  return [{
    message: `${messageSubject} reads none of our files`,
    fix: "npm install --global grok-dev",
  }];
}

export const grokCliHost: Host = {
  ...grokCliHooks,
  tier: "rules",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown" },
  artifacts(site) {
    const path = `${site.root}/.grok/user-settings.json`;
    const rulesAndSkills = [
      ruleInFirstMatch(site, rulesFiles(site), `${rulesFolder(site)}/AGENTS.md`),
      ...skillArtifacts(site),
    ];
    if (site.local) {
      const reason = "grok-cli reads hooks and servers from the user's settings only";
      return [skipChannel("hooks", reason), skipChannel("mcp", reason), ...rulesAndSkills];
    }
    const events = commonEventNames("session-start", "prompt", "post-tool", "stop", "session-end");
    const value = {
      id: SERVER_NAME,
      label: SERVER_NAME,
      enabled: true,
      transport: "stdio",
      ...site.server,
    };
    return [
      ...hooksInSharedFile(site, {
        host: "grok-cli",
        events,
        extraEvents: { "post-tool": "PostToolUseFailure" },
      }, path),
      { channel: "mcp", type: "item", path, format: "json", at: ["mcp", "servers"], value },
      ...rulesAndSkills,
    ];
  },
  firstMatchRuleFiles: (site) => [rulesFiles(site)],
  configErrors: checkForPreV1Release,
};

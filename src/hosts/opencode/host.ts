import type { Environment } from "../../system/environment.ts";
import { opencodeArtifacts, opencodeDialect } from "./family.ts";
import { addHost, type Site } from "../host.ts";
import {
  inFolder,
  ruleInWinner,
  skills,
  xdgConfig,
  xdgData,
} from "../shared/install/artifact_builders.ts";
import { databasesOf, readExport, readSession, sessionsIn } from "./database.ts";

const home = (env: Environment): string => `${xdgConfig(env)}/opencode`;
const rulesFiles = ({ local, root, env }: Site): string[] =>
  local
    ? inFolder(root, "AGENTS.md", "CLAUDE.md")
    : [`${home(env)}/AGENTS.md`, `${root}/.claude/CLAUDE.md`];

addHost({
  id: "opencode",
  name: "opencode",
  tier: "hook",
  tested: "1.19.5",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: { instructions: "yes", roots: "yes", client: /^opencode/ },
  folders: (env) => [home(env), `${xdgData(env)}/opencode`],
  program: "opencode",
  withPrompt: (prompt) => ["opencode", "--prompt", prompt],
  // The terminal that its app opens for the person inherits the variable.
  shell: { variablesOffTerminal: ["OPENCODE"] },
  artifacts: (site) => [
    ...site.local
      ? opencodeArtifacts(site, "opencode", `${site.root}/.opencode`, `${site.root}/opencode`)
      : opencodeArtifacts(site, "opencode", home(site.env), `${home(site.env)}/opencode`),
    ruleInWinner(site, rulesFiles(site), rulesFiles(site)[0] ?? ""),
    ...skills(site),
  ],
  firstMatch: (site) => [rulesFiles(site)],
  steps: {
    hooks:
      "Without a network, set npm_config_offline=true: with any plugin, opencode waits for an npm install at start.",
  },
  dialect: opencodeDialect,
  transcripts: {
    form: "database",
    find: (env) => databasesOf(env, "opencode"),
    sessions: sessionsIn,
    read: readSession,
    readExport,
  },
});

import type { Environment } from "../../system/environment.ts";
import { exists } from "../../system/files.ts";
import { opencodeArtifacts, opencodeDialect } from "../opencode/family.ts";
import { addHost, type Site } from "../host.ts";
import {
  inFolder,
  ruleFile,
  skills,
  xdgConfig,
  xdgData,
} from "../shared/install/artifact_builders.ts";
import { databasesOf, readExport, readSession, sessionsIn } from "../opencode/database.ts";

const home = (env: Environment): string => `${xdgConfig(env)}/kilo`;

function projectConfig({ root }: Site): string {
  const atTop = inFolder(root, "kilo.json", "kilo.jsonc").some(exists);
  return atTop ? `${root}/kilo` : `${root}/.kilo/kilo`;
}

addHost({
  id: "kilo",
  name: "Kilo CLI",
  tier: "hook",
  tested: "7.7.7",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: { instructions: "yes", roots: "yes", client: /^kilo/ },
  folders: (env) => [home(env), `${xdgData(env)}/kilo`, `${env.home}/.kilo`],
  program: "kilo",
  withPrompt: (prompt) => ["kilo", "--prompt", prompt],
  // The terminal that its app opens for the person inherits the variable.
  shell: { variablesOffTerminal: ["KILO"] },
  artifacts: (site) => [
    ...site.local
      ? opencodeArtifacts(site, "kilo", `${site.root}/.kilo`, projectConfig(site))
      : opencodeArtifacts(site, "kilo", home(site.env), `${home(site.env)}/kilo`),
    ruleFile(`${site.root}/.kilo/rules/carryover.md`),
    ...skills(site),
  ],
  firstMatch: ({ local, root }) => local ? [inFolder(root, "AGENTS.md", "CLAUDE.md")] : [],
  dialect: opencodeDialect,
  transcripts: {
    form: "database",
    find: (env) => databasesOf(env, "kilo"),
    sessions: sessionsIn,
    read: readSession,
    readExport,
  },
});

import { dirname } from "pathe";
import type { Environment } from "../../system/environment.ts";
import { exists, readState } from "../../system/files.ts";
import { asFields, asList, type Fields, firstText } from "../../system/json.ts";
import { addHost } from "../host.ts";
import {
  existing,
  localAppData,
  mcpEntry,
  ruleBlock,
  skills,
  skip,
  xdgConfig,
  xdgData,
} from "../shared/install/artifact_builders.ts";
import { listCrushSessions, readCrushSession } from "./transcript.ts";

const home = (env: Environment): string => `${xdgConfig(env)}/crush`;
const data = (env: Environment): string =>
  `${env.platform === "windows" ? localAppData(env) : xdgData(env)}/crush`;

addHost({
  id: "crush",
  name: "Crush",
  tier: "instructions",
  // That version reads no rules or skills where later ones do.
  tested: "0.46.1",
  evidence: { mcp: "wire", rules: "docs", skills: "docs" },
  mcp: { instructions: "yes", roots: "no", client: /^crush/ },
  folders: (env) => [home(env), data(env)],
  program: "crush",
  // The tested version does not set the variable yet.
  shell: { variables: ["CRUSH"], knownByProcess: true },
  artifacts: (site) => [
    skip("hooks", "Crush has no start, stop or compaction event"),
    mcpEntry(
      site.local
        ? existing(`${site.root}/crush.json`, `${site.root}/.crush.json`)
        : `${home(site.env)}/crush.json`,
      "json",
      { type: "stdio", ...site.server },
      "mcp",
    ),
    ruleBlock(site.local ? `${site.root}/AGENTS.md` : `${home(site.env)}/CRUSH.md`),
    ...skills(site),
  ],
  transcripts: {
    form: "database",
    // Each project holds its own database.
    find(env) {
      const known = asList(readState<Fields>(`${data(env)}/projects.json`)?.projects)
        .flatMap((project) => firstText(asFields(project).path) ?? []);
      return [...new Set([env.cwd, ...known])].map((folder) => `${folder}/.crush/crush.db`).filter(
        exists,
      );
    },
    describe: (path) => ({ cwd: path.includes("/.crush/") ? dirname(dirname(path)) : undefined }),
    sessions: listCrushSessions,
    read: readCrushSession,
  },
});

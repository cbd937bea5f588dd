import type { Environment } from "../../system/environment.ts";
import { addHost, type Site } from "../host.ts";
import {
  appData,
  inFolder,
  mcpEntry,
  ruleBlock,
  ruleInWinner,
  skills,
  skip,
  xdgConfig,
} from "../shared/install/artifact_builders.ts";

const home = (env: Environment): string =>
  ({
    windows: `${appData(env)}/Zed`,
    darwin: `${env.home}/.config/zed`,
    linux: `${xdgConfig(env)}/zed`,
  })[env.platform];

const rulesFiles = ({ root }: Site): string[] =>
  inFolder(
    root,
    ...[
      ".rules",
      ".cursorrules",
      ".windsurfrules",
      ".clinerules",
      ".github/copilot-instructions.md",
    ],
    ...["AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"],
  );

addHost({
  id: "zed",
  name: "Zed",
  tier: "rules",
  evidence: { mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "no", client: /^zed/i },
  folders: (env) => [home(env)],
  artifacts: (site) => [
    skip("hooks", "Zed has no hooks"),
    mcpEntry(
      `${site.local ? `${site.root}/.zed` : home(site.env)}/settings.json`,
      "jsonc",
      site.server,
      "context_servers",
    ),
    site.local
      ? ruleInWinner(site, rulesFiles(site), `${site.root}/AGENTS.md`)
      : ruleBlock(`${home(site.env)}/AGENTS.md`),
    ...skills(site),
  ],
  firstMatch: (site) => site.local ? [rulesFiles(site)] : [],
});

import { addHost, type Site } from "../host.ts";
import {
  inFolder,
  localAppData,
  mcpEntry,
  ruleBlock,
  ruleInWinner,
  skills,
  skip,
  xdgConfig,
} from "../shared/install/artifact_builders.ts";

const rulesFiles = ({ root }: Site): string[] => inFolder(root, "WARP.md", "AGENTS.md");

addHost({
  id: "warp",
  name: "Warp",
  tier: "rules",
  evidence: { mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /warp/i },
  folders: (
    env,
  ) => [
    `${env.home}/.warp`,
    `${xdgConfig(env)}/warp-terminal`,
    `${localAppData(env)}/warp/Warp/config`,
  ],
  // Only its Oz runs set this.
  shell: { variables: ["OZ_RUN_ID"] },
  artifacts: (site) => [
    skip("hooks", "Warp has no hooks"),
    mcpEntry(`${site.root}/.warp/.mcp.json`, "json", site.server),
    site.local
      ? ruleInWinner(site, rulesFiles(site), `${site.root}/AGENTS.md`)
      : ruleBlock(`${site.root}/.agents/AGENTS.md`),
    ...skills(site),
  ],
  firstMatch: (site) => site.local ? [rulesFiles(site)] : [],
});

import type { Environment } from "../../system/environment.ts";
import { firstText } from "../../system/json.ts";
import { commonReply, ROOMY } from "../shared/hooks/replies.ts";
import { addHost, type Site } from "../host.ts";
import {
  inFolder,
  mcpEntry,
  movable,
  ruleBlock,
  ruleInWinner,
  skills,
  skip,
} from "../shared/install/artifact_builders.ts";
import { commonNames, sharedHooks } from "../shared/install/hook_registration.ts";

const home = (env: Environment): string => movable(env, "JUNIE_HOME", ".junie");
const guidelines = ({ root }: Site): string[] =>
  inFolder(root, ".junie/AGENTS.md", "AGENTS.md", ".junie/guidelines.md");

addHost({
  id: "junie",
  name: "JetBrains Junie",
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /^junie/i },
  folders: (env) => [home(env)],
  program: "junie",
  shell: { variables: ["JUNIE_SHIM_PATH"] },
  artifacts: (site) =>
    site.local
      ? [
        skip("hooks", "Junie ignores a project's hooks"),
        mcpEntry(`${site.root}/.junie/mcp/mcp.json`, "json", site.server),
        ruleInWinner(site, guidelines(site), `${site.root}/AGENTS.md`),
        ...skills(site, `${site.root}/.junie/skills`),
      ]
      : [
        ...sharedHooks(
          site,
          { host: "junie", events: commonNames("session-start", "prompt", "stop", "session-end") },
          `${home(site.env)}/config.json`,
        ),
        mcpEntry(`${home(site.env)}/mcp/mcp.json`, "json", site.server),
        ruleBlock(`${home(site.env)}/AGENTS.md`),
        ...skills(site),
      ],
  firstMatch: (site) => site.local ? [guidelines(site)] : [],
  dialect: {
    // `cwd` is Junie's own home. What SessionStart prints is discarded.
    read: ({ project_path }) => ({
      folders: [firstText(project_path)],
      cwd: firstText(project_path),
    }),
    example: (session, folder) => ({ session_id: session, project_path: folder }),
    injects: ["prompt"],
    lateBrief: ["prompt"],
    reply: commonReply,
    cap: ROOMY,
    unnamedStop: true,
  },
});

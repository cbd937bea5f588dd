import type { Environment } from "../../system/environment.ts";
import { plainReply, ROOMY } from "../shared/hooks/replies.ts";
import { addHost, type Site } from "../host.ts";
import {
  inFolder,
  mcpEntry,
  movable,
  ownFile,
  ruleInWinner,
  skills,
} from "../shared/install/artifact_builders.ts";
import { piPrompt, readPiTree } from "./transcript.ts";
import { filesIn } from "../shared/transcripts/source.ts";

const home = (env: Environment): string => movable(env, "PI_CODING_AGENT_DIR", ".pi/agent");
const folder = (site: Site): string => site.local ? `${site.root}/.pi` : home(site.env);
const rulesFiles = (site: Site): string[] =>
  inFolder(site.local ? site.root : home(site.env), "AGENTS.override.md", "AGENTS.md", "CLAUDE.md");

function sessionFolders(env: Environment): string[] {
  const moved = env.variables.PI_CODING_AGENT_SESSION_DIR &&
    movable(env, "PI_CODING_AGENT_SESSION_DIR", "");
  return [`${home(env)}/sessions`, ...moved ? [moved] : []];
}

addHost({
  id: "pi",
  name: "pi",
  tier: "hook",
  tested: "1.10.0",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: { instructions: "no", roots: "yes", client: /^pi$/ },
  // No `program`: other programs are called pi.
  folders: (env) => [home(env)],
  shell: { variables: ["PI_CODING_AGENT"], processes: ["pi"] },
  withPrompt: (prompt) => ["pi", prompt],
  artifacts: (site) => [
    ownFile("hooks", `${folder(site)}/extensions/carryover.js`, { template: "pi-plugin" }),
    // Without `exposure` the model gets only a tool that runs scripts.
    mcpEntry(`${folder(site)}/mcp.json`, "json", { ...site.server, exposure: "direct" }),
    ruleInWinner(site, rulesFiles(site), rulesFiles(site)[1] ?? ""),
    ...skills(site),
  ],
  firstMatch: (site) => [rulesFiles(site)],
  steps: {
    hooks: "pi loads a project's extension and MCP servers only once you trust the folder.",
  },
  dialect: {
    read({ prompt, tool_name }, event) {
      const [typed] = piPrompt(prompt);
      return {
        prompt: typed?.type === "user" ? typed.text : undefined,
        discarded: event === "pre-tool" && tool_name === "bash",
      };
    },
    injects: ["session-start", "prompt", "pre-tool", "post-tool"],
    reply: plainReply,
    refuses: true,
    ending: (failed) => ({ endedWell: !failed }),
    cap: ROOMY,
  },
  transcripts: {
    form: "lines",
    find: (env) => [...new Set(sessionFolders(env).flatMap((one) => filesIn(one, /\.jsonl$/)))],
    read: readPiTree,
    forks: true,
  },
});

import type { Environment } from "../../system/environment.ts";
import { firstText } from "../../system/json.ts";
import { commonReply, ROOMY } from "../shared/hooks/replies.ts";
import { addHost } from "../host.ts";
import {
  appData,
  mcpEntry,
  ruleBlock,
  skills,
  xdgConfig,
} from "../shared/install/artifact_builders.ts";
import { commonNames, sharedHooks } from "../shared/install/hook_registration.ts";

const home = (env: Environment): string =>
  `${env.platform === "windows" ? appData(env) : xdgConfig(env)}/devin`;

addHost({
  id: "devin",
  name: "Devin CLI and Devin Local",
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /^devin/i },
  folders: (env) => [home(env)],
  program: "devin",
  artifacts(site) {
    const folder = site.local ? `${site.root}/.devin` : home(site.env);
    const hooks = {
      host: "devin",
      // Nothing fires before a compaction; the event after one serves as well.
      events: {
        ...commonNames("session-start", "prompt", "post-tool", "stop", "session-end"),
        "pre-compact": "PostCompaction",
      },
    };
    return [
      ...site.local
        ? sharedHooks(site, hooks, `${folder}/hooks.v1.json`, "json", [])
        : sharedHooks(site, hooks, `${folder}/config.json`, "jsonc"),
      mcpEntry(`${folder}/mcp_config.json`, "json", site.server),
      ruleBlock(`${site.local ? site.root : folder}/AGENTS.md`),
      ...skills(site, site.local ? `${folder}/skills` : undefined),
      {
        channel: "rules",
        type: "skip",
        reason: "Devin's cloud reads no local files: paste the printed text into a Knowledge entry",
        paste: { template: "cloud-note" },
      },
    ];
  },
  dialect: {
    borrows: { from: ["claude"], variable: "DEVIN_PROJECT_DIR" },
    read: ({ cwd }, _event, { variables }) => ({
      folders: [firstText(variables.DEVIN_PROJECT_DIR, cwd)],
      transcript: undefined,
    }),
    injects: ["session-start", "prompt"],
    reply: commonReply,
    cap: ROOMY,
    compaction: "pre-compact",
  },
});

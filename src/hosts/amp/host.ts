import { type Environment, pathFromUri } from "../../system/environment.ts";
import { asFields, asList, asText } from "../../system/json.ts";
import { plainReply, ROOMY } from "../shared/hooks/replies.ts";
import { addHost } from "../host.ts";
import {
  existing,
  mcpEntry,
  ownFile,
  ruleBlock,
  skills,
  xdgConfig,
} from "../shared/install/artifact_builders.ts";
import { readMessage } from "../shared/transcripts/blocks.ts";

const home = (env: Environment): string => `${xdgConfig(env)}/amp`;

addHost({
  id: "amp",
  name: "Amp",
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /^amp/i },
  folders: (env) => [home(env)],
  program: "amp",
  shell: { variables: ["AMP_CURRENT_THREAD_ID"] },
  artifacts(site) {
    const folder = site.local ? `${site.root}/.amp` : home(site.env);
    const settings = existing(`${folder}/settings.json`, `${folder}/settings.jsonc`);
    return [
      ownFile("hooks", `${folder}/plugins/carryover.ts`, { template: "amp-plugin" }),
      mcpEntry(settings, "jsonc", site.server, "amp.mcpServers"),
      ruleBlock(`${site.local ? site.root : folder}/AGENTS.md`),
      ...skills(site, site.local ? undefined : `${xdgConfig(site.env)}/agents/skills`),
    ];
  },
  dialect: {
    // The payloads are our own plugin's. Threads live on Amp's servers, so it hands over each turn.
    read: ({ messages, cwd }) => ({
      folders: [cwd ? pathFromUri(asText(cwd)) : undefined],
      cwd: cwd ? pathFromUri(asText(cwd)) : undefined,
      turns: asList(messages).map(asFields).flatMap(({ role, content, id }) =>
        readMessage(role, content, { id: id === undefined ? undefined : asText(id) }) ?? []
      ),
    }),
    injects: ["session-start", "prompt"],
    lateBrief: ["prompt"],
    reply: plainReply,
    cap: ROOMY,
  },
});

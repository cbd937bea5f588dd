import { basename, dirname } from "pathe";
import type { Environment } from "../../system/environment.ts";
import { exists, listNames, readState } from "../../system/files.ts";
import { asTexts, type Fields, firstText } from "../../system/json.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { HookEvent } from "../shared/hooks/dialect.ts";
import { plainReply, ROOMY } from "../shared/hooks/replies.ts";
import { addHost, type Site } from "../host.ts";
import {
  mcpEntry,
  movable,
  ownFile,
  ruleFile,
  skills,
} from "../shared/install/artifact_builders.ts";
import { commonName, hookCommand, TIMEOUT_SECONDS } from "../shared/install/hook_registration.ts";
import { besideKiro } from "../shared/transcripts/beside.ts";
import { readKiroRecord } from "./transcript.ts";
import { filesIn } from "../shared/transcripts/source.ts";

const home = (env: Environment): string => movable(env, "KIRO_HOME", ".kiro");
const sessions = (env: Environment): string => `${home(env)}/sessions`;

function hookFile(site: Site, name: string, ...events: HookEvent[]): Artifact {
  const hooks = events.map((event) => ({
    name: `carryover-${event}`,
    trigger: commonName(event),
    timeout: TIMEOUT_SECONDS,
    action: { type: "command", command: hookCommand(site, "kiro", event) },
  }));
  return ownFile("hooks", `${site.root}/.kiro/hooks/${name}.json`, {
    json: { version: "v1", hooks },
  });
}

addHost({
  id: "kiro",
  name: "Kiro",
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /^kiro/i },
  folders: (env) => [home(env)],
  program: "kiro-cli",
  // Only its CLI sets these.
  shell: { variables: ["KIRO_SESSION_ID", "AGENT_CONTEXT_OUT"] },
  artifacts: (site) => [
    hookFile(site, "carryover", "session-start", "prompt", "stop"),
    // A build that does not know these triggers may drop the file that holds them.
    hookFile(site, "carryover-end", "pre-compact", "session-end"),
    mcpEntry(`${site.root}/.kiro/settings/mcp.json`, "json", site.server),
    ruleFile(`${site.root}/.kiro/steering/carryover.md`, "inclusion: always"),
    ...skills(site, `${site.root}/.kiro/skills`),
  ],
  steps: {
    hooks: "On CLI 2.x, hooks run only with kiro-cli --v3.",
    mcp: 'A custom agent needs "includeMcpJson": true to see the server.',
  },
  dialect: {
    injects: ["session-start", "prompt"],
    lateBrief: ["prompt"],
    reply: plainReply,
    cap: ROOMY,
    compaction: "pre-compact",
  },
  transcripts: {
    form: "lines",
    find: (env) => filesIn(sessions(env), /\/messages\.jsonl$|^\/cli\/[^/]+\.jsonl$/),
    locate: (env, session) =>
      listNames(sessions(env))
        .map((name) =>
          `${sessions(env)}/${name}/${session}${name === "cli" ? "" : "/messages"}.jsonl`
        )
        .find(exists),
    describe(path) {
      const inFolder = basename(path) === "messages.jsonl";
      const header = readState<Fields>(
        inFolder ? `${dirname(path)}/session.json` : path.slice(0, -1),
      );
      const cwd = firstText(...asTexts(header?.workspacePaths), header?.cwd);
      return { session: inFolder ? basename(dirname(path)) : basename(path, ".jsonl"), cwd };
    },
    beside: besideKiro,
    read: readKiroRecord,
  },
});

import { basename, dirname } from "pathe";
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { readState, readText } from "../../system/files.ts";
import { asText, asTexts, type Fields, firstText } from "../../system/json.ts";
import { commonReply } from "../shared/hooks/replies.ts";
import { addHost } from "../host.ts";
import {
  inFolder,
  mcpEntry,
  movable,
  ownFile,
  ruleFile,
  skills,
} from "../shared/install/artifact_builders.ts";
import { commonNames, hookMap } from "../shared/install/hook_registration.ts";
import { besideGrok } from "../shared/transcripts/beside.ts";
import { readGrokUpdate } from "./transcript.ts";
import { filesIn } from "../shared/transcripts/source.ts";

const home = (env: Environment): string => movable(env, "GROK_HOME", ".grok");

addHost({
  id: "grok",
  name: "Grok Build",
  tier: "rules",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "yes", roots: "unknown", client: /^grok/i },
  // The folder itself is shared with grok-cli.
  folders: (env) => inFolder(home(env), "config.toml", "sessions"),
  // People set this variable to other values, to choose an agent definition.
  shell: { variables: ["GROK_AGENT=1"], processes: ["grok"] },
  artifacts(site) {
    const folder = site.local ? `${site.root}/.grok` : home(site.env);
    const hooks = hookMap(site, {
      host: "grok",
      events: commonNames("session-start", "post-tool", "stop", "pre-compact", "session-end"),
      shell: "set-variables",
    });
    return [
      ownFile("hooks", `${folder}/hooks/carryover.json`, { json: { hooks } }),
      mcpEntry(`${folder}/config.toml`, "toml", site.server, "mcp_servers"),
      ruleFile(`${folder}/rules/carryover.md`),
      ...skills(site),
    ];
  },
  steps: { hooks: "A project's hooks run only once you have trusted its folder." },
  dialect: {
    claims: (payload) =>
      "workspaceRoot" in payload && /^[a-z_]+$/.test(asText(payload.hookEventName)),
    borrows: { from: ["claude", "cursor"], variable: "GROK_HOOK_EVENT" },
    read: ({ workspaceRoot, cwd }) => ({ folders: [firstText(workspaceRoot, cwd)] }),
    example: (session, folder) => ({
      hookEventName: "post_tool_use",
      sessionId: session,
      workspaceRoot: folder,
    }),
    // Only tool hooks reach the model, so the brief comes late.
    injects: ["post-tool"],
    lateBrief: ["post-tool"],
    reply: commonReply,
    cap: 10_000,
    compaction: "pre-compact",
  },
  transcripts: {
    form: "lines",
    find: (env) => filesIn(`${home(env)}/sessions`, /\/updates\.jsonl$/),
    locate: (env, session, folder) =>
      `${home(env)}/sessions/${encodeURIComponent(folder)}/${session}/updates.jsonl`,
    describe(path) {
      const [session, project] = [dirname(path), dirname(dirname(path))];
      const summary = readState<Fields>(`${session}/summary.json`) ?? {};
      const [remote, ...otherRemotes] = asTexts(summary.git_remotes);
      return {
        session: basename(session),
        // A path too long for a folder's name is kept in a file.
        cwd: attempt(() =>
          readText(`${project}/.cwd`)?.trim() ?? decodeURIComponent(basename(project))
        ),
        remote,
        otherRemotes,
        commit: firstText(summary.head_commit),
        background: asText(summary.session_kind).startsWith("subagent"),
        parent: firstText(summary.parent_session_id),
      };
    },
    beside: besideGrok,
    read: readGrokUpdate,
    forks: true,
  },
});

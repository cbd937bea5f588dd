import { basename, dirname } from "pathe";
import { ownWords } from "../../text/messages/own_words.ts";
import type { Environment } from "../../system/environment.ts";
import { readState } from "../../system/files.ts";
import { asFields, asTexts, type Fields, firstText } from "../../system/json.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { HookInput } from "../shared/hooks/dialect.ts";
import { plainReply, ROOMY } from "../shared/hooks/replies.ts";
import { addHost, type Site } from "../host.ts";
import {
  mcpEntry,
  movable,
  ownFile,
  ruleFile,
  skills,
  skip,
} from "../shared/install/artifact_builders.ts";
import { hookCommand } from "../shared/install/hook_registration.ts";
import { besideCline } from "../shared/transcripts/beside.ts";
import { clineInput, readClineDocument, readClineMessage, readClineResult } from "./transcript.ts";
import { filesIn } from "../shared/transcripts/source.ts";
import { toolCall } from "../shared/transcripts/tools.ts";

const home = (env: Environment): string => movable(env, "CLINE_DIR", ".cline");
const data = (env: Environment): string =>
  env.variables.CLINE_DATA_DIR ? movable(env, "CLINE_DATA_DIR", "") : `${home(env)}/data`;
const sessions = (env: Environment): string =>
  env.variables.CLINE_SESSION_DATA_DIR
    ? movable(env, "CLINE_SESSION_DATA_DIR", "")
    : `${data(env)}/sessions`;
const folder = (site: Site): string => site.local ? `${site.root}/.cline` : home(site.env);
const SUFFIX = ".messages.json";

/** With a suffix, ours can sit beside the user's script for the same event. */
function captureHook(site: Site, name: string): Artifact {
  return {
    channel: "hooks",
    type: "file",
    path: `${folder(site)}/hooks/${name}.${site.env.platform === "windows" ? "ps1" : "sh"}`,
    content: { template: "hook-script", values: { command: hookCommand(site, "cline", "stop") } },
    executable: true,
  };
}

function toolIn({ id, name, input, output, error }: Fields): HookInput["tool"] {
  const result = readClineResult({
    tool_use_id: id,
    name,
    is_error: !!error,
    content: output ?? error,
  });
  return name ? { ...toolCall(id, name, clineInput(name, input)), result } : undefined;
}

addHost({
  id: "cline",
  name: "Cline CLI",
  tier: "hook",
  tested: "3.0.76",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  // Its background hub starts the server wherever the hub itself began.
  mcp: { instructions: "no", roots: "no", client: /^@cline\//, strayFolder: true },
  folders: (env) => [home(env)],
  program: "cline",
  // With a prompt it would otherwise approve every tool by itself.
  withPrompt: (prompt) => ["cline", "-i", "--auto-approve", "false", prompt],
  // The editor extension sets the first variable, and the CLI sets the second.
  shell: {
    variables: ["CLINE_ACTIVE"],
    variablesOffTerminal: ["CLINE_CONNECTOR_CLI_LAUNCH"],
    knownByProcess: true,
  },
  artifacts: (site) => [
    // File hooks cannot inject, so a plugin does.
    ownFile("hooks", `${folder(site)}/plugins/carryover.js`, { template: "cline-plugin" }),
    captureHook(site, "TaskComplete"),
    captureHook(site, "TaskError"),
    site.local ? skip("mcp", "Cline reads MCP servers from the user's settings only") : mcpEntry(
      site.env.variables.CLINE_MCP_SETTINGS_PATH ||
        `${data(site.env)}/settings/cline_mcp_settings.json`,
      "json",
      site.server,
    ),
    ruleFile(`${folder(site)}/rules/carryover.md`),
    ...skills(site),
  ],
  dialect: {
    read: (payload) => ({
      session: firstText(asFields(payload.sessionContext).rootSessionId, payload.session_id),
      folders: [
        firstText(
          asFields(payload.workspaceInfo).rootPath,
          ...asTexts(payload.workspaceRoots),
          payload.cwd,
        ),
        ...asTexts(payload.workspaceRoots),
      ],
      prompt: ownWords(firstText(payload.prompt) ?? "", "user_input"),
      tool: toolIn(asFields(payload.tool_result ?? payload.tool_call)),
      agent: undefined,
      answer: firstText(asFields(payload.turn).outputText),
      // A file hook's output is ignored.
      discarded: "hookName" in payload,
      idle: !!payload.parent_agent_id,
    }),
    injects: ["session-start", "prompt", "post-tool"],
    reply: plainReply,
    refuses: true,
    cap: ROOMY,
    lateTranscript: true,
  },
  transcripts: {
    form: "document",
    find: (env) => filesIn(sessions(env), /\.messages\.json$/),
    locate: (env, session) => `${sessions(env)}/${session}/${session}${SUFFIX}`,
    describe(path) {
      // A subagent's file is in the folder of the session that started it, and has no manifest.
      const parent = basename(dirname(path));
      const manifest = path.endsWith(SUFFIX)
        ? readState<Fields>(path.replace(SUFFIX, ".json")) ??
          readState<Fields>(`${dirname(path)}/${parent}.json`)
        : undefined;
      const { cwd, metadata, interactive } = manifest ?? {};
      const { branch, url } = asFields(asFields(metadata).git);
      return {
        session: basename(path, SUFFIX),
        parent,
        cwd: firstText(cwd),
        branch: firstText(branch),
        remote: firstText(url),
        scripted: interactive === false,
      };
    },
    beside: besideCline,
    read: readClineDocument,
    readItem: readClineMessage,
    forks: true,
  },
});

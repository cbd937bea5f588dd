/** Cline CLI: its folders, and the format of its hook payloads and replies. */
import { userWrittenText } from "../../text/messages/user_text.ts";
import type { Environment } from "../../system/environment.ts";
import { asFields, asTexts, type Fields, firstText } from "../../system/json.ts";
import type { HookInput } from "../shared/hooks/dialect.ts";
import { DEFAULT_MAX_CONTEXT_BYTES, plainReply } from "../shared/hooks/replies.ts";
import { folderFromVariable } from "../shared/folders.ts";
import { normaliseClineInput, readClineResult } from "./messages.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import type { HookHost } from "../host.ts";

export const clineHome = (env: Environment): string =>
  folderFromVariable(env, "CLINE_DIR", ".cline");
export const clineDataFolder = (env: Environment): string =>
  env.variables.CLINE_DATA_DIR
    ? folderFromVariable(env, "CLINE_DATA_DIR", "")
    : `${clineHome(env)}/data`;
export const clineSessionsFolder = (env: Environment): string =>
  env.variables.CLINE_SESSION_DATA_DIR
    ? folderFromVariable(env, "CLINE_SESSION_DATA_DIR", "")
    : `${clineDataFolder(env)}/sessions`;
export const CLINE_TRANSCRIPT_SUFFIX = ".messages.json";

function toolIn({ id, name, input, output, error }: Fields): HookInput["tool"] {
  const result = readClineResult({
    tool_use_id: id,
    name,
    is_error: !!error,
    content: output ?? error,
  });
  return name ? { ...toolCall(id, name, normaliseClineInput(name, input)), result } : undefined;
}

export const clineHooks: HookHost = {
  id: "cline",
  name: "Cline CLI",
  folders: (env) => [clineHome(env)],
  // The editor extension sets the first variable, and the CLI sets the second.
  agentShell: {
    variables: ["CLINE_ACTIVE"],
    nonTerminalVariables: ["CLINE_CONNECTOR_CLI_LAUNCH"],
    detectByProcess: true,
  },
  dialect: {
    readPayload: (payload) => ({
      session: firstText(asFields(payload.sessionContext).rootSessionId, payload.session_id),
      folders: [
        firstText(
          asFields(payload.workspaceInfo).rootPath,
          ...asTexts(payload.workspaceRoots),
          payload.cwd,
        ),
        ...asTexts(payload.workspaceRoots),
      ],
      prompt: userWrittenText(firstText(payload.prompt) ?? "", "user_input"),
      tool: toolIn(asFields(payload.tool_result ?? payload.tool_call)),
      agent: undefined,
      answer: firstText(asFields(payload.turn).outputText),
      // Only script hooks send `hookName`, and Cline ignores their output.
      isReplyIgnored: "hookName" in payload,
      shouldSkip: !!payload.parent_agent_id,
    }),
    contextEvents: ["session-start", "prompt", "post-tool"],
    reply: plainReply,
    canRefuseCommand: true,
    maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
    transcriptLagsAtStop: true,
  },
  locateTranscript: (env, session) =>
    `${clineSessionsFolder(env)}/${session}/${session}${CLINE_TRANSCRIPT_SUFFIX}`,
};

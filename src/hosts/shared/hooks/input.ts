/**
 * Converts a hook's payload to a `HookInput`. Hosts differ mostly in their field names, so the
 * common names are read here, and a host's dialect overrides the rest.
 */
import type { Environment } from "../../../system/environment.ts";
import { type Fields, firstText } from "../../../system/json.ts";
import { fromGitBashPath, isWindowsPath } from "../../../system/paths.ts";
import { shellHintOn } from "../../../text/commands/shell_hint.ts";
import type { Dialect, HookEvent, HookInput } from "./dialect.ts";
import { readHookTool } from "./tool_input.ts";

/** Converts the paths that a host under Git Bash may spell as `/c/work`. */
function respellPaths(input: HookInput): void {
  const respell = (path: string | undefined): string | undefined => path && fromGitBashPath(path);
  input.folders = input.folders.map(respell);
  input.cwd &&= respell(input.cwd);
  input.transcript &&= respell(input.transcript);
  if (input.tool?.cwd) input.tool.cwd = respell(input.tool.cwd);
  if (input.tool?.paths) input.tool.paths = input.tool.paths.map(fromGitBashPath);
}

export function readHookInput(
  dialect: Dialect,
  payload: Fields,
  event: HookEvent,
  env: Environment,
): HookInput {
  const cwd = firstText(payload.cwd, payload.working_dir);
  const input: HookInput = {
    session: firstText(payload.session_id, payload.sessionId),
    folders: [cwd],
    cwd,
    transcript: firstText(payload.transcript_path, payload.transcriptPath),
    source: firstText(payload.source),
    prompt: firstText(payload.prompt, payload.message),
    turn: firstText(payload.prompt_id, payload.turn_id),
    agent: firstText(payload.agent_id),
    tool: readHookTool(payload, dialect.readCommandEnding),
    answer: firstText(payload.last_assistant_message),
    isForcedTurn: payload.stop_hook_active === true,
    ...dialect.readPayload?.(payload, event, env),
  };
  const { tool } = input;
  if (tool?.command) {
    const name = dialect.callsEveryShellBash ? "" : tool.name;
    const isOnWindows = env.platform === "windows" || isWindowsPath(input.cwd);
    const shell = shellHintOn(isOnWindows, { name, shell: tool.shell });
    if (shell) tool.shell = shell;
  }
  if (env.platform === "windows") respellPaths(input);
  return input;
}

/**
 * Converts a hook's payload to a `HookInput`. Hosts differ mostly in their field names, so the
 * common names are read here, and a host's dialect overrides the rest.
 */
import type { Environment } from "../../../system/environment.ts";
import { type Fields, firstText } from "../../../system/json.ts";
import type { Dialect, HookEvent, HookInput } from "./dialect.ts";
import { readHookTool } from "./tool_input.ts";

export function readHookInput(
  dialect: Dialect,
  payload: Fields,
  event: HookEvent,
  env: Environment,
): HookInput {
  const cwd = firstText(payload.cwd, payload.working_dir);
  return {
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
}

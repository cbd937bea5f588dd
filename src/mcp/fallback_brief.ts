/**
 * The fallback for delivering the brief, for when no hook or other channel has done so: it is put
 * before a session's first tool result.
 */
import { readSessionState } from "../events/session_state.ts";
import type { Context } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import type { Host } from "../hosts/host.ts";
import { briefOperation } from "../operations/brief.ts";
import type { Caller } from "../operations/operation.ts";
import { performOperation } from "../operations/perform.ts";
import { firstText } from "../system/json.ts";
import type { ProjectBinding } from "./project_binding.ts";

/** The server's instructions. One host shows only 240 characters until a tool is loaded. */
export const INSTRUCTIONS =
  "Project memory shared by all coding agents. Call brief first unless you already have a " +
  "carryover brief. Call search before redoing work, remember to save a trap or decision, and handoff before you stop.";

/** Identifies the agent and session that make a tool call. `meta` is the request's `_meta`. */
export function toolCaller(
  { env }: Context,
  host: Host | undefined,
  meta: Record<string, unknown> = {},
): Caller {
  const variable = host?.mcp.sessionVariable;
  const id = firstText(
    meta[host?.mcp.sessionKey ?? "sessionId"],
    variable && env.variables[variable],
  );
  return {
    origin: "agent",
    agent: host?.id,
    confined: true,
    session: host && id ? { host: host.id, id } : undefined,
  };
}

/**
 * Returns the text that precedes a session's first tool result: the brief, and a line that names
 * the project. The brief is left out if the session is known to have had it from a hook, or if the
 * model gets it another way (`isBriefDelivered`).
 */
export async function firstResultPrefix(
  context: Context,
  { project, source }: ProjectBinding,
  caller: Caller,
  isBriefDelivered: boolean,
): Promise<string> {
  const { session } = caller;
  const bindingLine = `Bound to project ${project.id} by ${source}.`;
  const wasBriefed = session &&
    readSessionState(context.env, project.id, sessionName(session.host, session.id)).briefed;
  return wasBriefed || isBriefDelivered
    ? bindingLine
    : `${
      (await performOperation(context, project, briefOperation, {}, caller)).text
    }\n${bindingLine}`;
}

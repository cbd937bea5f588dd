/** Detects from environment variables that an agent, and not the user, started this command. */
import type { Environment } from "../../../system/environment.ts";
import { findHookHost, HOOK_HOSTS } from "../../hooks.ts";
import type { HookHost } from "../../host.ts";

/** The agent that started a command. `id` is its host's id, and is unset for an unknown host. */
export interface CallingAgent {
  id?: string;
}

const isTruthy = (value: string | undefined): value is string =>
  !!value && !/^(?:0|false|no|off)$/i.test(value);

/** Returns the hosts whose variables are set. There are several when one host started another. */
export function hostsWithVariables({ variables }: Environment, isOnTerminal: boolean): HookHost[] {
  const isSet = (variable: string): boolean => {
    const [name = "", value] = variable.split("=");
    return value === undefined ? isTruthy(variables[name]) : variables[name] === value;
  };
  return HOOK_HOSTS.filter(({ agentShell }) =>
    agentShell?.variables?.some(isSet) ||
    (!isOnTerminal && agentShell?.nonTerminalVariables?.some(isSet))
  );
}

/** Returns the host that a value such as `claude-code_2-1-358_agent` or `goose@1.2` names. */
function hostNamedBy(value = ""): HookHost | undefined {
  const [name = ""] = value.split(/[_@ ]/);
  return findHookHost(name) ?? findHookHost(name.replace(/-(?:cli|code|agent)$/, ""));
}

/**
 * Detects an agent by `AI_AGENT` or `AGENT`, two variables that many agents set by convention.
 * Other software uses `AGENT` for its own purposes, so it counts only if it is `1` or `true`, or
 * names a host.
 */
function agentByConvention({ variables }: Environment): CallingAgent | undefined {
  const { AI_AGENT, AGENT = "" } = variables;
  const host = hostNamedBy(AI_AGENT) ?? hostNamedBy(AGENT);
  return host || isTruthy(AI_AGENT) || /^(?:1|true)$/.test(AGENT) ? { id: host?.id } : undefined;
}

/**
 * Returns the agent that the environment variables identify, or undefined if they identify none.
 */
export function agentByVariables(
  env: Environment,
  isOnTerminal: boolean,
): CallingAgent | undefined {
  // A host that is a fork of another host sets the original's variables too. The fork comes later
  // in the host list, so the last match is chosen.
  const host = hostsWithVariables(env, isOnTerminal).at(-1);
  if (host) return { id: host.id };
  // The user's shell profile or terminal may set `AI_AGENT` or `AGENT` too.
  return isOnTerminal ? undefined : agentByConvention(env);
}

/** Telling from the environment variables that an agent, and not a person, started this command. */
import type { Environment } from "../../../system/environment.ts";
import { findHookHost, HOOK_HOSTS } from "../../hooks.ts";
import type { HookHost } from "../../host.ts";

/** An agent that runs a command. `id` is its host's, and is unset for a host outside the catalog. */
export interface CallingAgent {
  id?: string;
}

const isOn = (value: string | undefined): value is string =>
  !!value && !/^(?:0|false|no|off)$/i.test(value);

/** The hosts whose variables are set. There are several when one host was started by another. */
export function hostsWithVariables({ variables }: Environment, isOnTerminal: boolean): HookHost[] {
  const isSet = (variable: string): boolean => {
    const [name = "", value] = variable.split("=");
    return value === undefined ? isOn(variables[name]) : variables[name] === value;
  };
  return HOOK_HOSTS.filter(({ shell }) =>
    shell?.variables?.some(isSet) || (!isOnTerminal && shell?.variablesOffTerminal?.some(isSet))
  );
}

/** The host that a value such as `claude-code_2-1-358_agent` or `goose@1.2` names. */
function hostNamedBy(value = ""): HookHost | undefined {
  const [name = ""] = value.split(/[_@ ]/);
  return findHookHost(name) ?? findHookHost(name.replace(/-(?:cli|code|agent)$/, ""));
}

/**
 * `AI_AGENT` and `AGENT` are conventions that many agents follow. Other software uses `AGENT` for
 * its own purposes, so that variable counts only if it is a plain yes or names a host.
 */
function agentByConvention({ variables }: Environment): CallingAgent | undefined {
  const { AI_AGENT, AGENT = "" } = variables;
  const host = hostNamedBy(AI_AGENT) ?? hostNamedBy(AGENT);
  return host || isOn(AI_AGENT) || /^(?:1|true)$/.test(AGENT) ? { id: host?.id } : undefined;
}

export function agentByVariables(
  env: Environment,
  isOnTerminal: boolean,
): CallingAgent | undefined {
  // A fork sets the variables of its original too, and comes after the original in the catalog.
  const host = hostsWithVariables(env, isOnTerminal).at(-1);
  if (host) return { id: host.id };
  // A person's profile or terminal may have the conventional variables.
  return isOnTerminal ? undefined : agentByConvention(env);
}

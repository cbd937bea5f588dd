/**
 * Detects which agent, if any, started this command, from environment variables, ancestor processes
 * or the host's transcript.
 */
import type { Environment } from "../../../system/environment.ts";
import { HOSTS } from "../../catalog.ts";
import type { Host } from "../../host.ts";
import { ancestorNames } from "./ancestors.ts";
import { runningCommands } from "./running_commands.ts";
import { runningHostAt } from "./running_hosts.ts";
import { agentByVariables, type CallingAgent, hostsWithVariables } from "./variables.ts";

/**
 * Returns the host of the nearest ancestor process that belongs to one. If one host started
 * another, this is the inner host. A process name alone is rarely enough, because an editor also
 * starts the user's own tasks.
 */
async function nearestAncestorHost(
  env: Environment,
  isOnTerminal: boolean,
): Promise<Host | undefined> {
  const withVariables = hostsWithVariables(env, isOnTerminal);
  if (isOnTerminal && withVariables.length === 0) return undefined;
  const candidates = HOSTS.filter((host) =>
    withVariables.some(({ id }) => id === host.id) || host.agentShell?.detectByProcess
  );
  const ancestors = await ancestorNames(env);
  for (const [index, name] of ancestors.entries()) {
    const host = await runningHostAt(env, ancestors.slice(index)) ??
      candidates.findLast(({ agentShell, program }) =>
        (agentShell?.processNames ?? [program]).includes(name)
      );
    if (host) return host;
  }
  return undefined;
}

/** Returns the host whose transcript shows an unfinished carryover call with this subcommand. */
async function hostAwaitingCommand(env: Environment, args: string[]): Promise<Host | undefined> {
  const words = ["carryover", ...args.slice(0, 1)];
  for (const host of HOSTS.filter(({ agentShell }) => agentShell?.detectByTranscript)) {
    const commands = await runningCommands(env, host);
    if (commands.some((command) => words.every((word) => command.includes(word)))) return host;
  }
  return undefined;
}

/**
 * Returns the agent that started this command, or undefined if the user did. `args` are this
 * command's arguments. On a terminal only a host's variables count, so a user who types the same
 * command that an agent is waiting for is not mistaken for the agent.
 */
export async function findCallingAgent(
  env: Environment,
  isOnTerminal: boolean,
  args: string[],
): Promise<CallingAgent | undefined> {
  const nearest = await nearestAncestorHost(env, isOnTerminal);
  const agent = nearest ? { id: nearest.id } : agentByVariables(env, isOnTerminal);
  if (agent || isOnTerminal) return agent;
  const waiting = await hostAwaitingCommand(env, args);
  return waiting && { id: waiting.id };
}

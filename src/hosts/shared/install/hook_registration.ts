/**
 * Builds the hook commands that hosts run, and the entries for them in hosts' hook config files.
 */
import type { Environment } from "../../../system/environment.ts";
import { shellWord } from "../../../system/quoting.ts";
import type { Artifact, ConfigFormat, Json } from "./artifact.ts";
import { HOOK_EVENTS, type HookEvent } from "../hooks/dialect.ts";
import type { Site } from "../../host.ts";
import {
  anyShellCommand,
  bridgeCall,
  directCall,
  directCommand,
  mustWorkOnWindows,
  pathForAnyShell,
  powerShellCode,
} from "./windows_command.ts";
import type { EventNames } from "../hooks/event_names.ts";

/** Returns the path of the bridge for POSIX shells, which on Windows means Git Bash. */
export function posixBridgePath({ carryoverHome }: Environment): string {
  return `${carryoverHome}/bin/carryover-hook`;
}

/** Returns the path of the bridge: the small script that hooks call, which then runs carryover. */
export function bridgePath(env: Environment): string {
  return `${posixBridgePath(env)}${env.platform === "windows" ? ".ps1" : ""}`;
}

/** Returns the path of each bridge that this system has. */
export function bridgePaths(env: Environment): string[] {
  return [...new Set([bridgePath(env), posixBridgePath(env)])];
}

/**
 * How a host runs a hook command.
 * - `posix`: in a POSIX shell. On Windows, in Git Bash, PowerShell or cmd.
 * - `powershell`: like `posix`, but on Windows always in PowerShell.
 * - `set-variables`: like `posix`, but the command is not run if it mentions an unset variable.
 * - `any`: in the user's own shell, so POSIX syntax needs `sh -c`.
 * - `none`: the host splits the command into words, and starts the program.
 */
export type HookShell = "posix" | "powershell" | "set-variables" | "any" | "none";

export const hookArguments = (host: string, event: HookEvent): string => `${event} --host ${host}`;

/** The bridge's path in a committed command, which must work on every teammate's machine. */
const portableBridge = (home = "${CARRYOVER_HOME:-$HOME/.carryover}"): string =>
  `"${home}/bin/carryover-hook"`;

/** Builds a hook command for Linux and macOS. */
export function posixCommand({ env, local }: Site, args: string, shell: HookShell): string {
  const bridge = local
    ? portableBridge(shell === "set-variables" ? "$HOME/.carryover" : undefined)
    : shellWord(bridgePath(env));
  const command = `${bridge} ${args} 2>/dev/null || true`;
  return shell === "any" || shell === "none" ? `sh -c ${shellWord(command)}` : command;
}

/** Builds a hook command for Windows. A committed command also works on the other systems. */
function windowsCommand(site: Site, args: string, shell: HookShell): string {
  const code = powerShellCode(site, bridgePath(site.env), args);
  if (site.local) {
    // Windows does not set HOME.
    const bridge = shell === "set-variables" ? "~/.carryover/bin/carryover-hook" : portableBridge();
    return anyShellCommand(`${bridge} ${args}`, code);
  }
  if (shell === "powershell") return code;
  const call = directCall(site, args);
  if (shell === "none") {
    const { command, args: words } = call ?? bridgeCall(site.env, bridgePath(site.env), args);
    return [command, ...words].map((word) => /^[\w-]+$/.test(word) ? word : `"${word}"`).join(" ");
  }
  return (call && directCommand(call)) ??
    anyShellCommand(`${pathForAnyShell(posixBridgePath(site.env))} ${args}`, code);
}

/** Builds the hook command for one event. If carryover is gone, the command blocks nothing. */
export function hookCommandLine(
  site: Site,
  host: string,
  event: HookEvent,
  shell: HookShell = "posix",
): string {
  const args = hookArguments(host, event);
  if (site.hookCommandPrefix) return `${site.hookCommandPrefix} ${args}`;
  return (mustWorkOnWindows(site) ? windowsCommand : posixCommand)(site, args, shell);
}

/** Whether a command line calls the bridge or `carryover hook`, wherever they are installed. */
export function isHookCommand(command: string): boolean {
  const bridge = `[/\\\\]carryover-hook(?:\\.ps1)?["')\\\\]* (?:${HOOK_EVENTS.join("|")})\\b`;
  const folder = `"[^"]*[/\\\\]|'[^']*[/\\\\]|\\S*[/\\\\]|(?:[^\\s"]|"[^"]*")*/`;
  const direct = `^(?:${folder}|["'])?carryover(?:\\.exe)?["']? hook\\b`;
  return new RegExp(`${bridge}|${direct}`).test(command);
}

export const HOOK_TIMEOUT_SECONDS = 10;

/** Describes the hooks to install for one host. */
export interface HookSet {
  host: string;
  events: EventNames;
  /** Additional event names, for a host that has two events for one of ours. */
  extraEvents?: EventNames;
  shell?: HookShell;
  matchers?: Partial<Record<HookEvent, string>>;
  /**
   * The matcher for the host's shell tool. If it is set, that tool gets a second `pre-tool` group.
   * Widening the matcher of the group for edits instead would invalidate the user's approval of
   * that group.
   */
  shellToolMatcher?: string;
  /** Builds the handler object for a command. The default is `{type, command, timeout}`. */
  handler?(command: string, event: HookEvent): Json;
  /** Set when handlers go directly in the event's list, without a `{matcher, hooks}` group. */
  flat?: boolean;
}

interface Handler {
  name: string;
  value: Json;
  group: Record<string, Json>;
  /** The matcher that distinguishes our second group in this event's list from our first. */
  secondGroup?: string;
}

function buildHandlers(site: Site, hookSet: HookSet): Handler[] {
  return ([hookSet.events, hookSet.extraEvents ?? {}].flatMap(Object.entries) as [
    HookEvent,
    string,
  ][])
    .flatMap(
      ([event, name]) => {
        const command = hookCommandLine(site, hookSet.host, event, hookSet.shell);
        const value = hookSet.handler?.(command, event) ??
          { type: "command", command, timeout: HOOK_TIMEOUT_SECONDS };
        const secondGroup = event === "pre-tool" ? hookSet.shellToolMatcher : undefined;
        return [hookSet.matchers?.[event], ...secondGroup ? [secondGroup] : []].map((
          matcher,
        ): Handler => ({
          name,
          value,
          group: matcher ? { matcher } : {},
          ...secondGroup && { secondGroup },
        }));
      },
    );
}

/** Builds our hooks as list items under the key path `at`, in a file that others also edit. */
export function hooksInSharedFile(
  site: Site,
  hookSet: HookSet,
  path: string,
  format: ConfigFormat = "json",
  at = ["hooks"],
): Artifact[] {
  return buildHandlers(site, hookSet).map(({ name, value, ...grouping }) => ({
    channel: "hooks",
    type: "item",
    path,
    format,
    at: [...at, name],
    value,
    ...!hookSet.flat && { within: "hooks", ...grouping },
  }));
}

/** Builds a map from event name to our handlers, for a hook file that only carryover writes. */
export function hookMap(site: Site, hookSet: HookSet): Json {
  const map: Record<string, Json[]> = {};
  for (const { name, value, group } of buildHandlers(site, hookSet)) {
    (map[name] ??= []).push(hookSet.flat ? value : { ...group, hooks: [value] });
  }
  return map;
}

/** Builds the `"version": 1` default that some hook files require. */
export function versionKey(path: string): Artifact {
  return { channel: "hooks", type: "default", path, format: "json", at: ["version"], value: 1 };
}

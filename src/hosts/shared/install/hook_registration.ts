/** The commands that hosts are given, and the shapes that their hook files hold them in. */
import type { Environment } from "../../../system/environment.ts";
import { shellWord } from "../../../system/quoting.ts";
import type { Artifact, Format, Json } from "./artifact.ts";
import { HOOK_EVENTS, type HookEvent } from "../hooks/dialect.ts";
import type { Site } from "../../host.ts";
import {
  everySystemCommand,
  servesWindows,
  shOrCmd,
  unquotedCommand,
  windowsCommand,
} from "./windows_command.ts";
import type { EventNames } from "../hooks/event_names.ts";

export function bridgePath({ carryoverHome, platform }: Environment): string {
  return `${carryoverHome}/bin/carryover-hook${platform === "windows" ? ".ps1" : ""}`;
}

/**
 * How a host runs a command. `any`: in the user's own shell or in none, so POSIX syntax needs
 * `sh -c`. `set-variables`: in sh, but not if it names a variable that is unset.
 * `unquoted`: in sh, or in cmd with every double quote passed on to the program.
 */
export type Shell = "posix" | "any" | "set-variables" | "unquoted";

/** The command for one event. It succeeds in silence when the bridge is gone. */
export function hookCommand(
  site: Site,
  host: string,
  event: HookEvent,
  shell: Shell = "posix",
): string {
  const args = `${event} --host ${host}`;
  if (site.hookStarter) return `${site.hookStarter} ${args}`;
  const home = shell === "set-variables"
    ? "$HOME/.carryover"
    : "${CARRYOVER_HOME:-$HOME/.carryover}";
  const bridge = site.local ? `"${home}/bin/carryover-hook"` : shellWord(bridgePath(site.env));
  const command = `${bridge} ${args} 2>/dev/null || true`;
  const posix = shell === "any" ? `sh -c ${shellWord(command)}` : command;
  if (!servesWindows(site)) return posix;
  if (shell === "unquoted") {
    const cmd = unquotedCommand(site, bridgePath(site.env), args);
    return site.local ? shOrCmd(`${bridge} ${args}`, cmd) : cmd;
  }
  return site.local
    ? everySystemCommand(site, args, posix)
    : windowsCommand(site, bridgePath(site.env), args);
}

/** Whether a command line calls our bridge, or our executable's `hook`, at any path. */
export function isHookCommand(command: string): boolean {
  const bridge = `[/\\\\]carryover-hook(?:\\.ps1)?["')\\\\]* (?:${HOOK_EVENTS.join("|")})\\b`;
  const direct = `^(?:["'][^"']*[/\\\\]|\\S*[/\\\\]|["'])?carryover(?:\\.exe)?["']? hook\\b`;
  return new RegExp(`${bridge}|${direct}`).test(command);
}

export const TIMEOUT_SECONDS = 10;

export interface HookSet {
  host: string;
  events: EventNames;
  /** Second names, where a host has two events for one of ours. */
  also?: EventNames;
  shell?: Shell;
  matchers?: Partial<Record<HookEvent, string>>;
  /**
   * The matcher of the shell tool, which then gets a `pre-tool` hook in a group of its own. To widen
   * the matcher of the group for edits would cost the user's approval of it.
   */
  beforeCommands?: string;
  /** The handler for a command, where it is not `{type, command, timeout}`. */
  handler?(command: string, event: HookEvent): Json;
  /** Set when handlers stand directly in the event's list, with no group around them. */
  flat?: boolean;
}

interface Handler {
  name: string;
  value: Json;
  group: Record<string, Json>;
  /** The matcher that tells the second of our groups in this list from the first. */
  secondGroup?: string;
}

function handlers(site: Site, set: HookSet): Handler[] {
  return ([set.events, set.also ?? {}].flatMap(Object.entries) as [HookEvent, string][]).flatMap(
    ([event, name]) => {
      const command = hookCommand(site, set.host, event, set.shell);
      const value = set.handler?.(command, event) ??
        { type: "command", command, timeout: TIMEOUT_SECONDS };
      const secondGroup = event === "pre-tool" ? set.beforeCommands : undefined;
      return [set.matchers?.[event], ...secondGroup ? [secondGroup] : []].map((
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

/** Our hooks as items in a file that others also write, below the keys `at`. */
export function sharedHooks(
  site: Site,
  set: HookSet,
  path: string,
  format: Format = "json",
  at = ["hooks"],
): Artifact[] {
  return handlers(site, set).map(({ name, value, ...grouping }) => ({
    channel: "hooks",
    type: "item",
    path,
    format,
    at: [...at, name],
    value,
    ...!set.flat && { within: "hooks", ...grouping },
  }));
}

/** Our hooks as the event map of a file that is ours alone. */
export function hookMap(site: Site, set: HookSet): Json {
  const map: Record<string, Json[]> = {};
  for (const { name, value, group } of handlers(site, set)) {
    (map[name] ??= []).push(set.flat ? value : { ...group, hooks: [value] });
  }
  return map;
}

/** The `version` key that some hook files need. */
export function versionKey(path: string): Artifact {
  return { channel: "hooks", type: "default", path, format: "json", at: ["version"], value: 1 };
}

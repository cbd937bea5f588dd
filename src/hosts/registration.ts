/** The commands that hosts are given, and the shapes that their hook files hold them in. */
import type { Environment } from "../system/environment.ts";
import { powerShellString, shellWord } from "../system/quoting.ts";
import type { Artifact, Format, Json } from "./artifact.ts";
import { HOOK_EVENTS, type HookEvent } from "./dialects/dialect.ts";
import type { Site } from "./host.ts";

export function bridgePath({ carryoverHome, platform }: Environment): string {
  return `${carryoverHome}/bin/carryover-hook${platform === "windows" ? ".ps1" : ""}`;
}

/** No `$`: bash and PowerShell would both expand it before the inner PowerShell saw it. */
const WINDOWS_BRIDGE = "((@([Environment]::GetEnvironmentVariable('CARRYOVER_HOME'), " +
  "([Environment]::GetFolderPath('UserProfile') + '/.carryover')) -match '.')[0] + " +
  "'/bin/carryover-hook.ps1')";

/**
 * How a host runs a command. `any`: in the user's own shell or in none, so POSIX syntax needs
 * `sh -c`. `set-variables`: in sh, but not if it names a variable that is unset.
 */
export type Shell = "posix" | "any" | "set-variables";

/** The command for one event. It succeeds in silence when the bridge is gone. */
export function hookCommand(
  site: Site,
  host: string,
  event: HookEvent,
  shell: Shell = "posix",
): string {
  const args = `${event} --host ${host}`;
  if (site.env.platform === "windows") {
    const bridge = site.local ? WINDOWS_BRIDGE : powerShellString(bridgePath(site.env));
    // Git Bash and PowerShell run the `exit` themselves; cmd hands it on with the rest.
    return "powershell -NoProfile -NonInteractive -ExecutionPolicy Bypass " +
      `-Command "try { & ${bridge} ${args} } catch {}"; exit 0`;
  }
  const home = shell === "set-variables"
    ? "$HOME/.carryover"
    : "${CARRYOVER_HOME:-$HOME/.carryover}";
  const bridge = site.local ? `"${home}/bin/carryover-hook"` : shellWord(bridgePath(site.env));
  const command = `${bridge} ${args} 2>/dev/null || true`;
  return shell === "any" ? `sh -c ${shellWord(command)}` : command;
}

/** Whether a command line calls our bridge, or our executable's `hook`, at any path. */
export function isHookCommand(command: string): boolean {
  const bridge = `[/\\\\]carryover-hook(?:\\.ps1)?["')\\\\]* (?:${HOOK_EVENTS.join("|")})\\b`;
  const direct = `^(?:["'][^"']*[/\\\\]|\\S*[/\\\\]|["'])?carryover(?:\\.exe)?["']? hook\\b`;
  return new RegExp(`${bridge}|${direct}`).test(command);
}

/** A host's name for each of our events that it is registered for. */
export type EventNames = Partial<Record<HookEvent, string>>;

/** The names that Claude Code made common. */
const COMMON_NAMES: Record<HookEvent, string> = {
  "session-start": "SessionStart",
  "subagent-start": "SubagentStart",
  "prompt": "UserPromptSubmit",
  "pre-tool": "PreToolUse",
  "post-tool": "PostToolUse",
  "stop": "Stop",
  "pre-compact": "PreCompact",
  "session-end": "SessionEnd",
};

export function commonName(event: HookEvent): string {
  return COMMON_NAMES[event];
}

export function commonNames(...events: HookEvent[]): EventNames {
  return Object.fromEntries(events.map((event) => [event, COMMON_NAMES[event]]));
}

export const TIMEOUT_SECONDS = 10;

export interface HookSet {
  host: string;
  events: EventNames;
  shell?: Shell;
  matchers?: Partial<Record<HookEvent, string>>;
  /** The handler for a command, where it is not `{type, command, timeout}`. */
  handler?(command: string, event: HookEvent): Json;
  /** Set when handlers stand directly in the event's list, with no group around them. */
  flat?: boolean;
}

function handlers(
  site: Site,
  set: HookSet,
): { name: string; value: Json; group: Record<string, Json> }[] {
  return (Object.entries(set.events) as [HookEvent, string][]).map(([event, name]) => {
    const command = hookCommand(site, set.host, event, set.shell);
    const value = set.handler?.(command, event) ??
      { type: "command", command, timeout: TIMEOUT_SECONDS };
    const matcher = set.matchers?.[event];
    const group: Record<string, Json> = matcher ? { matcher } : {};
    return { name, value, group };
  });
}

/** Our hooks as items in a file that others also write, below the keys `at`. */
export function sharedHooks(
  site: Site,
  set: HookSet,
  path: string,
  format: Format = "json",
  at = ["hooks"],
): Artifact[] {
  return handlers(site, set).map(({ name, value, group }) => ({
    channel: "hooks",
    type: "item",
    path,
    format,
    at: [...at, name],
    value,
    ...!set.flat && { within: "hooks", group },
  }));
}

/** Our hooks as the event map of a file that is ours alone. */
export function hookMap(site: Site, set: HookSet): Json {
  return Object.fromEntries(
    handlers(site, set).map(({ name, value, group }) => [
      name,
      [set.flat ? value : { ...group, hooks: [value] }],
    ]),
  );
}

/** The `version` key that some hook files need. */
export function versionKey(path: string): Artifact {
  return { channel: "hooks", type: "default", path, format: "json", at: ["version"], value: 1 };
}

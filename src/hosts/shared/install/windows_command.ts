/**
 * Builds hook commands for Windows, where a host may run a command in Git Bash, PowerShell or cmd.
 *
 * Two rules hold for every command. No program is named without its folder where cmd could read the
 * name, because cmd looks in the working folder first, and a repository can put a program there.
 * And PowerShell, which is slow to start, never starts a second PowerShell.
 */
import { isAbsolute, normalize } from "pathe";
import type { Environment } from "../../../system/environment.ts";
import { powerShellString } from "../../../system/quoting.ts";
import { encode } from "../../../system/text.ts";
import type { Site } from "../../host.ts";

export function mustWorkOnWindows({ env, withWindows }: Site): boolean {
  return env.platform === "windows" || !!withWindows;
}

/** A program and its arguments, for a host that starts a program without a shell. */
export interface DirectCall {
  command: string;
  args: string[];
}

/**
 * Returns the call that runs a hook in this machine's executable, without the bridge. Returns
 * undefined on other systems, for a committed file, and for an executable under another name, which
 * uninstall would not recognise.
 */
export function directCall({ env, local, server }: Site, args: string): DirectCall | undefined {
  const isUsable = isAbsolute(server.command) && /\/carryover(?:\.exe)?$/.test(server.command);
  if (env.platform !== "windows" || local || !isUsable) return undefined;
  const customHome = server.env?.CARRYOVER_HOME;
  return {
    command: server.command,
    args: ["hook", ...args.split(" "), ...customHome ? ["--home", customHome] : []],
  };
}

const POWERSHELL_BELOW_SYSTEM_ROOT = "System32/WindowsPowerShell/v1.0/powershell.exe";
const POWERSHELL_FLAGS = ["-NoProfile", "-NonInteractive"];

/** Returns the call that runs a hook through the bridge, for where `directCall` gives none. */
export function bridgeCall({ variables }: Environment, bridge: string, args: string): DirectCall {
  const systemRoot = normalize(variables.SystemRoot ?? variables.SYSTEMROOT ?? "C:/Windows");
  return {
    command: `${systemRoot}/${POWERSHELL_BELOW_SYSTEM_ROOT}`,
    args: [...POWERSHELL_FLAGS, "-ExecutionPolicy", "Bypass", "-File", bridge, ...args.split(" ")],
  };
}

/** Text that none of the three shells splits or expands. */
const PLAIN_WORD = /^[\w./:~+-]*$/;
/** Characters that one of the three shells interprets even inside double quotes. */
const SPECIAL_IN_QUOTES = /[$`%"“”„]/;

/**
 * Writes a call as one line that means the same in all three shells, or returns undefined if its
 * paths do not allow that.
 *
 * Only the folder names that need quotes get them, as in `C:/Users/"Zoë Ray"/bin/carryover.exe`.
 * PowerShell would read a line that starts with a quote as a string. And when a host passes each
 * quote to cmd as `\"`, the backslashes land beside slashes, where they change nothing. cmd passes
 * the final `; exit 0` on to the hook, which ignores unknown arguments.
 */
export function directCommand({ command, args }: DirectCall): string | undefined {
  if (SPECIAL_IN_QUOTES.test(command) || !args.every((arg) => PLAIN_WORD.test(arg))) {
    return undefined;
  }
  const program = command.split("/").map((name) => PLAIN_WORD.test(name) ? name : `"${name}"`);
  return `${program.join("/")} ${args.join(" ")} ; exit 0`;
}

/**
 * A PowerShell expression for the bridge's path on any user's machine: below `CARRYOVER_HOME`, or
 * else `~/.carryover`. It has no `$`, which some hosts expand themselves, and calls no .NET method,
 * which ConstrainedLanguage mode forbids.
 */
const PORTABLE_BRIDGE_PATH = "((@((Get-Item Env:CARRYOVER_HOME -ErrorAction Ignore).Value, " +
  "((Get-Variable HOME).Value + '/.carryover')) -match '.')[0] + '/bin/carryover-hook.ps1')";

/**
 * Builds the ASCII-only PowerShell code that calls the bridge, and is silent if the bridge is
 * missing. Windows forbids scripts by default, so the code allows them for its own process. Where
 * an administrator's policy still refuses the script, the code runs the executable directly. The
 * call operator is `.`, because `&` would end the line in cmd.
 */
export function powerShellCode({ local, server }: Site, bridge: string, args: string): string {
  const path = local ? PORTABLE_BRIDGE_PATH : powerShellString(bridge);
  const variables = Object.entries(server.env ?? {})
    .map(([name, value]) => `Set-Item Env:${name} ${powerShellString(value)}; `).join("");
  const refusals = "[Management.Automation.PSSecurityException], [NotSupportedException]";
  const withoutBridge = `${variables}. ${powerShellString(server.command)} hook ${args}`;
  return "Set-Item Env:PSExecutionPolicyPreference Bypass; " +
    `try { try { . ${path} ${args} } catch ${refusals} { ${withoutBridge} } } catch {}; exit 0`;
}

/** Quotes a path for the `sh` part of `anyShellCommand`, with special characters as octal codes. */
export function pathForAnyShell(path: string): string {
  if (PLAIN_WORD.test(path)) return path;
  const toOctal = (byte: number): string => `\\${byte.toString(8).padStart(3, "0")}`;
  const format = path.replace(/[^\w./:-]+/g, (text) => Array.from(encode(text), toOctal).join(""));
  return `"$(printf "${format}")"`;
}

/**
 * Builds one line that runs `sh` in a POSIX shell, and `powerShell` in PowerShell and in cmd. `sh`
 * may have no single quote, `powerShell` no double quote, and neither any of `&|<>^%`.
 *
 * `set` is built into all three shells, and each shell reads the rest in its own way.
 * - A POSIX shell reads `\'` as a character, runs `sh`, and exits before the comment.
 * - PowerShell reads from `\'` to the next `'` as the description of a variable, and then runs
 *   `powerShell`. If the host pipes the payload into the line, the variable keeps the payload for
 *   the bridge.
 * - cmd silences the `set`, and after the `&` starts PowerShell by its full path. `%NAME:'=%` is a
 *   variable's value without single quotes, so the quote that an outer PowerShell needs is gone.
 */
export function anyShellCommand(sh: string, powerShell: string): string {
  const program = `%SystemRoot%/${POWERSHELL_BELOW_SYSTEM_ROOT}`.replaceAll("/", "\\");
  const startPowerShell = [program, ...POWERSHELL_FLAGS, "-Command"].join(" ");
  return `set carryoverPayload -Description \\'; eval "exec 2>/dev/null"; ${sh}; exit 0 ` +
    `# >nul 2>nul & ${startPowerShell} set unused %SystemRoot:'=%; ${powerShell}`;
}

/** Whether text holds a hook command of release 0.2.0 or earlier, which names `powershell` alone. */
export function hasBarePowerShellHook(text: string): boolean {
  return /powershell -NoProfile -NonInteractive .*carryover-hook\.ps1/.test(text);
}

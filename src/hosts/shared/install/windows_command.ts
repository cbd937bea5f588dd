/**
 * Builds hook commands for Windows, where a host may run a command in Git Bash, PowerShell or cmd.
 */
import { powerShellString } from "../../../system/quoting.ts";
import type { Site } from "../../host.ts";

export function mustWorkOnWindows({ env, withWindows }: Site): boolean {
  return env.platform === "windows" || !!withWindows;
}

const POWERSHELL = "powershell -NoProfile -NonInteractive -ExecutionPolicy Bypass -Command";

/**
 * A PowerShell expression for the bridge's path on any user's machine: below `CARRYOVER_HOME`, or
 * else `~/.carryover`. It has no `$`, which bash or an outer PowerShell would expand too early, and
 * calls no .NET method, which ConstrainedLanguage mode forbids.
 */
const PORTABLE_BRIDGE_PATH = "((@((Get-Item Env:CARRYOVER_HOME -ErrorAction Ignore).Value, " +
  "((Get-Variable HOME).Value + '/.carryover')) -match '.')[0] + '/bin/carryover-hook.ps1')";

/**
 * Builds the PowerShell code that calls the bridge. Group Policy can forbid scripts despite
 * `-ExecutionPolicy Bypass`, and the code then runs the carryover executable directly.
 */
function callBridgeScript(
  { server: { command, env } }: Site,
  bridge: string,
  args: string,
): string {
  const variables = Object.entries(env ?? {})
    .map(([name, value]) => `Set-Item Env:${name} ${powerShellString(value)}; `).join("");
  return `try { & ${bridge} ${args} } catch [Management.Automation.PSSecurityException] ` +
    `{ ${variables}& ${powerShellString(command)} hook ${args} }`;
}

/**
 * Builds a command with this machine's bridge path. Git Bash and PowerShell run the final `exit 0`
 * themselves, and cmd passes it to the inner PowerShell with the other arguments.
 */
export function windowsCommand(site: Site, bridge: string, args: string): string {
  return `${POWERSHELL} "try { ${
    callBridgeScript(site, powerShellString(bridge), args)
  } } catch {}"; exit 0`;
}

/**
 * Builds one command that works on every system, for a file that teammates share. It has a
 * PowerShell half and a POSIX half, and each machine has the bridge for only one of them.
 *
 * A POSIX shell reads `\"` as a literal character, and so runs both halves. PowerShell and cmd read
 * it as a quote and pass everything after it to the inner PowerShell, where `#` makes it a comment.
 * The halves are joined by `;`, because fish skips a `||` after a command that it cannot find.
 */
export function crossPlatformCommand(site: Site, args: string, posix: string): string {
  const script = `try { ${callBridgeScript(site, PORTABLE_BRIDGE_PATH, args)} } catch {}; exit 0 #`;
  return `${POWERSHELL} "${script}" \\" 2>/dev/null; ${posix} \\"`;
}

/**
 * Builds a command without double quotes, for a host that runs cmd and passes every double quote on
 * to PowerShell.
 */
export function unquotedCommand(site: Site, bridge: string, args: string): string {
  const script = callBridgeScript(
    site,
    site.local ? PORTABLE_BRIDGE_PATH : powerShellString(bridge),
    args,
  );
  return `${POWERSHELL} try { ${script.replace(/[&^]/g, "^$&")} } catch {}; exit 0`;
}

/**
 * Builds one line that runs `sh` in a POSIX shell and `cmd` in cmd.exe. In cmd.exe, `break` ignores
 * everything up to the `&`. In sh, `break` does nothing outside a loop, and `#` comments out the
 * rest.
 */
export function shOrCmd(sh: string, cmd: string): string {
  return `break; eval "exec 2>/dev/null"; ${sh}; exit 0 # & ${cmd}`;
}

/** A hook's command on Windows, where a host may run it in Git Bash, PowerShell or cmd. */
import { powerShellString } from "../../../system/quoting.ts";
import type { Site } from "../../host.ts";

export function servesWindows({ env, withWindows }: Site): boolean {
  return env.platform === "windows" || !!withWindows;
}

const POWERSHELL = "powershell -NoProfile -NonInteractive -ExecutionPolicy Bypass -Command";

/**
 * No `$`, which bash and PowerShell would expand before the inner PowerShell saw it, and no .NET
 * method, which ConstrainedLanguage refuses.
 */
const ANYONES_BRIDGE = "((@((Get-Item Env:CARRYOVER_HOME -ErrorAction Ignore).Value, " +
  "((Get-Variable HOME).Value + '/.carryover')) -match '.')[0] + '/bin/carryover-hook.ps1')";

/** Group Policy overrides `Bypass`. Where it forbids scripts, the executable runs with no bridge. */
function call({ server: { command, env } }: Site, bridge: string, args: string): string {
  const variables = Object.entries(env ?? {})
    .map(([name, value]) => `Set-Item Env:${name} ${powerShellString(value)}; `).join("");
  return `try { & ${bridge} ${args} } catch [Management.Automation.PSSecurityException] ` +
    `{ ${variables}& ${powerShellString(command)} hook ${args} }`;
}

/** For this machine alone. Git Bash and PowerShell run the `exit`; cmd hands it on with the rest. */
export function windowsCommand(site: Site, bridge: string, args: string): string {
  return `${POWERSHELL} "try { ${call(site, powerShellString(bridge), args)} } catch {}"; exit 0`;
}

/**
 * For a file that teammates on every system share. Each machine has only one of the two bridges.
 * A POSIX shell takes `\"` for a plain character, and so runs both halves. PowerShell and cmd take it
 * for a quote, and pass all that follows to the inner PowerShell, where `#` makes it a comment.
 * The halves are joined by `;`, because fish skips a `||` after a command that it cannot find.
 */
export function everySystemCommand(site: Site, args: string, posix: string): string {
  const script = `try { ${call(site, ANYONES_BRIDGE, args)} } catch {}; exit 0 #`;
  return `${POWERSHELL} "${script}" \\" 2>/dev/null; ${posix} \\"`;
}

/** For a host that runs cmd, and hands every double quote on to PowerShell. */
export function unquotedCommand(site: Site, bridge: string, args: string): string {
  const script = call(site, site.local ? ANYONES_BRIDGE : powerShellString(bridge), args);
  return `${POWERSHELL} try { ${script.replace(/[&^]/g, "^$&")} } catch {}; exit 0`;
}

/**
 * One line for both sh and cmd. In cmd, `break` does nothing with what stands before the `&`.
 * In sh it does nothing outside a loop, and `#` hides the rest.
 */
export function shOrCmd(sh: string, cmd: string): string {
  return `break; eval "exec 2>/dev/null"; ${sh}; exit 0 # & ${cmd}`;
}

/** Checks that the files installed for a host are still present, up to date and readable. */
import type { Context } from "../home/context.ts";
import type { Channel } from "../hosts/shared/install/artifact.ts";
import type { Host, Site } from "../hosts/host.ts";
import { bridgePaths } from "../hosts/shared/install/hook_registration.ts";
import { hasBarePowerShellHook } from "../hosts/shared/install/windows_command.ts";
import { countOccurrences } from "../install/editing.ts";
import { runInstaller } from "../install/installer.ts";
import type { Piece } from "../install/pieces.ts";
import { isPieceInstalled, makePlan } from "../install/plan.ts";
import type { FileChange } from "../install/plan_file.ts";
import { readConfig } from "../install/report.ts";
import { SKILL_NAMES, type TemplateValues } from "../install/templates.ts";
import { exists, realPath } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { pasteableCommand, shellWord } from "../system/quoting.ts";
import { decode, sameBytes } from "../system/text.ts";
import { type Check, fail, findingsOrOk, FIX_COMMAND, warn } from "./check.ts";

/** One host's installation at one site (the home folder or a project). */
export interface HostInstallation {
  host: Host;
  site: Site;
  /** The values that the installed templates are rendered with. */
  wording: TemplateValues;
  /** The installed files, and the entries installed in shared files. */
  pieces: Piece[];
  /** When its hooks were first installed, if the install receipt records that. */
  since?: number;
}

/** Returns the command line that reinstalls this host in this scope. */
export function installCommand(
  { host, site }: Pick<HostInstallation, "host" | "site">,
  verb = "install",
): string {
  return pasteableCommand([verb, "--host", host.id, "--scope", site.scope, "--apply", "--yes"]);
}

/** Describes how a file differs from a fresh install, as a phrase such as "is missing". */
function describeDifference(
  { before, after, add, resolvedPath }: FileChange,
  { site, wording }: HostInstallation,
): string {
  if (!before) return "is missing";
  if (sameBytes(before, after)) return "is not executable";
  const text = decode(before);
  const copies = add.map((piece) => piece.type === "file" ? 1 : countOccurrences(text, piece));
  if (copies.some((amount) => amount > 1)) return "holds a duplicate of our entry";
  if (copies.includes(0)) return "is missing our entry";
  if (hasBarePowerShellHook(text)) {
    return "has an earlier release's hook command, which can run a repository's own powershell.cmd";
  }
  const launchesCarryover = bridgePaths(site.env).some((path) => realPath(path) === resolvedPath) ||
    (add[0]?.channel === "mcp" && !site.local);
  return launchesCarryover && !text.includes(wording.executable)
    ? `does not lead to this executable (${wording.executable})`
    : "is outdated or was edited";
}

/**
 * Some hosts read only the first rules file that exists out of a list. Returns a message for each
 * file of the user's that comes before carryover's rules file, and so hides it.
 */
function findHiddenRules({ host, site, pieces }: HostInstallation): string[] {
  return (host.firstMatchRuleFiles?.(site) ?? []).flatMap((list) => {
    const ourPiece = pieces.find(({ type, path }) => type === "block" && list.includes(path));
    const firstUserFile = list.find(site.hasUserContent);
    const isHidden = ourPiece && firstUserFile &&
      list.indexOf(firstUserFile) < list.indexOf(ourPiece.path) &&
      !isPieceInstalled({ ...ourPiece, path: firstUserFile });
    return isHidden ? [`${firstUserFile} hides our rule in ${ourPiece.path}`] : [];
  });
}

/** Plans a reinstall without applying it, and reports each file that the plan would change. */
export function checkArtifacts(context: Context, installed: HostInstallation): Check[] {
  const { host, site, wording, pieces } = installed;
  const id = `${host.id}.${site.scope}`;
  const installedChannels = new Set(pieces.map(({ channel }) => channel));
  const channels: Channel[] = [
    ...new Set([
      ...installedChannels,
      ...installedChannels.has("mcp") ? ["extension" as const] : [],
    ]),
  ];
  const skills = SKILL_NAMES.filter((name) =>
    pieces.some(({ path }) => path.endsWith(`/${name}/SKILL.md`))
  );
  const request = { hosts: [host], channels, skills, policy: "update" } as const;
  const reinstall = (): unknown =>
    runInstaller(context, {
      ...wording,
      ...request,
      hosts: [host],
      scope: site.scope,
      productRoot: site.root,
      apply: true,
    });
  const { changes } = makePlan({ ...request, hosts: [host], site, templateValues: wording });
  const findings = changes.flatMap((change): Check[] => {
    const [piece] = [...change.add, ...change.remove];
    if (!piece) return [];
    const { channel, path } = piece;
    const fileLabel = bridgePaths(site.env).includes(path)
      ? "the bridge"
      : channel === "extension"
      ? "the memory extension"
      : `the ${channel} file`;
    const subject = `${host.name}: ${fileLabel} ${path}`;
    if (change.outcome === "refused") {
      const fix = piece.type === "file"
        ? `${installCommand(installed)} --force`
        : `$EDITOR ${shellWord(path)}`;
      return [fail(`${id}.${channel}`, `${subject} cannot be used: ${change.reason}`, fix)];
    }
    if (change.outcome === "change") {
      return [
        (installedChannels.has(channel) ? fail : warn)(
          `${id}.${channel}`,
          `${subject} ${describeDifference(change, installed)}`,
          FIX_COMMAND,
          reinstall,
        ),
      ];
    }
    const needsStrictJson = "format" in piece && piece.format === "json" && exists(path);
    return needsStrictJson && parseJson(decode(change.before ?? new Uint8Array())) === undefined
      ? [
        fail(
          `${id}.${channel}`,
          `${subject} is not strict JSON, and the host may ignore all of it`,
          `$EDITOR ${shellWord(path)}`,
        ),
      ]
      : [];
  });
  const hiddenRules = findHiddenRules(installed).map((problem) =>
    fail(`${id}.rules`, `${host.name}: ${problem}`, FIX_COMMAND, reinstall)
  );
  const ignoredByHost = (host.configErrors?.(site, readConfig) ?? [])
    .map(({ message, fix }) => fail(`${id}.ignored`, `${host.name}: ${message}`, fix));
  return findingsOrOk(
    [...ignoredByHost, ...hiddenRules, ...findings],
    `${id}.files`,
    `${host.name}: ${[...installedChannels].join(", ")} present and current (${site.scope})`,
  );
}

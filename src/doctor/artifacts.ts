/** Checks that the files installed for a host are still present, up to date and readable. */
import type { Context } from "../home/context.ts";
import type { Channel } from "../hosts/shared/install/artifact.ts";
import type { Host, Site } from "../hosts/host.ts";
import { bridgePath } from "../hosts/shared/install/hook_registration.ts";
import { copiesOf } from "../install/editing.ts";
import { runInstaller } from "../install/installer.ts";
import type { Piece } from "../install/pieces.ts";
import { isPresent, makePlan } from "../install/plan.ts";
import type { Change } from "../install/plan_file.ts";
import { readConfig } from "../install/report.ts";
import { SKILLS, type Wording } from "../install/templates.ts";
import { exists, realPath } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { pasteable, shellWord } from "../system/quoting.ts";
import { decode, sameBytes } from "../system/text.ts";
import { type Check, fail, FIX, orOk, warn } from "./check.ts";

/** One host's installation at one site (the home folder or a project). */
export interface Installed {
  host: Host;
  site: Site;
  /** The values that the installed templates are rendered with. */
  wording: Wording;
  /** The installed files, and the entries installed in shared files. */
  pieces: Piece[];
  /** When its hooks were first installed, if the install receipt records that. */
  since?: number;
}

/** Returns the command line that reinstalls this host in this scope. */
export function installCommand(
  { host, site }: Pick<Installed, "host" | "site">,
  verb = "install",
): string {
  return pasteable([verb, "--host", host.id, "--scope", site.scope, "--apply", "--yes"]);
}

/** Describes how a file differs from a fresh install, as a phrase such as "is missing". */
function whatIsWrong({ before, after, add, real }: Change, { site, wording }: Installed): string {
  if (!before) return "is missing";
  if (sameBytes(before, after)) return "is not executable";
  const text = decode(before);
  const copies = add.map((piece) => piece.type === "file" ? 1 : copiesOf(text, piece));
  if (copies.some((amount) => amount > 1)) return "holds a duplicate of our entry";
  if (copies.includes(0)) return "is missing our entry";
  const startsUs = real === realPath(bridgePath(site.env)) ||
    (add[0]?.channel === "mcp" && !site.local);
  return startsUs && !text.includes(wording.executable)
    ? `does not lead to this executable (${wording.executable})`
    : "is outdated or was edited";
}

/**
 * Some hosts read only the first rules file that exists out of a list. Returns a message for each
 * file of the user's that comes before carryover's rules file, and so hides it.
 */
function hidingFiles({ host, site, pieces }: Installed): string[] {
  return (host.firstMatch?.(site) ?? []).flatMap((list) => {
    const ours = pieces.find(({ type, path }) => type === "block" && list.includes(path));
    const winner = list.find(site.isUsers);
    const hides = ours && winner && list.indexOf(winner) < list.indexOf(ours.path) &&
      !isPresent({ ...ours, path: winner });
    return hides ? [`${winner} hides our rule in ${ours.path}`] : [];
  });
}

/** Plans a reinstall without applying it, and reports each file that the plan would change. */
export function checkArtifacts(context: Context, installed: Installed): Check[] {
  const { host, site, wording, pieces } = installed;
  const id = `${host.id}.${site.scope}`;
  const had = new Set(pieces.map(({ channel }) => channel));
  const channels: Channel[] = [
    ...new Set([...had, ...had.has("mcp") ? ["extension" as const] : []]),
  ];
  const skills = SKILLS.filter((name) =>
    pieces.some(({ path }) => path.endsWith(`/${name}/SKILL.md`))
  );
  const request = { hosts: [host], channels, skills, policy: "update" } as const;
  const mend = (): unknown =>
    runInstaller(context, {
      ...wording,
      ...request,
      hosts: [host],
      scope: site.scope,
      productRoot: site.root,
      apply: true,
    });
  const { changes } = makePlan({ ...request, hosts: [host], site, wording });
  const findings = changes.flatMap((change): Check[] => {
    const [piece] = [...change.add, ...change.remove];
    if (!piece) return [];
    const { channel, path } = piece;
    const what = path === bridgePath(site.env)
      ? "the bridge"
      : channel === "extension"
      ? "the memory extension"
      : `the ${channel} file`;
    const subject = `${host.name}: ${what} ${path}`;
    if (change.outcome === "refused") {
      const fix = piece.type === "file"
        ? `${installCommand(installed)} --force`
        : `$EDITOR ${shellWord(path)}`;
      return [fail(`${id}.${channel}`, `${subject} cannot be used: ${change.reason}`, fix)];
    }
    if (change.outcome === "change") {
      return [
        (had.has(channel) ? fail : warn)(
          `${id}.${channel}`,
          `${subject} ${whatIsWrong(change, installed)}`,
          FIX,
          mend,
        ),
      ];
    }
    const isStrict = "format" in piece && piece.format === "json" && exists(path);
    return isStrict && parseJson(decode(change.before ?? new Uint8Array())) === undefined
      ? [
        fail(
          `${id}.${channel}`,
          `${subject} is not strict JSON, and the host may ignore all of it`,
          `$EDITOR ${shellWord(path)}`,
        ),
      ]
      : [];
  });
  const hidden = hidingFiles(installed).map((problem) =>
    fail(`${id}.rules`, `${host.name}: ${problem}`, FIX, mend)
  );
  const voided = (host.voids?.(site, readConfig) ?? [])
    .map(({ message, fix }) => fail(`${id}.ignored`, `${host.name}: ${message}`, fix));
  return orOk(
    [...voided, ...hidden, ...findings],
    `${id}.files`,
    `${host.name}: ${[...had].join(", ")} present and current (${site.scope})`,
  );
}

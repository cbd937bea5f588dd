/** From the hosts that are wanted, and the files as they are, to changes. Nothing is written here. */
import type { Channel } from "../hosts/shared/install/artifact.ts";
import { HOSTS } from "../hosts/catalog.ts";
import type { Host, Site } from "../hosts/host.ts";
import { bridgePath } from "../hosts/shared/install/hook_registration.ts";
import { attempt } from "../system/errors.ts";
import { exists, readText, realPath } from "../system/files.ts";
import { VERSION } from "../system/version.ts";
import { detectedHosts, isDetected } from "./detect.ts";
import { copiesOf } from "./editing.ts";
import { isOurFile } from "./ownership.ts";
import { type Omission, type Piece, piecesFor, placeOf, type Selection } from "./pieces.ts";
import { type Change, type FileWork, planFile, type Policy } from "./plan_file.ts";
import { type Installation, readReceipts, type Receipts } from "./receipts.ts";
import type { Wording } from "./templates.ts";

export const CHANNELS: readonly Channel[] = [
  "hooks",
  "mcp",
  "rules",
  "skills",
  "extension",
  "brief",
];

export interface Intent extends Selection {
  hosts: Host[];
  site: Site;
  wording: Wording;
  policy: Policy;
  remove?: boolean;
  /** Set to write a memory extension whether or not its host has been seen here. */
  publishing?: boolean;
}

export interface HostPlan {
  host: Host;
  add: Piece[];
  remove: Piece[];
  omissions: (Omission & { path?: string })[];
}

export interface Plan {
  intent: Intent;
  hosts: HostPlan[];
  changes: Change[];
  /** The receipts as they were, and the installations as they will be. */
  receipts: Receipts;
  installations: Installation[];
}

export function isAt({ scope, root }: Site, host: Host): (installation: Installation) => boolean {
  return (other) =>
    other.host === host.id && other.scope === scope && realPath(other.root) === realPath(root);
}

export function isPresent(piece: Piece): boolean {
  const text = attempt(() => readText(piece.path));
  if (text === undefined || piece.type === "default") return false;
  return piece.type === "file" ? isOurFile(text) : !!attempt(() => copiesOf(text, piece));
}

/** The user's rules file that creating `path` would hide from one of `readers`. */
function hiddenBy(path: string, site: Site, readers: Host[]): string | undefined {
  if (exists(path)) return undefined;
  for (const host of readers) {
    for (const list of host.firstMatch?.(site) ?? []) {
      const winner = list.findIndex(site.isUsers);
      if (list.includes(path) && winner > list.indexOf(path)) {
        return `${list[winner]} from ${host.name}`;
      }
    }
  }
  return undefined;
}

function planHost(intent: Intent, host: Host, receipts: Receipts, readers: Host[]): HostPlan {
  const { site, channels, skills } = intent;
  const { pieces, omissions } = piecesFor(host, site, intent.wording, intent);
  const recorded = (receipts.installations.find(isAt(site, host))?.pieces ?? []).filter((
    { channel, path },
  ) =>
    channels.includes(channel) && (channel !== "skills" || !skills || !path.endsWith("/SKILL.md") ||
      skills.some((name) => path.endsWith(`/${name}/SKILL.md`)))
  );
  if (intent.remove) {
    // Without a receipt, the rule may be in any file that the host once preferred.
    const blocks = channels.includes("rules") && recorded.length === 0
      ? (host.firstMatch?.(site).flat() ?? []).map((path): Piece => ({
        channel: "rules",
        type: "block",
        path,
        text: "",
      }))
      : [];
    const remove = [
      // A receipt leaves out a file's text, which is needed to tell whether the file was edited.
      ...recorded.map((old) =>
        pieces.find(({ type, path }) => type === "file" && path === old.path) ?? old
      ),
      ...pieces,
      ...pieces.some(({ type }) => type === "block") ? blocks.filter(isPresent) : [],
    ];
    return {
      host,
      add: [],
      remove,
      omissions: remove.length > 0
        ? []
        : omissions.map(({ channel, reason }) => ({ channel, reason })),
    };
  }
  const plan: HostPlan = { host, add: [], remove: [], omissions };
  for (const piece of pieces) {
    const { channel, path } = piece;
    const hidden = piece.type === "block" && hiddenBy(path, site, readers);
    const isEarly = channel === "extension" && !intent.publishing && !isPresent(piece) &&
      !isDetected(site.env, host, receipts);
    if (hidden) plan.omissions.push({ channel, path, reason: `creating it would hide ${hidden}` });
    else if (isEarly) {
      plan.omissions.push({
        channel,
        path,
        reason: `${host.name} has not been run on this machine`,
      });
    } else plan.add.push(piece);
  }
  const wanted = new Set(plan.add.map(placeOf));
  plan.remove = recorded.filter((piece) => !wanted.has(placeOf(piece)));
  return plan;
}

function afterwards(
  { site, wording }: Intent,
  plans: HostPlan[],
  receipts: Receipts,
): Installation[] {
  const keyOf = (piece: Piece): string => piece.channel + placeOf(piece);
  const changed = plans.map(({ host, add, remove }): Installation => {
    const before = receipts.installations.find(isAt(site, host));
    const replaced = new Set([...add, ...remove].map(keyOf));
    const pieces = [
      ...before?.pieces.filter((piece) => !replaced.has(keyOf(piece))) ?? [],
      ...add.map((piece) => "text" in piece ? { ...piece, text: "" } : piece),
    ];
    const since = Object.fromEntries(
      pieces.map(({ channel }) => [channel, before?.since[channel] ?? site.env.now()]),
    );
    const { memoryDir, skillsRoot } = wording;
    return {
      host: host.id,
      scope: site.scope,
      root: site.root,
      version: VERSION,
      memoryDir,
      skillsRoot,
      since,
      pieces,
    };
  });
  const untouched = receipts.installations.filter((other) =>
    !plans.some(({ host }) => isAt(site, host)(other))
  );
  return [...untouched, ...changed].filter(({ pieces }) => pieces.length > 0);
}

/** The pieces of hosts that have no receipt here, as in a teammate's clone, yet are plainly installed. */
export function unrecordedPieces(
  site: Site,
  wording: Wording,
  receipts: Receipts,
): Map<Host, Piece[]> {
  const all = HOSTS.map((
    host,
  ): [Host, Piece[]] => [host, piecesFor(host, site, wording, { channels: CHANNELS }).pieces]);
  const firstUser = new Map<string, Host>();
  const shared = new Set<string>();
  for (const [host, pieces] of all) {
    for (const piece of pieces) {
      const place = placeOf(piece);
      // A hook file that two hosts read belongs to the first; anything else shared proves nothing.
      const proves = piece.channel === "hooks" && piece.path !== bridgePath(site.env);
      if ((firstUser.get(place) ?? host) !== host && !proves) shared.add(place);
      if (!firstUser.has(place)) firstUser.set(place, host);
    }
  }
  const recorded = new Set(receipts.installations.flatMap(({ pieces }) => pieces.map(placeOf)));
  return new Map(
    all.filter(([host, pieces]) =>
      !receipts.installations.some(isAt(site, host)) && pieces.some((piece) => {
        const place = placeOf(piece);
        return firstUser.get(place) === host && !shared.has(place) && !recorded.has(place) &&
          isPresent(piece);
      })
    ),
  );
}

export function makePlan(intent: Intent): Plan {
  const { site } = intent;
  const receipts = readReceipts(site.env);
  const readers = [...intent.hosts, ...detectedHosts(site.env)];
  const hosts = intent.hosts.map((host) => planHost(intent, host, receipts, readers));
  const installations = afterwards(intent, hosts, receipts);
  const others = intent.remove ? [...unrecordedPieces(site, intent.wording, receipts)] : [];
  const kept = [
    ...installations.flatMap(({ pieces }) => pieces),
    ...others.flatMap(([host, pieces]) => intent.hosts.includes(host) ? [] : pieces),
  ];
  const keptPlaces = new Set(kept.map(placeOf));
  const keptFiles = new Set(kept.map(({ path }) => realPath(path)));
  // Other clones may be using the bridge, so one that this site did not record stays.
  const isRecorded = ({ host }: HostPlan): boolean => receipts.installations.some(isAt(site, host));
  if (site.local && !hosts.some(isRecorded)) {
    keptPlaces.add(
      placeOf({ channel: "hooks", type: "file", path: bridgePath(site.env), text: "" }),
    );
  }
  const files = new Map<string, FileWork>();
  const seen = new Set<string>();
  for (const list of ["add", "remove"] as const) {
    for (const piece of hosts.flatMap((plan) => plan[list])) {
      const place = placeOf(piece);
      if (seen.has(place) || (list === "remove" && keptPlaces.has(place))) continue;
      seen.add(place);
      const real = realPath(piece.path);
      const work = files.get(real) ??
        {
          real,
          add: [],
          remove: [],
          stillUsed: keptFiles.has(real),
          receipt: receipts.files[real],
        };
      work[list].push(piece);
      files.set(real, work);
    }
  }
  const changes = [...files.values()].map((work) => planFile(site.env, work, intent.policy));
  return { intent, hosts, changes, receipts, installations };
}

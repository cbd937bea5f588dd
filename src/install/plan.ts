/**
 * Plans an install or uninstall. Compares the pieces that the selected hosts need with the receipts
 * and the files on disk, and returns the changes to make. Nothing here writes a file.
 */
import type { Channel } from "../hosts/shared/install/artifact.ts";
import { HOSTS } from "../hosts/catalog.ts";
import type { Host, Site } from "../hosts/host.ts";
import { bridgePaths } from "../hosts/shared/install/hook_registration.ts";
import { attempt } from "../system/errors.ts";
import { exists, readText, realPath } from "../system/files.ts";
import { VERSION } from "../system/version.ts";
import { detectedHosts, isDetected } from "./detect.ts";
import { countOccurrences } from "./editing.ts";
import { isCarryoverFile } from "./ownership.ts";
import {
  type ChannelSelection,
  locationKey,
  type Piece,
  piecesFor,
  type SkippedArtifact,
} from "./pieces.ts";
import { type ConflictPolicy, type FileChange, type FileEdits, planFile } from "./plan_file.ts";
import { type Installation, readReceipts, type Receipts } from "./receipts.ts";
import type { TemplateValues } from "./templates.ts";

export const CHANNELS: readonly Channel[] = [
  "hooks",
  "mcp",
  "rules",
  "skills",
  "extension",
  "brief",
];

/** What the user asked for: which hosts and channels, where, and whether to install or remove. */
export interface InstallIntent extends ChannelSelection {
  hosts: Host[];
  site: Site;
  templateValues: TemplateValues;
  policy: ConflictPolicy;
  /** The real paths of files that the user has chosen to keep as they are. */
  keptFiles?: string[];
  remove?: boolean;
  /** Set to install a host's memory extension even if the host is not detected on this machine. */
  publishing?: boolean;
}

export interface HostPlan {
  host: Host;
  add: Piece[];
  remove: Piece[];
  omissions: (SkippedArtifact & { path?: string })[];
}

export interface Plan {
  intent: InstallIntent;
  hosts: HostPlan[];
  changes: FileChange[];
  /** The receipts before the plan is applied. */
  receipts: Receipts;
  /** The installations after the plan is applied. */
  installations: Installation[];
  /** For an uninstall: the selected hosts that are installed at the site, with or without a receipt. */
  installedHosts?: string[];
}

/** Returns a predicate that matches the recorded installation of `host` at a site. */
export function matchesSiteAndHost(
  { scope, root }: Site,
  host: Host,
): (installation: Installation) => boolean {
  return (installation) =>
    installation.host === host.id && installation.scope === scope &&
    realPath(installation.root) === realPath(root);
}

/** Whether the piece's file holds the piece, as written by any release of carryover. */
export function isPieceInstalled(piece: Piece): boolean {
  const text = attempt(() => readText(piece.path));
  if (text === undefined || piece.type === "default") return false;
  return piece.type === "file"
    ? isCarryoverFile(text)
    : !!attempt(() => countOccurrences(text, piece));
}

/**
 * Some hosts read only the first rules file that exists, from a fixed list. If creating `path`
 * would hide one of the user's rules files in that way, returns "<file> from <host>".
 */
function findShadowedRulesFile(path: string, site: Site, activeHosts: Host[]): string | undefined {
  if (exists(path)) return undefined;
  for (const host of activeHosts) {
    for (const candidates of host.firstMatchRuleFiles?.(site) ?? []) {
      const activeIndex = candidates.findIndex(site.hasUserContent);
      if (candidates.includes(path) && activeIndex > candidates.indexOf(path)) {
        return `${candidates[activeIndex]} from ${host.name}`;
      }
    }
  }
  return undefined;
}

function planHost(
  intent: InstallIntent,
  host: Host,
  receipts: Receipts,
  activeHosts: Host[],
): HostPlan {
  const { site, channels, skills } = intent;
  const { pieces, omissions } = piecesFor(host, site, intent.templateValues, intent);
  const recorded = (receipts.installations.find(matchesSiteAndHost(site, host))?.pieces ?? [])
    .filter((
      { channel, path },
    ) =>
      channels.includes(channel) &&
      (channel !== "skills" || !skills || !path.endsWith("/SKILL.md") ||
        skills.some((name) => path.endsWith(`/${name}/SKILL.md`)))
    );
  if (intent.remove) {
    // Without a receipt, the block may be in any of the rules files that the host can read.
    const blocks = channels.includes("rules") && recorded.length === 0
      ? (host.firstMatchRuleFiles?.(site).flat() ?? []).map((path): Piece => ({
        channel: "rules",
        type: "block",
        path,
        text: "",
      }))
      : [];
    const remove = [
      // Receipts omit a file's text, which is needed to detect edits. Prefer the rendered piece.
      ...recorded.map((recordedPiece) =>
        pieces.find(({ type, path }) => type === "file" && path === recordedPiece.path) ??
          recordedPiece
      ),
      ...pieces,
      ...pieces.some(({ type }) => type === "block") ? blocks.filter(isPieceInstalled) : [],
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
    const shadowed = piece.type === "block" && findShadowedRulesFile(path, site, activeHosts);
    const isHostMissing = channel === "extension" && !intent.publishing &&
      !isPieceInstalled(piece) &&
      !isDetected(site.env, host, receipts);
    if (shadowed) {
      plan.omissions.push({ channel, path, reason: `creating it would hide ${shadowed}` });
    } else if (isHostMissing) {
      plan.omissions.push({
        channel,
        path,
        reason: `${host.name} has not been run on this machine`,
      });
    } else plan.add.push(piece);
  }
  const wantedLocations = new Set(plan.add.map(locationKey));
  plan.remove = recorded.filter((piece) => !wantedLocations.has(locationKey(piece)));
  return plan;
}

/** Returns the installations that the receipts will list once the host plans are applied. */
function installationsAfter(
  { site, templateValues }: InstallIntent,
  plans: HostPlan[],
  receipts: Receipts,
): Installation[] {
  const keyOf = (piece: Piece): string => piece.channel + locationKey(piece);
  const changed = plans.map(({ host, add, remove }): Installation => {
    const before = receipts.installations.find(matchesSiteAndHost(site, host));
    const replaced = new Set([...add, ...remove].map(keyOf));
    const pieces = [
      ...before?.pieces.filter((piece) => !replaced.has(keyOf(piece))) ?? [],
      ...add.map((piece) => "text" in piece ? { ...piece, text: "" } : piece),
    ];
    const since = Object.fromEntries(
      pieces.map(({ channel }) => [channel, before?.since[channel] ?? site.env.now()]),
    );
    const { memoryDir, skillsRoot } = templateValues;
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
    !plans.some(({ host }) => matchesSiteAndHost(site, host)(other))
  );
  return [...untouched, ...changed].filter(({ pieces }) => pieces.length > 0);
}

/**
 * Returns the pieces of each host that is installed at the site but has no receipt, as when a
 * teammate committed the files. A host counts as installed if a piece that is specific to the host
 * is on disk, and no receipt accounts for that piece.
 */
export function unrecordedPieces(
  site: Site,
  templateValues: TemplateValues,
  receipts: Receipts,
): Map<Host, Piece[]> {
  const piecesByHost = HOSTS.map((
    host,
  ): [Host, Piece[]] => [
    host,
    piecesFor(host, site, templateValues, { channels: CHANNELS }).pieces,
  ]);
  const firstHostByLocation = new Map<string, Host>();
  const sharedLocations = new Set<string>();
  for (const [host, pieces] of piecesByHost) {
    for (const piece of pieces) {
      const location = locationKey(piece);
      // A hook file that two hosts read is credited to the first host. Any other shared piece does
      // not show which host was installed.
      const identifiesHost = piece.channel === "hooks" &&
        !bridgePaths(site.env).includes(piece.path);
      if ((firstHostByLocation.get(location) ?? host) !== host && !identifiesHost) {
        sharedLocations.add(location);
      }
      if (!firstHostByLocation.has(location)) firstHostByLocation.set(location, host);
    }
  }
  const recordedLocations = new Set(
    receipts.installations.flatMap(({ pieces }) => pieces.map(locationKey)),
  );
  return new Map(
    piecesByHost.filter(([host, pieces]) =>
      !receipts.installations.some(matchesSiteAndHost(site, host)) && pieces.some((piece) => {
        const location = locationKey(piece);
        return firstHostByLocation.get(location) === host && !sharedLocations.has(location) &&
          !recordedLocations.has(location) &&
          isPieceInstalled(piece);
      })
    ),
  );
}

/**
 * Plans each host, then groups the pieces by file. A piece is not removed while another
 * installation still uses it.
 */
export function makePlan(intent: InstallIntent): Plan {
  const { site } = intent;
  const receipts = readReceipts(site.env);
  const activeHosts = [...intent.hosts, ...detectedHosts(site.env)];
  const hosts = intent.hosts.map((host) => planHost(intent, host, receipts, activeHosts));
  const installations = installationsAfter(intent, hosts, receipts);
  const unrecorded = intent.remove
    ? [...unrecordedPieces(site, intent.templateValues, receipts)]
    : [];
  const remainingPieces = [
    ...installations.flatMap(({ pieces }) => pieces),
    ...unrecorded.flatMap(([host, pieces]) => intent.hosts.includes(host) ? [] : pieces),
  ];
  const remainingLocations = new Set(remainingPieces.map(locationKey));
  const remainingFiles = new Set(remainingPieces.map(({ path }) => realPath(path)));
  // Other clones may use the bridge script, so keep the script unless this site has a receipt.
  const isRecorded = ({ host }: HostPlan): boolean =>
    receipts.installations.some(matchesSiteAndHost(site, host));
  if (site.local && !hosts.some(isRecorded)) {
    for (const path of bridgePaths(site.env)) {
      remainingLocations.add(locationKey({ channel: "hooks", type: "file", path, text: "" }));
    }
  }
  const files = new Map<string, FileEdits>();
  const seenLocations = new Set<string>();
  for (const action of ["add", "remove"] as const) {
    for (const piece of hosts.flatMap((plan) => plan[action])) {
      const location = locationKey(piece);
      if (
        seenLocations.has(location) || (action === "remove" && remainingLocations.has(location))
      ) continue;
      seenLocations.add(location);
      const resolvedPath = realPath(piece.path);
      const edits = files.get(resolvedPath) ??
        {
          resolvedPath,
          add: [],
          remove: [],
          stillUsed: remainingFiles.has(resolvedPath),
          receipt: receipts.files[resolvedPath],
        };
      edits[action].push(piece);
      files.set(resolvedPath, edits);
    }
  }
  const changes = [...files.values()].map((edits) =>
    intent.keptFiles?.includes(edits.resolvedPath)
      ? { ...planFile(site.env, edits, "skip"), reason: "you chose to keep your file" }
      : planFile(site.env, edits, intent.policy)
  );
  const installedHosts = intent.remove
    ? hosts.filter((plan) => isRecorded(plan) || unrecorded.some(([host]) => host === plan.host))
      .map(({ host }) => host.id)
    : undefined;
  return { intent, hosts, changes, receipts, installations, installedHosts };
}

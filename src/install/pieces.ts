/**
 * Turns a host's artifacts (descriptions of what to install) into pieces, by rendering their
 * templates. The planner works on pieces.
 */
import type { Artifact, Channel } from "../hosts/shared/install/artifact.ts";
import type { Host, Site } from "../hosts/host.ts";
import { bridgePaths } from "../hosts/shared/install/hook_registration.ts";
import { attempt } from "../system/errors.ts";
import { readText, realPath } from "../system/files.ts";
import { asFields } from "../system/json.ts";
import { renderBridge, renderContent, SKILL_NAMES, type TemplateValues } from "./templates.ts";

/**
 * One unit to install: a whole file, a marked block in a Markdown file, or a value in a config
 * file. Pieces are stored in the receipts.
 */
export type Piece =
  | { channel: Channel; type: "file"; path: string; text: string; executable?: boolean }
  | { channel: Channel; type: "block"; path: string; text: string }
  | Extract<Artifact, { type: "entry" | "item" | "default" }>;

/** Something that is not installed for a host, and the reason. */
export interface SkippedArtifact {
  channel: Channel;
  reason: string;
  /** Text for the user to paste. */
  paste?: string;
}

/**
 * Returns a key for a piece's file and its position in the file. Pieces that occupy the same
 * position have the same key, even if they come from different hosts.
 */
export function locationKey(piece: Piece): string {
  const keys = "at" in piece ? piece.at : [];
  const itemId = piece.type === "item" && piece.toldBy ? [asFields(piece.value)[piece.toldBy]] : [];
  const isSecondGroup = piece.type === "item" && piece.secondGroup &&
    piece.secondGroup === piece.group?.matcher;
  return [realPath(piece.path), piece.type, ...keys, ...itemId, ...isSecondGroup ? ["second"] : []]
    .join(
      "\0",
    );
}

/**
 * The channels (hooks, MCP, rules and so on) and the skills to act on. The default is all skills.
 */
export interface ChannelSelection {
  channels: readonly Channel[];
  skills?: readonly string[];
}

/**
 * Returns a host's artifacts. If a project's hooks were once installed on Windows, they keep the
 * cross-platform form, even when this machine runs another system.
 */
function artifactsOf(host: Host, site: Site): Artifact[] {
  const artifacts = host.artifacts(site);
  const hookFiles = artifacts.flatMap((artifact) =>
    artifact.channel === "hooks" && "path" in artifact ? artifact.path : []
  );
  const withWindows = site.local &&
    [...new Set(hookFiles)].some((path) =>
      attempt(() => readText(path))?.includes("carryover-hook.ps1")
    );
  return withWindows ? host.artifacts({ ...site, withWindows }) : artifacts;
}

/** Returns the pieces to install for a host at a site, and the artifacts that must be skipped. */
export function piecesFor(
  host: Host,
  site: Site,
  templateValues: TemplateValues,
  { channels, skills = SKILL_NAMES }: ChannelSelection,
): { pieces: Piece[]; omissions: SkippedArtifact[] } {
  const pieces: Piece[] = [];
  const omissions: SkippedArtifact[] = [];
  const artifacts = artifactsOf(host, site);
  for (const artifact of artifacts.filter(({ channel }) => channels.includes(channel))) {
    const { channel } = artifact;
    if (artifact.type === "skip") {
      omissions.push({
        channel,
        reason: artifact.reason,
        paste: artifact.paste && renderContent(artifact.paste, site, templateValues),
      });
    } else if (artifact.type === "skills") {
      pieces.push(...skills.map((name): Piece => {
        const text = renderContent({ template: "skill", values: { name } }, site, templateValues);
        return { channel, type: "file", path: `${artifact.path}/${name}/SKILL.md`, text };
      }));
    } else if (artifact.type === "file") {
      const { path, content, executable } = artifact;
      pieces.push({
        channel,
        type: "file",
        path,
        text: renderContent(content, site, templateValues),
        executable,
      });
    } else if (artifact.type === "block") {
      pieces.push({
        ...artifact,
        text: renderContent({ template: "rule" }, site, templateValues, false),
      });
    } else pieces.push(artifact);
  }
  if (pieces.some(({ channel }) => channel === "hooks")) {
    pieces.unshift(
      ...bridgePaths(site.env).map((path): Piece => {
        const text = renderBridge(site.env, templateValues.executable, path);
        return { channel: "hooks", type: "file", path, text, executable: true };
      }),
    );
  }
  if (pieces.length + omissions.length === 0) {
    omissions.push({
      channel: channels[0] ?? "hooks",
      reason: `${host.name} takes no ${channels.join(" or ")}`,
    });
  }
  return { pieces, omissions };
}

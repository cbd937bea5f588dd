/** Helpers that build the artifacts which each host's `host.ts` lists. */
import type { Artifact, Channel, ConfigFormat, FileContent, Json } from "./artifact.ts";
import type { HookBlocker, Site } from "../../host.ts";

export const SERVER_NAME = "carryover";

/** Builds an artifact that installs nothing, and explains why the channel is not available. */
export function skipChannel(channel: Channel, reason: string): Artifact {
  return { channel, type: "skip", reason };
}

/** Builds a file that only carryover writes. */
export function ownedFile(channel: Channel, path: string, content: FileContent): Artifact {
  return { channel, type: "file", path, content };
}

export function mcpEntry(
  path: string,
  format: ConfigFormat,
  value: Json,
  key = "mcpServers",
): Artifact {
  return { channel: "mcp", type: "entry", path, format, at: [key, SERVER_NAME], value };
}

/**
 * Builds the entry in a project's `.mcp.json`. Several hosts read that file, so they must all write
 * the same entry.
 */
export function sharedMcpEntry({ root, server }: Site): Artifact {
  return mcpEntry(`${root}/.mcp.json`, "json", { type: "stdio", ...server });
}

export function ruleFile(path: string, frontMatter?: string): Artifact {
  return ownedFile("rules", path, { template: "rule", frontMatter });
}

/** Builds the block that holds carryover's rule text inside a Markdown file of the user's. */
export function ruleBlock(path: string): Artifact {
  return { channel: "rules", type: "block", path };
}

/**
 * For a host that reads only the first existing file of `candidates`: puts the rule block in the
 * first file that has the user's content, or else in `fallback`.
 */
export function ruleInFirstMatch(site: Site, candidates: string[], fallback: string): Artifact {
  return ruleBlock(candidates.find(site.hasUserContent) ?? fallback);
}

/**
 * Installs skills in the shared `.agents/skills` folder, and also in `hostFolder` for a host that
 * does not read the shared folder.
 */
export function skillArtifacts({ root }: Site, hostFolder?: string): Artifact[] {
  return [`${root}/.agents/skills`, ...hostFolder ? [hostFolder] : []]
    .map((path) => ({ channel: "skills", type: "skills", path }));
}

/** Returns a hook blocker for each settings file for which `isOff` is true. */
export function blockersInFiles(
  paths: string[],
  key: string,
  isOff: (path: string) => boolean,
): HookBlocker[] {
  return [...new Set(paths)].filter(isOff).map((path) => ({
    message: `hooks are switched off by ${key} in ${path}`,
    fix: `remove ${key} from ${path}`,
  }));
}

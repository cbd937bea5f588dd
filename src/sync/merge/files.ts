/** Classifies the paths that may be synced between vaults. Every received path is checked here. */
import { GLOBAL, isProjectId } from "../../home/layout.ts";
import { PROJECT_FILE } from "../../projects/projects.ts";
import { LINEAGE_FILE } from "../../vault/lineage.ts";
import { KINDS, type RecordAddress, recordId, slugOf } from "../../vault/records/record.ts";

export type VaultFile =
  | { type: "project" | "lineage" | "log" }
  | { type: "tombstone"; key: string }
  | { type: "record"; id: string; address: RecordAddress }
  | { type: "session"; id: string };

/**
 * Returns the type of a path inside an owner's folder, or undefined if it is not a valid vault
 * file.
 */
export function classifyPath(owner: string, path: string): VaultFile | undefined {
  // `records/<kind>/<name>.md`, where the name has no leading dot, slash, colon or control
  // character.
  const [, folder, slug] = /^records\/(\w+)\/([^./\\:\p{Cc}][^/\\:\p{Cc}]*)\.md$/u.exec(path) ?? [];
  const kind = KINDS.find((kind) => kind === folder);
  if (kind && slug && [...slug].length <= 200) {
    const address = { owner, kind, slug: slugOf(`${slug}.md`) };
    return { type: "record", id: recordId(address), address };
  }
  const key = /^tombstones\/([0-9a-f]{32})$/.exec(path)?.[1];
  if (key) return { type: "tombstone", key };
  if (path === LINEAGE_FILE) return { type: "lineage" };
  if (owner === GLOBAL) return undefined;
  if (path === PROJECT_FILE) return { type: "project" };
  if (/^log\/\w[\w-]{0,99}\.jsonl$/.test(path)) return { type: "log" };
  const id = /^sessions\/(\w[\w-]{0,149})\.jsonl$/.exec(path)?.[1];
  return id ? { type: "session", id } : undefined;
}

/** Splits a vault path: `projects/shop-1/log/a.jsonl` gives `["shop-1", "log/a.jsonl"]`. */
export function splitOwner(path: string): [owner: string, path: string] | undefined {
  const [, project, rest] = /^(?:global|projects\/([^/]+))\/(.+)$/s.exec(path) ?? [];
  if (!rest || (project !== undefined && !isProjectId(project))) return undefined;
  return [project ?? GLOBAL, rest];
}

/** Whether a path is a session or a log: the files that are merged line by line. */
export const isLinePath = (path: string): boolean => /^(?:sessions|log)\//.test(path);
export const tombstoneFile = (key: string): string => `tombstones/${key}`;

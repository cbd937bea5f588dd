/** The files that may travel between vaults. Whatever arrives is checked against this list. */
import { GLOBAL, isProjectId } from "../../home/layout.ts";
import { PROJECT_FILE } from "../../projects/projects.ts";
import { LINEAGE_FILE } from "../../vault/lineage.ts";
import { type Address, KINDS, recordId, slugOf } from "../../vault/records/record.ts";

export type VaultFile =
  | { type: "project" | "lineage" | "log" }
  | { type: "tombstone"; key: string }
  | { type: "record"; id: string; address: Address }
  | { type: "session"; id: string };

/** What a path inside an owner's folder is, or undefined if no vault holds such a file. */
export function classify(owner: string, path: string): VaultFile | undefined {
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

/** A path inside the vault, as its owner and the path inside that owner's folder. */
export function splitOwner(path: string): [owner: string, path: string] | undefined {
  const [, project, rest] = /^(?:global|projects\/([^/]+))\/(.+)$/s.exec(path) ?? [];
  if (!rest || (project !== undefined && !isProjectId(project))) return undefined;
  return [project ?? GLOBAL, rest];
}

export const isLinePath = (path: string): boolean => /^(?:sessions|log)\//.test(path);
export const tombstoneFile = (key: string): string => `tombstones/${key}`;

/**
 * Presents a git commit as a vault that can be merged into. Writes are buffered for the next
 * commit.
 */
import { checkFormatMarker, FORMAT_FILE, VAULT_FORMAT } from "../../home/format.ts";
import { GLOBAL, ownerFolder } from "../../home/layout.ts";
import { PROJECT_FILE } from "../../projects/projects.ts";
import { Failure } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { decode } from "../../system/text.ts";
import { hasErasure, LINEAGE_FILE, parseLineages } from "../../vault/lineage.ts";
import { isLinePath, splitOwner } from "../merge/files.ts";
import {
  fileRefusal,
  type MetadataByPath,
  type PendingWrites,
  SYMLINK_PROBLEM,
  type Vault,
  withBufferedWrites,
} from "../merge/vault.ts";
import type { GitPeer } from "./peers.ts";
import { readBlobs, type Repository, type Tree, type TreeEntry } from "./repository.ts";
import { derivedCache } from "../../home/cache/derived.ts";

/**
 * The format marker of a remote or bundle that is for chosen projects, and never gets a whole
 * vault.
 */
export const CHOSEN_PROJECTS_FORMAT = 100 + VAULT_FORMAT;

const FIRST_BATCH_BLOBS = 32;
const BATCH_BYTES = 16 * 1024 * 1024;

const isFile = ({ mode }: TreeEntry): boolean => mode.startsWith("100");

/** Whether a hosting service may have created this file with the repository, like a README. */
export const isHostingFile = (path: string): boolean =>
  /^(?:readme|licen[sc]e|\.gitignore|\.gitattributes)(?:\.\w+)?$/i.test(path);

/**
 * Throws unless the tree is a valid vault or still empty. Returns whether it is marked as being for
 * chosen projects.
 */
export async function checkTree(
  repository: Repository,
  tree: Tree,
  peer: GitPeer,
): Promise<boolean> {
  for (const [path, entry] of tree) {
    // A symlink inside an owner's folder is only skipped and reported. Elsewhere it is an error.
    const problem = !isFile(entry) && !splitOwner(path)
      ? "is a link"
      : /(?:^|\/)(?:\.{0,2}|\.git)(?:\/|$)/i.test(path) && "would escape the vault";
    if (problem) {
      throw new Failure("REFUSED", `Refused "${peer.name}": ${JSON.stringify(path)} ${problem}`);
    }
  }
  const marker = tree.get(FORMAT_FILE);
  const isAllowed = (path: string): boolean =>
    isHostingFile(path) || (!!marker && (path === FORMAT_FILE || !!splitOwner(path)));
  const foreignPath = [...tree.keys()].find((path) => !isAllowed(path));
  if (foreignPath || (!marker && !peer.isRemote && tree.size > 0)) {
    const why = foreignPath ? `, as it holds ${JSON.stringify(foreignPath)}` : "";
    throw new Failure("REFUSED", `Refused "${peer.name}": it is not a carryover vault${why}`);
  }
  if (!marker) return false;
  const [bytes] = (await readBlobs(repository, marker.size < 100 ? [marker.blob] : [])).values();
  const text = bytes ? decode(bytes) : "";
  if (text.trim() === String(CHOSEN_PROJECTS_FORMAT)) return true;
  checkFormatMarker(text, "The incoming vault");
  return false;
}

/**
 * Makes a blob reader that prefetches, since blobs are mostly read in order. Each batch is twice
 * the last.
 */
function prefetchingReader(
  repository: Repository,
  entries: TreeEntry[],
): (entry: TreeEntry) => Promise<Uint8Array | undefined> {
  const indexes = new Map(entries.map((entry, index) => [entry, index]));
  const loaded = new Map<string, Uint8Array>();
  let [batchLength, loadedBytes] = [FIRST_BATCH_BLOBS, 0];
  return async (entry) => {
    if (loaded.has(entry.blob)) return loaded.get(entry.blob);
    if (loadedBytes > 4 * BATCH_BYTES) {
      loaded.clear();
      loadedBytes = 0;
    }
    const index = indexes.get(entry) ?? 0;
    let bytes = 0;
    const batch = entries.slice(index, index + batchLength).filter((next) =>
      next === entry || (!loaded.has(next.blob) && (bytes += next.size) <= BATCH_BYTES)
    );
    batchLength = Math.min(2 * batchLength, entries.length);
    for (const [blob, content] of await readBlobs(repository, batch.map(({ blob }) => blob))) {
      loaded.set(blob, content);
      loadedBytes += content.length;
    }
    return loaded.get(entry.blob);
  };
}

export interface TreeVault extends Vault {
  /** Whether nothing in an owner's folder has been changed. */
  isUntouched(owner: string): boolean;
  /** Every change, by its path in the commit. */
  changes(): PendingWrites;
}

export function treeVault(repository: Repository, tree: Tree): TreeVault {
  const owners = new Map<string, Tree>();
  // Each kind of file is read in a separate pass, so each gets its own prefetching reader.
  const entriesByCategory = {
    projects: [] as TreeEntry[],
    lines: [] as TreeEntry[],
    rest: [] as TreeEntry[],
  };
  const categoryOf = (path: string): keyof typeof entriesByCategory =>
    path === PROJECT_FILE ? "projects" : isLinePath(path) ? "lines" : "rest";
  for (const [vaultPath, entry] of tree) {
    const [owner, path] = splitOwner(vaultPath) ?? [];
    if (!owner || !path) continue;
    owners.set(owner, (owners.get(owner) ?? new Map()).set(path, entry));
    if (isFile(entry)) entriesByCategory[categoryOf(path)].push(entry);
  }
  const readers = {
    projects: prefetchingReader(repository, entriesByCategory.projects),
    lines: prefetchingReader(repository, entriesByCategory.lines),
    rest: prefetchingReader(repository, entriesByCategory.rest),
  };
  const writesByOwner = new Map<string, PendingWrites>();
  const isUntouched = (owner: string): boolean => !writesByOwner.get(owner)?.size;
  return {
    isUntouched,
    projects: () =>
      [...new Set([...owners.keys(), ...writesByOwner.keys()])]
        .filter((id) => id !== GLOBAL && (owners.has(id) || !isUntouched(id))).sort(),
    withLinkLock: (work) => work(),
    folder(owner) {
      const files: Tree = owners.get(owner) ?? new Map();
      const pendingWrites = writesByOwner.get(owner) ?? new Map();
      writesByOwner.set(owner, pendingWrites);
      const metadataPath = `${repository.folder}/carryover/${owner}.notes.json`;
      return withBufferedWrites({
        list: () => ({
          paths: [...files].flatMap(([path, entry]) => isFile(entry) ? path : []),
          leftBehind: [...files].flatMap(([path, entry]) =>
            isFile(entry) ? [] : { path, problem: SYMLINK_PROBLEM }
          ),
        }),
        stamp: (path) => files.get(path)?.blob ?? "",
        async read(path) {
          const entry = files.get(path);
          if (!entry) return undefined;
          if (!isFile(entry)) throw fileRefusal(SYMLINK_PROBLEM);
          if (entry.size > LIMITS.syncedFile) {
            throw fileRefusal(`it is larger than ${LIMITS.syncedFile} bytes`);
          }
          return await readers[categoryOf(path)](entry);
        },
        metadataCache: {
          read: () => derivedCache<MetadataByPath>(metadataPath).previous() ?? {},
          write: (metadata) => void derivedCache<MetadataByPath>(metadataPath).write(metadata),
        },
      }, pendingWrites);
    },
    changes: () =>
      new Map(
        [...writesByOwner].flatMap(([owner, pendingWrites]) =>
          [...pendingWrites].map(([path, bytes]) =>
            [`${ownerFolder(owner)}/${path}`, bytes] as const
          )
        ).filter(([path, bytes]) => bytes || tree.has(path)),
      ),
  };
}

/**
 * Whether a commit records a purge or a redaction. If so, its ancestors may hold the erased text.
 */
export async function commitHasErasures(repository: Repository, tree: Tree): Promise<boolean> {
  const files = [...tree].map(([vaultPath, { blob }]) => ({
    path: splitOwner(vaultPath)?.[1],
    blob,
  }));
  if (files.some(({ path }) => path?.startsWith("tombstones/"))) return true;
  const blobs = files.flatMap(({ path, blob }) => path === LINEAGE_FILE ? blob : []);
  return [...(await readBlobs(repository, blobs)).values()]
    .some((bytes) => [...parseLineages(bytes).values()].some(hasErasure));
}

/** A commit, as a vault that can be merged into. Its changes gather in drafts for the next commit. */
import { checkFormatMarker, FORMAT, FORMAT_FILE } from "../../home/format.ts";
import { GLOBAL, ownerFolder } from "../../home/layout.ts";
import { PROJECT_FILE } from "../../projects/projects.ts";
import { Failure } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { decode } from "../../system/text.ts";
import { LINEAGE_FILE, parseLineages, statesErasure } from "../../vault/lineage.ts";
import { isLinePath, splitOwner } from "../merge/files.ts";
import { type Draft, drafted, LINK, type Notes, refusal, type Vault } from "../merge/vault.ts";
import type { GitPeer } from "./peers.ts";
import { readBlobs, type Repository, type Tree, type TreeEntry } from "./repository.ts";
import { derivedCache } from "../../home/cache/derived.ts";

/** The format marker of a remote or bundle that is for chosen projects, and never gets a whole vault. */
export const CHOSEN_FORMAT = 100 + FORMAT;

const FIRST_BATCH = 32;
const BATCH_BYTES = 16 * 1024 * 1024;

const isFile = ({ mode }: TreeEntry): boolean => mode.startsWith("100");

/** A hosting service may have started the repository with such a file. */
export const isHostingFile = (path: string): boolean =>
  /^(?:readme|licen[sc]e|\.gitignore|\.gitattributes)(?:\.\w+)?$/i.test(path);

/** Refuses a commit that is no vault of ours. Says whether it is one for chosen projects. */
export async function checkTree(
  repository: Repository,
  tree: Tree,
  peer: GitPeer,
): Promise<boolean> {
  for (const [path, entry] of tree) {
    // A link in place of a record is only left behind.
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
  const foreign = [...tree.keys()].find((path) => !isAllowed(path));
  if (foreign || (!marker && !peer.hosted && tree.size > 0)) {
    const why = foreign ? `, as it holds ${JSON.stringify(foreign)}` : "";
    throw new Failure("REFUSED", `Refused "${peer.name}": it is not a carryover vault${why}`);
  }
  if (!marker) return false;
  const [bytes] = (await readBlobs(repository, marker.size < 100 ? [marker.blob] : [])).values();
  const text = bytes ? decode(bytes) : "";
  if (text.trim() === String(CHOSEN_FORMAT)) return true;
  checkFormatMarker(text, "The incoming vault");
  return false;
}

/** Reads blobs that are mostly wanted in order. Each git process fetches twice as many as the last. */
function readingAhead(
  repository: Repository,
  entries: TreeEntry[],
): (entry: TreeEntry) => Promise<Uint8Array | undefined> {
  const places = new Map(entries.map((entry, place) => [entry, place]));
  const loaded = new Map<string, Uint8Array>();
  let [amount, held] = [FIRST_BATCH, 0];
  return async (entry) => {
    if (loaded.has(entry.blob)) return loaded.get(entry.blob);
    if (held > 4 * BATCH_BYTES) {
      loaded.clear();
      held = 0;
    }
    const place = places.get(entry) ?? 0;
    let bytes = 0;
    const batch = entries.slice(place, place + amount).filter((next) =>
      next === entry || (!loaded.has(next.blob) && (bytes += next.size) <= BATCH_BYTES)
    );
    amount = Math.min(2 * amount, entries.length);
    for (const [blob, content] of await readBlobs(repository, batch.map(({ blob }) => blob))) {
      loaded.set(blob, content);
      held += content.length;
    }
    return loaded.get(entry.blob);
  };
}

export interface TreeVault extends Vault {
  /** Whether nothing in an owner's folder has been changed. */
  isUntouched(owner: string): boolean;
  /** Every change, by its path in the commit. */
  changes(): Draft;
}

export function treeVault(repository: Repository, tree: Tree): TreeVault {
  const owners = new Map<string, Tree>();
  const sorts = { projects: [] as TreeEntry[], lines: [] as TreeEntry[], rest: [] as TreeEntry[] };
  const sortOf = (path: string): keyof typeof sorts =>
    path === PROJECT_FILE ? "projects" : isLinePath(path) ? "lines" : "rest";
  for (const [whole, entry] of tree) {
    const [owner, path] = splitOwner(whole) ?? [];
    if (!owner || !path) continue;
    owners.set(owner, (owners.get(owner) ?? new Map()).set(path, entry));
    if (isFile(entry)) sorts[sortOf(path)].push(entry);
  }
  const readers = {
    projects: readingAhead(repository, sorts.projects),
    lines: readingAhead(repository, sorts.lines),
    rest: readingAhead(repository, sorts.rest),
  };
  const drafts = new Map<string, Draft>();
  const isUntouched = (owner: string): boolean => !drafts.get(owner)?.size;
  return {
    isUntouched,
    projects: () =>
      [...new Set([...owners.keys(), ...drafts.keys()])]
        .filter((id) => id !== GLOBAL && (owners.has(id) || !isUntouched(id))).sort(),
    linking: (work) => work(),
    folder(owner) {
      const files: Tree = owners.get(owner) ?? new Map();
      const draft = drafts.get(owner) ?? new Map();
      drafts.set(owner, draft);
      const notesPath = `${repository.folder}/carryover/${owner}.notes.json`;
      return drafted({
        list: () => ({
          paths: [...files].flatMap(([path, entry]) => isFile(entry) ? path : []),
          leftBehind: [...files].flatMap(([path, entry]) =>
            isFile(entry) ? [] : { path, problem: LINK }
          ),
        }),
        stamp: (path) => files.get(path)?.blob ?? "",
        async read(path) {
          const entry = files.get(path);
          if (!entry) return undefined;
          if (!isFile(entry)) throw refusal(LINK);
          if (entry.size > LIMITS.syncedFile) {
            throw refusal(`it is larger than ${LIMITS.syncedFile} bytes`);
          }
          return await readers[sortOf(path)](entry);
        },
        notes: {
          read: () => derivedCache<Notes>(notesPath).previous() ?? {},
          write: (notes) => void derivedCache<Notes>(notesPath).write(notes),
        },
      }, draft);
    },
    changes: () =>
      new Map(
        [...drafts].flatMap(([owner, draft]) =>
          [...draft].map(([path, bytes]) => [`${ownerFolder(owner)}/${path}`, bytes] as const)
        ).filter(([path, bytes]) => bytes || tree.has(path)),
      ),
  };
}

/** Whether a commit states a purge or a redaction, whose text its ancestors may then hold. */
export async function statesErasures(repository: Repository, tree: Tree): Promise<boolean> {
  const files = [...tree].map(([whole, { blob }]) => ({ path: splitOwner(whole)?.[1], blob }));
  if (files.some(({ path }) => path?.startsWith("tombstones/"))) return true;
  const blobs = files.flatMap(({ path, blob }) => path === LINEAGE_FILE ? blob : []);
  return [...(await readBlobs(repository, blobs)).values()]
    .some((bytes) => [...parseLineages(bytes).values()].some(statesErasure));
}

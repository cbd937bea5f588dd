/**
 * Stores the earlier versions of records. They are outside the owners' folders, so they are never
 * synced. A caller that writes holds the owner's records lock.
 */
import { vaultPath } from "../../home/layout.ts";
import type { Environment } from "../../system/environment.ts";
import { Failure } from "../../system/errors.ts";
import {
  listNames,
  modifiedAt,
  readBytes,
  removeFile,
  removeTree,
  renameFile,
  statOf,
  writeAtomic,
} from "../../system/files.ts";
import { asFields, firstText, parseJson } from "../../system/json.ts";
import { decode, encode, joinBytes, sameBytes } from "../../system/text.ts";
import { hashedRecordKey } from "../tombstones.ts";
import { recordPath } from "./files.ts";
import { KINDS, type RecordAddress, recordId } from "./record.ts";

/** Who changed a record, and why. */
export interface RecordChange {
  /** `person`, `agent`, `import`, `sync`, `gc`, or `hand` for an edit of the file itself. */
  by: string;
  agent?: string;
  author?: string;
  /** What was done, in a word or two: "updated", "archived", "replaced", "removed". */
  action: string;
  reason?: string;
}

/** A record's file as it was until a change. */
export interface Version extends RecordChange {
  /** From 1, oldest first. */
  number: number;
  /** When the change was made. */
  at: number;
  bytes: Uint8Array;
  path: string;
}

const VERSION_EXTENSION = ".version";
export const PROPOSAL_EXTENSION = ".proposal";
/**
 * The file with a copy of what carryover last wrote. If the record is then edited by hand, the copy
 * is its previous version.
 */
const LAST_WRITTEN = "last-written";

/**
 * Returns the folder of all of an owner's histories or, given a lineage key, of one record's
 * history.
 */
export function historyFolder(env: Environment, owner: string, ...name: string[]): string {
  return vaultPath(env, "history", owner, ...name);
}

/**
 * Returns a record's history folder. It is named like the record's tombstone, so a tombstone is
 * enough to find it.
 */
export function recordHistoryFolder(env: Environment, address: RecordAddress): string {
  return historyFolder(env, address.owner, hashedRecordKey(recordId(address)));
}

function versionNumbers(folder: string): number[] {
  return listNames(folder, VERSION_EXTENSION).map((name) => parseInt(name)).filter((number) =>
    number > 0
  )
    .sort((a, b) => a - b);
}

/** A version's file is one line of JSON, and then the record's bytes. */
export function splitVersion(file: Uint8Array): { header: Uint8Array; bytes: Uint8Array } {
  const end = file.indexOf(0x0a) + 1;
  return { header: file.subarray(0, end), bytes: file.subarray(end) };
}

function nextVersionPath(folder: string): string {
  return `${folder}/${(versionNumbers(folder).at(-1) ?? 0) + 1}${VERSION_EXTENSION}`;
}

function appendVersion(
  env: Environment,
  address: RecordAddress,
  { at, by, agent, author, action, reason, bytes }: Omit<Version, "number" | "path">,
): void {
  const { kind, slug } = address;
  const header = JSON.stringify({ kind, slug, at, by, agent, author, action, reason });
  const file = joinBytes([encode(`${header}\n`), bytes]);
  writeAtomic(nextVersionPath(recordHistoryFolder(env, address)), file, { durable: true });
}

/** The version that an edit or a deletion by hand replaced, if there has been one. */
function versionBeforeHandEdit(
  env: Environment,
  address: RecordAddress,
): Omit<Version, "number"> | undefined {
  const path = `${recordHistoryFolder(env, address)}/${LAST_WRITTEN}`;
  const bytes = readBytes(path);
  if (!bytes) return undefined;
  const current = readBytes(recordPath(env, address));
  if (sameBytes(bytes, current)) return undefined;
  const at = modifiedAt(statOf(recordPath(env, address)) ?? statOf(path));
  return { by: "hand", action: current ? "edited" : "removed", at, bytes, path };
}

/**
 * Adds a record's current file to its history. Call it just before replacing or removing the file.
 * `bytes` saves other content instead, such as a received version that lost a merge. Without
 * `change`, only a version that an edit by hand replaced is saved.
 */
export function saveVersion(
  env: Environment,
  address: RecordAddress,
  change: RecordChange | undefined,
  bytes = readBytes(recordPath(env, address)),
): void {
  const earlier = versionBeforeHandEdit(env, address);
  if (earlier) appendVersion(env, address, earlier);
  if (change && bytes) appendVersion(env, address, { ...change, at: env.now(), bytes });
  removeFile(`${recordHistoryFolder(env, address)}/${LAST_WRITTEN}`);
}

/** Saves a copy of a record's current file, so that a later edit by hand loses nothing. */
export function saveLastWritten(env: Environment, address: RecordAddress): void {
  const earlier = versionBeforeHandEdit(env, address);
  if (earlier) appendVersion(env, address, earlier);
  const path = `${recordHistoryFolder(env, address)}/${LAST_WRITTEN}`;
  const current = readBytes(recordPath(env, address));
  if (current) writeAtomic(path, current, { locked: true });
  else removeFile(path);
}

function readVersion(folder: string, number: number): Version {
  const path = `${folder}/${number}${VERSION_EXTENSION}`;
  const { header, bytes } = splitVersion(Deno.readFileSync(path));
  const { at, by, agent, author, action, reason } = asFields(parseJson(decode(header)));
  if (typeof at !== "number") {
    throw new Failure("FAILED", `Cannot read "${path}": its first line is damaged`);
  }
  return {
    number,
    at,
    by: firstText(by) ?? "unknown",
    agent: firstText(agent),
    author: firstText(author),
    action: firstText(action) ?? "changed",
    reason: firstText(reason),
    bytes,
    path,
  };
}

/** A record's earlier versions, oldest first. The record itself may be gone. */
export function listVersions(env: Environment, address: RecordAddress): Version[] {
  const folder = recordHistoryFolder(env, address);
  const versions = versionNumbers(folder).map((number) => readVersion(folder, number));
  const earlier = versionBeforeHandEdit(env, address);
  if (earlier) versions.push({ ...earlier, number: (versions.at(-1)?.number ?? 0) + 1 });
  return versions;
}

/** Returns the addresses of an owner's records that have a history but are not in `present`. */
export function removedRecords(
  env: Environment,
  owner: string,
  present: RecordAddress[],
): RecordAddress[] {
  const presentFolders = new Set(present.map((address) => recordHistoryFolder(env, address)));
  return listNames(historyFolder(env, owner)).flatMap((name) => {
    const folder = historyFolder(env, owner, name);
    const last = presentFolders.has(folder) ? undefined : versionNumbers(folder).at(-1);
    if (!last) return [];
    const { header } = splitVersion(Deno.readFileSync(`${folder}/${last}${VERSION_EXTENSION}`));
    const fields = asFields(parseJson(decode(header)));
    const kind = KINDS.find((kind) => kind === fields.kind);
    const slug = firstText(fields.slug);
    return kind && slug ? { owner, kind, slug } : [];
  });
}

/** The folder of the edits that agents have proposed to an owner's records. */
export function proposalFolder(env: Environment, owner: string): string {
  return historyFolder(env, owner, "proposals");
}

/** Erases the versions of a record, and the edits proposed to it, given its tombstone's name. */
export function eraseHistory(env: Environment, owner: string, name: string): void {
  removeTree(historyFolder(env, owner, name));
  const proposals = proposalFolder(env, owner);
  for (const file of listNames(proposals, PROPOSAL_EXTENSION)) {
    if (file.startsWith(name)) removeFile(`${proposals}/${file}`);
  }
}

function moveVersions(source: string, target: string): void {
  Deno.mkdirSync(target, { recursive: true, mode: 0o700 });
  for (const number of versionNumbers(source)) {
    renameFile(`${source}/${number}${VERSION_EXTENSION}`, nextVersionPath(target));
  }
}

/** Moves a record's history to the record's new address. */
export function moveRecordHistory(env: Environment, from: RecordAddress, to: RecordAddress): void {
  moveVersions(recordHistoryFolder(env, from), recordHistoryFolder(env, to));
  removeTree(recordHistoryFolder(env, from));
}

/** Moves all of one owner's history to another owner, appending to any versions already there. */
export function moveHistory(env: Environment, from: string, into: string): void {
  for (const name of listNames(historyFolder(env, from))) {
    const source = historyFolder(env, from, name);
    const target = historyFolder(env, into, name);
    moveVersions(source, target);
    for (const file of listNames(source, PROPOSAL_EXTENSION)) {
      renameFile(`${source}/${file}`, `${target}/${file}`);
    }
  }
  removeTree(historyFolder(env, from));
}

/** The files under a key that hold a record's text: its versions, and the edits proposed to it. */
function historyFiles(env: Environment, owner: string, key: string): string[] {
  const [versions, proposals] = [historyFolder(env, owner, key), proposalFolder(env, owner)];
  return [
    ...listNames(versions).map((file) => `${versions}/${file}`),
    ...listNames(proposals, PROPOSAL_EXTENSION).filter((file) => file.startsWith(key))
      .map((file) => `${proposals}/${file}`),
  ];
}

function readStored(path: string): { header: Uint8Array; bytes: Uint8Array } {
  const file = Deno.readFileSync(path);
  return path.endsWith(LAST_WRITTEN)
    ? { header: new Uint8Array(), bytes: file }
    : splitVersion(file);
}

/** The keys of an owner's records that have earlier versions or proposed edits. */
export function historyKeys(env: Environment, owner: string): string[] {
  const names = [...listNames(historyFolder(env, owner)), ...listNames(proposalFolder(env, owner))];
  return [...new Set(names.flatMap((name) => /^[0-9a-f]{32}/.exec(name)?.[0] ?? []))];
}

/** The text of every version and proposal under a key. */
export function historyTexts(env: Environment, owner: string, key: string): Uint8Array[] {
  return historyFiles(env, owner, key).map((path) => readStored(path).bytes);
}

/** Erases the versions and proposals under a key for which `isErased` returns true. */
export function eraseVersions(
  env: Environment,
  owner: string,
  key: string,
  isErased: (bytes: Uint8Array) => boolean,
): void {
  for (const path of historyFiles(env, owner, key)) {
    if (isErased(readStored(path).bytes)) removeFile(path);
  }
  if (historyFiles(env, owner, key).length === 0) eraseHistory(env, owner, key);
}

/**
 * Applies `rewrite` to the record text and the `reason` of every version and proposal under a key.
 * Returns the number of files that change. With `dryRun`, nothing is written.
 */
export function rewriteHistory(
  env: Environment,
  owner: string,
  key: string,
  rewrite: (bytes: Uint8Array) => Uint8Array,
  dryRun = false,
): number {
  const rewriteHeader = (header: Uint8Array): Uint8Array => {
    const fields = asFields(parseJson(decode(header)));
    if (typeof fields.reason !== "string") return header;
    const reason = decode(rewrite(encode(fields.reason)));
    return encode(`${JSON.stringify({ ...fields, reason })}\n`);
  };
  return historyFiles(env, owner, key).filter((path) => {
    const { header, bytes } = readStored(path);
    const after = joinBytes([rewriteHeader(header), rewrite(bytes)]);
    if (sameBytes(joinBytes([header, bytes]), after)) return false;
    if (!dryRun) writeAtomic(path, after, { durable: true });
    return true;
  }).length;
}

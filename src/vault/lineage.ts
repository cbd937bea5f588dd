/**
 * A lineage records the state of each known version of a record, where a version is the hash of the
 * record's file. A merge replaces or deletes a version only when a lineage says so. Lineages hold
 * hashes and no text. Each owner's folder has one lineage file, which is synced with the records.
 */
import { sha256Hex } from "../system/hash.ts";
import { asFields, asTexts, firstText, parseJson } from "../system/json.ts";
import { decode, encode } from "../system/text.ts";
import { markInText } from "./records/mirror_mark.ts";
import { splitFrontMatter } from "./records/record.ts";

export const LINEAGE_FILE = "lineage.jsonl";

export interface Lineage {
  /**
   * A counter for each version, which encodes its state: see `VERSION_STATES`. Higher is more
   * recent.
   */
  versions: Record<string, number>;
  /** The purged versions and content hashes (see `contentHashesOf`). */
  purged: string[];
  /**
   * A random id for each `gc --redact` that affected the file. A side that receives a new id
   * redacts too.
   */
  redacted?: string[];
  /**
   * The record's `recordIdentityOf`, once it has been synced with other people. It is never sent.
   */
  shared?: string;
  /** The live version's `updated` field, which distinguishes an undo from a restored backup. */
  updated?: string;
  /**
   * Set while the record is a copy to which a server added the author. Both versions share one
   * state.
   */
  signed?: SignedPair;
  /** Like `signed`, but saved before the copy is written, so that the pair survives a crash. */
  expected?: SignedPair;
}

export type SignedPair = [copy: string, original: string];

/** Lineages by key. A record's key is the `hashedRecordKey` of its id. */
export type Lineages = Map<string, Lineage>;

export const NO_LINEAGE: Lineage = { versions: {}, purged: [] };

/** A placeholder that makes `purged` non-empty when no version is known, as for a session. */
const UNKNOWN_VERSION = "-";

/**
 * A version's state is `VERSION_STATES[counter % 4]`. Counters only grow, so a replaced version (2)
 * that an undo revives becomes 4, and outranks the older state in a merge.
 *
 * - live: the record's current text.
 * - set aside: lost a conflict, and is stored in a conflict copy.
 * - replaced: overwritten by a later version.
 * - removed: no longer under this key, as after a change of kind.
 */
const VERSION_STATES = ["live", "set aside", "replaced", "removed"] as const;
export type VersionState = typeof VERSION_STATES[number];

export function versionStateOf({ versions }: Lineage, version: string): VersionState | undefined {
  const counter = versions[version];
  return counter === undefined ? undefined : VERSION_STATES[counter % VERSION_STATES.length];
}

export function versionsInState(lineage: Lineage, state: VersionState): string[] {
  return Object.keys(lineage.versions).filter((version) =>
    versionStateOf(lineage, version) === state
  );
}

/**
 * Returns the lineage with the counters of these versions advanced to `state`. Purged versions are
 * skipped.
 */
export function withVersionState(
  lineage: Lineage,
  state: VersionState,
  changed: string[],
): Lineage {
  const versions = { ...lineage.versions };
  for (const version of changed.filter((version) => !lineage.purged.includes(version))) {
    let counter = versions[version] ?? 0;
    while (VERSION_STATES[counter % VERSION_STATES.length] !== state) counter++;
    versions[version] = counter;
  }
  return { ...lineage, versions };
}

/** Returns the lineage with these versions and content hashes purged. */
export function withPurged(lineage: Lineage, hashes: string[]): Lineage {
  const purged = new Set([...lineage.purged, ...hashes]);
  const versions = Object.entries(lineage.versions).filter(([version]) => !purged.has(version));
  return { ...lineage, versions: Object.fromEntries(versions), purged: [...purged].sort() };
}

export const versionOf = (bytes: Uint8Array): string => sha256Hex(bytes);

export const updatedOf = (bytes: Uint8Array): string =>
  /^updated: (.{0,40})/m.exec(decode(bytes))?.[1] ?? "";

/** Returns a record's `created:` line, which edits and changes of kind preserve. */
export function createdLineOf(bytes: Uint8Array): string | undefined {
  return /^created: [^\r\n]+/m.exec(decode(bytes))?.[0];
}

/**
 * Returns a hash that survives a record's edits, and differs for a new record with the same title.
 */
export function recordIdentityOf(bytes: Uint8Array): string {
  return sha256Hex(createdLineOf(bytes) ?? bytes);
}

/**
 * Whether a person wrote this record and marked it critical or command-stopping. It approximates
 * `isProtected` with regular expressions, because merges cannot parse YAML.
 */
export function isProtectedText(bytes: Uint8Array): boolean {
  const fields = splitFrontMatter(decode(bytes))?.frontMatter ?? "";
  return /^(?:severity\s*:\W*critical|stop\s*:\W*(?:yes|true|on))\b/im.test(fields) &&
    !/^origin\s*:\W*(?:agent|import)\b/im.test(fields);
}

/**
 * Hashes a record's body and `created` line without its other fields, so that a purge also covers a
 * copy that somebody archived meanwhile. `created` keeps the same text, saved anew, from matching.
 * A protected record is matched by the second hash, which only a person's purge lists.
 */
function contentHashesOf(bytes: Uint8Array): [plain: string, whenProtected: string] | [] {
  const text = decode(bytes).replaceAll("\r", "");
  const created = createdLineOf(bytes);
  if (!created) return [];
  const content = created + text.slice(text.indexOf("\n---") + 1).trimEnd();
  return [sha256Hex(content), sha256Hex(`protected ${content}`)];
}

/**
 * Hashes the host's fact that a mirror follows, so that a purge also covers the edits that the host
 * has made on another machine meanwhile. With `ifUntouched`, someone's own edit gets no such hash.
 */
function factHashOf(bytes: Uint8Array, ifUntouched = false): string[] {
  const mark = markInText(decode(bytes));
  return mark && (mark.isUntouched || !ifUntouched)
    ? [sha256Hex(`${mark.host} ${mark.fact} ${createdLineOf(bytes)}`)]
    : [];
}

/**
 * Returns the hashes by which a purge can match these bytes: their version, their content hash, and
 * for a mirror the hash of its fact.
 */
export function purgeHashesOf(bytes: Uint8Array): string[] {
  const contentHash = contentHashesOf(bytes)[Number(isProtectedText(bytes))];
  return [versionOf(bytes), contentHash ?? [], factHashOf(bytes, true)].flat();
}

export function isPurged({ purged }: Pick<Lineage, "purged">, bytes: Uint8Array): boolean {
  return purged.length > 0 && purgeHashesOf(bytes).some((hash) => purged.includes(hash));
}

export const knownVersions = (
  { versions, signed }: Lineage,
): string[] => [...Object.keys(versions), ...signed ?? []];

/** Returns the lineage after a purge of `texts` and of the versions that the lineage knows. */
export function afterPurge(lineage: Lineage, texts: Uint8Array[], byPerson = true): Lineage {
  // A version that was set aside is in a conflict copy, which the purger may not have received.
  const known = knownVersions(lineage).filter((version) =>
    versionStateOf(lineage, version) !== "set aside"
  );
  const hashes = texts.flatMap((
    bytes,
  ) => [
    versionOf(bytes),
    ...contentHashesOf(bytes).slice(0, byPerson ? 2 : 1),
    ...factHashOf(bytes),
  ]);
  return withPurged(lineage, [UNKNOWN_VERSION, ...known, ...hashes]);
}

export function withRedactions(lineage: Lineage, redactionIds: string[] = []): Lineage {
  const redacted = [...new Set([...lineage.redacted ?? [], ...redactionIds])].sort();
  return redacted.length > 0 ? { ...lineage, redacted } : lineage;
}

/** Whether a lineage records a purge or a redaction. */
export function hasErasure({ purged, redacted = [] }: Lineage): boolean {
  return purged.length + redacted.length > 0;
}

/**
 * Returns the lineage after the record with these texts has left its key, as in a change of kind.
 */
export function afterRemoval(lineage: Lineage, texts: Uint8Array[]): Lineage {
  const known = [...knownVersions(lineage), ...texts.map(versionOf)]
    .filter((version) => versionStateOf(lineage, version) !== "set aside");
  return { ...withVersionState(lineage, "removed", known), updated: undefined };
}

const isHash = (hash: string): boolean => /^[0-9a-f]{16}$/.test(hash);

function toPair(value: unknown): SignedPair | undefined {
  const [copy, original] = asTexts(value).filter(isHash);
  return copy && original && copy !== original ? [copy, original] : undefined;
}

/** Builds a lineage from parsed JSON. Lineages also arrive by sync, so every field is validated. */
export function toLineage(value: unknown): Lineage {
  const { versions, purged, redacted, shared, updated, signed, expected } = asFields(value);
  const counters = Object.entries(asFields(versions)).filter((entry): entry is [string, number] =>
    isHash(entry[0]) && Number.isInteger(entry[1]) && Number(entry[1]) >= 0 &&
    Number(entry[1]) < 1e9
  );
  const hashes = asTexts(purged).filter((hash) => hash === UNKNOWN_VERSION || isHash(hash));
  const lineage: Lineage = {
    versions: Object.fromEntries(counters),
    purged: [],
    shared: asTexts([shared]).find(isHash),
    updated: firstText(updated)?.slice(0, 40),
    signed: toPair(signed),
    expected: toPair(expected),
  };
  return withRedactions(withPurged(lineage, hashes), asTexts(redacted).filter(isHash));
}

/**
 * Parses a lineage file. A damaged line is skipped, which can cause a needless conflict copy but
 * never loses a record.
 */
export function parseLineages(bytes: Uint8Array | undefined): Lineages {
  const lineages: Lineages = new Map();
  for (const line of bytes ? decode(bytes).split("\n") : []) {
    const fields = asFields(parseJson(line || "{}"));
    const { record } = fields;
    if (typeof record === "string" && /^[0-9a-f]{32}$/.test(record)) {
      lineages.set(record, toLineage(fields));
    }
  }
  return lineages;
}

export function isEmptyLineage(lineage: Lineage): boolean {
  return !hasErasure(lineage) && Object.keys(lineage.versions).length === 0;
}

/**
 * Puts fields and versions in a fixed order, so that equal lineages serialise to the same bytes.
 */
export function canonicalLineage(lineage: Lineage): Lineage {
  const { versions, purged, redacted, shared, updated, signed, expected } = lineage;
  const counters = Object.entries(versions).sort(([a], [b]) => a < b ? -1 : 1);
  return {
    versions: Object.fromEntries(counters),
    purged,
    redacted,
    shared,
    updated,
    signed,
    expected,
  };
}

/**
 * Formats one line of the lineage file. If the file has two lines for a record, the later line
 * wins.
 */
export function lineageLine(record: string, lineage: Lineage): string {
  return JSON.stringify({ record, ...canonicalLineage(lineage) });
}

export function serialiseLineages(lineages: Lineages): Uint8Array {
  const lines = [...lineages].filter(([, lineage]) => !isEmptyLineage(lineage))
    .map(([record, lineage]) => `${lineageLine(record, lineage)}\n`);
  return encode(lines.sort().join(""));
}

/**
 * What became of each version of a record: the only thing that lets a merge replace or delete one.
 * It holds hashes and no text. Each owner's folder has one such file, and it travels with the rest.
 */
import { digest } from "../system/hash.ts";
import { asFields, asTexts, firstText, parseJson } from "../system/json.ts";
import { decode, encode } from "../system/text.ts";
import { splitFrontMatter } from "./records/record.ts";

export const LINEAGE_FILE = "lineage.jsonl";

export interface Lineage {
  /** Each known version's mark. Of two marks for one version, the higher is the later news. */
  versions: Record<string, number>;
  /** The versions, and the gists, that a purge has named. */
  purged: string[];
  /** One mark for each `gc --redact` that concerned the file. Whoever gets a new mark redacts too. */
  redacted?: string[];
  /** The identity of the record, once it has been synced with other people. It stays on this side. */
  shared?: string;
  /** The `updated` of the live version, by which an undo is told from a restored backup. */
  updated?: string;
  /** Set while the record is a server's signed copy of another version. The two share one fate. */
  signed?: SignedPair;
  /** The same for a copy that is about to be written, so that a crash cannot part the two. */
  expected?: SignedPair;
}

export type SignedPair = [copy: string, original: string];

/** Lineages under the names that their records' tombstones would have. */
export type Lineages = Map<string, Lineage>;

export const NO_LINEAGE: Lineage = { versions: {}, purged: [] };

/** Stands in `purged` where nothing is known of what went, as for a session. */
const UNKNOWN = "-";

/** A mark counts through these, and starts another round when an undo revives its version. */
const FATES = ["live", "set aside", "replaced", "removed"] as const;
export type Fate = typeof FATES[number];

export function fateOf({ versions }: Lineage, version: string): Fate | undefined {
  const mark = versions[version];
  return mark === undefined ? undefined : FATES[mark % FATES.length];
}

export function versionsThatAre(lineage: Lineage, fate: Fate): string[] {
  return Object.keys(lineage.versions).filter((version) => fateOf(lineage, version) === fate);
}

/** The lineage with these versions' marks counted on to a fate. */
export function withFate(lineage: Lineage, fate: Fate, changed: string[]): Lineage {
  const versions = { ...lineage.versions };
  for (const version of changed.filter((version) => !lineage.purged.includes(version))) {
    let mark = versions[version] ?? 0;
    while (FATES[mark % FATES.length] !== fate) mark++;
    versions[version] = mark;
  }
  return { ...lineage, versions };
}

/** The lineage with these versions and gists purged. */
export function withPurged(lineage: Lineage, names: string[]): Lineage {
  const purged = new Set([...lineage.purged, ...names]);
  const versions = Object.entries(lineage.versions).filter(([version]) => !purged.has(version));
  return { ...lineage, versions: Object.fromEntries(versions), purged: [...purged].sort() };
}

export const versionOf = (bytes: Uint8Array): string => digest(bytes);

export const updatedOf = (bytes: Uint8Array): string =>
  /^updated: (.{0,40})/m.exec(decode(bytes))?.[1] ?? "";

/** When a record was first saved. Edits and changes of kind keep this line. */
export function createdOf(bytes: Uint8Array): string | undefined {
  return /^created: [^\r\n]+/m.exec(decode(bytes))?.[0];
}

/** Stays the same through a record's edits, and differs for a new record under the same title. */
export function identityOf(bytes: Uint8Array): string {
  return digest(createdOf(bytes) ?? bytes);
}

/** Whether these bytes are a person's critical or command-stopping record. Merges cannot parse YAML. */
export function isProtectedText(bytes: Uint8Array): boolean {
  const fields = splitFrontMatter(decode(bytes))?.frontMatter ?? "";
  return /^(?:severity\s*:\W*critical|stop\s*:\W*(?:yes|true|on))\b/im.test(fields) &&
    !/^origin\s*:\W*(?:agent|import)\b/im.test(fields);
}

/**
 * Names a record's text apart from its status and other fields, so that a purge also covers a copy
 * that somebody archived meanwhile. `created` keeps the same text, saved anew, from matching. A
 * protected record has a gist of its own, which only a person's purge names.
 */
function gistsOf(bytes: Uint8Array): [plain: string, whenProtected: string] | [] {
  const text = decode(bytes).replaceAll("\r", "");
  const created = createdOf(bytes);
  if (!created) return [];
  const words = created + text.slice(text.indexOf("\n---") + 1).trimEnd();
  return [digest(words), digest(`protected ${words}`)];
}

/** All the names by which a purge could cover these bytes. */
export function namesOf(bytes: Uint8Array): string[] {
  return [versionOf(bytes), gistsOf(bytes)[Number(isProtectedText(bytes))] ?? []].flat();
}

export function isPurged({ purged }: Pick<Lineage, "purged">, bytes: Uint8Array): boolean {
  return purged.length > 0 && namesOf(bytes).some((name) => purged.includes(name));
}

export const knownTo = (
  { versions, signed }: Lineage,
): string[] => [...Object.keys(versions), ...signed ?? []];

/** The lineage after a purge by someone who has these texts. It covers all that they knew of. */
export function afterPurge(lineage: Lineage, texts: Uint8Array[], byPerson = true): Lineage {
  // A version that was set aside is in a conflict copy, which the purger may not have received.
  const known = knownTo(lineage).filter((one) => fateOf(lineage, one) !== "set aside");
  const names = texts.flatMap((
    bytes,
  ) => [versionOf(bytes), ...gistsOf(bytes).slice(0, byPerson ? 2 : 1)]);
  return withPurged(lineage, [UNKNOWN, ...known, ...names]);
}

export function withRedactions(lineage: Lineage, marks: string[] = []): Lineage {
  const redacted = [...new Set([...lineage.redacted ?? [], ...marks])].sort();
  return redacted.length > 0 ? { ...lineage, redacted } : lineage;
}

/** Whether it states that some text is to exist nowhere. */
export function statesErasure({ purged, redacted = [] }: Lineage): boolean {
  return purged.length + redacted.length > 0;
}

/** The lineage after someone who has these texts has taken the record away, as to another kind. */
export function afterRemoval(lineage: Lineage, texts: Uint8Array[]): Lineage {
  const known = [...knownTo(lineage), ...texts.map(versionOf)]
    .filter((version) => fateOf(lineage, version) !== "set aside");
  return { ...withFate(lineage, "removed", known), updated: undefined };
}

const isHash = (name: string): boolean => /^[0-9a-f]{16}$/.test(name);

function toPair(value: unknown): SignedPair | undefined {
  const [copy, original] = asTexts(value).filter(isHash);
  return copy && original && copy !== original ? [copy, original] : undefined;
}

/** A lineage from parsed JSON. It also arrives by sync, so nothing is taken on trust. */
export function toLineage(value: unknown): Lineage {
  const { versions, purged, redacted, shared, updated, signed, expected } = asFields(value);
  const marks = Object.entries(asFields(versions)).filter((entry): entry is [string, number] =>
    isHash(entry[0]) && Number.isInteger(entry[1]) && Number(entry[1]) >= 0 &&
    Number(entry[1]) < 1e9
  );
  const names = asTexts(purged).filter((name) => name === UNKNOWN || isHash(name));
  const lineage: Lineage = {
    versions: Object.fromEntries(marks),
    purged: [],
    shared: asTexts([shared]).find(isHash),
    updated: firstText(updated)?.slice(0, 40),
    signed: toPair(signed),
    expected: toPair(expected),
  };
  return withRedactions(withPurged(lineage, names), asTexts(redacted).filter(isHash));
}

/** A damaged line is left out. That can cost a needless conflict copy, and never a record. */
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

export function isEmpty(lineage: Lineage): boolean {
  return !statesErasure(lineage) && Object.keys(lineage.versions).length === 0;
}

/** The lineage in an order of its own, so that equal ones are the same bytes on every machine. */
export function sorted(lineage: Lineage): Lineage {
  const { versions, purged, redacted, shared, updated, signed, expected } = lineage;
  const marks = Object.entries(versions).sort(([a], [b]) => a < b ? -1 : 1);
  return {
    versions: Object.fromEntries(marks),
    purged,
    redacted,
    shared,
    updated,
    signed,
    expected,
  };
}

/** Of two lines for one record, the later counts. */
export function lineageLine(record: string, lineage: Lineage): string {
  return JSON.stringify({ record, ...sorted(lineage) });
}

export function serialiseLineages(lineages: Lineages): Uint8Array {
  const lines = [...lineages].filter(([, lineage]) => !isEmpty(lineage))
    .map(([record, lineage]) => `${lineageLine(record, lineage)}\n`);
  return encode(lines.sort().join(""));
}

/**
 * The one merge of a record, for git, bundles, the server and `link`. It is pure, and gives the same
 * result in either direction and when repeated. A missing file says nothing: only a lineage does.
 */
import { attempt } from "../../system/errors.ts";
import { decodeStrictly } from "../../system/stdio.ts";
import {
  fateOf,
  isProtectedText,
  isPurged,
  type Lineage,
  NO_LINEAGE,
  type SignedPair,
  updatedOf,
  versionOf,
  versionsThatAre,
  withFate,
  withPurged,
  withRedactions,
} from "../../vault/lineage.ts";
import { conflictName } from "../../vault/records/conflicts.ts";

/** What one side has of a record. */
export interface Side {
  bytes?: Uint8Array;
  lineage: Lineage;
}

export interface Merged extends Side {
  /** Versions that lost a conflict. Each is to be kept as a record of its own. */
  setAside: Required<Side>[];
}

function saySame(a: Uint8Array, b: Uint8Array): boolean {
  const words = (bytes: Uint8Array): string | undefined =>
    attempt(() => decodeStrictly(bytes, "the file"))?.replaceAll("\r\n", "\n")
      .replace(
        /^---\n[^]*?\n---/,
        (head) => head.replace(/^(?:created|updated|author): .*\n/gm, ""),
      );
  return words(a) !== undefined && words(a) === words(b);
}

/**
 * A side's lineage once it has noticed what its file now holds. `earlier` gives the versions that
 * this side is known to have had. A new version replaces the live one; an old copy replaces nothing.
 */
export function observe({ bytes, lineage }: Side, earlier: () => string[]): Lineage {
  if (!bytes || isPurged(lineage, bytes)) return lineage;
  const version = versionOf(bytes);
  const fate = fateOf(lineage, version);
  if (fate === "live") return lineage;
  if (!fate && lineage.signed?.includes(version)) return withFate(lineage, "live", [version]);
  const had = earlier().filter((other) => fateOf(lineage, other) !== "set aside");
  const unknown = had.filter((other) => !fateOf(lineage, other));
  const updated = updatedOf(bytes);
  // Saving changes `updated` and editing by hand does not, so only an undo brings back the same.
  const wasLeft = fate === "replaced" || fate === "removed" ||
    (had.includes(version) && had.at(-1) !== version);
  const isOldCopy = wasLeft && updated !== lineage.updated;
  if (isOldCopy) return fate ? lineage : withFate(lineage, "replaced", [version]);
  const signed = lineage.expected?.[0] === version ? lineage.expected : undefined;
  // A sync that crashed may have written a signed copy, on which this version was then saved.
  const arrived = lineage.expected && had.includes(lineage.expected[0]) ? lineage.expected : [];
  const seen = [
    ...versionsThatAre(lineage, "live"),
    ...unknown,
    ...lineage.signed ?? [],
    ...arrived,
  ]
    .filter((one) => one !== version && !signed?.includes(one));
  const replaced = withFate(lineage, "replaced", seen);
  return { ...withFate(replaced, "live", [version]), updated, signed, expected: undefined };
}

/** The lineage without word of live versions that are not at hand: nobody may replace those unseen. */
export function vouchedFor(lineage: Lineage, held: string | undefined): Lineage {
  const versions = Object.entries(lineage.versions)
    .filter(([version]) => version === held || fateOf(lineage, version) !== "live");
  return { ...lineage, versions: Object.fromEntries(versions) };
}

function union(ours: Lineage, theirs: Lineage): Lineage {
  const versions = { ...ours.versions };
  for (const [version, mark] of Object.entries(theirs.versions)) {
    versions[version] = Math.max(mark, versions[version] ?? 0);
  }
  const lineage = { versions, purged: ours.purged, redacted: ours.redacted };
  return withRedactions(withPurged(lineage, theirs.purged), theirs.redacted);
}

/** The lineage with the later news of a signed copy or its original applied to both. */
function withSharedFates(lineage: Lineage, pairs: SignedPair[]): Lineage {
  for (const pair of pairs) {
    const mark = Math.max(...pair.map((version) => lineage.versions[version] ?? 0));
    const versions = { ...lineage.versions, [pair[0]]: mark, [pair[1]]: mark };
    const isGone = pair.some((version) => lineage.purged.includes(version));
    lineage = isGone ? withPurged(lineage, pair) : { ...lineage, versions };
  }
  return lineage;
}

/** Of two live versions, a person's critical trap keeps the name, and otherwise the newer version. */
function precedence(bytes: Uint8Array, version: string): string {
  return `${Number(isProtectedText(bytes))} ${updatedOf(bytes)} ${version}`;
}

export function mergeRecord(ours: Side, theirs: Side): Merged {
  let lineage = union(ours.lineage, theirs.lineage);
  const pairs = [ours, theirs].flatMap(({ lineage: { signed } }) => signed ? [signed] : []).sort();
  const pairOf = (version?: string): SignedPair | undefined =>
    pairs.find(([copy]) => copy === version);
  const copies = new Map<string, Uint8Array>();
  for (const { bytes } of [ours, theirs]) {
    if (!bytes) continue;
    const version = versionOf(bytes);
    if (isPurged(lineage, bytes)) lineage = withPurged(lineage, [version]);
    else copies.set(version, bytes);
  }
  lineage = withFate(lineage, "live", [...copies.keys()].filter((one) => !fateOf(lineage, one)));
  lineage = withSharedFates(lineage, pairs);
  const [signed] = pairs.filter((pair) => pair.every((one) => copies.has(one)));
  if (signed) copies.delete(signed[1]);
  const newestFirst = [...copies]
    .map(([version, bytes]) => ({ version, bytes, order: precedence(bytes, version) }))
    .sort((a, b) => a.order < b.order ? 1 : -1);
  const that = (fate: string): typeof newestFirst =>
    newestFirst.filter(({ version }) => fateOf(lineage, version) === fate);
  const [winner, rival] = that("live");
  if (winner && rival) {
    const fate = saySame(winner.bytes, rival.bytes) ? "replaced" : "set aside";
    lineage = withFate(lineage, fate, pairOf(rival.version) ?? [rival.version]);
  }
  // A replaced version stays for as long as its successor has not arrived.
  const kept = winner ?? that("replaced")[0];
  return {
    bytes: kept?.bytes,
    lineage: {
      ...vouchedFor(lineage, kept?.version),
      shared: kept && ours.lineage.shared,
      updated: winner && updatedOf(winner.bytes),
      signed: pairOf(kept?.version),
    },
    setAside: that("set aside").map(({ version, bytes }) => ({
      bytes,
      lineage: { ...NO_LINEAGE, signed: pairOf(version) },
    })),
  };
}

/** Where a version that lost a conflict is kept. A signed copy goes where its original would. */
export function conflictPath(path: string, bytes: Uint8Array, lineage?: Lineage): string {
  const stem = /^(.*\/[^/]{1,184})[^/]*$/u.exec(path.replace(/\.md$/i, ""))?.[1];
  return `${conflictName(stem ?? path, lineage?.signed?.[1] ?? versionOf(bytes))}.md`;
}

/**
 * Merges one record, for git remotes, bundles, the server and `link`. All functions here are pure.
 */
import { attempt } from "../../system/errors.ts";
import { decodeStrictly } from "../../system/stdio.ts";
import { decode } from "../../system/text.ts";
import {
  isProtectedText,
  isPurged,
  type Lineage,
  NO_LINEAGE,
  type SignedPair,
  updatedOf,
  versionOf,
  versionsInState,
  versionStateOf,
  withPurged,
  withRedactions,
  withVersionState,
} from "../../vault/lineage.ts";
import { conflictName } from "../../vault/records/conflicts.ts";
import { markInText } from "../../vault/records/mirror_mark.ts";

/** What one side has of a record: its file, if there is one, and its lineage. */
export interface RecordState {
  bytes?: Uint8Array;
  lineage: Lineage;
}

export interface MergedRecord extends RecordState {
  /** Versions that lost a conflict. The caller stores each as a conflict copy. */
  setAside: Required<RecordState>[];
}

/** Whether two versions differ only in line endings, dates, author, branch, commit and mark. */
function haveSameContent(a: Uint8Array, b: Uint8Array): boolean {
  const comparableText = (bytes: Uint8Array): string | undefined =>
    attempt(() => decodeStrictly(bytes, "the file"))?.replaceAll("\r\n", "\n")
      .replace(
        /^---\n[^]*?\n---/,
        (head) =>
          head.replace(/^(?:created|updated|author|branch|commit|subjecthash|mirrors): .*\n/gm, ""),
      );
  return comparableText(a) !== undefined && comparableText(a) === comparableText(b);
}

/**
 * Updates a side's lineage for the bytes that the record's file holds now.
 *
 * Commands, editors and backup tools all change a record's file without updating its lineage, so a
 * merge first has to work out what happened. A version is the hash of the file's bytes. An unknown
 * version is an edit, which replaces the versions that this side had. A version that was replaced
 * earlier is either a deliberate undo, which should spread to other machines, or a restored backup,
 * which must not overwrite their newer text. The `updated` field tells the two apart: saving
 * changes the field and editing by hand does not, so only an undone hand edit has the live
 * version's `updated`.
 *
 * Example, starting from the lineage `{A: live}`:
 *
 * | The file becomes                   | `updated` | The lineage becomes                   |
 * | ---------------------------------- | --------- | ------------------------------------- |
 * | B, saved by `edit`                 | Tuesday   | `{A: replaced, B: live}`              |
 * | C, edited by hand                  | Tuesday   | `{A: replaced, B: replaced, C: live}` |
 * | B, by undoing the hand edit        | Tuesday   | `{A: replaced, B: live, C: replaced}` |
 * | A, restored from Monday's backup   | Monday    | unchanged, so a merge brings B back   |
 *
 * `history` lists the versions in this side's record history, oldest first. They cover the versions
 * that were saved and replaced between two syncs, which the lineage has never seen.
 */
export function updateLineageFromFile(
  { bytes, lineage }: RecordState,
  history: () => string[],
): Lineage {
  if (!bytes || isPurged(lineage, bytes)) return lineage;
  const version = versionOf(bytes);
  const state = versionStateOf(lineage, version);
  if (state === "live") return lineage;
  if (!state && lineage.signed?.includes(version)) {
    return withVersionState(lineage, "live", [version]);
  }
  const pastVersions = history().filter((other) => versionStateOf(lineage, other) !== "set aside");
  const unknownVersions = pastVersions.filter((other) => !versionStateOf(lineage, other));
  const updated = updatedOf(bytes);
  const wasSuperseded = state === "replaced" || state === "removed" ||
    (pastVersions.includes(version) && pastVersions.at(-1) !== version);
  const isRestoredBackup = wasSuperseded && updated !== lineage.updated;
  if (isRestoredBackup) return state ? lineage : withVersionState(lineage, "replaced", [version]);
  const signed = lineage.expected?.[0] === version ? lineage.expected : undefined;
  // A sync that crashed may have written a signed copy, on which this version was then saved.
  const interruptedPair = lineage.expected && pastVersions.includes(lineage.expected[0])
    ? lineage.expected
    : [];
  const predecessors = [
    ...versionsInState(lineage, "live"),
    ...unknownVersions,
    ...lineage.signed ?? [],
    ...interruptedPair,
  ]
    .filter((other) => other !== version && !signed?.includes(other));
  const replaced = withVersionState(lineage, "replaced", predecessors);
  return { ...withVersionState(replaced, "live", [version]), updated, signed, expected: undefined };
}

/**
 * Drops the live versions whose bytes this side lacks from a lineage. `storedVersion` is the
 * version that this side has. An edit replaces every live version in the lineage, and must not
 * replace text that nobody here saw.
 */
export function withoutMissingLiveVersions(
  lineage: Lineage,
  storedVersion: string | undefined,
): Lineage {
  const versions = Object.entries(lineage.versions)
    .filter(([version]) =>
      version === storedVersion || versionStateOf(lineage, version) !== "live"
    );
  return { ...lineage, versions: Object.fromEntries(versions) };
}

function union(ours: Lineage, theirs: Lineage): Lineage {
  const versions = { ...ours.versions };
  for (const [version, counter] of Object.entries(theirs.versions)) {
    versions[version] = Math.max(counter, versions[version] ?? 0);
  }
  const lineage = { versions, purged: ours.purged, redacted: ours.redacted };
  return withRedactions(withPurged(lineage, theirs.purged), theirs.redacted);
}

/** Gives a signed copy and its original the same state: the later of their two states. */
function withSharedStates(lineage: Lineage, pairs: SignedPair[]): Lineage {
  for (const pair of pairs) {
    const counter = Math.max(...pair.map((version) => lineage.versions[version] ?? 0));
    const versions = { ...lineage.versions, [pair[0]]: counter, [pair[1]]: counter };
    const isPairPurged = pair.some((version) => lineage.purged.includes(version));
    lineage = isPairPurged ? withPurged(lineage, pair) : { ...lineage, versions };
  }
  return lineage;
}

/**
 * Returns a sort key for conflicting versions. The highest keeps the record's name: a protected
 * record (see `isProtectedText`) wins, an untouched mirror loses, and otherwise the newer version wins.
 */
function precedence(bytes: Uint8Array, version: string): string {
  const tier = isProtectedText(bytes) ? 2 : markInText(decode(bytes))?.isUntouched ? 0 : 1;
  return `${tier} ${updatedOf(bytes)} ${version}`;
}

/** Whether someone changed a mirror on one side, while the host changed the fact on the other. */
function overrulesHost(winner: Uint8Array, loser: Uint8Array): boolean {
  return markInText(decode(winner))?.isUntouched === false &&
    !!markInText(decode(loser))?.isUntouched;
}

/**
 * Merges two sides' states of a record. Call `updateLineageFromFile` on both sides first.
 *
 * Two machines hold different bytes, and there is no common ancestor to compare them with and no
 * clock to trust. The lineages decide. Each version has a counter that only grows as its state
 * changes, so the union of two lineages takes the higher counter. Then a purged version is
 * dropped, and a replaced version yields to a live version. Two live versions are a conflict: one
 * keeps the record's name (see `precedence`), and the other is set aside as a conflict copy. A
 * missing file deletes nothing; only a lineage that says purged or removed does.
 *
 * Example, where both sides had A, and we saved B on Tuesday, so our lineage is `{A: replaced, B:
 * live}`:
 *
 * | They hold             | Their lineage            | Result                                |
 * | --------------------- | ------------------------ | ------------------------------------- |
 * | A                     | `{A: live}`              | B, because we replaced A              |
 * | no file               | `{A: live}`              | B                                     |
 * | C, saved on Wednesday | `{A: replaced, C: live}` | C, with B in `setAside`               |
 * | no file               | A and B purged           | no file                               |
 *
 * Any change must keep the merge commutative and idempotent, or two machines will never converge.
 * `tests/unit/sync/merge_test.ts` and `deno task simulate` check both properties.
 */
export function mergeRecord(ours: RecordState, theirs: RecordState): MergedRecord {
  let lineage = union(ours.lineage, theirs.lineage);
  const pairs = [ours, theirs].flatMap(({ lineage: { signed } }) => signed ? [signed] : []).sort();
  const pairOf = (version?: string): SignedPair | undefined =>
    pairs.find(([copy]) => copy === version);
  const bytesByVersion = new Map<string, Uint8Array>();
  for (const { bytes } of [ours, theirs]) {
    if (!bytes) continue;
    const version = versionOf(bytes);
    if (isPurged(lineage, bytes)) lineage = withPurged(lineage, [version]);
    else bytesByVersion.set(version, bytes);
  }
  lineage = withVersionState(
    lineage,
    "live",
    [...bytesByVersion.keys()].filter((version) => !versionStateOf(lineage, version)),
  );
  lineage = withSharedStates(lineage, pairs);
  const [signed] = pairs.filter((pair) => pair.every((version) => bytesByVersion.has(version)));
  if (signed) bytesByVersion.delete(signed[1]);
  const byPrecedence = [...bytesByVersion]
    .map(([version, bytes]) => ({ version, bytes, order: precedence(bytes, version) }))
    .sort((a, b) => a.order < b.order ? 1 : -1);
  const inState = (state: string): typeof byPrecedence =>
    byPrecedence.filter(({ version }) => versionStateOf(lineage, version) === state);
  const [winner, loser] = inState("live");
  if (winner && loser) {
    const isRedundant = haveSameContent(winner.bytes, loser.bytes) ||
      overrulesHost(winner.bytes, loser.bytes);
    const state = isRedundant ? "replaced" : "set aside";
    lineage = withVersionState(lineage, state, pairOf(loser.version) ?? [loser.version]);
  }
  // Keep a replaced version until its successor arrives.
  const survivor = winner ?? inState("replaced")[0];
  return {
    bytes: survivor?.bytes,
    lineage: {
      ...withoutMissingLiveVersions(lineage, survivor?.version),
      shared: survivor && ours.lineage.shared,
      updated: winner && updatedOf(winner.bytes),
      signed: pairOf(survivor?.version),
    },
    setAside: inState("set aside").map(({ version, bytes }) => ({
      bytes,
      lineage: { ...NO_LINEAGE, signed: pairOf(version) },
    })),
  };
}

/**
 * Returns the path of the conflict copy for a losing version. A signed copy gets its original's
 * path.
 */
export function conflictPath(path: string, bytes: Uint8Array, lineage?: Lineage): string {
  // Shorten the name to 184 characters, so that with the suffix it fits the limit of 200.
  const stem = /^(.*\/[^/]{1,184})[^/]*$/u.exec(path.replace(/\.md$/i, ""))?.[1];
  return `${conflictName(stem ?? path, lineage?.signed?.[1] ?? versionOf(bytes))}.md`;
}

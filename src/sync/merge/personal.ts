/**
 * Keeping personal records from other people. A preference or scratch note is personal unless its file
 * says otherwise. The exception is one that other people have already, as an earlier release sent
 * it: a side learns that when the same record arrives from them, and notes it in the lineage.
 */
import {
  createdOf,
  fateOf,
  type Lineage,
  NO_LINEAGE,
  versionsThatAre,
} from "../../vault/lineage.ts";
import type { Note } from "./vault.ts";
import type { Side } from "./record.ts";

/**
 * Who the other side is. `unknown` is a whole-vault remote or bundle that is used for one project: it
 * gets nothing personal, and what it holds is no proof that other people have it.
 */
export type Audience = "self" | "team" | "unknown";

export function isPersonalNote({ sharing, identity }: Note, { shared }: Lineage): boolean {
  return sharing === "personal by kind" ? shared !== identity : sharing === "personal";
}

/** All that other people are told, or may tell us, under a key that holds a personal record. */
export function erasuresOnly(lineage: Lineage = NO_LINEAGE): Lineage {
  return { versions: {}, purged: lineage.purged, redacted: lineage.redacted };
}

/** The same, with the news that a shared record has left this key for another kind. */
export function withoutPersonalVersions(lineage: Lineage): Lineage {
  const removed = versionsThatAre(lineage, "removed");
  const marks = Object.entries(lineage.versions).filter(([version]) => removed.includes(version));
  return { ...erasuresOnly(lineage), versions: Object.fromEntries(marks) };
}

/** Whether two sides hold versions of one record, and not two records that happen to share a title. */
export function isSameRecord(ours: Required<Side>, theirs: Side): boolean {
  const [created, otherCreated] = [ours.bytes, theirs.bytes].map((bytes) =>
    bytes && createdOf(bytes)
  );
  if (created && otherCreated && created !== otherCreated) return false;
  const hasHad = ({ lineage }: Side, version: string): boolean =>
    (fateOf(lineage, version) ?? "set aside") !== "set aside";
  return Object.keys(ours.lineage.versions)
    .some((version) => hasHad(ours, version) && hasHad(theirs, version));
}

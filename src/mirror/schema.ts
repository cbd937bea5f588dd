/** The schema of the changes in a host's own memory, as the vault receives them. */
import * as z from "zod/mini";
import { LIMITS } from "../system/limits.ts";
import { flag, identifier, nonEmptyText, text } from "../system/schemas.ts";
import { KINDS } from "../vault/records/record.ts";

const hexDigits = z.string().check(z.regex(/^[\da-f]{1,64}$/));

/** The lineage keys of the records that a fact became earlier. */
const records = z.array(hexDigits);

export const FACT_CHANGES = z.object({
  /** The id of the host whose memory changed. */
  host: identifier,
  /** A hash of the store's path. */
  store: hexDigits,
  /** Set when the facts concern every project. */
  global: flag,
  dryRun: flag,
  /** The new and edited facts, redacted. */
  facts: z.array(z.object({
    /** Stays the same when the fact is edited or its file is renamed. */
    id: hexDigits,
    kind: z.enum(KINDS),
    title: nonEmptyText(LIMITS.titleCharacters),
    body: text(LIMITS.recordBody),
    tags: z.array(text(100)).check(z.maxLength(LIMITS.listItems)),
    at: z.number(),
    /** Set when the vault has had this text before, and should only add a mirror that it lacks. */
    isUnchanged: flag,
    records,
    /** The lineage keys of the records whose text the fact is known to repeat. */
    echoed: z.array(hexDigits),
  })).check(z.maxLength(LIMITS.hostFacts)),
  /** The deleted facts, each with the checksum of its last body. */
  deleted: z.array(z.object({ id: hexDigits, records, version: hexDigits }))
    .check(z.maxLength(LIMITS.hostFacts)),
});

export type FactChanges = z.infer<typeof FACT_CHANGES>;
export type IncomingFact = FactChanges["facts"][number];

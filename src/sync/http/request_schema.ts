/**
 * What a client sends in a sync call. Only the server loads this file; the client uses its type.
 */
import * as z from "zod/mini";
import { BUCKET_COUNT } from "./inventory.ts";
import { fromWire } from "./wire.ts";

const version = z.string().check(z.regex(/^[0-9a-f]{16}$/));
const earlierVersions = z.array(
  z.object({ key: z.string().check(z.regex(/^[0-9a-f]{32}$/)), version, updated: z.string() }),
);

export const SYNC_REQUEST = z.object({
  /** Whether sessions take part. */
  sessions: z.boolean(),
  /** Whether the global records take part. */
  global: z.boolean(),
  /** The fingerprint of each of the client's buckets. Sending them asks for a listing. */
  bucketFingerprints: z.optional(z.array(z.string()).check(z.length(BUCKET_COUNT))),
  /** Sent once after an upgrade: see `migrations/sync_agreement.ts`. */
  agreement: z.optional(z.object({ project: earlierVersions, global: earlierVersions })),
  /** Sent once after an upgrade: see `migrations/shared_personal_records.ts`. */
  sharedBefore: z.optional(z.array(version)),
  /** The items that the client sends. All are decoded before any is stored. */
  transfers: z.array(z.transform(fromWire)),
  /**
   * The items to send back: each handle with the client's fingerprint, or "" if it lacks the item.
   */
  wanted: z.array(z.tuple([z.string(), z.string()])),
  /** About how many bytes the reply's transfers may hold, counted before base64. */
  maxBytes: z.number(),
});

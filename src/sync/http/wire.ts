/** Transfers as JSON, with their bytes in base64. */
import { fromBase64, toBase64 } from "@exodus/bytes/base64.js";
import { attempt, Failure } from "../../system/errors.ts";
import { asFields, asText } from "../../system/json.ts";
import { oneLine } from "../../text/sanitise.ts";
import { toLineage } from "../../vault/lineage.ts";
import type { Transfer } from "../merge/outgoing.ts";

/** A transfer for the project's folder or, with `global`, for the global folder. */
export interface ScopedTransfer extends Transfer {
  global?: boolean;
}

export function toWire({ bytes, key, path, lineage, global }: ScopedTransfer): object {
  return { key, path, lineage, global: global || undefined, bytes: bytes && toBase64(bytes) };
}

/** Throws if the bytes are not base64. The key and the path are checked later, by the merge. */
export function fromWire(value: unknown): ScopedTransfer {
  const { key, path, bytes: base64, lineage, global } = asFields(value);
  const bytes = typeof base64 === "string" ? attempt(() => fromBase64(base64)) : undefined;
  if (base64 !== undefined && !bytes) {
    const name = oneLine(asText(path) || asText(key), 200);
    throw new Failure(
      "REFUSED",
      `Refused a sync message, and stored nothing from it: the bytes of "${name}" are not base64`,
    );
  }
  return {
    key: asText(key),
    path: asText(path) || undefined,
    bytes,
    lineage: toLineage(lineage),
    global: global === true,
  };
}

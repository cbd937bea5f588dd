/** Transfers as JSON, with their bytes in base64. */
import { attempt, Failure } from "../../system/errors.ts";
import { asFields, asText } from "../../system/json.ts";
import { oneLine } from "../../text/sanitise.ts";
import { toLineage } from "../../vault/lineage.ts";
import type { Transfer } from "../merge/outgoing.ts";

/** A transfer for the project's folder or, with `global`, for the global folder. */
export interface ScopedTransfer extends Transfer {
  global?: boolean;
}

/** A function call can take only so many arguments. */
const BYTES_PER_CALL = 8192;

function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let offset = 0; offset < bytes.length; offset += BYTES_PER_CALL) {
    const chunk = bytes.subarray(offset, offset + BYTES_PER_CALL);
    binary += Reflect.apply(String.fromCharCode, undefined, chunk);
  }
  return btoa(binary);
}

function fromBase64(text: string): Uint8Array {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let offset = 0; offset < bytes.length; offset++) bytes[offset] = binary.charCodeAt(offset);
  return bytes;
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

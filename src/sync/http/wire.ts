/** Parcels as JSON. Each byte is one character, so plain text costs no more than it is long. */
import { asFields, asText } from "../../system/json.ts";
import { toLineage } from "../../vault/lineage.ts";
import type { OwnedParcel } from "./messages.ts";

const CHUNK = 8192;

export function toWire({ bytes, key, path, lineage, global }: OwnedParcel): object {
  let text = bytes && "";
  for (let at = 0; bytes && at < bytes.length; at += CHUNK) {
    text += String.fromCharCode(...bytes.subarray(at, at + CHUNK));
  }
  return { key, path, lineage, global: global || undefined, bytes: text };
}

/** Nothing is taken on trust: the merge checks the key and the path. */
export function fromWire(value: unknown): OwnedParcel {
  const { key, path, bytes: text, lineage, global } = asFields(value);
  let bytes: Uint8Array | undefined;
  if (typeof text === "string") {
    bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  }
  return {
    key: asText(key),
    path: asText(path) || undefined,
    bytes,
    lineage: toLineage(lineage),
    global: global === true,
  };
}

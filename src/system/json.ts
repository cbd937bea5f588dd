import { LIMITS } from "./limits.ts";
import { encode } from "./text.ts";

/** A parsed object whose fields are not yet trusted. */
export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value as an object, or an empty one. */
export function asFields(value: unknown): Fields {
  return isFields(value) ? value : {};
}

/** The value as a list, or an empty one. */
export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** A string or a number as text, and anything else as none. `String` throws on some parsed objects. */
export function asText(value: unknown): string {
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

/** The first of the values that is a string with something in it. */
export function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}

export function asTexts(value: unknown): string[] {
  return asList(value).filter((item) => typeof item === "string");
}

/** The parsed value, or undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * Follows the brackets of JSON that arrives in pieces, without building it. The returned function
 * takes the next bytes and says how many of them complete the outermost value, or -1.
 * It throws past the nesting limit: a parser would spend memory on every level.
 */
export function bracketCounter(): (bytes: Uint8Array) => number {
  let depth = 0;
  let quoted = false;
  let escaped = false;
  return (bytes) => {
    for (let index = 0; index < bytes.length; index++) {
      const byte = bytes[index];
      if (escaped) escaped = false;
      else if (byte === 0x22) quoted = !quoted;
      else if (quoted) escaped = byte === 0x5c;
      else if (byte === 0x7b || byte === 0x5b) {
        if (++depth > LIMITS.nesting) {
          throw new RangeError(`JSON is nested deeper than ${LIMITS.nesting} levels`);
        }
      } else if ((byte === 0x7d || byte === 0x5d) && --depth <= 0) return index + 1;
    }
    return -1;
  };
}

const DEPTH_CHECKED_FROM = 64 * 1024;

/** Like `parseJson`, but a long text that is nested past the limit also gives undefined. */
export function parseShallow(text: string): unknown {
  try {
    if (text.length > DEPTH_CHECKED_FROM) bracketCounter()(encode(text));
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Helpers for parsing untrusted JSON and narrowing its values without throwing. */
import { LIMITS } from "./limits.ts";
import { encode } from "./text.ts";

/** A parsed JSON object whose fields have not been validated. */
export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Returns the value if it is an object, and otherwise {}. */
export function asFields(value: unknown): Fields {
  return isFields(value) ? value : {};
}

/** Returns the value if it is an array, and otherwise []. */
export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/**
 * Converts a string or a number to text, and anything else to "". `String` throws on some parsed
 * objects.
 */
export function asText(value: unknown): string {
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

/** Returns the first value that is a non-empty string. */
export function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}

export function asTexts(value: unknown): string[] {
  return asList(value).filter((item) => typeof item === "string");
}

/** Parses JSON, and returns undefined for invalid text. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * Returns a function that finds the end of a JSON value which arrives in chunks, by counting
 * brackets. The function takes the next chunk, and returns the offset in the chunk at which the
 * outermost value ends, or -1. It throws beyond the nesting limit, because a parser would use
 * memory for every level.
 */
export function bracketCounter(): (bytes: Uint8Array) => number {
  let depth = 0;
  let isInString = false;
  let isEscaped = false;
  return (bytes) => {
    for (let index = 0; index < bytes.length; index++) {
      const byte = bytes[index];
      if (isEscaped) isEscaped = false;
      else if (byte === 0x22) isInString = !isInString;
      else if (isInString) isEscaped = byte === 0x5c;
      else if (byte === 0x7b || byte === 0x5b) {
        if (++depth > LIMITS.nesting) {
          throw new RangeError(`JSON is nested deeper than ${LIMITS.nesting} levels`);
        }
      } else if ((byte === 0x7d || byte === 0x5d) && --depth <= 0) return index + 1;
    }
    return -1;
  };
}

const MIN_LENGTH_FOR_DEPTH_CHECK = 64 * 1024;

/** Like `parseJson`, but also returns undefined for a long text that exceeds the nesting limit. */
export function parseJsonWithDepthLimit(text: string): unknown {
  try {
    if (text.length > MIN_LENGTH_FOR_DEPTH_CHECK) bracketCounter()(encode(text));
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

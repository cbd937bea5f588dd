/** Helpers for encoding, decoding, truncating and formatting text. */
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-browser.js";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export function encode(text: string): Uint8Array<ArrayBuffer> {
  return encoder.encode(text);
}

/**
 * The WHATWG "decode" algorithm: UTF-8, unless a byte-order mark says UTF-16. The mark is not part
 * of the text, and invalid bytes become U+FFFD.
 */
export function decode(bytes: Uint8Array): string {
  // The library makes a new decoder for each call, which takes longer than decoding a line.
  return encodingOf(bytes) === "utf-8" ? decoder.decode(bytes) : legacyHookDecode(bytes);
}

/** Returns the encoding that `decode` would use for bytes with this start. */
export function encodingOf(bytes: Uint8Array): string {
  return getBOMEncoding(bytes) ?? "utf-8";
}

/**
 * Encodes a file's edited text as UTF-8, with a byte-order mark if the `original` bytes have one.
 */
export function encodeLike(original: Uint8Array, text: string): Uint8Array {
  return encode(getBOMEncoding(original) ? `\uFEFF${text}` : text);
}

/** Whether the bytes are valid UTF-8, so that `decode` and then `encodeLike` keep every byte. */
export function isUtf8(bytes: Uint8Array): boolean {
  return sameBytes(encodeLike(bytes, decode(bytes)), bytes);
}

/** Longer than the shortest form of any key that redaction recognises. */
const MAX_SPLIT_WORD_LENGTH = 256;

const splitsWord = (text: string, index: number): boolean =>
  /^[!-~]{2}$/.test(text.slice(index - 1, index + 1));

/**
 * Returns the first `maxLength` characters, without a word that the cut would split. Use it for
 * text that is redacted later: half of a key is not recognised as a secret.
 */
export function firstWholeWords(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  let end = maxLength;
  while (end > 0 && maxLength - end < MAX_SPLIT_WORD_LENGTH && splitsWord(text, end)) end--;
  return text.slice(0, end);
}

/** Like `firstWholeWords`, for the end of the text. */
export function lastWholeWords(text: string, maxLength: number): string {
  const cut = text.length - maxLength;
  if (cut <= 0) return text;
  let start = cut;
  while (start - cut < MAX_SPLIT_WORD_LENGTH && splitsWord(text, start)) start++;
  return text.slice(start);
}

export function byteLength(text: string): number {
  return /[\x80-\uffff]/.test(text) ? encoder.encode(text).length : text.length;
}

/** A UTF-16 code unit takes one to three bytes of UTF-8, so the length often settles the answer. */
function fitsIn(text: string, maxBytes: number): boolean {
  return text.length * 3 <= maxBytes || (text.length <= maxBytes && byteLength(text) <= maxBytes);
}

/**
 * Truncates text to `maxBytes` of UTF-8, ending in "…". Cuts between code points: half an emoji
 * makes model APIs fail.
 */
export function clip(text: string, maxBytes: number): string {
  if (fitsIn(text, maxBytes)) return text;
  const { read } = encoder.encodeInto(text, new Uint8Array(Math.max(0, maxBytes - 3)));
  return `${text.slice(0, read).trimEnd()}…`;
}

/** Truncates text to `maxBytes` of UTF-8 by replacing its middle with `mark`. */
export function clipMiddle(text: string, maxBytes: number, mark = " […] "): string {
  if (fitsIn(text, maxBytes)) return text;
  const half = Math.max(0, Math.floor((maxBytes - byteLength(mark)) / 2));
  const { read } = encoder.encodeInto(text, new Uint8Array(half));
  const ending = encode(text.slice(text.length - half));
  let from = Math.max(0, ending.length - half);
  // Skip continuation bytes, so that the end starts with a whole code point.
  while (((ending[from] ?? 0) & 0xc0) === 0x80) from++;
  const end = decode(ending.subarray(from)).replace(/^\ufffd/, "");
  return text.slice(0, read).trimEnd() + mark + end.trimStart();
}

/** Concatenates byte arrays. */
export function joinBytes(pieces: Uint8Array[]): Uint8Array {
  if (pieces.length === 1 && pieces[0]) return pieces[0];
  const joined = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    joined.set(piece, offset);
    offset += piece.length;
  }
  return joined;
}

/** Formats an amount with its noun: "1 trap", "2 traps". */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;
}

/**
 * Replaces each `{{name}}` in a template. Values are not escaped, and unknown names are left as
 * they are.
 */
export function fillTemplate(template: string, values: Record<string, string>): string {
  return template.replace(
    /\{\{(\w+)\}\}/g,
    (placeholder, name: string) => values[name] ?? placeholder,
  );
}

export function sameBytes(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a && b ? a.length === b.length && a.every((byte, index) => byte === b[index]) : a === b;
}

/** Returns the longest text (the first, in a tie), or "" for an empty list. */
export function longest(texts: string[]): string {
  return texts.reduce((best, text) => text.length > best.length ? text : best, "");
}

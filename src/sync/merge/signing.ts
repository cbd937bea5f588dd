/**
 * Writes an author's name into the records and sessions that go to other people. No cryptography is
 * involved.
 */
import { asFields, parseJson } from "../../system/json.ts";
import { decode, encode } from "../../system/text.ts";

/** Splits a record's text into the opening `---`, the fields without `author`, and the rest. */
function splitWithoutAuthor(bytes: Uint8Array): string[] | undefined {
  const text = decode(bytes);
  const [, opening = "", fields, rest = ""] =
    /^(\s*---[ \t]*\n)((?:[^\n]*\n)*?)(---[ \t]*(?:\n[^]*)?)$/.exec(text.replace(/\r\n?/g, "\n")) ??
      [];
  const authorField = /^["']?author["']?[ \t]*:.*\n(?:[ \t].*\n)*/gim;
  return fields === undefined ? undefined : [opening, fields.replace(authorField, ""), rest];
}

/** Sets a record's `author` field. Returns the same array if the record already has this author. */
export function withRecordAuthor(bytes: Uint8Array, author: string): Uint8Array {
  const [opening, fields, rest] = splitWithoutAuthor(bytes) ?? [];
  const name = /^[A-Za-z][\w .'-]*\w$/.test(author) && !/^(?:true|false|null)$/i.test(author)
    ? author
    : JSON.stringify(author);
  const authorLines = decode(bytes).match(/^["']?author["']?[ \t]*:.*(?:\n[ \t].*)*/gim) ?? [];
  const isSigned = authorLines.length === 1 && authorLines[0] === `author: ${name}` &&
    !rest?.includes(authorLines[0]);
  return opening === undefined || isSigned
    ? bytes
    : encode(`${opening}${fields}author: ${name}\n${rest}`);
}

/**
 * Adds `author` to a session's start line. An existing author is replaced only with `overwrite`.
 */
export function withSessionAuthor(lines: string[], author: string, overwrite = false): string[] {
  return lines.map((line) => {
    const start = line.includes('"session"') ? asFields(parseJson(line)) : {};
    const needsAuthor = start.type === "session" && (overwrite || !start.author);
    return needsAuthor ? JSON.stringify({ ...start, author }) : line;
  });
}

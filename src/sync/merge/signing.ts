/** Putting a person's name on the records and sessions that reach other people. */
import { asFields, parseJson } from "../../system/json.ts";
import { decode, encode } from "../../system/text.ts";

/** A record's text in three parts, without any author: the opening line, the fields and the rest. */
function unsigned(bytes: Uint8Array): string[] | undefined {
  const text = decode(bytes);
  const [, opening = "", fields, rest = ""] =
    /^(\s*---[ \t]*\n)((?:[^\n]*\n)*?)(---[ \t]*(?:\n[^]*)?)$/.exec(text.replace(/\r\n?/g, "\n")) ??
      [];
  const author = /^["']?author["']?[ \t]*:.*\n(?:[ \t].*\n)*/gim;
  return fields === undefined ? undefined : [opening, fields.replace(author, ""), rest];
}

/** The record with this author. One that has it already keeps its bytes. */
export function signed(bytes: Uint8Array, author: string): Uint8Array {
  const [opening, fields, rest] = unsigned(bytes) ?? [];
  const name = /^[A-Za-z][\w .'-]*\w$/.test(author) && !/^(?:true|false|null)$/i.test(author)
    ? author
    : JSON.stringify(author);
  const named = decode(bytes).match(/^["']?author["']?[ \t]*:.*(?:\n[ \t].*)*/gim) ?? [];
  const isSigned = named.length === 1 && named[0] === `author: ${name}` &&
    !rest?.includes(named[0]);
  return opening === undefined || isSigned
    ? bytes
    : encode(`${opening}${fields}author: ${name}\n${rest}`);
}

/** A session's lines with its author in the first line. With `replaces`, whatever that line claims. */
export function attributed(lines: string[], author: string, replaces = false): string[] {
  return lines.map((line) => {
    const start = line.includes('"session"') ? asFields(parseJson(line)) : {};
    const isDue = start.type === "session" && (replaces || !start.author);
    return isDue ? JSON.stringify({ ...start, author }) : line;
  });
}

/**
 * A cache for a large table of strings, of which a reader needs only a few entries, such as an
 * inverted index. Parsing the whole table would cost a hook more than all its other work.
 *
 * The file's first line is a JSON header. Each further line is a key, a tab and a value, sorted by
 * key, so no key or value may contain a tab or a line break. The lines are divided into blocks. The
 * header has each block's first key and position, so a look-up decodes only one block.
 */
import { attempt } from "../../system/errors.ts";
import { removeFile, writeAtomic } from "../../system/files.ts";
import { parseJson } from "../../system/json.ts";
import { encode, joinBytes } from "../../system/text.ts";
import { CODE_ID } from "./code_id.ts";

/** A block has at most this many characters, unless its only line is longer. */
const BLOCK_CHARS = 1000;
const NEWLINE = 10;

interface Header<Summary> {
  code: string;
  summary: Summary;
  firstKeys: string[];
  /** Where each block ends, in bytes from the end of the header. */
  ends: number[];
}

type Entry = [key: string, value: string];

/** The look-ups throw a `SyntaxError` if they meet a damaged block. */
export interface SortedCache<Summary> {
  /** A small value that is always parsed, by which the caller validates the cache. */
  summary: Summary;
  get(key: string): string | undefined;
  /** Returns the entries whose keys start with `prefix`, in order. */
  withPrefix(prefix: string): Entry[];
}

function openBytes<Summary>(bytes: Uint8Array): SortedCache<Summary> | undefined {
  const decoder = new TextDecoder();
  const start = bytes.indexOf(NEWLINE);
  const header = parseJson(decoder.decode(bytes.subarray(0, start))) as Header<Summary> | undefined;
  if (header?.code !== CODE_ID) return undefined;
  const { summary, firstKeys, ends } = header;
  const blocks = new Map<number, string>();
  /** Returns a block's lines, with the line breaks before the first line and after the last. */
  const readBlock = (index: number): string => {
    if (index >= ends.length) return "\n";
    const text = blocks.get(index) ??
      decoder.decode(bytes.subarray(start + (ends[index - 1] ?? 0), start + ends[index]! + 1));
    if (text[0] !== "\n" || text.at(-1) !== "\n") throw new SyntaxError("The cache is damaged");
    blocks.set(index, text);
    return text;
  };
  /** Returns the last block that starts at or before `key`, or else the first block. */
  const blockFor = (key: string): number => {
    let low = 0;
    for (let high = firstKeys.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (firstKeys[middle]! <= key) low = middle;
      else high = middle - 1;
    }
    return low;
  };
  if (bytes.length !== start + (ends.at(-1) ?? 0) + 1) return undefined;
  return {
    summary,
    get(key): string | undefined {
      const text = readBlock(blockFor(key));
      const at = text.indexOf(`\n${key}\t`);
      return at < 0 ? undefined : text.slice(at + key.length + 2, text.indexOf("\n", at + 1));
    },
    withPrefix(prefix): Entry[] {
      const first = blockFor(prefix);
      const entries: Entry[] = [];
      for (let index = first; index === first || firstKeys[index]?.startsWith(prefix); index++) {
        for (const line of readBlock(index).split("\n")) {
          if (line && line.startsWith(prefix)) entries.push(line.split("\t") as Entry);
        }
      }
      return entries;
    },
  };
}

/** Returns undefined if the file is missing or cut short, or if different code wrote the file. */
export function readSortedCache<Summary>(path: string): SortedCache<Summary> | undefined {
  const bytes = attempt(() => Deno.readFileSync(path));
  return bytes && openBytes(bytes);
}

/** Stores a table and returns it. If the write fails, the outdated file is removed. */
export function writeSortedCache<Summary>(
  path: string,
  summary: Summary,
  table: Map<string, string>,
): SortedCache<Summary> {
  const firstKeys: string[] = [];
  const texts: string[] = [];
  for (const key of [...table.keys()].sort()) {
    const line = `${key}\t${table.get(key)}\n`;
    const last = texts.length - 1;
    if (last >= 0 && texts[last]!.length + line.length <= BLOCK_CHARS) texts[last] += line;
    else firstKeys[texts.push(line) - 1] = key;
  }
  const blocks = texts.map(encode);
  let size = 0;
  const ends = blocks.map(({ length }) => size += length);
  const header: Header<Summary> = { code: CODE_ID, summary, firstKeys, ends };
  const bytes = joinBytes([encode(`${JSON.stringify(header)}\n`), ...blocks]);
  try {
    writeAtomic(path, bytes);
  } catch {
    attempt(() => removeFile(path));
  }
  return openBytes(bytes) as SortedCache<Summary>;
}

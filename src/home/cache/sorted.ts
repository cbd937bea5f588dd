/**
 * A cache for a large table of strings, of which a reader needs only a few entries, such as an
 * inverted index. Parsing the whole table would cost a hook more than all its other work.
 *
 * The file's first line is a JSON header, preceded by its length. Each further line is a key, a tab
 * and a value, so no key or value may contain a tab or a line break. The lines are sorted by key
 * and divided into blocks. The header has each block's first key and position, so a look-up reads
 * only one block.
 */
import { attempt } from "../../system/errors.ts";
import { readAt, removeFile, writeAtomic } from "../../system/files.ts";
import { parseJson } from "../../system/json.ts";
import { encode, joinBytes } from "../../system/text.ts";
import { CODE_ID } from "./code_id.ts";

/** A block has at most this many characters, unless its only line is longer. */
const BLOCK_CHARS = 1000;
const LENGTH_DIGITS = 10;
/** Up to this size, one read is cheaper than a read for each block that is needed. */
const MAX_BYTES_READ_WHOLE = 200_000;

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
  /** Until this call, the look-ups see the file as it was, even if the file is replaced. */
  close(): void;
}

/** The bytes of a cache, in a file or in memory. */
interface Source {
  size: number;
  read(from: number, to: number): Uint8Array;
  close(): void;
}

function memorySource(bytes: Uint8Array): Source {
  return { size: bytes.length, read: (from, to) => bytes.subarray(from, to), close() {} };
}

function openSource<Summary>(source: Source): SortedCache<Summary> | undefined {
  const decoder = new TextDecoder();
  const textAt = (from: number, to: number): string => decoder.decode(source.read(from, to));
  const start = LENGTH_DIGITS + Number(textAt(0, LENGTH_DIGITS));
  if (!(start > LENGTH_DIGITS && start < source.size)) return undefined;
  const header = parseJson(textAt(LENGTH_DIGITS, start)) as Header<Summary> | undefined;
  if (header?.code !== CODE_ID) return undefined;
  const { summary, firstKeys, ends } = header;
  const blocks = new Map<number, string>();
  /** Returns a block's lines, with the line breaks before the first line and after the last. */
  const readBlock = (index: number): string => {
    if (index >= ends.length) return "\n";
    const text = blocks.get(index) ??
      textAt(start + (ends[index - 1] ?? 0), start + ends[index]! + 1);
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
  if (source.size !== start + (ends.at(-1) ?? 0) + 1) return undefined;
  return {
    summary,
    close: source.close,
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
export function openSortedCache<Summary>(path: string): SortedCache<Summary> | undefined {
  const file = attempt(() => Deno.openSync(path));
  if (!file) return undefined;
  const close = (): void => file.close();
  const cache = attempt(() => {
    const size = file.seekSync(0, Deno.SeekMode.End);
    const source = size <= MAX_BYTES_READ_WHOLE
      ? memorySource(readAt(file, 0, size))
      : { size, read: (from: number, to: number) => readAt(file, from, to - from) };
    return openSource<Summary>({ ...source, close });
  });
  if (!cache) close();
  return cache;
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
  const headerBytes = encode(JSON.stringify(header));
  const headerLength = encode(String(headerBytes.length).padStart(LENGTH_DIGITS));
  const bytes = joinBytes([headerLength, headerBytes, encode("\n"), ...blocks]);
  try {
    writeAtomic(path, bytes);
  } catch {
    attempt(() => removeFile(path));
  }
  return openSource(memorySource(bytes)) as SortedCache<Summary>;
}

/** Reads rows in the same way from another memory product's SQLite database and its JSON export. */
import { readSlice, statOf } from "../../../system/files.ts";
import { asFields, asList, type Fields, parseJsonWithDepthLimit } from "../../../system/json.ts";
import type { ToolItem } from "../tool.ts";
import { openDatabaseReader } from "./database.ts";
import { readTextWithLimit, wrongFormatError } from "./files.ts";

export type RowReader = (table: string, columns: string[]) => AsyncIterable<Fields>;

export interface TableFormat {
  /** The store's description for error messages, such as "an engram database or export". */
  description: string;
  /** A table and a column that distinguish this tool's store from other tools' stores. */
  signature: [table: string, column: string];
  /** Maps a table's name to its key in the JSON export, where the two differ. */
  exportKeys: Record<string, string>;
  read(rows: RowReader): AsyncIterable<ToolItem>;
}

/** Yields the items of a database or an export. Throws if the file is not this tool's. */
export async function* tableItems(path: string, store: TableFormat): AsyncGenerator<ToolItem> {
  const [table, column] = store.signature;
  if (!statOf(path)?.isFile) throw wrongFormatError(store.description);
  if (readSlice(path, 0, 15) === "SQLite format 3") {
    const reader = await openDatabaseReader(path);
    try {
      if (!(await reader.columns(table)).includes(column)) {
        throw wrongFormatError(store.description);
      }
      return yield* store.read(reader.rows);
    } finally {
      reader.close();
    }
  }
  if (!/^\s*\{/.test(readSlice(path, 0, 256))) throw wrongFormatError(store.description);
  const lists = asFields(parseJsonWithDepthLimit(readTextWithLimit(path)));
  const [first] = asList(lists[table]);
  if (!(table in lists) || (first && !(column in asFields(first)))) {
    throw wrongFormatError(store.description);
  }
  yield* store.read(async function* (name) {
    // An export is sorted by relevance or newest first, so restore the order of insertion.
    yield* asList(lists[store.exportKeys[name] ?? name]).map(asFields)
      .sort((a, b) => Number(a.id) - Number(b.id));
  });
}

/** Merges streams that are each sorted oldest first. An item without a time is yielded at once. */
export async function* mergeOldestFirst(
  ...streams: AsyncIterable<ToolItem>[]
): AsyncGenerator<ToolItem> {
  const heads: { source: AsyncIterator<ToolItem>; item: ToolItem }[] = [];
  const advance = async (source: AsyncIterator<ToolItem>, index: number): Promise<void> => {
    const next = await source.next();
    heads.splice(index, 1, ...next.done ? [] : [{ source, item: next.value }]);
  };
  const timeOf = ({ item }: { item: ToolItem }): number => item.type === "entry" && item.at || 0;
  for (const stream of streams) await advance(stream[Symbol.asyncIterator](), heads.length);
  while (heads.length > 0) {
    const head = heads.reduce((a, b) => timeOf(b) < timeOf(a) ? b : a);
    yield head.item;
    await advance(head.source, heads.indexOf(head));
  }
}

/** Yields the items that `convert` makes from each row. */
export async function* mapRows(
  rows: AsyncIterable<Fields>,
  convert: (row: Fields) => ToolItem | ToolItem[],
): AsyncGenerator<ToolItem> {
  for await (const row of rows) yield* [convert(row)].flat();
}

/** General helpers for lists and maps. */

/** Like `Map.groupBy`, but an item is put into the group of each of its keys. */
export function groupByKeys<Item>(
  items: Item[],
  keysOf: (item: Item) => string[],
): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    for (const key of keysOf(item)) if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

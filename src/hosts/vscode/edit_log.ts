/** VS Code keeps a chat as a log of edits to one object. */
import { readSlice, statOf } from "../../system/files.ts";
import { asFields, asList, asText, type Fields } from "../../system/json.ts";
import { notJson, type Shrink, valuesIn } from "../../system/large_json.ts";
import { LIMITS } from "../../system/limits.ts";
import { readChunks } from "../../system/lines.ts";
import { checkSize } from "../shared/history/turn_builders.ts";

const [WHOLE, SET, PUSH] = [0, 1, 2];

/** Makes one edit. A key path is followed only through the object's own values. */
function edit(root: unknown, { kind, k, v, i }: Fields): void {
  const keys = asList(k).map(String);
  const last = keys.pop();
  let parent = root;
  for (const key of keys) {
    const isOwn = typeof parent === "object" && parent !== null && Object.hasOwn(parent, key);
    parent = isOwn ? (parent as Fields)[key] : undefined;
  }
  if (typeof parent !== "object" || parent === null || !last || last === "__proto__") return;
  if (Array.isArray(parent) && !(Number(last) <= parent.length)) return;
  const holder = parent as Fields;
  if (kind !== PUSH) {
    holder[last] = kind === SET ? v : undefined;
    return;
  }
  const list = asList(holder[last]);
  // An index cuts off the items from there on.
  if (typeof i === "number") list.splice(i);
  for (const item of asList(v)) list.push(item);
  holder[last] = list;
}

/** The object as it stands after every whole edit. Each part of it goes through `shrink`. */
export function replayEdits(path: string, shrink: Shrink): unknown {
  const size = statOf(path)?.size ?? 0;
  checkSize(size, LIMITS.decompressed);
  let root: unknown;
  for (const value of valuesIn(readChunks(path), shrink)) {
    const entry = asFields(value);
    const key = asText(asList(entry.k).at(-1));
    // Only a line without its end is still being written. Later edits depend on any other.
    if (value === undefined && readSlice(path, size - 1, 1) === "\n") throw notJson();
    if (value === undefined) root ??= { requests: [] };
    else if (entry.kind === WHOLE) root = entry.v;
    else edit(root, { ...entry, v: asFields(shrink({ [key]: entry.v }))[key] });
  }
  return root;
}

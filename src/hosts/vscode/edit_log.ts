/** Rebuilds a VS Code chat from its JSONL file, which is a log of edits to one JSON object. */
import { readSlice, statOf } from "../../system/files.ts";
import { asFields, asList, asText, type Fields } from "../../system/json.ts";
import { notJsonError, parseJsonValues, type Shrink } from "../../system/large_json.ts";
import { LIMITS } from "../../system/limits.ts";
import { readChunks } from "../../system/lines.ts";
import { checkSize } from "../shared/history/turn_builders.ts";

/** Values of an edit's `kind`. Any other kind clears the key. */
const [REPLACE_ROOT, SET, PUSH] = [0, 1, 2];

/**
 * Applies one edit to `root`. `k` is the key path, `v` is the value or the items to push, and `i`
 * is the length to cut a list to before pushing. The path never follows inherited properties.
 */
function applyEdit(root: unknown, { kind, k, v, i }: Fields): void {
  const keys = asList(k).map(String);
  const lastKey = keys.pop();
  let parent = root;
  for (const key of keys) {
    const hasOwnKey = typeof parent === "object" && parent !== null && Object.hasOwn(parent, key);
    parent = hasOwnKey ? (parent as Fields)[key] : undefined;
  }
  if (typeof parent !== "object" || parent === null || !lastKey || lastKey === "__proto__") return;
  if (Array.isArray(parent) && !(Number(lastKey) <= parent.length)) return;
  const container = parent as Fields;
  if (kind !== PUSH) {
    container[lastKey] = kind === SET ? v : undefined;
    return;
  }
  const list = asList(container[lastKey]);
  if (typeof i === "number") list.splice(i);
  for (const item of asList(v)) list.push(item);
  container[lastKey] = list;
}

/** Returns the object after all complete edits. `shrink` drops unwanted data from each value. */
export function replayEdits(path: string, shrink: Shrink): unknown {
  const size = statOf(path)?.size ?? 0;
  checkSize(size, LIMITS.decompressed);
  let root: unknown;
  for (const value of parseJsonValues(readChunks(path), shrink)) {
    const entry = asFields(value);
    const key = asText(asList(entry.k).at(-1));
    // An unparsable line is tolerated only while the file lacks its final newline, as VS Code is
    // then still writing. Otherwise the file is damaged, because later edits depend on that line.
    if (value === undefined && readSlice(path, size - 1, 1) === "\n") throw notJsonError();
    if (value === undefined) root ??= { requests: [] };
    else if (entry.kind === REPLACE_ROOT) root = entry.v;
    else applyEdit(root, { ...entry, v: asFields(shrink({ [key]: entry.v }))[key] });
  }
  return root;
}

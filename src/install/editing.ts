/**
 * Adds one piece (see `pieces.ts`) to the text of a file that the user or the host also edits, and
 * removes the piece again.
 */
import type { Json } from "../hosts/shared/install/artifact.ts";
import { attempt } from "../system/errors.ts";
import { asFields, asList, isFields } from "../system/json.ts";
import { type Config, isEmpty, openConfig, parseConfig, valueAt } from "./formats/checked.ts";
import { countBlocks, removeBlock, setBlock } from "./formats/markdown.ts";
import type { Path } from "./formats/splicer.ts";
import { isOurItem, runsUs } from "./ownership.ts";
import type { Piece } from "./pieces.ts";

/** A piece that is only a part of its file. */
export type SharedPiece = Exclude<Piece, { type: "file" }>;
type Item = Extract<Piece, { type: "item" }>;

/** Keys of carryover's entries that the user may change. An existing value is never overwritten. */
const TUNABLE = ["timeout", "enabled", "approval_mode"];
/** The key paths at which an MCP entry may set a custom CARRYOVER_HOME, depending on the host. */
const HOME_PATHS = ["env", "envs", "environment"].map((key) => [key, "CARRYOVER_HOME"]);

/** Updates carryover's keys in the entry at `path`, and keeps any keys that the user has added. */
function merge(config: Config, path: Path, value: Json): void {
  const current = config.get(path);
  if (!isFields(current) || !isFields(value)) return config.set(path, value);
  for (const [key, inner] of Object.entries(value)) {
    if (inner === undefined || (TUNABLE.includes(key) && key in current)) continue;
    // If the user has set an approval mode for all of the server's tools, add no per-tool override.
    if (key === "tools" && "default_tools_approval_mode" in current) continue;
    const kept = key === "env_vars" ? asList(current[key]) as Json[] : undefined;
    merge(
      config,
      [...path, key],
      kept ? [...new Set([...kept, ...asList(inner) as Json[]])] : inner,
    );
  }
  for (const home of HOME_PATHS) {
    if (valueAt(value, home) === undefined) config.remove([...path, ...home]);
  }
  if (!("args" in value) && isOurItem(current) && "args" in current) {
    config.remove([...path, "args"]);
  }
}

/** Returns the paths of the list items that are installed versions of this piece, in order. */
function ourItems(config: Config, { at, within, toldBy, value, group, secondGroup }: Item): Path[] {
  const isSecond = (other: unknown): boolean =>
    !!secondGroup && asFields(other).matcher === secondGroup;
  const list = config.get(at);
  if (typeof list === "string") return isOurItem(list) ? [at] : [];
  return asList(list).flatMap((item, index): Path[] => {
    if (toldBy && asFields(item)[toldBy] !== asFields(value)[toldBy]) return [];
    if (isSecond(item) !== isSecond(group)) return [];
    if (!within) return isOurItem(item) ? [[...at, index]] : [];
    return asList(asFields(item)[within])
      .flatMap((inner, place) => isOurItem(inner) ? [[...at, index, within, place]] : []);
  });
}

/**
 * Extends a hook group's matcher when a newer release hooks more tools, as from `Bash` to
 * `Bash|Edit`. Leaves the matcher alone if the group also holds other hooks.
 */
function widenMatcher(config: Config, item: Path, { within, group }: Item): void {
  const path = [...item.slice(0, -2), "matcher"];
  const [current, wanted] = [config.get(path), group?.matcher];
  const isAlone = within && asList(config.get(item.slice(0, -1))).length === 1;
  if (isAlone && typeof wanted === "string" && wanted.startsWith(`${current}|`)) {
    config.set(path, wanted);
  }
}

/** Removes a value, and then each parent that has become empty and that `original` did not have. */
function prune(config: Config, path: Path, original: unknown): void {
  config.remove(path);
  const parent = path.slice(0, -1);
  const isGroup = typeof parent.at(-2) === "number";
  if (parent.length === 0 || !isEmpty(config.get(parent))) return;
  if (isGroup) prune(config, parent.slice(0, -1), original);
  else if (valueAt(original, parent) === undefined) prune(config, parent, original);
}

/** Counts the occurrences of a piece in the text, including those that other releases wrote. */
export function copiesOf(text: string, piece: SharedPiece): number {
  if (piece.type === "block") return countBlocks(text);
  const config = openConfig(text, piece.format);
  return piece.type === "item"
    ? ourItems(config, piece).length
    : Number(config.get(piece.at) !== undefined);
}

/** Returns the text with the piece added, or updated if the piece is already there. */
export function addPiece(text: string, piece: SharedPiece): string {
  if (piece.type === "block") return setBlock(text, piece.text);
  const config = openConfig(text, piece.format);
  const { at, value } = piece;
  if (piece.type === "entry") merge(config, at, value);
  else if (piece.type === "default") config.get(at) ?? config.set(at, value);
  else {
    // Update an existing item in place, because a host may record the user's approval by index.
    const [first, ...copies] = ourItems(config, piece);
    for (const copy of copies.reverse()) prune(config, copy, {});
    if (first) {
      merge(config, first, value);
      widenMatcher(config, first, piece);
    } else config.append(at, piece.within ? { ...piece.group, [piece.within]: [value] } : value);
  }
  return config.text();
}

/**
 * Returns the text without the piece. `original` is the file's text before the first install, if
 * that is known.
 */
export function removePiece(
  text: string,
  piece: SharedPiece,
  original: string | undefined,
): string {
  if (piece.type === "block") return removeBlock(text);
  const config = openConfig(text, piece.format);
  const before = attempt(() => parseConfig(original ?? "", piece.format));
  const { at } = piece;
  if (piece.type === "item") {
    const items = ourItems(config, piece).reverse();
    for (const path of items) prune(config, path, before);
    const [only, ...more] = asList(config.get(at));
    const wasSingle = typeof valueAt(before, at) === "string" && typeof only === "string";
    if (items.length > 0 && wasSingle && more.length === 0) config.set(at, only);
  } else if (piece.type === "entry") {
    if (runsUs(config.get(at))) prune(config, at, before);
  } else {
    // Remove a default key only if the install added it and the file has no other content.
    const { [at[0] ?? ""]: _ours, ...others } = parseConfig(text, piece.format);
    if (valueAt(before, at) === undefined && Object.values(others).every(isEmpty)) {
      config.remove(at);
    }
  }
  return config.text();
}

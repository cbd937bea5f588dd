/**
 * Adds one piece (see `pieces.ts`) to the text of a file that the user or the host also edits, and
 * removes the piece again.
 */
import type { Json } from "../hosts/shared/install/artifact.ts";
import { attempt } from "../system/errors.ts";
import { asFields, asList, isFields } from "../system/json.ts";
import {
  type ConfigEditor,
  isEmptyValue,
  openConfigEditor,
  parseConfig,
  valueAtPath,
} from "./formats/config_editor.ts";
import { countBlocks, removeBlock, setBlock } from "./formats/markdown.ts";
import type { KeyPath } from "./formats/splicer.ts";
import { isCarryoverItem, runsOnlyCarryover } from "./ownership.ts";
import type { Piece } from "./pieces.ts";

/** A piece that is only a part of its file. */
export type SharedPiece = Exclude<Piece, { type: "file" }>;
type ListItemPiece = Extract<Piece, { type: "item" }>;

/** Keys of carryover's entries that the user may change. An existing value is never overwritten. */
const USER_TUNABLE_KEYS = ["timeout", "enabled", "approval_mode"];
/** The key paths at which an MCP entry may set a custom CARRYOVER_HOME, depending on the host. */
const HOME_VARIABLE_PATHS = ["env", "envs", "environment"].map((key) => [key, "CARRYOVER_HOME"]);

/** Updates carryover's keys in the entry at `path`, and keeps any keys that the user has added. */
function mergeEntry(config: ConfigEditor, path: KeyPath, value: Json): void {
  const current = config.get(path);
  if (!isFields(current) || !isFields(value)) return config.set(path, value);
  for (const [key, inner] of Object.entries(value)) {
    if (inner === undefined || (USER_TUNABLE_KEYS.includes(key) && key in current)) continue;
    // If the user has set an approval mode for all of the server's tools, add no per-tool override.
    if (key === "tools" && "default_tools_approval_mode" in current) continue;
    const existingVariables = key === "env_vars" ? asList(current[key]) as Json[] : undefined;
    mergeEntry(
      config,
      [...path, key],
      existingVariables ? [...new Set([...existingVariables, ...asList(inner) as Json[]])] : inner,
    );
  }
  for (const homePath of HOME_VARIABLE_PATHS) {
    if (valueAtPath(value, homePath) === undefined) config.remove([...path, ...homePath]);
  }
  if (!("args" in value) && isCarryoverItem(current) && "args" in current) {
    config.remove([...path, "args"]);
  }
}

/** Returns the paths of the list items that are installed versions of this piece, in order. */
function findInstalledItems(
  config: ConfigEditor,
  { at, within, toldBy, value, group, secondGroup }: ListItemPiece,
): KeyPath[] {
  const isSecondGroup = (other: unknown): boolean =>
    !!secondGroup && asFields(other).matcher === secondGroup;
  const list = config.get(at);
  if (typeof list === "string") return isCarryoverItem(list) ? [at] : [];
  return asList(list).flatMap((item, index): KeyPath[] => {
    if (toldBy && asFields(item)[toldBy] !== asFields(value)[toldBy]) return [];
    if (isSecondGroup(item) !== isSecondGroup(group)) return [];
    if (!within) return isCarryoverItem(item) ? [[...at, index]] : [];
    return asList(asFields(item)[within])
      .flatMap((inner, innerIndex) =>
        isCarryoverItem(inner) ? [[...at, index, within, innerIndex]] : []
      );
  });
}

/**
 * Extends a hook group's matcher when a newer release hooks more tools, as from `Bash` to
 * `Bash|Edit`. Leaves the matcher alone if the group also holds other hooks.
 */
function widenMatcher(
  config: ConfigEditor,
  itemPath: KeyPath,
  { within, group }: ListItemPiece,
): void {
  const path = [...itemPath.slice(0, -2), "matcher"];
  const [current, wanted] = [config.get(path), group?.matcher];
  const isOnlyHookInGroup = within && asList(config.get(itemPath.slice(0, -1))).length === 1;
  if (isOnlyHookInGroup && typeof wanted === "string" && wanted.startsWith(`${current}|`)) {
    config.set(path, wanted);
  }
}

/** Removes a value, and then each parent that has become empty and that `original` did not have. */
function removeAndPruneParents(config: ConfigEditor, path: KeyPath, original: unknown): void {
  config.remove(path);
  const parent = path.slice(0, -1);
  const isInHookGroup = typeof parent.at(-2) === "number";
  if (parent.length === 0 || !isEmptyValue(config.get(parent))) return;
  if (isInHookGroup) removeAndPruneParents(config, parent.slice(0, -1), original);
  else if (valueAtPath(original, parent) === undefined) {
    removeAndPruneParents(config, parent, original);
  }
}

/** Counts the occurrences of a piece in the text, including those that other releases wrote. */
export function countOccurrences(text: string, piece: SharedPiece): number {
  if (piece.type === "block") return countBlocks(text);
  const config = openConfigEditor(text, piece.format);
  return piece.type === "item"
    ? findInstalledItems(config, piece).length
    : Number(config.get(piece.at) !== undefined);
}

/** Returns the text with the piece added, or updated if the piece is already there. */
export function addPiece(text: string, piece: SharedPiece): string {
  if (piece.type === "block") return setBlock(text, piece.text);
  const config = openConfigEditor(text, piece.format);
  const { at, value } = piece;
  if (piece.type === "entry") mergeEntry(config, at, value);
  else if (piece.type === "default") config.get(at) ?? config.set(at, value);
  else {
    // Update an existing item in place, because a host may record the user's approval by index.
    const [first, ...duplicates] = findInstalledItems(config, piece);
    for (const duplicate of duplicates.reverse()) removeAndPruneParents(config, duplicate, {});
    if (first) {
      mergeEntry(config, first, value);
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
  const config = openConfigEditor(text, piece.format);
  const originalData = attempt(() => parseConfig(original ?? "", piece.format));
  const { at } = piece;
  if (piece.type === "item") {
    const items = findInstalledItems(config, piece).reverse();
    for (const path of items) removeAndPruneParents(config, path, originalData);
    const [only, ...more] = asList(config.get(at));
    const wasSingleString = typeof valueAtPath(originalData, at) === "string" &&
      typeof only === "string";
    if (items.length > 0 && wasSingleString && more.length === 0) config.set(at, only);
  } else if (piece.type === "entry") {
    if (runsOnlyCarryover(config.get(at))) removeAndPruneParents(config, at, originalData);
  } else {
    // Remove a default key only if the install added it and the file has no other content.
    const { [at[0] ?? ""]: _ours, ...others } = parseConfig(text, piece.format);
    if (valueAtPath(originalData, at) === undefined && Object.values(others).every(isEmptyValue)) {
      config.remove(at);
    }
  }
  return config.text();
}

/** Putting one piece into a shared file's text, and taking it out again. */
import type { Json } from "../hosts/shared/install/artifact.ts";
import { attempt } from "../system/errors.ts";
import { asFields, asList, isFields } from "../system/json.ts";
import { type Config, isEmpty, openConfig, parseConfig, valueAt } from "./formats/checked.ts";
import { countBlocks, removeBlock, setBlock } from "./formats/markdown.ts";
import type { Path } from "./formats/splicer.ts";
import { isOurItem, runsUs } from "./ownership.ts";
import type { Piece } from "./pieces.ts";

export type SharedPiece = Exclude<Piece, { type: "file" }>;
type Item = Extract<Piece, { type: "item" }>;

/** Keys that a user may tune in our entries, and that are theirs from then on. */
const TUNABLE = ["timeout", "enabled", "approval_mode"];
/** Where an entry passes on a custom home. */
const HOME_PATHS = ["env", "envs", "environment"].map((key) => [key, "CARRYOVER_HOME"]);

/** Brings our keys up to date, and keeps the keys that the user has added. */
function merge(config: Config, path: Path, value: Json): void {
  const current = config.get(path);
  if (!isFields(current) || !isFields(value)) return config.set(path, value);
  for (const [key, inner] of Object.entries(value)) {
    if (inner === undefined || (TUNABLE.includes(key) && key in current)) continue;
    // A user who has chosen how all of a server's tools are approved gets no exception for one tool.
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

/** The paths of our items in a list, in order. */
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

/** A release may hook more tools. The matcher of a group that holds only our hook then follows. */
function widenMatcher(config: Config, item: Path, { within, group }: Item): void {
  const path = [...item.slice(0, -2), "matcher"];
  const [current, wanted] = [config.get(path), group?.matcher];
  const isAlone = within && asList(config.get(item.slice(0, -1))).length === 1;
  if (isAlone && typeof wanted === "string" && wanted.startsWith(`${current}|`)) {
    config.set(path, wanted);
  }
}

/** Removes a value, and then each container that this empties and that `original` did not have. */
function prune(config: Config, path: Path, original: unknown): void {
  config.remove(path);
  const parent = path.slice(0, -1);
  const isGroup = typeof parent.at(-2) === "number";
  if (parent.length === 0 || !isEmpty(config.get(parent))) return;
  if (isGroup) prune(config, parent.slice(0, -1), original);
  else if (valueAt(original, parent) === undefined) prune(config, parent, original);
}

/** How many times the text holds the piece, in any version. */
export function copiesOf(text: string, piece: SharedPiece): number {
  if (piece.type === "block") return countBlocks(text);
  const config = openConfig(text, piece.format);
  return piece.type === "item"
    ? ourItems(config, piece).length
    : Number(config.get(piece.at) !== undefined);
}

export function addPiece(text: string, piece: SharedPiece): string {
  if (piece.type === "block") return setBlock(text, piece.text);
  const config = openConfig(text, piece.format);
  const { at, value } = piece;
  if (piece.type === "entry") merge(config, at, value);
  else if (piece.type === "default") config.get(at) ?? config.set(at, value);
  else {
    // Ours keeps its position: a host may store its approval by it.
    const [first, ...copies] = ourItems(config, piece);
    for (const copy of copies.reverse()) prune(config, copy, {});
    if (first) {
      merge(config, first, value);
      widenMatcher(config, first, piece);
    } else config.append(at, piece.within ? { ...piece.group, [piece.within]: [value] } : value);
  }
  return config.text();
}

/** `original` is the file before the first install, where that is known. */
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
    const { [at[0] ?? ""]: _ours, ...others } = parseConfig(text, piece.format);
    if (valueAt(before, at) === undefined && Object.values(others).every(isEmpty)) {
      config.remove(at);
    }
  }
  return config.text();
}

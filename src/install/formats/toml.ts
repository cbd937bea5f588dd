/** Edits TOML 1.0 text in place, using the offset ranges of the parsed syntax tree. */
import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import type { Json } from "../../hosts/shared/install/artifact.ts";
import { isFields } from "../../system/json.ts";
import {
  appendSection,
  insertInline,
  type KeyPath,
  lineEnd,
  lineNumberAt,
  newlineStyleOf,
  refusedEditError,
  removeInline,
  removeLines,
  removeSection,
  splice,
  type Splicer,
} from "./splicer.ts";

/** A `key = value` pair, with its full path and the path of the table that contains the pair. */
interface KeyValuePair {
  node: AST.TOMLKeyValue;
  path: KeyPath;
  tablePath: KeyPath;
}

const startsWith = (path: KeyPath, prefix: KeyPath): boolean =>
  prefix.every((key, index) => path[index] === key);

const isSamePath = (a: KeyPath, b: KeyPath): boolean => a.length === b.length && startsWith(a, b);

function listPairsAndTables(text: string): { pairs: KeyValuePair[]; tables: AST.TOMLTable[] } {
  const pairs: KeyValuePair[] = [];
  const visitPair = (node: AST.TOMLKeyValue, base: KeyPath): void => {
    const path = [...base, ...getStaticTOMLValue(node.key)];
    pairs.push({ node, path, tablePath: base });
    visitValue(node.value, path);
  };
  const visitValue = (value: AST.TOMLContentNode, path: KeyPath): void => {
    if (value.type === "TOMLInlineTable") value.body.forEach((inner) => visitPair(inner, path));
    if (value.type === "TOMLArray") {
      value.elements.forEach((element, index) => visitValue(element, [...path, index]));
    }
  };
  const { body } = parseTOML(text).body[0];
  for (const node of body) {
    if (node.type === "TOMLKeyValue") visitPair(node, []);
    else node.body.forEach((pair) => visitPair(pair, node.resolvedKey));
  }
  return { pairs, tables: body.filter((node) => node.type === "TOMLTable") };
}

const formatKey = (path: KeyPath): string =>
  path.map((key) => /^[\w-]+$/.test(String(key)) ? key : JSON.stringify(key)).join(".");

function formatPairs(value: Json): string[] {
  return Object.entries(value ?? {}).filter(([, inner]) => inner !== undefined)
    .map(([key, inner]) => `${formatKey([key])} = ${formatValue(inner)}`);
}

function formatValue(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(formatValue).join(", ")}]`;
  return isFields(value) ? `{ ${formatPairs(value).join(", ")} }` : JSON.stringify(value);
}

/** Appends to the inline array at `path`. If there is none, appends a `[[path]]` table. */
function append(text: string, path: KeyPath, value: Json): string {
  const list = findInlineArray(text, path);
  if (!list) {
    return appendSection(text, [`[[${formatKey(path)}]]`, ...formatPairs(value)].join("\n"));
  }
  return insertInline(text, list.range[0], list.elements.at(-1)?.range[1], formatValue(value));
}

function findInlineArray(text: string, path: KeyPath): AST.TOMLArray | undefined {
  const value = listPairsAndTables(text).pairs.find((pair) => isSamePath(pair.path, path))?.node
    .value;
  return value?.type === "TOMLArray" ? value : undefined;
}

function set(text: string, path: KeyPath, value: Json): string {
  const { pairs, tables } = listPairsAndTables(text);
  const enclosingPair = pairs.findLast((pair) => startsWith(path, pair.path));
  const pairText = (base: KeyPath): string =>
    `${formatKey(path.slice(base.length))} = ${formatValue(value)}`;
  if (enclosingPair?.path.length === path.length) {
    return splice(text, ...enclosingPair.node.value.range, formatValue(value));
  }
  // TOML does not allow a `[header]` to extend an inline table.
  if (enclosingPair?.node.value.type === "TOMLInlineTable") {
    const { range, body } = enclosingPair.node.value;
    return insertInline(text, range[0], body.at(-1)?.range[1], pairText(enclosingPair.path));
  }
  const parent = path.slice(0, -1);
  if (parent.length === 0 && Array.isArray(value) && value.length > 0 && value.every(isFields)) {
    return value.reduce<string>((edited, item) => append(edited, path, item), text);
  }
  if (isFields(value) && parent.length < 2) {
    return appendSection(text, [`[${formatKey(path)}]`, ...formatPairs(value)].join("\n"));
  }
  const sibling = pairs.findLast((pair) =>
    startsWith(pair.path, parent) && pair.tablePath.length <= parent.length
  );
  if (sibling?.node.parent.type === "TOMLInlineTable") {
    const { range, body } = sibling.node.parent;
    return insertInline(text, range[0], body.at(-1)?.range[1], pairText(sibling.tablePath));
  }
  const table = tables.find(({ resolvedKey }) => isSamePath(resolvedKey, parent));
  const precedingNode = sibling?.node ?? table;
  if (!precedingNode) return appendSection(text, `[${formatKey(parent)}]\n${pairText(parent)}`);
  const insertAt = lineEnd(text, precedingNode.range[1]);
  return splice(
    text,
    insertAt,
    insertAt,
    newlineStyleOf(text) + pairText(sibling?.tablePath ?? parent),
  );
}

/**
 * Removes a list item. A removal shifts the indexes of later items, so all of the item's tables are
 * located before any is removed.
 */
function removeItem(text: string, path: KeyPath, index: number): string {
  const list = findInlineArray(text, path.slice(0, -1));
  if (list) return removeInline(text, list.elements.map(({ range }) => range), index);
  return listPairsAndTables(text).tables.filter(({ resolvedKey }) => startsWith(resolvedKey, path))
    .reduceRight((edited, { range }) => removeSection(edited, ...range), text);
}

/** Removes every table and pair under `path`, one at a time, parsing again after each. */
function remove(text: string, path: KeyPath): string {
  const index = path.at(-1);
  if (typeof index === "number") return removeItem(text, path, index);
  const { pairs, tables } = listPairsAndTables(text);
  const table = tables.findLast(({ resolvedKey }) => startsWith(resolvedKey, path));
  if (table) return remove(removeSection(text, ...table.range), path);
  const node = pairs.find((pair) => startsWith(pair.path, path))?.node;
  if (!node) return text;
  if (node.parent.type !== "TOMLInlineTable") return remove(removeLines(text, ...node.range), path);
  const { body } = node.parent;
  return remove(removeInline(text, body.map(({ range }) => range), body.indexOf(node)), path);
}

export const tomlSplicer: Splicer = {
  parse(text): unknown {
    try {
      return getStaticTOMLValue(parseTOML(text));
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      throw refusedEditError(
        `it is not valid TOML: ${error.message} at line ${
          lineNumberAt(text, Math.min(error.index, text.trimEnd().length))
        }`,
      );
    }
  },
  set,
  append,
  remove,
};

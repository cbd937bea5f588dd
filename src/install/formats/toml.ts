/** Edits TOML 1.0 text in place, using the offset ranges of the parsed syntax tree. */
import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import type { Json } from "../../hosts/shared/install/artifact.ts";
import { isFields } from "../../system/json.ts";
import {
  appendSection,
  eolOf,
  insertInline,
  lineAt,
  lineEnd,
  type Path,
  refusal,
  removeInline,
  removeLines,
  removeSection,
  splice,
  type Splicer,
} from "./splicer.ts";

/** A `key = value` pair, with its full path and the path of the table that contains the pair. */
interface Pair {
  node: AST.TOMLKeyValue;
  path: Path;
  base: Path;
}

const startsWith = (path: Path, prefix: Path): boolean =>
  prefix.every((key, index) => path[index] === key);

const isSamePath = (a: Path, b: Path): boolean => a.length === b.length && startsWith(a, b);

function outline(text: string): { pairs: Pair[]; tables: AST.TOMLTable[] } {
  const pairs: Pair[] = [];
  const visit = (node: AST.TOMLKeyValue, base: Path): void => {
    const path = [...base, ...getStaticTOMLValue(node.key)];
    pairs.push({ node, path, base });
    visitValue(node.value, path);
  };
  const visitValue = (value: AST.TOMLContentNode, path: Path): void => {
    if (value.type === "TOMLInlineTable") value.body.forEach((inner) => visit(inner, path));
    if (value.type === "TOMLArray") {
      value.elements.forEach((element, index) => visitValue(element, [...path, index]));
    }
  };
  const { body } = parseTOML(text).body[0];
  for (const node of body) {
    if (node.type === "TOMLKeyValue") visit(node, []);
    else node.body.forEach((pair) => visit(pair, node.resolvedKey));
  }
  return { pairs, tables: body.filter((node) => node.type === "TOMLTable") };
}

const keyText = (path: Path): string =>
  path.map((key) => /^[\w-]+$/.test(String(key)) ? key : JSON.stringify(key)).join(".");

function pairTexts(value: Json): string[] {
  return Object.entries(value ?? {}).filter(([, inner]) => inner !== undefined)
    .map(([key, inner]) => `${keyText([key])} = ${valueText(inner)}`);
}

function valueText(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(valueText).join(", ")}]`;
  return isFields(value) ? `{ ${pairTexts(value).join(", ")} }` : JSON.stringify(value);
}

/** Appends to the inline array at `path`. If there is none, appends a `[[path]]` table. */
function append(text: string, path: Path, value: Json): string {
  const list = inlineList(text, path);
  if (!list) return appendSection(text, [`[[${keyText(path)}]]`, ...pairTexts(value)].join("\n"));
  return insertInline(text, list.range[0], list.elements.at(-1)?.range[1], valueText(value));
}

function inlineList(text: string, path: Path): AST.TOMLArray | undefined {
  const value = outline(text).pairs.find((pair) => isSamePath(pair.path, path))?.node.value;
  return value?.type === "TOMLArray" ? value : undefined;
}

function set(text: string, path: Path, value: Json): string {
  const { pairs, tables } = outline(text);
  const above = pairs.findLast((pair) => startsWith(path, pair.path));
  const line = (base: Path): string => `${keyText(path.slice(base.length))} = ${valueText(value)}`;
  if (above?.path.length === path.length) {
    return splice(text, ...above.node.value.range, valueText(value));
  }
  // TOML does not allow a `[header]` to extend an inline table.
  if (above?.node.value.type === "TOMLInlineTable") {
    const { range, body } = above.node.value;
    return insertInline(text, range[0], body.at(-1)?.range[1], line(above.path));
  }
  const parent = path.slice(0, -1);
  if (parent.length === 0 && Array.isArray(value) && value.length > 0 && value.every(isFields)) {
    return value.reduce<string>((edited, item) => append(edited, path, item), text);
  }
  if (isFields(value) && parent.length < 2) {
    return appendSection(text, [`[${keyText(path)}]`, ...pairTexts(value)].join("\n"));
  }
  const sibling = pairs.findLast((pair) =>
    startsWith(pair.path, parent) && pair.base.length <= parent.length
  );
  if (sibling?.node.parent.type === "TOMLInlineTable") {
    const { range, body } = sibling.node.parent;
    return insertInline(text, range[0], body.at(-1)?.range[1], line(sibling.base));
  }
  const table = tables.find(({ resolvedKey }) => isSamePath(resolvedKey, parent));
  const after = sibling?.node ?? table;
  if (!after) return appendSection(text, `[${keyText(parent)}]\n${line(parent)}`);
  const at = lineEnd(text, after.range[1]);
  return splice(text, at, at, eolOf(text) + line(sibling?.base ?? parent));
}

/**
 * Removes a list item. A removal shifts the indexes of later items, so all of the item's tables are
 * located before any is removed.
 */
function removeItem(text: string, path: Path, index: number): string {
  const list = inlineList(text, path.slice(0, -1));
  if (list) return removeInline(text, list.elements.map(({ range }) => range), index);
  return outline(text).tables.filter(({ resolvedKey }) => startsWith(resolvedKey, path))
    .reduceRight((edited, { range }) => removeSection(edited, ...range), text);
}

/** Removes every table and pair under `path`, one at a time, parsing again after each. */
function remove(text: string, path: Path): string {
  const index = path.at(-1);
  if (typeof index === "number") return removeItem(text, path, index);
  const { pairs, tables } = outline(text);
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
      throw refusal(
        `it is not valid TOML: ${error.message} at line ${
          lineAt(text, Math.min(error.index, text.trimEnd().length))
        }`,
      );
    }
  },
  set,
  append,
  remove,
};

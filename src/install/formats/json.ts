/**
 * Edits JSON and JSONC text in place. The writer in `jsonc-parser` is not used, because it
 * reformats neighbouring values and loses comments.
 */
import {
  findNodeAtLocation,
  type Node,
  parse,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import type { Json } from "../../hosts/shared/install/artifact.ts";
import {
  appendSection,
  eolOf,
  indentAt,
  lineAt,
  lineEnd,
  lineStart,
  nest,
  type Path,
  refusal,
  removeLines,
  splice,
  type Splicer,
} from "./splicer.ts";

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };
const COMMENT = /\/\/[^\r\n]*(?![^\r\n])|\/\*(?:(?!\*\/)[^])*\*\//;
/** Matches white space and comments, up to and including a comma. */
const TO_COMMA = new RegExp(`(?:\\s|${COMMENT.source})*,`, "y");
const REST_OF_LINE = new RegExp(`(?:[ \\t]*(?:${COMMENT.source}))*`, "y");

const endOf = (node: Node): number => node.offset + node.length;

/**
 * Returns the end offset of a sticky pattern's match at `offset`, or undefined if there is none.
 */
function past(pattern: RegExp, text: string, offset: number): number | undefined {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/**
 * Follows `path` as far as it exists, and returns the node reached and the remaining keys. Throws
 * if a key on the path appears twice in its object.
 */
function descend(text: string, path: Path): { node: Node | undefined; rest: Path } {
  let node = parseTree(text, [], OPTIONS);
  for (const [index, key] of path.entries()) {
    const twins = node?.type === "object"
      ? node.children?.filter((child) => child.children?.[0]?.value === key)
      : [];
    if (twins?.[1]) {
      throw refusal(`the key "${key}" appears twice (line ${lineAt(text, twins[1].offset)})`);
    }
    const next = node && findNodeAtLocation(node, [key]);
    if (!next) return { node, rest: path.slice(index) };
    node = next;
  }
  return { node, rest: [] };
}

/** Returns one level of the file's indentation, or "" if the whole file is on one line. */
function indentUnit(text: string, root: Node): string {
  const first = root.children?.[0];
  if (!first) return "  ";
  const inside = text.slice(root.offset, endOf(root));
  if (!inside.includes("\n")) return "";
  return indentAt(text, first.offset).slice(indentAt(text, root.offset).length) ||
    /\n([ \t]+)/.exec(inside)?.[1] || "  ";
}

function render(text: string, value: Json, unit: string, indent: string): string {
  return JSON.stringify(value, null, unit).replaceAll("\n", eolOf(text) + indent);
}

function rootOf(node: Node): Node {
  return node.parent ? rootOf(node.parent) : node;
}

/**
 * Adds a last property to an object, or a last item to an array if `key` is undefined. Follows the
 * container's layout: one line or several, and with or without a trailing comma.
 */
function insert(text: string, container: Node, key: Path[number] | undefined, value: Json): string {
  const eol = eolOf(text);
  const unit = indentUnit(text, rootOf(container));
  const last = container.children?.at(-1);
  const label = key === undefined ? "" : `${JSON.stringify(key)}:`;
  const close = endOf(container) - 1;
  const isOneLine = !text.slice(container.offset, close).includes("\n");
  if (isOneLine && (last || unit === "")) {
    const at = last ? endOf(last) : container.offset + 1;
    const space = unit === "" ? "" : " ";
    return splice(
      text,
      at,
      at,
      `${last ? `,${space}` : ""}${label && label + space}${JSON.stringify(value)}`,
    );
  }
  const outer = indentAt(text, container.offset);
  const ownLine = last && lineStart(text, last.offset) > container.offset;
  const indent = ownLine ? indentAt(text, last.offset) : outer + unit;
  const item = eol + indent + (label && `${label} `) + render(text, value, unit, indent);
  const comma = last && past(TO_COMMA, text, endOf(last));
  const from = comma ?? (last ? endOf(last) : container.offset + 1);
  // A comment on the last item's line stays on that line.
  const at = past(REST_OF_LINE, text, from) ?? from;
  const added = splice(text, at, at, item + (comma ? "," : "") + (isOneLine ? eol + outer : ""));
  return last && !comma ? splice(added, from, from, ",") : added;
}

/** Removes the value at `path` with its key and one comma, and its lines if they become blank. */
function remove(text: string, path: Path): string {
  const { node } = descend(text, path);
  const item = node?.parent?.type === "property" ? node.parent : node;
  const container = item?.parent;
  if (!item || !container?.children) return text;
  const previous = container.children[container.children.indexOf(item) - 1];
  const comma = past(TO_COMMA, text, endOf(item));
  const isLast = item === container.children.at(-1);
  let result = comma ? splice(text, comma - 1, comma) : text;
  const alone = text.slice(lineStart(text, item.offset), item.offset).trim() === "";
  if (alone && result.slice(endOf(item), lineEnd(result, endOf(item))).trim() === "") {
    result = removeLines(result, item.offset, endOf(item));
  } else {
    const from = item.offset - Number(!alone && !!previous && text[item.offset - 1] === " ");
    result = splice(result, from, endOf(item));
  }
  const before = previous && isLast && !comma ? past(TO_COMMA, result, endOf(previous)) : undefined;
  if (before) return splice(result, before - 1, before);
  const close = endOf(container) - 1 - (text.length - result.length);
  const isBlank = result.slice(container.offset + 1, close).trim() === "";
  return isBlank ? splice(result, container.offset + 1, close) : result;
}

export const jsonSplicer: Splicer = {
  parse(text): unknown {
    const errors: ParseError[] = [];
    const data: unknown = parse(text, errors, OPTIONS);
    const [error] = errors;
    if (!error) return data === undefined ? {} : data;
    throw refusal(
      `it is not valid JSON: ${printParseErrorCode(error.error)} at line ${
        lineAt(text, error.offset)
      }`,
    );
  },
  set(text, path, value): string {
    const { node, rest: [key, ...inner] } = descend(text, path);
    if (!node) return appendSection(text, JSON.stringify(nest(path, value), null, 2));
    if (key !== undefined) return insert(text, node, key, nest(inner, value));
    const wasOneLine = !text.slice(node.offset, endOf(node)).includes("\n");
    const unit = wasOneLine ? "" : indentUnit(text, rootOf(node));
    return splice(
      text,
      node.offset,
      endOf(node),
      render(text, value, unit, indentAt(text, node.offset)),
    );
  },
  append(text, path, value): string {
    const { node } = descend(text, path);
    return node ? insert(text, node, undefined, value) : text;
  },
  remove,
};

/** Throws if a key on `path` appears twice, because parsers disagree on which value wins. */
export function checkUnambiguous(text: string, path: Path): void {
  descend(text, path);
}

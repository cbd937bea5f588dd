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
  indentAt,
  type KeyPath,
  lineEnd,
  lineNumberAt,
  lineStart,
  nestUnderKeys,
  newlineStyleOf,
  refusedEditError,
  removeLines,
  splice,
  type Splicer,
} from "./splicer.ts";

const PARSE_OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };
const COMMENT = /\/\/[^\r\n]*(?![^\r\n])|\/\*(?:(?!\*\/)[^])*\*\//;
/** Matches white space and comments, up to and including a comma. */
const THROUGH_NEXT_COMMA = new RegExp(`(?:\\s|${COMMENT.source})*,`, "y");
const TRAILING_COMMENTS = new RegExp(`(?:[ \\t]*(?:${COMMENT.source}))*`, "y");

const endOf = (node: Node): number => node.offset + node.length;

/**
 * Returns the end offset of a sticky pattern's match at `offset`, or undefined if there is none.
 */
function endOfMatchAt(pattern: RegExp, text: string, offset: number): number | undefined {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/**
 * Follows `path` as far as it exists, and returns the node reached and the remaining keys. Throws
 * if a key on the path appears twice in its object.
 */
function findDeepestNode(text: string, path: KeyPath): { node: Node | undefined; rest: KeyPath } {
  let node = parseTree(text, [], PARSE_OPTIONS);
  for (const [index, key] of path.entries()) {
    const propertiesWithKey = node?.type === "object"
      ? node.children?.filter((child) => child.children?.[0]?.value === key)
      : [];
    if (propertiesWithKey?.[1]) {
      throw refusedEditError(
        `the key "${key}" appears twice (line ${lineNumberAt(text, propertiesWithKey[1].offset)})`,
      );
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

function formatValue(text: string, value: Json, unit: string, indent: string): string {
  return JSON.stringify(value, null, unit).replaceAll("\n", newlineStyleOf(text) + indent);
}

function rootOf(node: Node): Node {
  return node.parent ? rootOf(node.parent) : node;
}

/**
 * Adds a last property to an object, or a last item to an array if `key` is undefined. Follows the
 * container's layout: one line or several, and with or without a trailing comma.
 */
function insertLast(
  text: string,
  container: Node,
  key: KeyPath[number] | undefined,
  value: Json,
): string {
  const eol = newlineStyleOf(text);
  const unit = indentUnit(text, rootOf(container));
  const last = container.children?.at(-1);
  const keyPrefix = key === undefined ? "" : `${JSON.stringify(key)}:`;
  const closeOffset = endOf(container) - 1;
  const isOneLine = !text.slice(container.offset, closeOffset).includes("\n");
  if (isOneLine && (last || unit === "")) {
    const insertAt = last ? endOf(last) : container.offset + 1;
    const space = unit === "" ? "" : " ";
    return splice(
      text,
      insertAt,
      insertAt,
      `${last ? `,${space}` : ""}${keyPrefix && keyPrefix + space}${JSON.stringify(value)}`,
    );
  }
  const outerIndent = indentAt(text, container.offset);
  const lastHasOwnLine = last && lineStart(text, last.offset) > container.offset;
  const indent = lastHasOwnLine ? indentAt(text, last.offset) : outerIndent + unit;
  const item = eol + indent + (keyPrefix && `${keyPrefix} `) +
    formatValue(text, value, unit, indent);
  const afterTrailingComma = last && endOfMatchAt(THROUGH_NEXT_COMMA, text, endOf(last));
  const afterLastItem = afterTrailingComma ?? (last ? endOf(last) : container.offset + 1);
  // A comment on the last item's line stays on that line.
  const insertAt = endOfMatchAt(TRAILING_COMMENTS, text, afterLastItem) ?? afterLastItem;
  const added = splice(
    text,
    insertAt,
    insertAt,
    item + (afterTrailingComma ? "," : "") + (isOneLine ? eol + outerIndent : ""),
  );
  return last && !afterTrailingComma ? splice(added, afterLastItem, afterLastItem, ",") : added;
}

/** Removes the value at `path` with its key and one comma, and its lines if they become blank. */
function remove(text: string, path: KeyPath): string {
  const { node } = findDeepestNode(text, path);
  const item = node?.parent?.type === "property" ? node.parent : node;
  const container = item?.parent;
  if (!item || !container?.children) return text;
  const previous = container.children[container.children.indexOf(item) - 1];
  const afterComma = endOfMatchAt(THROUGH_NEXT_COMMA, text, endOf(item));
  const isLast = item === container.children.at(-1);
  let result = afterComma ? splice(text, afterComma - 1, afterComma) : text;
  const startsLine = text.slice(lineStart(text, item.offset), item.offset).trim() === "";
  if (startsLine && result.slice(endOf(item), lineEnd(result, endOf(item))).trim() === "") {
    result = removeLines(result, item.offset, endOf(item));
  } else {
    const from = item.offset - Number(!startsLine && !!previous && text[item.offset - 1] === " ");
    result = splice(result, from, endOf(item));
  }
  const afterPreviousComma = previous && isLast && !afterComma
    ? endOfMatchAt(THROUGH_NEXT_COMMA, result, endOf(previous))
    : undefined;
  if (afterPreviousComma) return splice(result, afterPreviousComma - 1, afterPreviousComma);
  const closeOffset = endOf(container) - 1 - (text.length - result.length);
  const isBlank = result.slice(container.offset + 1, closeOffset).trim() === "";
  return isBlank ? splice(result, container.offset + 1, closeOffset) : result;
}

export const jsonSplicer: Splicer = {
  parse(text): unknown {
    const errors: ParseError[] = [];
    const data: unknown = parse(text, errors, PARSE_OPTIONS);
    const [error] = errors;
    if (!error) return data === undefined ? {} : data;
    throw refusedEditError(
      `it is not valid JSON: ${printParseErrorCode(error.error)} at line ${
        lineNumberAt(text, error.offset)
      }`,
    );
  },
  set(text, path, value): string {
    const { node, rest: [key, ...inner] } = findDeepestNode(text, path);
    if (!node) return appendSection(text, JSON.stringify(nestUnderKeys(path, value), null, 2));
    if (key !== undefined) return insertLast(text, node, key, nestUnderKeys(inner, value));
    const wasOneLine = !text.slice(node.offset, endOf(node)).includes("\n");
    const unit = wasOneLine ? "" : indentUnit(text, rootOf(node));
    return splice(
      text,
      node.offset,
      endOf(node),
      formatValue(text, value, unit, indentAt(text, node.offset)),
    );
  },
  append(text, path, value): string {
    const { node } = findDeepestNode(text, path);
    return node ? insertLast(text, node, undefined, value) : text;
  },
  remove,
};

/** Throws if a key on `path` appears twice, because parsers disagree on which value wins. */
export function assertNoDuplicateKeys(text: string, path: KeyPath): void {
  findDeepestNode(text, path);
}

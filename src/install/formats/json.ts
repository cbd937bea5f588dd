/** JSON and JSONC. The library's own writer reflows neighbours and loses comments. */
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
/** Blanks and comments, up to a comma. */
const TO_COMMA = new RegExp(`(?:\\s|${COMMENT.source})*,`, "y");
const REST_OF_LINE = new RegExp(`(?:[ \\t]*(?:${COMMENT.source}))*`, "y");

const endOf = (node: Node): number => node.offset + node.length;

/** The offset after what `pattern` matches at `offset`, if it does. */
function past(pattern: RegExp, text: string, offset: number): number | undefined {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** The deepest node on the way to `path`, and the keys that are left. */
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

/** The file's own step of indentation, or nothing if it is all on one line. */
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

/** Refuses a file in which a key on the way to `path` appears twice: readers disagree on which counts. */
export function checkUnambiguous(text: string, path: Path): void {
  descend(text, path);
}

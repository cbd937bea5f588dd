/**
 * Edits YAML text in place, using the offset ranges of the parsed nodes. The writer in `yaml` is
 * not used, because it changes indentation and line folding.
 */
import {
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  type Node,
  parseDocument,
  stringify,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import type { Json } from "../../hosts/shared/install/artifact.ts";
import {
  insertInline,
  type KeyPath,
  lineEnd,
  lineNumberAt,
  lineStart,
  nestUnderKeys,
  newlineStyleOf,
  refusedEditError,
  removeInline,
  removeLines,
  splice,
  type Splicer,
} from "./splicer.ts";

type Collection = YAMLMap | YAMLSeq;

const columnOf = (text: string, offset: number): number => offset - lineStart(text, offset);
const startOf = (item: unknown): number =>
  isPair(item) ? startOf(item.key) : (item as Node).range?.[0] ?? 0;

/**
 * Returns the offset at which an item's last value ends. A block's own range cannot be used,
 * because it includes the comments that follow the block.
 */
function endOf(text: string, item: unknown): number {
  if (isPair(item)) {
    return Math.max(endOf(text, item.key), isNode(item.value) ? endOf(text, item.value) : 0);
  }
  if (isCollection(item) && !item.flow) return endOf(text, item.items.at(-1));
  return text.slice(0, (item as Node).range?.[1]).trimEnd().length;
}

/**
 * Follows `path` as far as it exists. Returns the value reached (`node`), its pair or list item
 * (`item`), the collection that holds the item (`parent`) and the remaining keys (`rest`).
 */
function findDeepestNode(
  text: string,
  path: KeyPath,
): { node: unknown; item?: unknown; parent?: Collection; rest: KeyPath } {
  let deepest: ReturnType<typeof findDeepestNode> = {
    node: parseDocument(text).contents,
    rest: path,
  };
  for (const [index, key] of path.entries()) {
    const parent = deepest.node;
    if (!isCollection(parent)) break;
    const item = isMap(parent)
      ? parent.items.find((pair) => isScalar(pair.key) && pair.key.value === key)
      : parent.items[Number(key)];
    if (item === undefined) break;
    deepest = { node: isPair(item) ? item.value : item, item, parent, rest: path.slice(index + 1) };
  }
  return deepest;
}

function formatInline(value: Json): string {
  const flowList = stringify([value], {
    collectionStyle: "flow",
    flowCollectionPadding: false,
    lineWidth: 0,
  });
  return flowList.trim().slice(1, -1);
}

/** Formats `value` in block style, indented to `column`, with a line break before each line. */
function formatBlock(text: string, value: Json, column: number): string {
  const indent = /^[^\s#].*:[ \t]*\r?\n( +)[^\s-]/m.exec(text)?.[1]?.length ?? 2;
  const lines = stringify(value, { indent, lineWidth: 0, aliasDuplicateObjects: false }).trimEnd()
    .split("\n");
  return lines.map((line) => newlineStyleOf(text) + " ".repeat(column) + line).join("");
}

/**
 * Appends to a collection. `value` is a map with the one new key, or a list with the one new item.
 */
function insert(text: string, collection: Collection, value: Json): string {
  const last = collection.items.at(-1);
  if (collection.flow) {
    return insertInline(
      text,
      startOf(collection),
      last ? endOf(text, last) : undefined,
      formatInline(value).slice(1, -1),
    );
  }
  const insertAt = lineEnd(text, endOf(text, last));
  return splice(
    text,
    insertAt,
    insertAt,
    formatBlock(text, value, columnOf(text, startOf(collection))),
  );
}

function set(text: string, path: KeyPath, value: Json): string {
  const { node, item, parent, rest } = findDeepestNode(text, path);
  if (isCollection(node) && rest.length > 0) return insert(text, node, nestUnderKeys(rest, value));
  const isEmpty = !node || (isScalar(node) && node.value === null && node.source === "");
  if (!item) {
    const eol = newlineStyleOf(text);
    const lines = formatBlock(text, nestUnderKeys(path, value), 0);
    return text === "" || text.endsWith("\n") ? text + lines.slice(eol.length) + eol : text + lines;
  }
  if (isEmpty && !parent?.flow && typeof nestUnderKeys(rest, value) === "object") {
    const insertAt = lineEnd(text, startOf(item));
    return splice(
      text,
      insertAt,
      insertAt,
      formatBlock(text, nestUnderKeys(rest, value), columnOf(text, startOf(item)) + 2),
    );
  }
  const isBlock = isPair(item) && (isEmpty || (isCollection(node) && !node.flow));
  if (!isBlock) {
    return splice(text, startOf(node), endOf(text, node), formatInline(nestUnderKeys(rest, value)));
  }
  const afterColon = text.indexOf(":", endOf(text, item.key)) + 1;
  return splice(
    text,
    afterColon,
    Math.max(afterColon, endOf(text, item)),
    ` ${formatInline(nestUnderKeys(rest, value))}`,
  );
}

export const yamlSplicer: Splicer = {
  parse(text): unknown {
    // The library does not end a line at a lone CR, so an edit would duplicate or corrupt keys.
    if (/\r(?!\n)/.test(text)) {
      throw refusedEditError("its lines end in CR alone: save it with LF or CRLF line endings");
    }
    // Never show the library's errors or warnings. They quote the file, which may hold secrets.
    const document = parseDocument(text, { logLevel: "error" });
    const [error] = document.errors;
    if (error) {
      const problem = error.code.toLowerCase().replaceAll("_", " ");
      throw refusedEditError(
        `it is not valid YAML: ${problem} at line ${lineNumberAt(text, error.pos[0])}`,
      );
    }
    visit(document, {
      Alias(_, alias): void {
        if (alias.resolve(document)) return;
        throw refusedEditError(
          `it is not valid YAML: an alias has no anchor at line ${
            lineNumberAt(text, startOf(alias))
          }`,
        );
      },
    });
    return document.toJS() ?? {};
  },
  set,
  append(text, path, value): string {
    const { node } = findDeepestNode(text, path);
    if (isCollection(node)) return insert(text, node, [value]);
    if (!isScalar(node)) throw refusedEditError(`"${path.join(".")}" is shared through an alias`);
    // Turn a single value into a list, keeping the value's original text.
    const [from, to] = [startOf(node), endOf(text, node)];
    return splice(text, from, to, `[${text.slice(from, to)}, ${formatInline(value)}]`);
  },
  remove(text, path): string {
    const { item, parent, rest } = findDeepestNode(text, path);
    if (!parent || rest.length > 0) return text;
    const items: unknown[] = parent.items;
    const index = items.indexOf(item);
    if (parent.flow) {
      return removeInline(
        text,
        items.map((sibling) => [startOf(sibling), endOf(text, sibling)]),
        index,
      );
    }
    const from = isPair(item) ? startOf(item) : text.lastIndexOf("-", startOf(item) - 1);
    return removeLines(text, from, endOf(text, item));
  },
};

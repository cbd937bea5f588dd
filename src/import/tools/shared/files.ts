/** Reads other tools' stores that consist of JSON, JSON Lines or Markdown files. */
import { relative } from "pathe";
import { describeError, Failure } from "../../../system/errors.ts";
import { exists, listFolder, modifiedAt } from "../../../system/files.ts";
import { type Fields, isFields, parseJsonWithDepthLimit } from "../../../system/json.ts";
import { LIMITS } from "../../../system/limits.ts";
import { decodeStrictly } from "../../../system/stdio.ts";
import { parseFrontMatter, splitFrontMatter } from "../../../vault/records/record.ts";
import { skippedItem, type ToolItem } from "../tool.ts";

/** A JSON store is parsed whole, which takes several times its size in memory. */
const MAX_JSON_BYTES = 32 * 1024 * 1024;

/** Returns the error for a path that is not the expected kind of store. */
export function wrongFormatError(expected: string): Failure {
  return new Failure("REFUSED", `It is not ${expected}`);
}

/** Reads a text file. Throws if it is not a regular file, is too large, or cannot be decoded. */
export function readTextWithLimit(path: string, maxBytes = MAX_JSON_BYTES): string {
  const info = Deno.statSync(path);
  if (!info.isFile) throw wrongFormatError("a file");
  if (info.size > maxBytes) {
    throw new Failure("REFUSED", `It is over the limit of ${maxBytes} bytes`);
  }
  return decodeStrictly(Deno.readFileSync(path), "It");
}

/** Reads a tool's JSON or YAML settings. A missing file gives an empty object. */
export async function readSettings(path: string): Promise<Fields> {
  try {
    const text = exists(path) ? readTextWithLimit(path) : "";
    if (text.trim() === "") return {};
    const value = path.endsWith(".json") ? JSON.parse(text) : await parseFrontMatter(`${text}\n`);
    if (!isFields(value)) throw wrongFormatError("a map of settings");
    return value;
  } catch (error) {
    throw new Failure("FAILED", `Cannot read "${path}": ${describeError(error)}`);
  }
}

/**
 * Passes the object on each line of JSON Lines text to `accept`, which returns whether it
 * understood the object. Returns a "damaged" item for every other line. If no line is understood,
 * it throws an error that says the file is not `expected`.
 */
export function readJsonLines(
  path: string,
  text: string,
  expected: string,
  accept: (fields: Fields) => boolean,
): ToolItem[] {
  const damaged: ToolItem[] = [];
  let acceptedCount = 0;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (line.trim() === "") continue;
    const fields = parseJsonWithDepthLimit(line.trim());
    if (isFields(fields) && accept(fields)) acceptedCount++;
    else {
      const problem = isFields(fields) ? "is not understood" : "is not a JSON object";
      damaged.push({ type: "damaged", path, message: `Line ${index + 1} ${problem}` });
    }
  }
  if (acceptedCount === 0 && damaged.length > 0) {
    throw wrongFormatError(`${expected}, with one JSON object on each line`);
  }
  return damaged;
}

export interface MarkdownFile {
  path: string;
  /** The file's path relative to the store, without the extension. */
  name: string;
  fields: Fields;
  body: string;
  modified: number;
}

const MARKDOWN = /\.(?:md|markdown)$/i;

async function readMarkdown(path: string, name: string): Promise<MarkdownFile> {
  const text = readTextWithLimit(path, LIMITS.recordFile).replace(/\r\n?/g, "\n");
  const parts = splitFrontMatter(text);
  // The two `---` lines may be horizontal rules, so check that the text between starts like YAML.
  const hasFields = parts &&
    /^(?:\s*#.*\n)*\s*(?:["']?[\w-]+["']?[ \t]*:|$)/.test(parts.frontMatter);
  const fields = hasFields
    ? await parseFrontMatter(parts.frontMatter).catch((error) => {
      throw new Failure("REFUSED", `Its front matter is not YAML: ${describeError(error)}`);
    })
    : {};
  const body = (hasFields ? parts.body : text).trim();
  return { path, name, fields, body, modified: modifiedAt(Deno.statSync(path)) };
}

/**
 * Yields the items that `convert` makes from each Markdown file below `root`, in order of name.
 * Symlinks are not followed, because a link in a cloned repository could lead to any of the user's
 * files.
 */
export async function* markdownItems(
  root: string,
  convert: (file: MarkdownFile) => ToolItem | ToolItem[],
  reasonToSkip: (name: string, path: string) => string | undefined = () => undefined,
  folder = root,
): AsyncGenerator<ToolItem> {
  if (!Deno.statSync(folder).isDirectory) throw wrongFormatError("a folder");
  for (const entry of listFolder(folder).sort((a, b) => a.name < b.name ? -1 : 1)) {
    if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
    const path = `${folder}/${entry.name}`;
    const name = relative(root, path).replace(MARKDOWN, "");
    try {
      if (entry.isDirectory) yield* markdownItems(root, convert, reasonToSkip, path);
      else if (entry.isSymlink) yield skippedItem("behind a link");
      else if (MARKDOWN.test(path)) {
        const reason = reasonToSkip(name, path);
        yield* reason ? [skippedItem(reason)] : [convert(await readMarkdown(path, name))].flat();
      }
    } catch (error) {
      yield { type: "damaged", path, message: describeError(error) };
    }
  }
}

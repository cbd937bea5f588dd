/**
 * Converts another tool's item to a record's content, within the size limits and with secrets
 * redacted.
 */
import { isAbsolute } from "pathe";
import { projectPath } from "../../capture/storable.ts";
import { Failure } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { byteLength, clip } from "../../system/text.ts";
import { isTooWild } from "../../text/globs.ts";
import { redact } from "../../text/redact.ts";
import { visible } from "../../text/sanitise.ts";
import type { MemoryRecord } from "../../vault/records/record.ts";
import { paragraphs } from "./shared/values.ts";
import type { RecordItem } from "./tool.ts";

export type Content = Pick<
  MemoryRecord,
  "kind" | "title" | "body" | "status" | "severity" | "paths" | "tags"
>;

/** Leaves room for the suffix that distinguishes two records with the same title. */
const TITLE_BYTES = 260;
/** The limit for a title that is made from the body's first sentence. */
const SENTENCE_BYTES = 120;

const cleaned = (text: string): string => redact(visible(text)).trim();
const cleanedLine = (text: string): string => cleaned(text).replace(/\s+/g, " ");

function firstSentence(body: string): string {
  const line = /^[\s#>*-]*(.*)/.exec(body)?.[1]?.slice(0, 1000).replaceAll("**", "") ?? "";
  const sentence = /^.{8,}?(?=[.!?](?:\s|$)|[。！？])/.exec(line)?.[0] ?? line;
  return clip(sentence.replace(/\s+/g, " ").trim(), SENTENCE_BYTES);
}

/**
 * Makes a path relative to the top of the checkout. If the path is in none of `folders`, perhaps
 * because the checkout has moved, it is cut after the folder called `projectName`.
 */
function relativePath(path: string, folders: string[], name: string | undefined): string {
  const inside = folders.map((top) => projectPath(path, undefined, top))
    .find((found) => !isAbsolute(found));
  const full = inside ?? projectPath(path, undefined, undefined);
  const at = name && isAbsolute(full) ? full.indexOf(`/${name}/`) : -1;
  return at < 0 ? full : full.slice(at + `/${name}/`.length);
}

/** Cleans and deduplicates a list, drops values over `maxBytes`, and limits the list's length. */
function limitedList(values: string[], bytes: number): string[] {
  const kept = values.map(cleanedLine).filter((value) => value && byteLength(value) <= bytes);
  return [...new Set(kept)].slice(0, LIMITS.listItems);
}

/**
 * Returns the record content for an item, or undefined if the item is empty. Throws if the body is
 * too long. `folders` are the checkouts of the item's project.
 */
export function contentOf(
  item: RecordItem,
  tags: string[],
  folders: string[],
): Content | undefined {
  const given = cleanedLine(clip(item.title ?? "", LIMITS.recordBody));
  const isTooLong = byteLength(item.body) > LIMITS.recordBody;
  const text = isTooLong ? "" : cleaned(item.body);
  const title = clip(given, TITLE_BYTES) || firstSentence(text) ||
    clip(text.split("\n")[0] ?? "", 80);
  const body = given && given !== title ? paragraphs(given, text) : text;
  if (isTooLong || byteLength(body) > LIMITS.recordBody) {
    const name = title || clip(cleanedLine(item.key), 80);
    throw new Failure(
      "REFUSED",
      `"${name}" is over the limit of ${LIMITS.recordBody} bytes for a record`,
    );
  }
  if (!title) return undefined;
  const clues = typeof item.owner === "string" ? {} : item.owner;
  const tops = [...folders, ...clues.folders ?? []];
  const paths = (item.paths ?? []).map((path) => relativePath(path, tops, clues.name));
  return {
    kind: item.kind,
    title,
    body,
    status: clip(cleanedLine(item.status ?? ""), 40) || "active",
    severity: item.severity ?? "medium",
    paths: limitedList(paths, 500).filter((path) => !isTooWild(path)),
    tags: limitedList([...tags, ...item.tags ?? []], 100),
  };
}

/**
 * Converts another tool's item to a record's content, within the size limits and with secrets
 * redacted.
 */
import { isAbsolute } from "pathe";
import { projectPath } from "../../capture/storable.ts";
import { Failure } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { byteLength, clip } from "../../system/text.ts";
import { withoutBoldMarkers } from "../../text/bold.ts";
import { hasTooManyWildcards } from "../../text/globs.ts";
import { redact } from "../../text/redact.ts";
import { stripInvisible } from "../../text/sanitise.ts";
import type { MemoryRecord } from "../../vault/records/record.ts";
import { paragraphs } from "./shared/values.ts";
import type { RecordItem } from "./tool.ts";

export type RecordContent = Pick<
  MemoryRecord,
  "kind" | "title" | "body" | "status" | "severity" | "paths" | "tags"
>;

/** Leaves room for the suffix that distinguishes two records with the same title. */
const MAX_TITLE_BYTES = 260;
/** The limit for a title that is made from the body's first sentence. */
const MAX_SENTENCE_BYTES = 120;

const cleanText = (text: string): string => redact(stripInvisible(text)).trim();
const cleanLine = (text: string): string => cleanText(text).replace(/\s+/g, " ");

function firstSentence(body: string): string {
  const line = /^[\s#>*-]*(.*)/.exec(withoutBoldMarkers(body.trimStart().slice(0, 1000)))?.[1] ??
    "";
  const sentence = /^.{8,}?(?=[.!?](?:\s|$)|[。！？])/.exec(line)?.[0] ?? line;
  return clip(sentence.replace(/\s+/g, " ").trim(), MAX_SENTENCE_BYTES);
}

/**
 * Makes a path relative to the top of the checkout. If the path is in none of `folders`, perhaps
 * because the checkout has moved, it is cut after the folder called `projectName`.
 */
function relativePath(path: string, folders: string[], projectName: string | undefined): string {
  const relativeToCheckout = folders.map((top) => projectPath(path, undefined, top))
    .find((candidate) => !isAbsolute(candidate));
  const full = relativeToCheckout ?? projectPath(path, undefined, undefined);
  const at = projectName && isAbsolute(full) ? full.indexOf(`/${projectName}/`) : -1;
  return at < 0 ? full : full.slice(at + `/${projectName}/`.length);
}

/** Cleans and deduplicates a list, drops values over `maxBytes`, and limits the list's length. */
function limitedList(values: string[], maxBytes: number): string[] {
  const validValues = values.map(cleanLine).filter((value) =>
    value && byteLength(value) <= maxBytes
  );
  return [...new Set(validValues)].slice(0, LIMITS.listItems);
}

/**
 * Returns the record content for an item, or undefined if the item is empty. Throws if the body is
 * too long. `folders` are the checkouts of the item's project.
 */
export function recordContentOf(
  item: RecordItem,
  tags: string[],
  folders: string[],
): RecordContent | undefined {
  const fullTitle = cleanLine(clip(item.title ?? "", LIMITS.recordBody));
  const isTooLong = byteLength(item.body) > LIMITS.recordBody;
  const text = isTooLong ? "" : cleanText(item.body);
  const title = clip(fullTitle, MAX_TITLE_BYTES) || firstSentence(text) ||
    clip(text.split("\n")[0] ?? "", 80);
  const body = fullTitle && fullTitle !== title ? paragraphs(fullTitle, text) : text;
  if (isTooLong || byteLength(body) > LIMITS.recordBody) {
    const name = title || clip(cleanLine(item.key), 80);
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
    status: clip(cleanLine(item.status ?? ""), 40) || "active",
    severity: item.severity ?? "medium",
    paths: limitedList(paths, 500).filter((path) => !hasTooManyWildcards(path)),
    tags: limitedList([...tags, ...item.tags ?? []], 100),
  };
}

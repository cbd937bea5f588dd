/**
 * Renders the diff of a planned change without showing the user's own text. A config file may hold
 * a secret under any name, so no redaction pattern could find every secret. The diff therefore has
 * no context lines, and shows only the words that carryover itself writes into that file.
 */
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from "diff";
import { attempt } from "../system/errors.ts";
import { decode } from "../system/text.ts";
import { redact } from "../text/redact.ts";
import { addPiece } from "./editing.ts";
import type { Piece } from "./pieces.ts";
import { type FileChange, isPristine } from "./plan_file.ts";

/** The placeholder for text that a diff hides. */
export const HIDDEN_TEXT_MARKER = "…";

/** Matches a run of characters other than white space and JSON, TOML or YAML punctuation. */
const WORD = /[^\s"'{}[\],.:=\\]+/g;

function wordsWrittenByInstall({ before, receipt }: FileChange, pieces: Piece[]): Set<string> {
  const texts = pieces.map((piece) => {
    if (piece.type !== "file") return attempt(() => addPiece("", piece)) ?? "";
    // A file that nobody has edited holds only what an earlier install wrote.
    return before && isPristine(receipt, before) ? `${piece.text}\n${decode(before)}` : piece.text;
  });
  // The dash starts an item of a YAML list.
  return new Set(["-", ...texts.join("\n").match(WORD) ?? []]);
}

/**
 * Replaces every word that is not in `allowedWords` with `…`. The text between two hidden words is
 * hidden too, unless it holds one of carryover's entries, as in a minified file:
 *
 *     {"mcpServers":{"db":{"env":{"K":"v"}},"carryover":{"args":["mcp"]}},"theme":"dark"}
 *     {"mcpServers":{"…"}},"carryover":{"args":["mcp"]}},"…"}
 */
function maskOtherWords(line: string, allowedWords: Set<string>): string {
  let masked = "";
  let offset = 0;
  for (const { 0: word, index } of line.matchAll(WORD)) {
    if (allowedWords.has(word)) continue;
    const between = line.slice(offset, index);
    if (offset === 0 || between.includes("carryover")) masked += between + HIDDEN_TEXT_MARKER;
    offset = index + word.length;
  }
  return masked + line.slice(offset);
}

/** Returns a change's unified diff. `pieces` are all the selected hosts' pieces in that file. */
export function maskedDiff(change: FileChange, pieces: Piece[]): string {
  const { resolvedPath, before, after, outcome } = change;
  if (outcome !== "change" && !(outcome === "refused" && after)) return "";
  const [oldText = "", newText = ""] = [before, after].map((bytes) => bytes ? decode(bytes) : "");
  const names = [before ? resolvedPath : "/dev/null", after ? resolvedPath : "/dev/null"] as const;
  const patch = structuredPatch(...names, oldText, newText, undefined, undefined, { context: 0 });
  const allowedWords = wordsWrittenByInstall(change, pieces);
  for (const hunk of patch.hunks) {
    // A line that starts with a backslash is the diff's own note of a missing final newline.
    hunk.lines = hunk.lines.map((line) =>
      line[0] === "\\" ? line : line[0] + redact(maskOtherWords(line.slice(1), allowedWords))
    );
  }
  return formatPatch(patch, FILE_HEADERS_ONLY);
}
